"""Reads the time zones, days and moments that people give."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from sjanalytics.errors import UsageError

Days = str | date | Sequence[str | date | None]


def zone_named(name: str) -> str:
    """The proper spelling of an IANA time zone."""
    zones = {zone.lower(): zone for zone in available_timezones() - {"localtime", "Factory"}}
    if name.lower() not in zones:
        similar = [zone for zone in zones if zone.endswith(f"/{name.lower()}")] or get_close_matches(
            name.lower(), zones
        )
        examples = ", ".join(zones[zone] for zone in similar) or "UTC or Europe/Berlin"
        raise UsageError(f"{name!r} is not a time zone. Give an IANA name, such as {examples}.")
    return zones[name.lower()]


def in_zone(day: str | date | None, zone: str) -> str | date | None:
    """A moment that has an offset, moved to `zone` so that it names the day there. Anything else as it is."""
    return day.astimezone(ZoneInfo(zone)) if isinstance(day, datetime) and day.tzinfo else day


def span(since: str | date | None, until: str | date | None) -> tuple[date | None, date | None]:
    """The first day that `since` names and the last that `until` does. Either can be a month or a week."""
    first = None if since is None else _days_named(since)[0]
    last = None if until is None else _days_named(until)[1]
    if first and last and first > last:
        raise UsageError(f"The span ends ({last}) before it begins ({first}).")
    return first, last


def two_spans(before: Days, after: Days, zone: str) -> dict[str, date]:
    """The arguments of a macro that compares two spans."""
    bounds: dict[str, date] = {}
    for side, days in {"before": before, "after": after}.items():
        ends = [end or None for end in days.split("..")] if isinstance(days, str) else days
        ends = [ends] if isinstance(ends, date) else ends
        if not isinstance(ends, list | tuple) or len(ends) not in (1, 2):
            raise UsageError(
                f"{side} must be a span such as 2026-10 or 2026-10-01..2026-10-14, not {days!r}."
            )
        first, last = span(in_zone(ends[0], zone), in_zone(ends[-1], zone))
        bounds |= {f"{side}_since": first or date.min, f"{side}_until": last or date.max}
    if bounds["before_since"] <= bounds["after_until"] and bounds["after_since"] <= bounds["before_until"]:
        raise UsageError("The two spans overlap. Both ends of a span are inside it.")
    return bounds


def _days_named(value: str | date) -> tuple[date, date]:
    if isinstance(value, date):
        day = value.date() if isinstance(value, datetime) else value
        return day, day
    text = str(value).strip().upper()
    try:
        if re.fullmatch(r"\d{4}-\d\d", text):
            first = date.fromisoformat(f"{text}-01")
            return first, first.replace(day=monthrange(first.year, first.month)[1])
        first = date.fromisoformat(text)
        return first, first + timedelta(days=6 if re.fullmatch(r"\d{4}-?W\d\d", text) else 0)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{value!r} is not a day. Write a day as 2026-10-31, a week as 2026-W44 or a month as 2026-10."
        ) from None


def moment(value: str | date, zone: str) -> datetime:
    """An instant. A day, a week or a month means its end, and a time without an offset is in `zone`."""
    if not isinstance(value, date):
        text = str(value).strip()
        try:
            value = _days_named(text)[1] if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise UsageError(
                f"as_of must be written as 2026-10-31 or 2026-10-31T18:00, not {text!r}."
            ) from None
    instant = value if isinstance(value, datetime) else datetime.combine(value, time.max)
    return instant if instant.tzinfo else instant.replace(tzinfo=ZoneInfo(zone))
