"""How a column is named and written, on an axis and in a tooltip."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.theme import Spec

Row = dict[str, Any]

_LONGEST = 300
_COMPACT = {"labelExpr": "replace(format(datum.value, '~s'), 'G', 'B')"}


def _plain(value: object) -> str:
    whole = text.UNKNOWN if value is None else text.inert(str(value))
    return whole if len(whole) <= _LONGEST else f"{whole[: _LONGEST - 1]}…"


@dataclass(frozen=True)
class Column:
    """A column of an answer. Vega-Lite pastes `title` into an expression, so it is never judged text."""

    name: str
    title: str
    write: Callable[[Any], str] = _plain
    axis: Spec = field(default_factory=dict)
    scale: Spec = field(default_factory=dict)

    def of(self, row: Row) -> str:
        """The value in words. Written here, since a browser would format an unknown number as 0."""
        return self.write(row[self.name])

    def channel(self, **more: Any) -> Spec:
        """The column as a position."""
        axis = theme.VALUE_AXIS | {"title": self.title} | self.axis
        return {"field": self.name, "type": "quantitative", "axis": axis, "scale": self.scale} | more


def label(name: str, title: str) -> Column:
    """One of the format's words, such as `repair_own_mistake`."""
    return Column(name, title, lambda value: _plain(text.words(value)))


def count(name: str, title: str) -> Column:
    def write(value: float | None) -> str:
        return text.UNKNOWN if value is None else f"{value:,.{0 if value % 1 == 0 else 1}f}"

    return Column(name, title, write, {"format": ",~f", "tickMinStep": 1})


def share(name: str, title: str, *, whole: bool = False) -> Column:
    """`whole` fixes the axis at 0 to 100%."""
    return Column(name, title, text.percent, {"format": ".1~%"}, {"domain": [0, 1]} if whole else {})


def score(name: str, title: str) -> Column:
    return Column(name, title, text.score, {"title": f"{title} (0 to 1)"}, {"domain": [0, 1]})


def amount(name: str, title: str, unit: str = "tokens") -> Column:
    """Tokens, or money in the currency `unit`."""
    if unit == "tokens":
        return Column(name, f"{title} (tokens)", text.compact, _COMPACT)
    currency = _plain(unit.upper())
    return Column(name, title, lambda value: text.money(value, currency), {"title": f"{title} ({currency})"})


CONVERSATIONS = count("conversations", "Conversations")
TARGETS = count("targets", "Targets")
LEFT_OUT = count("calls_left_out", "Calls left out")
