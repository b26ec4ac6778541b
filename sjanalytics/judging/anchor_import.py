"""Takes in anchor verdicts that were recorded elsewhere."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sjanalytics.errors import Refused, UsageError
from sjanalytics.judging import spellings
from sjanalytics.judging.tabular import Row, read_rows
from sjanalytics.lake import alerts
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AlertEvent, AnchorVerdict
from sjanalytics.lake.session import Session

REQUIRED = ("anchor_set", "set_version", "check_id", "checked_at", "anchor", "expected", "verdict")
_COMPARED = ("checked_at", "expected", "verdict", "judge", "model")


class Imported(NamedTuple):
    added: int
    already_there: int
    warnings: list[str]
    opened: list[AlertEvent]


def import_verdicts(lake: Path, paths: Sequence[Path]) -> Imported:
    """Add the verdicts of these files, or none of them if one is malformed or contradicts another."""
    incoming = [(path, number, row) for path in paths for number, row in enumerate(_verdicts_in(path), 1)]
    with writing(lake, create=True) as writer, closing(Session(lake)) as session:
        sets = list({row.anchor_set for _, _, row in incoming})
        sql = "from anchors where anchor_set in (select unnest(?::varchar[]))"
        stored = [AnchorVerdict(*values) for values in session.rows(sql, [sets])]
        pinned = set(session.rows("select distinct anchor_set, set_version from pinned_verdicts"))
        by_key = {_key(row): row for row in stored}
        expected = {(row.anchor_set, row.set_version, row.anchor): row.expected for row in stored}
        new = []
        for path, number, row in incoming:
            fault = _difference(row, by_key.get(_key(row)))
            first = expected.setdefault((row.anchor_set, row.set_version, row.anchor), row.expected)
            if first != row.expected:
                fault = f"`expected` is {row.expected}, not {first}; a changed anchor takes a new set_version"
            if (row.anchor_set, row.set_version) in pinned:
                fault = "the verdicts of this version come from its pins"
            if fault:
                raise Refused(
                    f"{path}, row {number} (set {row.anchor_set}, check {row.check_id}, anchor {row.anchor}) "
                    f"contradicts what is recorded: {fault}. Nothing was imported."
                )
            if by_key.setdefault(_key(row), row) is row:
                new.append(row)
        writer.commit(writer.stage_rows("anchors", new))
        every_set = [name for (name,) in session.rows("select distinct anchor_set from anchors")]
        warnings = _lookalikes({row.anchor_set for row in new}, every_set)
        return Imported(
            len(new), len(incoming) - len(new), warnings, alerts.record_due(writer) if new else []
        )


def _lookalikes(added_to: set[str | None], every_set: list[str]) -> list[str]:
    """A slip in a set's name splits its history in two."""
    alike: dict[str, list[str]] = {}
    for name in sorted(every_set):
        alike.setdefault(spellings.key(spellings.folded(name)), []).append(name)
    return [
        f"{' and '.join(map(repr, names))} are spelt almost the same, and count as different anchor sets"
        for names in alike.values()
        if len(names) > 1 and added_to.intersection(names)
    ]


def _key(row: AnchorVerdict) -> tuple[str | None, ...]:
    return row.anchor_set, row.set_version, row.check_id, row.anchor


def _difference(row: AnchorVerdict, known: AnchorVerdict | None) -> str | None:
    for name in _COMPARED if known else ():
        new, old = getattr(row, name), getattr(known, name)
        if (
            new != old
            and new is not None
            and not (name == "checked_at" and abs(new - old).total_seconds() < 1)
        ):
            return f"`{name}` is {new}, not {old}"
    return None


def _verdicts_in(path: Path) -> Iterator[AnchorVerdict]:
    rows = list(read_rows(path, REQUIRED))
    clock = spellings.Clock({row.get("checked_at") for row in rows if isinstance(row.get("checked_at"), str)})
    readers: dict[str, Callable[[Any], Any]] = dict.fromkeys(AnchorVerdict.__struct_fields__, spellings.name)
    readers |= {"checked_at": clock.read, "expected": _expected, "verdict": spellings.verdict}
    readers |= {"cost_usd": _dollars, "is_same_model": spellings.flag}
    readers = {name: lru_cache(None, typed=True)(read) for name, read in readers.items()}
    for number, row in enumerate(rows, 1):
        yield _verdict(row, readers, f"{path}, row {number}")


def _verdict(row: Row, readers: dict[str, Callable[[Any], Any]], where: str) -> AnchorVerdict:
    values = {}
    for name, read in readers.items():
        value = row.get(name)
        if value is None or (isinstance(value, str) and not value.strip()):
            if name in REQUIRED:
                raise UsageError(
                    f"{where}: `{name}` is empty or missing. A row needs: {', '.join(REQUIRED)}."
                )
        elif name in REQUIRED or not spellings.is_nothing(value):
            try:
                values[name] = read(value)
            except (ValueError, TypeError) as error:
                cause = error if isinstance(error, ValueError) else "is a list or an object"
                raise UsageError(f"{where}: `{name}` is {str(value)[:60]!r}, which {cause}.") from None
    return AnchorVerdict(**values)


def _expected(value: object) -> str:
    if (word := spellings.verdict(value)) == "error":
        raise ValueError("is not pass or fail")
    return word


def _dollars(value: object) -> float:
    text = str(value).strip().strip("$").strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could have a decimal comma or a thousands separator; write it with a point")
    try:
        amount = float(text.replace(",", "."))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise ValueError("is not an amount of dollars")
    return amount
