"""The axis of periods.

Periods are text on a band scale. The lake has already cut them in its own zone, and a time scale would
move them into the browser's.
"""

from datetime import date, timedelta
from math import ceil

from sjanalytics.charts import theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.theme import Spec

_LONGEST_STEP = {"day": 1, "week": 7, "month": 31}


def periods(answer: Answer) -> list[str]:
    """Every period from the first to the last, so that one without data keeps its place."""
    found = list(dict.fromkeys(row["period"] for row in answer.rows))
    if answer.period not in _LONGEST_STEP or not found:
        return found
    days, last = [date.fromisoformat(min(found))], date.fromisoformat(max(found))
    while days[-1] < last:
        following = days[-1] + timedelta(days=_LONGEST_STEP[answer.period])
        days.append(following.replace(day=1) if answer.period == "month" else following)
    return [day.isoformat() for day in days]


def timeline(answer: Answer, *, has_axis: bool = True) -> Spec:
    """The x channel of the answer's periods."""
    steps = periods(answer)
    gap = 0.16 if len(steps) <= 100 else 0
    scale = {"type": "band", "domain": steps, "paddingInner": gap, "paddingOuter": gap / 2}
    return {
        "field": "period",
        "type": "ordinal",
        "scale": scale,
        "axis": _axis(answer, steps) if has_axis else None,
    }


def _axis(answer: Answer, steps: list[str]) -> Spec:
    if answer.period not in _LONGEST_STEP:
        title = None if answer.period == "all" else answer.period.capitalize()
        return theme.PERIOD_AXIS | {"title": title, "labelOverlap": True}
    years = list(dict.fromkeys([steps[0][:4], steps[-1][:4]]))
    pattern = "%b %Y" if answer.period == "month" else "%-d %b" if len(years) == 1 else "%-d %b %Y"
    zone = answer.lake.session.manifest.settings.timezone
    return theme.PERIOD_AXIS | {
        "title": f"{answer.period.capitalize()} of {answer.dated_by}, {' to '.join(years)} ({zone})",
        "values": steps[:: ceil(len(steps) / (8 if "%Y" in pattern else 13))],
        "labelExpr": f"utcFormat(toDate(datum.value + 'T00:00:00Z'), '{pattern}')",
    }
