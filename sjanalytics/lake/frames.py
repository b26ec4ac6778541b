"""Fetches a DuckDB result as a Polars frame of types that analysts can work with."""

import polars as pl
from duckdb import DuckDBPyRelation

from sjanalytics.errors import UsageError


def as_frame(result: DuckDBPyRelation) -> pl.DataFrame:
    """Intervals, which Polars cannot import, become durations. Sums of integers stay integers."""
    types = [str(kind) for kind in result.types]
    if "INTERVAL" in types:
        names = [name.replace('"', '""') for name in result.columns]
        picks = [f"epoch_us(#{i})" if kind == "INTERVAL" else f"#{i}" for i, kind in enumerate(types, 1)]
        result = result.project(
            ", ".join(f'{pick} as "{name}"' for pick, name in zip(picks, names, strict=True))
        )
    try:
        frame: pl.DataFrame = result.pl()
    except pl.exceptions.PolarsError:
        raise UsageError(
            f"Polars cannot hold one of the types {', '.join(types)}. Cast it to varchar."
        ) from None
    casts: dict[str, pl.DataType] = {}
    for column, kind in zip(frame, types, strict=True):
        if kind == "INTERVAL":
            casts[column.name] = pl.Duration("us")
        elif kind == "HUGEINT" and column.cast(pl.Int64, strict=False).count() == column.count():
            casts[column.name] = pl.Int64()
    return frame.cast(casts) if casts else frame  # type: ignore[arg-type]
