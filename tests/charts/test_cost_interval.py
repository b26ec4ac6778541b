"""The interval of `cost_per_achieved`. Run this file to print the coverage that docs/charts.md gives."""

from math import exp, log
from random import Random

import duckdb
import pyarrow as pa
import pytest
from builder import target
from chart_specs import drawn, subtitle, tooltips

import sjanalytics as sj
from benchmarks.coverage import World, long_tailed, three_dominate
from sjanalytics.lake import definitions

WORLDS = {
    "70% achieved, costs spread like the samples'": {},
    "40% achieved": {"mean": 0.4},
    "Long-tailed sizes up to 60 targets": {"sizes": long_tailed},
    "Three conversations of 50 targets": {"sizes": three_dominate},
    "Very uneven costs": {"token_spread": 2},
}


def coverage(conversations, replicates, **knobs):
    """The share of seeded replicates, among those that get an interval, in which it holds the truth."""
    world, dice = World(conversations, **{"partly": 0, "token_spread": 0.7} | knobs), Random(0)
    names = ("key", "conversation", "units", "amount")
    draws = [(key, *each) for key in range(replicates) for each in world.targets(dice)]
    with duckdb.connect() as db:
        for definition in definitions.in_order(["ratio_intervals"]):
            db.execute(definition.create_macro)
        db.register("draws", pa.table(dict(zip(names, zip(*draws, strict=True), strict=True))))
        truth = exp(world.token_spread**2 / 2) / world.mean
        sql = "select avg((? between low and high)::int) from ratio_intervals('draws')"
        return db.execute(sql, [truth]).fetchall()[0][0]


def test_the_interval_holds_the_truth_19_times_in_20():
    assert coverage(20, 1000) == pytest.approx(0.95, abs=0.02)


def test_the_interval_needs_five_conversations_that_achieved_something(archive):
    archive.add_run("failed", targets=[target("a", 0)])
    for n in range(4):
        archive.add_run(f"c{n}")
    columns = "conversations", "cost_per_achieved", "cost_per_achieved_low", "cost_per_achieved_high"
    assert archive.lake().cost_per_achieved().select(columns).row(0) == (5, 125, None, None)

    archive.add_run("c4")
    # Without one conversation the ratio is 500 / 4 five times and 500 / 5 once: an error of 5/6 ln 1.25.
    factor = exp(2.571 * 5 / 6 * log(1.25))  # t for 5 degrees of freedom
    found = archive.lake().cost_per_achieved().select(columns).row(0)
    assert found == pytest.approx((6, 120, 120 / factor, 120 * factor), rel=0.002)


def test_a_lone_wide_interval_is_a_whisker_cut_at_the_top(archive):
    archive.add_run("earlier", worked_at="2026-09-28T12:00")
    for n in range(6):
        archive.add_run(f"c{n}", targets=[target("a", int(n > 0))])
    chart = sj.charts.cost_per_achieved(archive.lake())
    assert [tip["95% interval"] for tip in tooltips(chart)] == ["unknown", "74 to 194"]
    (whisker,) = drawn(chart)["rule"]
    assert whisker["y2"] == pytest.approx(250 * (1 - 193.6 / 180), abs=0.5)  # the axis ends at 1.5 * 120
    assert "cut at the top" in subtitle(chart)


if __name__ == "__main__":
    for name, knobs in WORLDS.items():
        print("|", name, *(f"| {coverage(count, 2000, **knobs):.1%}" for count in (10, 20, 50)), "|")
