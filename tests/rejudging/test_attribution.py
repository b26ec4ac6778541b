"""Is a change in score the judge's or the agent's? September's work is compared with October's."""

import json
from datetime import UTC, datetime

import pytest
from builder import target

from benchmarks import attribution
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AnchorVerdict

AUGUST, SEPTEMBER, OCTOBER, NOVEMBER = (f"2026-{month:02d}-07T12:00" for month in (8, 9, 10, 11))
EACH = 24


def work(archive, month, score, judge="old", judged_at=None, count=EACH):
    for number in range(count):
        cost = {"close": {"summary": {"judging_reported_usd": 0.5}}}
        keys = {"worked_at": month, "judged_at": judged_at or month, "judge": judge, "headers": cost}
        archive.add_run(f"{month[:7]}-{number}", targets=[target("a", score)], **keys)


def explained(archive, **options):
    return archive.lake().explain_change("2026-09", "2026-10", **options).row(0, named=True)


@pytest.mark.parametrize("name", ["new", "old"], ids=["renamed", "under its old name"])
@pytest.mark.parametrize(
    ("judge_part", "agent_part", "answer"),
    [(-0.2, 0, "judge"), (0, -0.2, "agent"), (-0.2, 0.2, "both"), (0, 0, "no change")],
)
def test_each_answer(archive, name, judge_part, agent_part, answer):
    work(archive, AUGUST, 0.8, count=2 * EACH)
    work(archive, AUGUST, 0.8 + judge_part, name, NOVEMBER, count=2 * EACH)
    work(archive, SEPTEMBER, 0.8)
    work(archive, OCTOBER, 0.8 + judge_part + agent_part, name)
    row = explained(archive)
    assert (row["answer"], row["rejudged"]) == (answer, 2 * EACH)
    assert (row["judge_part"], row["agent_part"]) == pytest.approx((judge_part, agent_part))


@pytest.mark.parametrize(("replaced", "left"), [(EACH // 2, -0.15), (EACH, 0)])
def test_the_offset_is_not_taken_out_twice_when_rejudgments_replace_verdicts(archive, replaced, left):
    work(archive, SEPTEMBER, 0.8)
    work(archive, SEPTEMBER, 0.5, "new", NOVEMBER, count=replaced)
    work(archive, OCTOBER, 0.5, "new")
    row = explained(archive)
    assert (row["change"], row["judge_part"], row["agent_part"]) == pytest.approx((left, left, 0))


@pytest.mark.parametrize("name", ["new", "old"])
def test_without_rejudgments_it_says_how_many_would_tell_and_their_cost(archive, cli, name):
    work(archive, SEPTEMBER, 0.8)
    work(archive, OCTOBER, 0.5, name)
    row = explained(archive)
    # 0.2 squared over the variance that the judge's part can still take: (0.1 / 2.33) squared, less its own.
    own = 2 * (2.069 / 1.96) ** 2 * (EACH / (EACH - 1)) * 0.25 / EACH**2
    needed = 0.04 / ((0.1 / 2.33) ** 2 - own)
    assert (row["answer"], row["rejudgments_needed"]) == ("cannot tell", pytest.approx(needed, abs=1.5))
    assert row["rejudgments_usd"] == 0.5 * row["rejudgments_needed"]
    assert cli("explain", "2026-09", "2026-10").stdout.startswith(
        "Answer: cannot tell\nThe score went from 0.80 to 0.50"
    )
    assert json.loads(cli("explain", "2026-09", "2026-10", "--json").stdout) == row


def test_a_handful_of_rejudgments_measures_no_offset(archive):
    work(archive, SEPTEMBER, 0.8)
    work(archive, SEPTEMBER, 0.2, "new", NOVEMBER, count=4)
    work(archive, OCTOBER, 0.2, "new")
    assert explained(archive)["answer"] == "cannot tell"


def test_rejudgments_of_the_worst_runs_settle_nothing(archive):
    work(archive, AUGUST, 0.2, count=12)
    work(archive, AUGUST, 0.6, "new", NOVEMBER, count=12)
    for number in range(36):
        archive.add_run(f"good-{number}", targets=[target("a", 0.9)], worked_at=AUGUST, judge="old")
    work(archive, SEPTEMBER, 0.6)
    work(archive, OCTOBER, 1.0, "new")
    row = explained(archive)
    assert (row["answer"], row["is_selected"]) == ("cannot tell", True)
    assert "not a fair draw" in row["evidence"]


@pytest.mark.parametrize(("verdict", "answer"), [("pass", "agent"), ("fail", "cannot tell")])
def test_drifting_anchors_are_evidence_against_the_judge(archive, verdict, answer):
    work(archive, SEPTEMBER, 0.8, judged_at="2026-10-20T01:00")
    work(archive, OCTOBER, 0.5, judged_at="2026-10-20T23:00")
    archive.refresh()
    verdicts = [
        AnchorVerdict(
            "notes", "v1", f"check-{day}", datetime(2026, 10, day, 12, tzinfo=UTC), anchor, "pass", said
        )
        for day, said in [(1, "pass"), (20, verdict)]
        for anchor in "abc"
    ]
    with writing(archive.lake_path) as writer:
        writer.commit(writer.stage_rows("anchors", verdicts))
    row = explained(archive)
    assert (row["answer"], "anchors of notes drifted" in row["evidence"]) == (answer, verdict == "fail")


def test_a_name_that_judged_the_spans_on_different_days_is_not_cleared_by_its_name(archive):
    work(archive, SEPTEMBER, 0.8, judged_at="2026-11-01T12:00")
    work(archive, OCTOBER, 0.5, judged_at="2026-11-20T12:00")
    assert explained(archive)["answer"] == "cannot tell"
    assert explained(archive, turn="2027-11-10")["answer"] == "cannot tell"  # a mistyped day clears nobody
    assert archive.lake().explain_change("2026-10", "2026-09")["answer"][0] == "cannot tell"


def test_an_empty_span_cannot_be_explained(archive):
    work(archive, OCTOBER, 0.5, count=2)
    row = explained(archive)
    assert (row["answer"], row["evidence"]) == ("cannot tell", "One of the two spans has no scored target.")


def test_a_planted_change_of_the_judge_is_found_in_a_simulated_archive(tmp_path):
    answers = attribution.answers("judge", 1, tmp_path)
    assert {attribution.grade("judge", *answer) for answer in answers.items()} == {"right"}
