import json
from datetime import UTC, date, datetime
from math import comb, prod

import pytest
from sampling_desk import job, sample

from sjanalytics.lake.records import AnchorVerdict


def batch(version, day, judged, passed, **keys):
    name = f"{version}-{day}-{keys}"
    return [
        sample(f"{name}-{n}", "pass" if n < passed else "fail", day, version=version, **keys)
        for n in range(judged)
    ]


def check(day, flips):
    when, verdicts = datetime(2026, 10, day, 6, tzinfo=UTC), ["fail"] * flips + ["pass"] * (5 - flips)
    return [
        AnchorVerdict("support", "s1", f"c{day}", when, f"a{n}", "pass", verdict, "local/judge", "judge", 1.0)
        for n, verdict in enumerate(verdicts)
    ]


def test_the_scorecard_counts_by_version_and_week_and_marks_drift(desk):
    desk.record(*check(5, 0), *check(13, 3), table="anchors")
    error = sample("e", "error", 6, version="1", cost_usd=0.5)
    desk.record(*batch("1", 6, 10, 8, cost_usd=0.25), error, *batch("1", 12, 2, 2), *batch("2", 14, 4, 1))
    columns = "period, version, judged, passed, errors, judging_usd, is_judge_drifted"
    assert desk.rows(f"select {columns} from scorecard") == [
        (date(2026, 10, 5), "1", 10, 8, 1, 3.0, False),
        (date(2026, 10, 12), "1", 2, 2, 0, 0.0, False),
        (date(2026, 10, 12), "2", 4, 1, 0, 0.0, True),
    ]
    interval = desk.rows("select pass_rate, pass_rate_low, pass_rate_high from scorecard")[0]
    assert interval == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)  # Wilson's, for 8 of 10
    assert desk.rows("select count(*) from spend") == [(0,)]
    shown = json.loads(desk.cli("samples", "scorecard", "--period", "all", "--format", "json").stdout)
    assert [(row["judged"], row["passed"]) for row in shown] == [(12, 10), (4, 1)]


def test_one_alert_is_kept_current_until_it_is_resolved(desk):
    current = "select alert_id, recent_failed, recent_judged, latest_job from alerts where is_open"
    desk.record(sample("a", "pass", 1))
    assert desk.rows(current) == []
    desk.record(sample("b", "fail", 2))
    assert desk.rows(current) == [(1, 1, 2, "b")]
    desk.record(sample("c", "fail", 3), sample("d", "pass", 3), sample("e", "error", 3))
    assert desk.rows(current) == [(1, 2, 4, "c")]
    assert desk.cli("alerts", "resolve", 1).exit_code == 0
    desk.record(sample("f", "pass", 4))
    assert desk.rows(current) == []
    desk.define(judge="test/fail")
    desk.run([job("g", finished_at=datetime.now(UTC).isoformat())])
    assert desk.rows(current) == [(2, 1, 1, "g")]


def test_samples_list_shows_verdicts_the_latest_first(desk):
    desk.record(sample("a", "pass", 1), sample("b", "fail", 2), sample("c", "pass", agent="billing"))
    shown = json.loads(desk.cli("samples", "list", "--agent", "support", "--format", "json").stdout)
    assert [(row["job_id"], row["verdict"]) for row in shown] == [("b", "fail"), ("a", "pass")]


def evidence(days):
    """Fisher's noncentral hypergeometric chance of each day over the central one, from the definition."""

    def chance(odds, old, old_passed, new, new_passed):
        passed = old_passed + new_passed
        weights = [comb(new, k) * comb(old, passed - k) * odds**k for k in range(passed + 1)]
        return weights[new_passed] / sum(weights)

    return sum(prod(chance(it, *day) / chance(1, *day) for day in days) for it in (0.75, 0.5, 0.25, 0.1)) / 4


def compare(desk, *options, candidate="2"):
    versions = ["--installed", "1", "--candidate", candidate]
    return desk.cli("samples", "compare", "--agent", "support", *versions, *options)


@pytest.mark.parametrize(
    ("days", "answer", "exit_code"),
    [
        ([(20, 18, 20, 11), (15, 14, 25, 15)], "worse", 1),
        ([(20, 16, 20, 15), (20, 15, 20, 14)], "not shown to be worse", 0),
        ([(20, 11, 20, 18), (25, 15, 15, 14)], "not shown to be worse", 0),
        ([(3, 3, 3, 1)], "too few samples", 0),
        # A strict day on which mostly the candidate ran. Pooled, it would be 46 of 55 against 14 of 55.
        ([(50, 45, 5, 4), (5, 1, 50, 10)], "not shown to be worse", 0),
    ],
)
def test_compare_agrees_with_the_definition(desk, days, answer, exit_code):
    desk.record(
        *(row for n, day in enumerate(days, 1) for row in batch("1", n, *day[:2]) + batch("2", n, *day[2:]))
    )
    result = compare(desk, "--json")
    found = json.loads(result.stdout)
    assert (found["answer"], result.exit_code) == (answer, exit_code)
    assert found["evidence"] == pytest.approx(evidence(days))


def test_only_the_same_judge_and_rubric_can_block(desk):
    others = [{"judge": "local/strict"}, {"model": "judge-2"}, {"rubric_digest": "r2"}, {"agent": "billing"}]
    desk.record(*batch("1", 1, 40, 40), *(row for keys in others for row in batch("2", 1, 40, 0, **keys)))
    result = compare(desk)
    assert (result.exit_code, "too few samples to tell" in result.stdout) == (0, True)
    assert "no sample of version 2.0; it has: 1, 2" in compare(desk, candidate="2.0").stderr
    assert compare(desk, candidate="1").exit_code == 2
