"""Writes a frame for a person or a program. Judged text is untrusted, and stays text in each format."""

import io
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import msgspec
import polars as pl
import polars.selectors as cs

from sjanalytics.errors import UsageError
from sjanalytics.text import compact, counted, inert, percent

TABLE_ROWS = 200
CELL_WIDTH = 100
_DAYS_OF_THE_CALENDAR = (-719_161, 2_932_895)  # since 1970

_MEASURES = {
    "score_final": "final score",
    "score_record": "record score",
    "avoidable_share": "avoidable share",
    "delivered": "delivered share",
    "reviewed": "reviewed share",
}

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
    writers = {"table": _table, "csv": _csv, "json": _json_array, "parquet": _parquet}
    ending = output.suffix[1:].lower() if output else ""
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


def comparison(frame: pl.DataFrame, before: str, after: str) -> str:
    """A table of two sides and their difference, each measure in its own unit, with notes under it."""
    from tabulate import tabulate

    known = frame.filter(pl.col("before").is_not_null() | pl.col("after").is_not_null()).to_dicts()
    if not known:
        return "Nothing to compare: no judged work falls on either side.\n"
    table = tabulate(
        map(_compared, known),
        headers=["", inert(before), inert(after), "change", "95% interval", "reading", "conversations"],
        colalign=["left", "right", "right", "right", "right", "left", "right"],
        disable_numparse=True,
    )
    notes = []
    for row in frame.to_dicts():
        earlier, later = row.get("calls_left_out_before") or 0, row.get("calls_left_out") or 0
        if earlier or later:
            why = "of unknown usage" if row["measure"] == "tokens" else "without a price"
            sides = f"{counted(earlier, 'call')} {why} before, and {later:,} after"
            notes.append(f"Left out of {row['measure']}: {sides}.")
    if any(row["difference"] is None and None not in (row["before"], row["after"]) for row in known):
        notes.append("A total has no change where the two spans were not judged or priced alike.")
    return "\n\n".join(filter(None, [table, "\n".join(dict.fromkeys(notes))])) + "\n"


def _compared(row: dict[str, Any]) -> list[str]:
    measure = row["measure"]
    is_share = measure in ("avoidable_share", "delivered", "reviewed")

    def level(value: float) -> str:
        if measure == "tokens":
            return compact(value)
        if measure == "money":
            return _number(value, 2)
        return percent(value) if is_share else f"{value:.3f}"

    def step(value: float) -> str:
        return ("-" if value < 0 else "+") + (f"{abs(value) * 100:.1f}" if is_share else level(abs(value)))

    has_change = row["difference"] is not None
    change = step(row["difference"]) if has_change else "-"
    return [
        inert(f"{_MEASURES.get(measure, measure)} {row.get('currency') or ''}").strip(),
        *("-" if row[side] is None else level(row[side]) for side in ("before", "after")),
        f"{change} pts" if has_change and is_share else change,
        f"{step(row['difference_low'])} to {step(row['difference_high'])}" if has_change else "-",
        row["direction"],
        f"{row['conversations_before']:,} / {row['conversations_after']:,}",
    ]


def _table(frame: pl.DataFrame) -> bytes:
    from tabulate import tabulate

    if frame.is_empty():
        return f"No rows. Columns: {inert(', '.join(frame.columns))}\n".encode()
    columns = [_cells(column) for column in frame.head(TABLE_ROWS)]
    text = tabulate(
        zip(*columns, strict=True),
        headers=[inert(name) for name in frame.columns],
        colalign=["right" if kind.is_numeric() else "left" for kind in frame.dtypes],
        disable_numparse=True,
    )
    if frame.height > TABLE_ROWS:
        text += f"\nThe first {TABLE_ROWS} of {frame.height:,} rows. --format csv gives them all."
    return f"{text}\n".encode()


def _cells(column: pl.Series) -> list[str]:
    """A column as text, with as many decimals as its size calls for. An unknown value is a dash."""
    values = column.to_list()
    if column.dtype.is_float():
        known = [abs(value) for value in values if value is not None]
        is_whole = max(known, default=0) > 1 and all(value % 1 == 0 for value in known)
        places = 0 if is_whole else 2 if 1 < max(known, default=0) < 10_000 else 3
        return ["-" if value is None else _number(value, places) for value in values]
    return [_cell(value) for value in values]


def _number(value: float, places: int) -> str:
    if 0 < abs(value) < 10**-places:
        return f"{value:.1g}"
    return f"{value:,.{0 if abs(value) >= 10_000 else places}f}"


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    text = inert(_json.encode(value).decode() if isinstance(value, list | dict) else str(value))
    is_path = "/" in text and " " not in text
    return text if len(text) <= CELL_WIDTH or is_path else f"{text[: CELL_WIDTH - 1]}…"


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
