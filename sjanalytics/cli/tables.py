"""Lays frames out as tables for people to read."""

import shutil
import sys
from datetime import datetime
from typing import Any

import msgspec
import polars as pl
from tabulate import tabulate

from sjanalytics.text import compact, counted, inert, percent

TABLE_ROWS = 200
CELL_WIDTH = 300
_NARROWEST_TEXT = 30

_MEASURES = {
    "score_final": "final score",
    "score_record": "record score",
    "avoidable_share": "avoidable share",
    "delivered": "delivered share",
    "reviewed": "reviewed share",
}


def comparison(frame: pl.DataFrame, before: str, after: str) -> str:
    """A table of two sides and their difference, each measure in its own unit, with notes under it."""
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
            total = f"{row['measure']} in {row['currency']}" if row["currency"] else row["measure"]
            notes.append(f"Left out of {total}: {sides}.")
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


def table(frame: pl.DataFrame, to_terminal: bool = True) -> str:
    """On a terminal that is too narrow, the widest column wraps, or else each row is printed downwards."""
    if frame.is_empty():
        return f"No rows. Columns: {inert(', '.join(frame.columns))}\n"
    names, columns = [inert(name) for name in frame.columns], [_cells(it) for it in frame.head(TABLE_ROWS)]
    rows = list(zip(*columns, strict=True))
    widths = [max(len(name) + 2, *map(len, cells)) for name, cells in zip(names, columns, strict=True)]
    room = shutil.get_terminal_size().columns if to_terminal and sys.stdout.isatty() else sys.maxsize
    excess, widest = sum(widths) + 2 * len(widths) - 2 - room, widths.index(max(widths))
    if excess > 0 and widths[widest] - excess < _NARROWEST_TEXT:
        records = (
            tabulate(zip(names, row, strict=True), tablefmt="plain", disable_numparse=True) for row in rows
        )
        text = "\n\n".join(records)
    else:
        limits = [width - excess if index == widest else None for index, width in enumerate(widths)]
        aligns = ["right" if kind.is_numeric() else "left" for kind in frame.dtypes]
        text = tabulate(
            rows, names, colalign=aligns, disable_numparse=True, maxcolwidths=limits if excess > 0 else None
        )
    if frame.height > TABLE_ROWS:
        text += f"\nThe first {TABLE_ROWS} of {frame.height:,} rows. --format csv gives them all."
    return f"{text}\n"


def _cells(column: pl.Series) -> list[str]:
    """A column as text, with as many decimals as its size calls for. An unknown value is a dash."""
    values = column.to_list()
    if column.dtype.is_float():
        known = [abs(value) for value in values if value is not None]
        is_count = max(known, default=0) > 1 or column.name in ("unknown", "unpriced")
        is_whole = is_count and all(value % 1 == 0 for value in known)
        places = 0 if is_whole else 2 if 1 < max(known, default=0) < 10_000 else 3
        return ["-" if value is None else _number(value, places) for value in values]
    return [_cell(value) for value in values]


def _number(value: float, places: int) -> str:
    if 0 < abs(value) < 10**-places:
        return f"<{10**-places:.{places}f}" if value > 0 else f"{value:.1g}"
    return f"{value:,.{0 if abs(value) >= 10_000 else places}f}"


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    text = inert(msgspec.json.encode(value).decode() if isinstance(value, list | dict) else str(value))
    is_path = "/" in text and " " not in text
    return text if len(text) <= CELL_WIDTH or is_path else f"{text[: CELL_WIDTH - 1]}…"
