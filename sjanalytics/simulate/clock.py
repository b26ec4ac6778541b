"""Simulated time, which is kept in unix milliseconds."""

from datetime import UTC, datetime, timedelta

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def millis(time: datetime | timedelta) -> int:
    """A moment or a duration in milliseconds."""
    return (time - _EPOCH if isinstance(time, datetime) else time) // _MILLISECOND


def moment(at: int) -> datetime:
    """A time in UTC, cut to the whole second as a header has it."""
    return _EPOCH + timedelta(seconds=at // SECOND)
