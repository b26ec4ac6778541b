"""Two spans or two groups side by side, and headlines that late judging cannot fool."""

from datetime import date, timedelta
from math import hypot

import pytest
from builder import Archive, moment, target, used

START = moment("2026-09-01T12:00")
PRICED = used(100, money=1)


def work(archive, day, *, waits=0, cost=PRICED, score=1, name="c", **options):
    worked_at = START + timedelta(days=day)
    times = {"worked_at": worked_at, "judged_at": worked_at + timedelta(days=waits, hours=1)}
    archive.add_run(f"{name}{day}", talks={"a": cost}, targets=[target("a", score)], **times, **options)


def totals(lake, days=7, **filters):
    rows = lake.headlines(days, **filters).rows_by_key("measure", named=True, unique=True)
    columns = ("before", "after", "difference", "direction")
    return {name: tuple(rows[name][column] for column in columns) for name in ("tokens", "money")}


def test_late_judging_of_a_flat_workload_is_no_saving(archive):
    for day in range(28):  # each day one conversation is judged at once, and one five days later
        work(archive, day)
        work(archive, day, waits=5, name="late")
    lake = archive.lake(as_of="2026-09-28")
    naive = [
        lake.spend_trend("all", since=since, until=until)["tokens"].item()
        for since, until in [("2026-09-15", "2026-09-21"), ("2026-09-22", "2026-09-28")]
    ]
    assert naive == [1400, 900]
    assert totals(lake) == {"tokens": (900, 900, 0, "no clear change"), "money": (9, 9, 0, "no clear change")}
    assert lake.sql("select floor(lag_days), filling_from from lake_clock").row(0) == (5, date(2026, 9, 23))


def test_a_real_saving_shows(archive):
    for day in range(15):
        work(archive, day, cost=used(1000 if day < 8 else 10))
    assert totals(archive.lake())["tokens"] == (7000, 70, -6930, "down")


def test_a_backlog_judged_in_one_night_keeps_its_dates_and_shows_no_change(archive):
    for day in range(15):
        work(archive, day, waits=15 - day)
    lake = archive.lake()
    assert totals(lake)["tokens"] == (700, 700, None, "cannot tell")
    assert lake.spend_trend("day")["tokens"].to_list() == [100] * 15
    assert lake.sql("select lag_days from lake_clock").item() == 1


def test_a_second_teams_backlog_is_no_rise_and_does_not_stretch_the_lag(archive, tmp_path):
    joiner = Archive(tmp_path / "joiner", archive.lake_path)
    for day in range(16):
        work(archive, day)
        work(joiner, day, waits=15 - day, name="j")
    joiner.refresh()
    lake = archive.lake()
    assert totals(lake)["tokens"] == (1400, 1400, None, "cannot tell")
    assert totals(lake, source="archive")["tokens"] == (700, 700, 0, "no clear change")
    assert lake.sql("select lag_days from lake_clock").item() == 1


def test_a_lake_that_begins_inside_the_earlier_span_shows_no_rise(archive):
    for day in range(17):
        work(archive, day, waits=4)
    assert totals(archive.lake())["tokens"] == (300, 300, 0, "no clear change")
    assert totals(archive.lake(as_of="2026-09-12"))["tokens"][2:] == (None, "cannot tell")


def test_a_model_without_a_price_is_no_saving(archive):
    for day in range(15):
        work(archive, day, cost=PRICED if day < 9 else used(100, unpriced=1))
    lake = archive.lake()
    assert totals(lake) == {"tokens": (700, 700, 0, "no clear change"), "money": (7, 1, None, "cannot tell")}
    money = lake.headlines(7).filter(measure="money")
    assert money.select("currency", "calls_left_out_before", "calls_left_out").rows() == [("USD", 0, 6)]


def test_as_of_gives_the_headlines_that_the_lake_gave_then(archive):
    for day in range(16):
        work(archive, day)
    then = archive.lake().headlines(7)
    work(archive, 30)
    assert archive.lake(as_of="2026-09-20").headlines(7).equals(then)


def test_spans_and_groups_give_after_less_before_with_newcombes_interval(archive):
    for day, score in enumerate([1, 0, 0, 0]):
        work(archive, day, score=score, judge="old")
    for day, score in enumerate([1, 1, 1, 0.5, 0.5], 30):
        work(archive, day, score=score, judge="new")
    lake = archive.lake()
    months = lake.compare_periods("2026-09", "2026-10")
    assert months.equals(lake.compare_groups("judge_model", "old", "new"))
    assert months.equals(lake.compare_periods("..2026-09-04", (date(2026, 10, 1), None)))

    before, after = lake.score_trend("month").select("score_final_low", "score_final_high").rows()
    low, high = 0.55 - hypot(0.8 - after[0], before[1] - 0.25), 0.55 + hypot(after[1] - 0.8, 0.25 - before[0])
    assert months.row(0)[1:6] == pytest.approx((0.25, 0.8, 0.55, low, high))
    assert months.row(0)[6:] == ("no clear change", 4, 5, 4, 5)
    assert months.filter(measure="delivered").row(0)[1:3] == (0.25, 0.6)

    one_sided = lake.compare_periods("2026-08", "2026-09").row(0)
    assert one_sided[1:7] == (None, 0.25, None, None, None, "cannot tell")
