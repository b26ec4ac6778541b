"""Periods, pooled rates, intervals and the breakdown of waste."""

from datetime import date
from math import sqrt

import pytest
from builder import moment, target, used

VIEWS = ["runs", "spend", "counted_targets", "work_costs", "score_trend", "avoidable_usage"]


def add_scores(archive, conversation, *scores, **options):
    talks = {f"talk{n}": 10 for n in range(len(scores))}
    targets = [target(talk, score) for talk, score in zip(talks, scores, strict=True)]
    archive.add_run(conversation, talks=talks, targets=targets, **options)


def wilson(mean, n, t):
    width = t**2 / n
    margin = sqrt(width * (mean * (1 - mean) + width / 4))
    return pytest.approx([(mean + width / 2 + side * margin) / (1 + width) for side in (-1, 1)], abs=0.002)


def interval(archive):
    return list(archive.rows("select score_final_low, score_final_high from score_trend")[0])


def test_time_is_when_the_work_happened(archive):
    first, second, third = (moment(f"2026-03-{day}T10:00") for day in (10, 17, 24))
    talks = {"a": used(1, at=first), "b": used(2, at=second), "c": used(4, at=third)}
    archive.add_run(talks=talks, targets=[target("a b"), target("c")], judged_at="2026-10-01T02:00")
    assert archive.rows("select worked_at from spend order by talk") == [(first,), (second,), (third,)]
    assert archive.rows("select worked_at from counted_targets order by target") == [(second,), (third,)]
    assert archive.rows("select worked_at, judged_at from runs") == [(third, moment("2026-10-01T02:00"))]
    assert archive.rows("select period from score_trend") == [(date(2026, 3, 16),), (date(2026, 3, 23),)]


def test_work_without_a_time_is_dated_by_its_close(archive):
    archive.add_run(worked_at=None, judged_at="2026-10-01T02:00")
    for view in ("runs", "spend", "counted_targets", "work_costs"):
        assert archive.rows(f"select worked_at from {view}") == [(moment("2026-10-01T02:00"),)]


# Berlin's clocks go back on Sunday 25 October, so that day runs from 22:00 to 23:00 UTC.
@pytest.mark.parametrize(
    ("zone", "days", "weeks"),
    [("UTC", {24: 2, 25: 2}, {19: 4}), ("Europe/Berlin", {24: 1, 25: 2, 26: 1}, {19: 3, 26: 1})],
)
def test_periods_are_cut_at_midnight_in_the_lakes_zone(archive, zone, days, weeks):
    for n, time in enumerate(["24T21:59:59.999", "24T22:00", "25T22:59:59.999", "25T23:00"]):
        archive.add_run(f"c{n}", worked_at=f"2026-10-{time}", targets=[target("a", work={"repeated": 1})])
    archive.lake().close()
    archive.refresh(timezone=zone)
    archive.refresh()  # the zone is remembered
    for period, expected in [("day", days), ("week", weeks)]:
        assert (
            dict(archive.rows(f"select day(period), scored from score_trend(period := '{period}')"))
            == expected
        )
        assert (
            dict(archive.rows(f"select day(period), tokens from avoidable_usage(period := '{period}')"))
            == expected
        )


def test_a_week_without_data_is_a_gap_and_the_last_one_is_provisional(archive):
    archive.add_run("c1", worked_at="2026-10-06T12:00")
    archive.add_run("c2", worked_at="2026-10-22T12:00")
    rows = archive.rows("select period, is_provisional from score_trend")
    assert rows == [(date(2026, 10, 5), False), (date(2026, 10, 19), True)]


def test_a_span_includes_both_its_ends(archive):
    for day in (5, 6, 7, 8):
        archive.add_run(f"c{day}", worked_at=f"2026-10-0{day}T23:59")
    assert archive.rows("select scored from score_trend(since := '2026-10-06', until := '2026-10-07')") == [
        (2,)
    ]


def test_the_mean_is_over_targets_with_a_final_score(archive):
    add_scores(archive, "c1", 1, 1, 0.5, None)
    undone = target("a", None, "reverted", outcome={"score_final": 0})
    archive.add_run("c2", targets=[undone])
    columns = "targets, scored, score_final, scored_record, score_record"
    assert archive.rows(f"select {columns} from score_trend") == [pytest.approx((5, 4, 2.5 / 4, 3, 2.5 / 3))]


def test_a_period_shows_its_mix_of_judges(archive):
    add_scores(archive, "c1", 1, 1, judge="old")
    add_scores(archive, "c2", 1, judge="old")
    add_scores(archive, "c2", 0, judge="new")
    mix = "select unnest(map_keys(judges)), unnest(map_values(judges)) from score_trend"
    assert dict(archive.rows(mix)) == {"judge/old@kit-1": 2, "judge/new@kit-1": 1}
    split = "select split, score_final from score_trend(\"by\" := 'judge_model')"
    assert dict(archive.rows(split)) == {"old": 1, "new": 0}


def test_an_interval_takes_conversations_as_the_units(archive):
    for n, score in enumerate([1, 1, 1, 0, 0]):
        add_scores(archive, f"c{n}", *[score] * 4)
    # Without one conversation the mean is 0.5 or 0.75, so the variance is 0.06 and n is 0.24 / 0.06, not 20.
    assert interval(archive) == wilson(0.6, n=4, t=2.776)


def test_the_effective_n_is_at_most_the_number_of_targets(archive):
    for n, score in enumerate([0.49, 0.5, 0.51]):
        add_scores(archive, f"c{n}", score, score)
    assert interval(archive) == wilson(0.5, n=6, t=4.303)


@pytest.mark.parametrize("score", [0, 0.7, 1])
def test_equal_scores_fall_back_on_kishs_number(archive, score):
    for n, size in enumerate([1, 1, 4]):  # 6 * 6 / (1 + 1 + 16) = 2
        add_scores(archive, f"c{n}", *[score] * size)
    assert interval(archive) == wilson(score, n=2, t=12.706)


def test_efficiency_is_pooled_over_reviewed_work(archive):
    archive.add_run("small", talks={"a": 100}, targets=[target("a", 0, work={"repeated": 100})])
    archive.add_run("large", talks={"a": 1100}, targets=[target("a", work={"not_reviewed": 200})])
    archive.add_run("unreviewed", talks={"a": 800}, failed=["efficiency"])
    shares = archive.rows("select efficiency, reviewed, delivered from score_trend")
    assert shares == [pytest.approx((1 - 100 / 1000, 1000 / 2000, 1900 / 2000))]
    assert archive.rows("select tokens, token_share from avoidable_usage") == [(100, 0.1)]


def test_waste_is_split_by_label_and_cause(archive):
    work = {
        "repeated": 1,
        ("repeated", "stream-7"): 2,
        ("repeated", "stream-8"): 4,
        ("misled_by_subtask", "unknown"): 8,
        "rework_requirement_change": 16,
        "a_label_of_the_future": 32,
    }
    archive.add_run(targets=[target("a", work=work)])
    assert archive.rows("select work, caused_by, tokens from avoidable_usage order by tokens") == [
        ("repeated", "main", 1),
        ("repeated", "subtask", 6),
        ("misled_by_subtask", "unknown", 8),
    ]


def test_currencies_are_never_added_together(archive):
    for currency, money, wasted in [("USD", 10, 20), ("EUR", 4, 50), (None, None, 80)]:
        talk = used(100, money=money, unpriced=int(money is None))
        work = {"useful": 100 - wasted, "repeated": wasted}
        archive.add_run(
            f"in-{currency}", talks={"a": talk}, currency=currency, targets=[target("a", work=work)]
        )
    waste = "select currency, tokens, money, money_share, unpriced_calls from avoidable_usage order by tokens"
    assert archive.rows(waste) == [("USD", 20, 2, 0.2, 0), ("EUR", 50, 2, 0.5, 0), (None, 80, None, None, 1)]
    for unit, efficiency in {"tokens": 0.5, "USD": 0.8, "EUR": 0.5}.items():
        assert archive.rows(f"select efficiency from score_trend(unit := '{unit}')") == [(efficiency,)]


def test_no_view_exposes_hugeint_or_decimal(samples):
    for view in VIEWS:
        types = samples.sql(f"describe {view}")["column_type"]
        assert [kind for kind in types if "HUGEINT" in kind or "DECIMAL" in kind] == [], view


def test_the_samples_have_one_row_for_each_key(samples):
    for view, key in {
        "runs": "run_id",
        "spend": "conversation, scope, talk",
        "counted_targets": "run_id, target",
        "score_trend": "period",
        "avoidable_usage": "period, work, caused_by, currency",
    }.items():
        assert (
            samples.sql(f"select max(n) from (select count(*) as n from {view} group by {key})").item() == 1
        )


def test_the_samples_breakdowns_add_up(samples):
    def total(view, amount="tokens"):
        return samples.sql(f"select sum({amount}) from {view}").item()

    waste = total("work_costs where is_avoidable")
    assert total("avoidable_usage") == pytest.approx(waste)
    assert total("avoidable_usage(period := 'day', \"by\" := 'source')") == pytest.approx(waste)
    assert total("counted_targets", "avoidable_tokens") == pytest.approx(waste, rel=1e-5)
    assert waste < total("work_costs") < total("spend")
    shares = dict(samples.sql("select period, 1 - sum(token_share) from avoidable_usage group by all").rows())
    assert shares == pytest.approx(
        dict(samples.sql("select period, efficiency from score_trend").rows()), abs=1e-5
    )
