"""Reads the time zones, days and moments that people give."""

from datetime import date, datetime, time
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from sjanalytics.errors import UsageError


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


def day(value: str | date, argument: str) -> date:
    """A calendar day."""
    if isinstance(value, datetime):
        return value.date()
    try:
        return value if isinstance(value, date) else date.fromisoformat(value.strip())
    except (ValueError, AttributeError):
        raise UsageError(f"{argument} must be a day written as 2026-10-31, not {value!r}.") from None


def moment(value: str | date, zone: str) -> datetime:
    """An instant. A day alone means its end, and a time without an offset is in `zone`."""
    if not isinstance(value, date):
        text = str(value).strip()
        try:
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise UsageError(
                f"as_of must be written as 2026-10-31 or 2026-10-31T18:00, not {text!r}."
            ) from None
    instant = value if isinstance(value, datetime) else datetime.combine(value, time.max)
    return instant if instant.tzinfo else instant.replace(tzinfo=ZoneInfo(zone))
