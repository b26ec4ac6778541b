"""Writes a frame for a person or a program. Judged text is untrusted, and stays text in each format."""

import io
import sys
from collections.abc import Callable
from pathlib import Path

import click
import msgspec
import polars as pl
import polars.selectors as cs

from sjanalytics.errors import UsageError
from sjanalytics.text import inert

_DAYS_OF_THE_CALENDAR = (-719_161, 2_932_895)  # since 1970

_json = msgspec.json.Encoder(decimal_format="number")


def emit(
    frame: pl.DataFrame,
    style: str | None = None,
    output: Path | None = None,
    brief: str | Callable[[pl.DataFrame], str] | None = None,
) -> None:
    """Write a frame to a file or to standard output.

    `brief` names the columns of a table, each as `column` or `column:heading`, or else draws the table.
    """
    writers = {
        "table": lambda rows: _table(rows, to_terminal=not output),
        "csv": _csv,
        "json": _json_array,
        "parquet": _parquet,
    }
    ending = output.suffix[1:].lower() if output else ""
    if not style and ending not in (*writers, "", "txt"):
        raise UsageError(
            f"There is no format for .{ending}. Use .csv, .json, .parquet or .txt, or give --format."
        )
    style = style or (ending if ending in writers else "table")
    if style == "parquet" and output is None and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Add --output FILE.")
    for column in frame.select(cs.date() | cs.datetime()) if style != "parquet" else ():
        if not column.cast(pl.Date).to_physical().is_between(*_DAYS_OF_THE_CALENDAR).all():
            raise UsageError(
                f"The column {column.name} has a time outside the years 1 to 9999. Cast it to varchar."
            )
    if isinstance(brief, str) and style == "table":
        picks = (pick.partition(":") for pick in brief.split())
        frame = frame.select(
            pl.col(name).alias(heading or name) for name, _, heading in picks if name in frame.columns
        )
    data = brief(frame).encode() if callable(brief) and style == "table" else writers[style](frame)
    if output:
        output.write_bytes(data)
    else:
        click.echo(data, nl=False)


def _table(frame: pl.DataFrame, to_terminal: bool) -> bytes:
    from sjanalytics.cli.tables import table  # tabulate is slow to import

    return table(frame, to_terminal).encode()


def _csv(frame: pl.DataFrame) -> bytes:
    """Nested values become JSON. Text that a spreadsheet would run gets an apostrophe in front."""
    frame = frame.with_columns(cs.duration().dt.to_string())
    nested = frame.select(cs.nested() | cs.binary())
    frame = frame.with_columns(
        pl.Series(
            column.name,
            [None if v is None else _json.encode(v).decode() for v in column.to_list()],
            pl.String,
        )
        for column in nested
    )
    text = (cs.string() | cs.categorical() | cs.enum()).cast(pl.String)
    frame = frame.with_columns(text.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
    if sys.stdout.isatty():
        return "\n".join(map(inert, frame.write_csv().split("\n"))).encode()
    return frame.write_csv().encode()


def _json_array(frame: pl.DataFrame) -> bytes:
    return _json.encode(frame.to_dicts()) + b"\n"


def _parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()
