"""The knobs do what they say, and the bytes depend on nothing else."""

import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import correlation, fmean

import pytest

from sjanalytics.errors import UsageError
from sjanalytics.simulate import Agent, Campaign, Judge, Oddities, Scenario, Size, simulate
from sjanalytics.simulate.agent import converse
from sjanalytics.simulate.run import Run
from sjanalytics.simulate.schedule import Visit
from sjanalytics.sj import frames as f

SAMPLES = Path(__file__).parents[2] / "data-samples"
START = datetime(2026, 9, 7, tzinfo=UTC)
PLAIN = Oddities.only()


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.sj")}


def test_slices_make_the_same_bytes_as_the_whole(tmp_path, odd_scenario, odd_root, odd_truth):
    halves = [simulate(tmp_path, odd_scenario, only=range(first, 90, 2)) for first in (1, 0)]
    assert contents(tmp_path) == contents(odd_root)
    assert halves[0].tokens | halves[1].tokens == odd_truth.tokens


def test_another_seed_makes_other_conversations(tmp_path):
    first, second = (simulate(tmp_path, Scenario(seed=seed, conversations=3)) for seed in (1, 2))
    assert not first.tokens.keys() & second.tokens.keys()


def test_the_committed_samples_are_what_the_story_writes(tmp_path):
    command = [sys.executable, "-m", "sjanalytics.simulate", tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    assert contents(tmp_path).keys() == contents(SAMPLES).keys()
    assert contents(tmp_path) == contents(SAMPLES)
    written, committed = (
        {path.name: path.read_text(encoding="utf-8") for path in (root / "agents").iterdir()}
        for root in (tmp_path, SAMPLES)
    )
    assert written == committed
    assert sum(map(len, [*contents(SAMPLES).values(), *committed.values()])) < 7_000_000

    again = subprocess.run(command, capture_output=True, text=True)
    assert again.returncode == 2
    assert "remove" in again.stderr


@pytest.fixture(scope="module")
def judged():
    """Judges the same 3,000 or so targets with a given offset, without writing them."""
    scenario = Scenario(size=Size(stretches_per_talk=(1, 1), subtasks_per_talk=0), oddities=PLAIN)
    conversations = [converse(scenario, index) for index in range(700)]

    def judge(offset=0.0, at=0):
        changed = replace(scenario, judge=lambda _: Judge(offset=offset))
        return [Run(changed, c, Visit(at, len(c.talks), None), 1).targets for c in conversations]

    return judge


def scores(runs):
    return [target.score_final for targets in runs for target in targets]


def test_a_stricter_judge_lowers_the_mean_by_its_offset(judged):
    usual, strict = fmean(scores(judged())), fmean(scores(judged(offset=-0.1, at=1)))
    assert usual == pytest.approx(0.7, abs=0.025)
    assert usual - strict == pytest.approx(0.1, abs=0.012)


def test_judging_again_mostly_gives_the_same_verdict(judged):
    same = [a == b for a, b in zip(scores(judged(at=1)), scores(judged(at=2)), strict=True)]
    assert 0.8 < fmean(same) < 0.97


def test_long_targets_fail_more_and_neighbours_score_alike(judged):
    runs = judged()
    lengths = [len(target.talks) for targets in runs for target in targets]
    assert correlation(lengths, scores(runs)) < -0.15
    neighbours = [(targets[0].score_final, targets[1].score_final) for targets in runs if len(targets) > 1]
    assert correlation(*zip(*neighbours, strict=True)) > 0.03


def test_the_agent_follows_the_time_of_work_and_the_judge_the_time_of_judging(simulated):
    change = START + timedelta(days=6, hours=23)
    runs = simulated(
        conversations=30,
        days=14,
        oddities=Oddities.only(late=1),
        agent=lambda at: Agent(quality=1) if at >= change else Agent(quality=0, waste={"repeated": 1}),
        judge=lambda at: Judge(model="new" if at >= change else "old"),
    )
    for run in runs:
        is_later_work = run.costs("ledger", "conversation")[0].to_at / 1000 >= change.timestamp()
        assert run.header.summary.score.final == is_later_work
        assert is_later_work or "useful" not in {label.label for label in run.of("efficiency", f.Label)}
        first = run.stages["targets"].header
        assert first.evaluator.model == ("new" if first.started >= change else "old")


def test_a_campaign_judges_that_many_again_at_the_same_head(simulated):
    at = START + timedelta(days=30)
    campaign = Campaign(at, since=START, until=START + timedelta(days=7), count=6)
    runs = simulated(conversations=30, days=14, oddities=PLAIN, campaigns=(campaign,))
    first = {run.header.head.digest: run for run in runs if run.header.run == 1}
    again = [run for run in runs if run.header.finished > at]
    assert len(again) == 6
    for run in again:
        assert run.of("ledger", f.Cost) == first[run.header.head.digest].of("ledger", f.Cost)
        assert run.of("ledger", f.Cost)[0].from_at / 1000 < campaign.until.timestamp()


def test_nothing_is_written_after_now(simulated):
    now = START + timedelta(days=4)
    runs = simulated(conversations=20, days=7, now=now, oddities=Oddities(regrouped=1))
    files = [file for run in runs for file in (*run.stages.values(), *run.regroups)]
    assert now - timedelta(days=2) < max(file.header.finished for file in files) <= now


def test_one_conversation_can_be_huge(simulated):
    size = Size(targets=(300, 300), talks_per_target=(3, 3), subtasks_per_talk=2 / 3)
    [run] = simulated(conversations=1, size=size, oddities=PLAIN)
    assert (len(run.costs("ledger", "talk")), len(run.of("subtasks", f.Subtask))) == (900, 600)


@pytest.mark.parametrize(
    ("kind", "knobs", "rule"),
    [
        (Agent, {"quality": 70}, "from 0 to 1"),
        (Agent, {"waste": {"repeats": 0.1}}, "kinds of waste"),
        (Size, {"targets": (3, 2)}, "least <= most"),
        (Oddities, {"windowed": 12}, "`windowed` is a share"),
        (Scenario, {"start": datetime(2026, 9, 7)}, "time zone"),
    ],
)
def test_a_knob_out_of_range_is_refused(kind, knobs, rule):
    with pytest.raises(UsageError, match=rule):
        kind(**knobs)
