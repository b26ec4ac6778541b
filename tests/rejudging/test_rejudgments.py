"""The same work judged twice differs only in the judging."""

import pytest
from builder import target

import sjanalytics

SEPTEMBER, OCTOBER, NOVEMBER = "2026-09-07T12:00", "2026-10-05T12:00", "2026-11-02T12:00"


def judge(archive, conversation, scores, judge="old", judged_at=OCTOBER, **options):
    """A run in which the input of each talk creates a target with this score."""
    targets = [target([talk], score) for talk, score in scores.items()]
    keys = {"talks": dict.fromkeys(sorted(scores), 100), "targets": targets, "worked_at": SEPTEMBER} | options
    return archive.add_run(conversation, judge=judge, judged_at=judged_at, **keys)


def test_targets_are_matched_by_their_input_and_not_by_their_id(archive):
    judge(archive, "c1", {"a": 1, "b": 0})
    judge(archive, "c1", {"b": 0, "a": 0.5}, "new", NOVEMBER)  # t1 and t2 have changed places
    pairs = archive.rows("select score_before, score_after, is_flipped from rejudged_targets order by 1")
    assert pairs == [(0, 0, False), (1, 0.5, True)]


def test_several_targets_of_one_input_are_compared_by_their_mean_and_the_rest_is_unmatched(archive):
    judge(archive, "c1", {"a": 1, "b": 1})
    judge(archive, "c1", {"a": 0, "b": 0}, "new", NOVEMBER, targets=[target("a", 1), target("a", 0)])
    offsets = archive.lake().judge_offsets()
    assert offsets.select("pairs", "unmatched", "score_before", "shift").rows() == [(1, 1, 1, -0.5)]


@pytest.mark.parametrize(
    "other",
    [{"head_digest": "reparsed"}, {"talks": {"a": 100, "b": 5}}, {"failed": ["achievement"]}],
    ids=["another head", "other talks", "not usable"],
)
def test_runs_that_did_not_see_the_same_work_are_no_pair(archive, other):
    judge(archive, "c1", {"a": 1})
    judge(archive, "c1", {"a": 0}, "new", NOVEMBER, **other)
    assert archive.rows("from rejudged_targets") == archive.rows("from judge_offsets") == []


def test_the_paired_shift_has_an_interval_over_conversations(archive):
    for number in range(12):  # three of twelve fall from 1 to 0
        judge(archive, f"c{number}", {"a": 1})
        judge(archive, f"c{number}", {"a": 0 if number < 3 else 1}, "new", NOVEMBER)
    (row,) = archive.lake().judge_offsets().to_dicts()
    squares = 3 * 0.75**2 + 9 * 0.25**2 + 0.25
    margin = 2.201 * (12 / 11 * squares) ** 0.5 / 12  # Student's t on 11 degrees of freedom
    assert (row["judge_before"], row["judge_after"]) == ("judge/old@kit-1", "judge/new@kit-1")
    assert (row["conversations"], row["flipped_down"], row["flipped_up"], row["shift"]) == (12, 3, 0, -0.25)
    assert (row["shift_low"], row["shift_high"]) == pytest.approx((-0.25 - margin, -0.25 + margin), abs=0.001)
    assert not row["is_selected"]


def test_a_swap_under_one_name_shows_between_spans_of_judging(archive):
    judge(archive, "c1", {"a": 1})
    judge(archive, "c1", {"a": 0.5}, judged_at=NOVEMBER)
    lake = archive.lake()
    assert lake.compare_judging("2026-10", "2026-11").select("pairs", "shift").rows() == [(1, -0.5)]
    assert lake.compare_judging("2026-09", "2026-11").is_empty()
    assert lake.judge_offsets().select("judge_before", "shift").rows() == [("judge/old@kit-1", -0.5)]


def test_rejudging_only_the_failures_is_flagged(archive):
    for number in range(30):
        judge(archive, f"c{number}", {"a": int(number % 3 > 0)})
        if number % 3 == 0:
            judge(archive, f"c{number}", {"a": number % 2}, "new", NOVEMBER)
    assert archive.lake().judge_offsets().select("shift", "is_selected").rows() == [(0.5, True)]


def test_the_draw_depends_on_the_seed_alone(archive, cli):
    for number in range(20):
        judge(archive, f"c{number}", {"a": number % 2})
    judge(archive, "windowed", {"a": 1}, windowed=True)
    lake = archive.lake()
    everything = lake.rejudge_list(seed=7)["conversation"].to_list()
    assert sorted(everything) == sorted(f"c{number}" for number in range(20))
    assert lake.rejudge_list(seed=8)["conversation"].to_list() != everything
    lines = cli("rejudge", "--count", 5, "--seed", 7, "--format", "csv").stdout.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == everything[:5]


def test_regroups_of_one_goals_file_are_followed_over_time(archive):
    run = judge(archive, "c1", {"a": 1, "b": 1})
    goals = [{"t": "goal", "id": "P1", "class": "agree"}, {"t": "goal", "id": "P2", "class": "split"}]
    archive.add_regroup(run, 1)
    archive.add_regroup(run, 3, frames=goals)
    archive.add_regroup(run, 4, frames=[], status="failed")
    rows = archive.rows("select version, is_standing, agreement, first_agreement from regroup_agreement")
    assert rows == [(1, False, 1, 1), (3, True, 0.5, 1)]


def test_spans_that_overlap_are_refused(archive):
    with pytest.raises(sjanalytics.UsageError, match="overlap"):
        archive.lake().compare_judging("2026-10", "2026-10-31..")
