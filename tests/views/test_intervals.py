"""The 95% intervals: against a second implementation, and against known truths."""

import runpy
from pathlib import Path
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest

simulation = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py")))
World = simulation.World


@pytest.fixture(scope="module")
def db():
    with simulation.connect() as connection:
        yield connection


def t_quantile(db, df):
    return db.execute("select t_quantile(?)", [df]).fetchall()[0][0]


def intervals(db, rows):
    values = ", ".join(
        f"({conversation}, {score}::double, {weight}::double)" for conversation, score, weight in rows
    )
    sql = f"""with given as (select 1 as key, * from (values {values}) as v (conversation, score, weight))
        select mean, low, high from mean_intervals('given')"""
    return db.execute(sql).fetchall()[0]


def by_the_book(db, rows):
    """Leaves each conversation out in turn, then solves Wilson's quadratic."""

    def mean_of(kept):
        return fmean([score for _, score, _ in kept], [weight for _, _, weight in kept])

    names = {row[0] for row in rows}
    mean = mean_of(rows)
    without = [mean_of([row for row in rows if row[0] != name]) for name in names]
    variance = (len(names) - 1) / len(names) * sum((each - fmean(without)) ** 2 for each in without)
    sizes = [sum(weight for own, _, weight in rows if own == name) for name in names]
    kish = sum(sizes) ** 2 / sum(size**2 for size in sizes)
    n = min(mean * (1 - mean) / variance, len(rows)) if variance > 1e-15 else kish
    z = t_quantile(db, kish - 1) ** 2 / n
    a, b, c = 1 + z, -(2 * mean + z), mean**2
    return mean, *((-b + side * (b * b - 4 * a * c) ** 0.5) / (2 * a) for side in (-1, 1))


def test_t_quantile_matches_the_printed_table(db):
    table = {
        1: 12.706,
        2: 4.303,
        3: 3.182,
        5: 2.571,
        10: 2.228,
        19: 2.093,
        30: 2.042,
        120: 1.980,
        10**6: 1.960,
    }
    assert {df: t_quantile(db, df) for df in table} == pytest.approx(table, rel=0.002)


@pytest.mark.parametrize("token_spread", [0, 1])
def test_the_macro_matches_a_second_implementation(db, token_spread):
    dice = Random(1)
    for conversations in (2, 3, 5, 20, 60):
        for mean in (0.1, 0.6, 0.97):
            rows = list(World(conversations, mean, token_spread=token_spread).targets(dice))
            assert intervals(db, rows) == pytest.approx(by_the_book(db, rows), abs=1e-6)


def test_one_conversation_says_next_to_nothing_however_many_targets_it_has(db):
    assert intervals(db, [(1, 1, 1), (1, 0, 1)] * 50) == pytest.approx((0.5, 0, 1), abs=0.001)


@pytest.mark.parametrize(
    "world",
    [
        World(20, mean=0.7, correlation=0.3),
        World(20, mean=0.7, correlation=0.7),
        World(20, mean=0.9, correlation=0.3),
        World(60, mean=0.5, correlation=0.3),
        World(20, mean=0.2, partly=0.8, token_spread=0.7),
    ],
)
def test_intervals_cover_the_truth_and_stay_within_0_and_1(world):
    assert 0.93 <= simulation.mean_coverage(world, replicates=1000) <= 0.99


def test_intervals_lose_little_when_three_conversations_dominate():
    assert simulation.mean_coverage(World(20, sizes=simulation.three_dominate), replicates=300) >= 0.9


def test_the_interval_of_a_difference_covers_the_truth():
    assert simulation.difference_coverage(World(20, 0.7), World(20, 0.8), replicates=40) >= 0.9
