"""Measures how often `samples compare` blocks a candidate: `python -m benchmarks.rollouts [REPLICATES]`.

Seeded tallies go straight to the macro `evidence_of_worse`, with no lake. A candidate is blocked if its most
damning look blocks it, so a second implementation finds that look, and the macro must agree with it there.
"""

import sys
from functools import cache
from math import comb, isclose
from random import Random
from typing import NamedTuple

import duckdb
import pyarrow as pa
from tabulate import tabulate

from sjanalytics.lake import definitions

DAYS, BLOCKS_AT, MOST_FALSE_BLOCKS = 90, 20, 0.05
HORIZONS = (7, 30, DAYS)
ODDS = (0.75, 0.5, 0.25, 0.1)
COLUMNS = ("key", "installed_judged", "installed_passed", "candidate_judged", "candidate_passed")

Tally = tuple[int, ...]


class World(NamedTuple):
    """Samples a day and pass rates. `swing` moves both rates by up to so much each day, as a judge might."""

    installed: int
    candidate: int
    installed_rate: float
    candidate_rate: float
    swing: float = 0.0
    looks_a_day: int = 1


WORLDS = [
    World(5, 5, 0.8, 0.8),
    World(20, 20, 0.8, 0.8),
    World(20, 20, 0.5, 0.5),
    World(45, 5, 0.9, 0.9),
    World(20, 20, 0.7, 0.7, swing=0.25),
    World(20, 20, 0.8, 0.8, looks_a_day=10),
    World(5, 5, 0.8, 0.7),
    World(20, 20, 0.8, 0.75),
    World(20, 20, 0.8, 0.7),
    World(20, 20, 0.8, 0.6),
]


@cache
def likelihood_ratios(tally: Tally) -> list[float]:
    installed, installed_passed, candidate, candidate_passed = tally
    passed = installed_passed + candidate_passed
    ways = {k: comb(candidate, k) * comb(installed, passed - k) for k in range(passed + 1)}
    return [
        sum(ways.values()) / sum(n * odds ** (k - candidate_passed) for k, n in ways.items()) for odds in ODDS
    ]


def worst_looks(world: World, dice: Random) -> list[tuple[float, list[Tally]]]:
    """For each horizon, the highest evidence seen by then, and the days' tallies at that look."""
    days: list[Tally] = []
    before, found = [1.0] * len(ODDS), []
    worst: tuple[float, list[Tally]] = (0.0, [])
    for day in range(1, DAYS + 1):
        shift, tally = dice.uniform(-world.swing, world.swing), (0, 0, 0, 0)
        for _ in range(world.looks_a_day):
            more = []
            for daily, rate in zip(world[:2], world[2:4], strict=True):
                judged = daily // world.looks_a_day
                more += [judged, sum(dice.random() < rate + shift for _ in range(judged))]
            tally = tuple(map(sum, zip(tally, more, strict=True)))
            now = [so_far * ratio for so_far, ratio in zip(before, likelihood_ratios(tally), strict=True)]
            if (evidence := sum(now) / len(ODDS)) > worst[0]:
                worst = evidence, [*days, tally]
        before = now
        days.append(tally)
        if day in HORIZONS:
            found.append(worst)
    return found


def share_blocked(db: duckdb.DuckDBPyConnection, looks: tuple[tuple[float, list[Tally]], ...]) -> float:
    rows = [(key, *tally) for key, (_, days) in enumerate(looks) for tally in days]
    db.register("tallies", pa.table(list(zip(*rows, strict=True)), names=COLUMNS))
    found = db.execute("select key, evidence from evidence_of_worse('tallies')").fetchall()
    if not all(isclose(evidence, looks[key][0], rel_tol=1e-6) for key, evidence in found):
        raise SystemExit("The macro and the second implementation disagree.")
    return sum(evidence >= BLOCKS_AT for _, evidence in found) / len(looks)


def main(replicates: int = 2000) -> None:
    db = duckdb.connect()
    for definition in definitions.in_order(["evidence_of_worse"]):
        db.execute(str(definition.create_macro))
    rows, is_valid = [], True
    for world in WORLDS:
        dice = Random(str(world))
        candidates = [worst_looks(world, dice) for _ in range(replicates)]
        shares = [share_blocked(db, looks) for looks in zip(*candidates, strict=True)]
        rows.append([*world, *(f"{share:.1%}" for share in shares)])
        is_valid &= world.candidate_rate < world.installed_rate or shares[-1] <= MOST_FALSE_BLOCKS
    print(tabulate(rows, [*World._fields, *(f"by day {day}" for day in HORIZONS)]))
    raise SystemExit(not is_valid)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
