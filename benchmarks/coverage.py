"""Measures how often the 95% intervals hold the truth: `python -m benchmarks.coverage [REPLICATES]`.

Targets are drawn with a known mean and fed straight to the macros under sql/, with no lake.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import duckdb
import pyarrow as pa
from tabulate import tabulate

from sjanalytics.lake import definitions

Sizes = Callable[[Random, int], int]


def like_the_samples(dice: Random, conversation: int) -> int:
    """The number of scored targets in a conversation."""
    return dice.choices((1, 2, 3, 4), (33, 22, 22, 23))[0]


def long_tailed(dice: Random, conversation: int) -> int:
    return min(round(dice.paretovariate(1.2)), 60)


def three_dominate(dice: Random, conversation: int) -> int:
    return 50 if conversation < 3 else like_the_samples(dice, conversation)


@dataclass(frozen=True)
class World:
    """Each conversation draws its own mean from a beta distribution, so its targets are correlated.

    A target's score is 0 or 1, or with the chance `partly` a fraction with the same mean. `token_spread` is
    the standard deviation of the logarithm of a target's weight. Half its variance is shared.
    """

    conversations: int = 20
    mean: float = 0.7
    correlation: float = 0.3
    sizes: Sizes = like_the_samples
    partly: float = 0.25
    token_spread: float = 0

    def targets(self, dice: Random) -> Iterator[tuple[int, float, float]]:
        """The conversation, score and weight of each target in one replicate."""
        concentration, spread = 1 / self.correlation - 1, self.token_spread / 2**0.5
        for conversation in range(self.conversations):
            own = dice.betavariate(self.mean * concentration, (1 - self.mean) * concentration)
            bulk = dice.gauss(0, spread)
            for _ in range(self.sizes(dice, conversation)):
                draws = 3 if dice.random() < self.partly else 1
                score = sum(dice.random() < own for _ in range(draws)) / draws
                yield conversation, score, dice.lognormvariate(bulk, spread) if spread else 1.0


def connect() -> duckdb.DuckDBPyConnection:
    """A DuckDB that has the macros for intervals and differences."""
    db = duckdb.connect()
    for definition in definitions.in_order(["mean_intervals", "compared"]):
        db.execute(str(definition.create_macro))
    return db


def _load(db: duckdb.DuckDBPyConnection, name: str, world: World, replicates: int, dice: Random) -> None:
    rows = [(key, *target) for key in range(replicates) for target in world.targets(dice)]
    columns = [pa.array(column) for column in zip(*rows, strict=True)]
    db.register(name, pa.table(columns, names=["key", "conversation", "score", "weight"]))


def mean_coverage(world: World, replicates: int, seed: int = 0) -> float:
    """The share of replicates whose interval holds the true mean."""
    with connect() as db:
        _load(db, "drawn", world, replicates, Random(seed))
        ((covered, is_sound),) = db.execute(
            """select avg(($1 between low and high)::int),
                bool_and(0 <= low and low <= mean + 1e-12 and mean <= high + 1e-12 and high <= 1)
            from mean_intervals('drawn')""",
            [world.mean],
        ).fetchall()
    if not is_sound:
        raise AssertionError("An interval leaves 0 to 1, or misses its own mean.")
    return float(covered)


def difference_coverage(before: World, after: World, replicates: int, seed: int = 0) -> float:
    """The same for the difference that `compared` gives, as a share of tokens if the worlds have weights."""
    measure = "avoidable_share" if before.token_spread else "score_final"
    with connect() as db:
        dice = Random(seed)
        _load(db, "earlier_draws", before, replicates, dice)
        _load(db, "later_draws", after, replicates, dice)
        db.execute(
            """create table drawn as
            select *, score as score_final, score as score_record, 'partly' as class,
                weight as tokens, score * weight as avoidable_tokens, 0 as unreviewed_tokens
            from (select *, false as is_after from earlier_draws union all select *, true from later_draws)"""
        )
        sql = """with one as (from drawn where key = $1)
            select $2 between difference_low and difference_high from compared('one') where measure = $3"""
        truth = after.mean - before.mean
        held = sum(db.execute(sql, [key, truth, measure]).fetchall()[0][0] for key in range(replicates))
    return float(held / replicates)


def main(replicates: int = 4000) -> None:
    counts = (10, 20, 50, 200)

    def means(name: str, **knobs: float | Sizes) -> list[str]:
        worlds = (World(count, **knobs) for count in counts)  # type: ignore[arg-type]
        return [name, *(f"{mean_coverage(world, replicates):.1%}" for world in worlds)]

    def differences(name: str, before: float, after: float, spread: float) -> list[str]:
        pairs = ([World(n, mean, token_spread=spread) for mean in (before, after)] for n in counts)
        return [name, *(f"{difference_coverage(a, b, replicates // 4):.1%}" for a, b in pairs)]

    rows = [
        *(
            means(f"Mean {mean}, correlation {correlation}", mean=mean, correlation=correlation)
            for mean, correlation in ((0.5, 0.3), (0.7, 0.05), (0.7, 0.3), (0.7, 0.7), (0.9, 0.3), (0.9, 0.7))
        ),
        means("Mean 0.7, long-tailed sizes up to 60", sizes=long_tailed),
        means("Mean 0.7, three conversations of 50 targets", sizes=three_dominate),
        means("Mean 0.9, three conversations of 50 targets", sizes=three_dominate, mean=0.9),
        means("Token share 0.2, spread like the samples'", mean=0.2, partly=0.8, token_spread=0.7),
        means("Token share 0.2, very uneven tokens", mean=0.2, partly=0.8, token_spread=2),
        differences("Difference of means, 0.7 to 0.8", 0.7, 0.8, 0),
        differences("Difference of token shares, 0.3 to 0.2", 0.3, 0.2, 0.7),
    ]
    print(tabulate(rows, ["Conversations", *map(str, counts)], tablefmt="github"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
