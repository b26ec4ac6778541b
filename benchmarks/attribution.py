"""Measures how often `explain_change` names the planted cause: `python -m benchmarks.attribution [SEEDS]`.

Each archive has two periods of 200 conversations, a tenth of them judged up to two weeks late. The judge,
the agent, both or neither lose 10 points between them. A changed judge takes a new name under even seeds
and keeps its name under odd ones.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tabulate import tabulate

import sjanalytics
from sjanalytics.simulate import Agent, Campaign, Judge, Oddities, Scenario, Size, simulate

PERIOD = timedelta(days=28)
START = datetime(2026, 3, 2, tzinfo=UTC)
TURN, END = START + PERIOD, START + 2 * PERIOD
NONE_AT, HALF_AT, ALL_AT = (END + timedelta(days=days) for days in (20, 22, 24))
WORLDS = {"no change": (0, 0), "judge": (1, 0), "agent": (0, 1), "both": (1, 1)}
REPLACED = ("none", "half", "all")


def answers(world: str, seed: int, folder: Path) -> dict[str, str]:
    """The answers when re-judgments have replaced none, half and all of the earlier period's verdicts."""
    judge_moves, agent_moves = WORLDS[world]
    new_judge = Judge(
        model="judge-5" if judge_moves and seed % 2 == 0 else "judge-4", offset=-0.1 * judge_moves
    )
    earlier = Scenario(
        seed=seed * 100 + 3 * list(WORLDS).index(world),
        conversations=200,
        start=START,
        days=PERIOD.days,
        size=Size((1, 8), (1, 1), (1, 1), subtasks_per_talk=0, is_terse=True),
        oddities=Oddities.only(late=0.1, unscored_targets=0.08),
        agent=lambda worked_at: Agent(quality=0.7 - 0.1 * agent_moves * (worked_at >= TURN)),
        judge=lambda judged_at: new_judge if judged_at >= TURN else Judge(),
        campaigns=(Campaign(HALF_AT, START, TURN, count=100), Campaign(ALL_AT, START, TURN)),
    )
    later = replace(earlier, seed=earlier.seed + 1, start=TURN, campaigns=())
    outside = replace(later, seed=earlier.seed + 2, conversations=100, start=START - 2 * PERIOD)
    outside = replace(outside, campaigns=(Campaign(NONE_AT, outside.start, START),))

    def answer(campaign_at: datetime) -> str:
        before = START.date(), TURN.date() - timedelta(days=1)
        with sjanalytics.open(folder / "lake", as_of=campaign_at + timedelta(days=1)) as lake:
            return str(lake.explain_change(before, (TURN.date(), END.date()))["answer"][0])

    for scenario in (earlier, later):
        simulate(folder / "periods", scenario)
    sjanalytics.refresh(folder / "periods", lake=folder / "lake", progress=False)
    found = {"half": answer(HALF_AT), "all": answer(ALL_AT)}
    simulate(folder / "outside", outside)
    sjanalytics.refresh(folder / "outside", lake=folder / "lake", progress=False)
    return found | {"none": answer(NONE_AT)}


def grade(world: str, replaced: str, answer: str) -> str:
    """A re-judgment takes the judge's change out of the verdict that it replaces.

    With all replaced, none of it is left in the scores. With half replaced, 5 points are, which is the very
    threshold, so naming the judge and not naming it are both right.
    """
    if answer == "cannot tell":
        return answer
    (judge_moved, agent_moved), (judge_named, agent_named) = WORLDS[world], WORLDS[answer]
    allowed = {"none": {judge_moved}, "half": {judge_moved, 0}, "all": {0}}[replaced]
    if judge_named in allowed and agent_named == agent_moved:
        return "right"
    return "wrong side" if judge_named > judge_moved or agent_named > agent_moved else "missed"


def main(seeds: int) -> None:
    grades: Counter[tuple[str, str, str]] = Counter()
    for seed in range(seeds):
        for world in WORLDS:
            with tempfile.TemporaryDirectory() as folder:
                for replaced, answer in answers(world, seed, Path(folder)).items():
                    grades[replaced, world, grade(world, replaced, answer)] += 1
        print(f"{seed + 1} of {seeds} seeds", end="\r", file=sys.stderr)
    columns = ("right", "cannot tell", "missed", "wrong side")
    rows = [
        [replaced, world, *(grades[replaced, world, it] for it in columns)]
        for replaced in REPLACED
        for world in WORLDS
    ]
    print(tabulate(rows, ["replaced", "planted", *columns]))
    for column in columns:
        print(f"{column}: {sum(n for (*_, it), n in grades.items() if it == column) / grades.total():.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
