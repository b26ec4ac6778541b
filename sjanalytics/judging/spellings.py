"""Reads the flags, names and times that people and spreadsheets write in many ways."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

_YES = {"true", "yes", "y", "1", "1.0", "on", "t"}
_NO = {"false", "no", "n", "0", "0.0", "off", "f"}
_NOTHING = {"", "null", "~", "none", "n/a", "na", "nan", "\\n"}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """`checked_at` for `Checked At`, `checkedAt` or `CHECKED-AT`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)).strip("_").lower()


def name(value: object) -> str:
    """A name with plain single spaces and composed accents, so that two which look alike are the same."""
    return unicodedata.normalize("NFC", " ".join(str(value).replace("\0", "").split()))


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """A name in the form in which it is matched: whatever its case, spacing or width of letters."""
    return unicodedata.normalize("NFKC", name(text)).lower()


def is_nothing(value: object) -> bool:
    return value is None or (isinstance(value, str) and len(value) < 20 and value.strip().lower() in _NOTHING)


def flag(value: object) -> bool:
    """True or false, or a ValueError."""
    word = str(value).strip().lower()
    if word not in _YES | _NO:
        raise ValueError("is neither true nor false")
    return word in _YES


def verdict(value: object) -> str:
    """`pass`, `fail` or `error`, or a ValueError."""
    word = str(value).strip().lower().removesuffix("ed")
    if word in ("pass", "fail", "error"):
        return word
    try:
        return "pass" if flag(value) else "fail"
    except ValueError:
        raise ValueError("is not pass, fail or error") from None


class Clock:
    """Reads the times of one column. Whether 03/04/2026 is in March is settled by the other values."""

    def __init__(self, values: Iterable[object]) -> None:
        matches = filter(
            None, (_DAY_AND_MONTH.match(value.strip()) for value in values if isinstance(value, str))
        )
        numbers = [(int(match[1]), match[2], int(match[3])) for match in matches]
        day_first = any(first > 12 or mark == "." for first, mark, _ in numbers)
        month_first = any(second > 12 for _, _, second in numbers)
        self._day_first = day_first if day_first != month_first else None

    def read(self, value: object) -> datetime:
        """An instant in UTC, which is also the zone of a time that names none, or a ValueError."""
        try:
            time = self._parsed(value.isoformat() if isinstance(value, date) else str(value).strip())
            time = (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC)
        except (parser.ParserError, parser.UnknownTimezoneWarning, OverflowError, OSError):
            raise ValueError("is not a time; write it as 2026-10-31T18:00:00Z") from None
        if not 1970 <= time.year < 9999:
            raise ValueError("is not a likely time; write it as 2026-10-31T18:00:00Z")
        return time

    def _parsed(self, text: str) -> datetime:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
            return datetime.fromtimestamp(
                float(text) / (1000 if len(text) == 13 and "." not in text else 1), UTC
            )
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            match = _DAY_AND_MONTH.match(text)
        if match and int(match[1]) != int(match[3]) and self._day_first is None:
            raise ValueError("could be day first or month first; write it as 2026-10-31T18:00:00Z")
        # dateutil would read GMT+2 as POSIX does, west of Greenwich, and fill in a missing year or day.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
        with warnings.catch_warnings(action="error"):
            one, other = (
                parser.parse(text, default=default, dayfirst=bool(match and self._day_first))
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
        if one != other:
            raise ValueError("lacks a year, a month or a day")
        return one
