"""Reads the labels that can bar a job from a judge. What is not plainly understood bars it."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sjanalytics.judging import spellings
from sjanalytics.judging.tabular import CsvRow, Row
from sjanalytics.lake.records import digest_of_id

_LOOKALIKES = {
    "subjects": re.compile(r"(^|_)subjects(_|$)|(^|(data|labels?)_)subject(_ids?)?$"),
    "restricted": re.compile(r"restrict"),
    "erased": re.compile(r"(^|_)eras(ed|ure)"),
    "level": re.compile(r"(^|(data|labels?|security|sensitivity|classification)_)levels?$"),
}
_QUOTED = r"'([^'\\]+)'"


class Labels(NamedTuple):
    level: str | None
    subject_digests: tuple[str, ...]
    is_barred: bool  # restricted or erased


def read_labels(row: Row) -> Labels | None:
    """None if they are malformed."""
    try:
        subjects = tuple(_subjects(row))
        return _labels(row.get("level"), subjects, row.get("restricted"), row.get("erased"))
    except (ValueError, TypeError):  # the cache takes no list or mapping, and neither is a level or a flag
        return None


@lru_cache(maxsize=256)
def _labels(level: object, subjects: tuple[str, ...], restricted: object, erased: object) -> Labels:
    digests = tuple(sorted(set(map(digest_of_id, subjects))))
    return Labels(_level(level), digests, _flag(restricted) | _flag(erased))


def is_erased(row: Row) -> bool | None:
    """None if that label is malformed."""
    with suppress(ValueError):
        return _flag(row.get("erased"))
    return None


def misplaced_label(row: Row) -> tuple[str, str] | None:
    """A column that seems to hold a label which the row lacks, such as `is_erased`, and that label."""
    for column, label in _suspects(tuple(row)):
        value = row[column]
        if label:
            return column, label
        if isinstance(value, str) and value.startswith("{"):  # an object in a CSV cell
            value = dict.fromkeys(re.findall(r"(\w+)[\"']?\s*:", value))
        if isinstance(value, dict):
            for name in value:
                if (inner := _resembled(spellings.key(str(name)))) and inner not in row:
                    return column, inner
    return None


@lru_cache(maxsize=256)
def _suspects(columns: tuple[str, ...]) -> list[tuple[str, str | None]]:
    """Columns that resemble a missing label, and those that could have one inside."""
    found = ((column, _resembled(column)) for column in columns)
    return [
        (column, label)
        for column, label in found
        if (label not in columns if label else re.search("label|meta|privacy", column))
    ]


def _resembled(name: str) -> str | None:
    return next((label for label, pattern in _LOOKALIKES.items() if pattern.search(name)), None)


def _is_absent(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("", "null"))


def _flag(value: object) -> bool:
    return value if isinstance(value, bool) else not _is_absent(value) and spellings.flag(value)


def _level(value: object) -> str | None:
    if _is_absent(value):
        return None
    if not isinstance(value, str) or value.lstrip().startswith(("[", "{")):
        raise ValueError("a level is a name")
    return value.strip().lower()


def _subjects(row: Row) -> list[str]:
    value = row.get("subjects")
    if value == [] or _is_absent(value):
        return []
    if isinstance(row, CsvRow):
        value = [] if value == "[]" else _list_in_cell(str(value).strip())
    if not isinstance(value, list) or not all(type(it) in (str, int) and str(it).strip() for it in value):
        raise ValueError("subjects are a list of ids")
    return [str(item).strip() for item in value]


def _list_in_cell(text: str) -> object:
    """A list as JSON, as Python or NumPy prints it, or as ids between `;`, `,`, `|` or line ends.

    An id that is misread could not be forgotten, so spaces and numbers such as `12.0` need quotes.
    """
    if text.startswith("[") and text.endswith("]"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        text = text[1:-1].strip()
        if re.fullmatch(rf"{_QUOTED}([,\s]+{_QUOTED})*", text):
            return re.findall(_QUOTED, text)
    ids = [part.strip() for part in re.split(r"[;,|\n]", text)]
    if any(
        spellings.is_nothing(it) or re.search(r"""[\[\]{}()"\s]|^'|'$|^\d+\.(0|\d+[eE]\+\d+)$""", it)
        for it in ids
    ):
        raise ValueError("the list is not plain")
    return ids
