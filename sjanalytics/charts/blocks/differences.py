"""Differences with their intervals, around a line at zero."""

from collections.abc import Sequence

from sjanalytics.charts import columns, theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.blocks.panels import Panel, drawn, layer, tooltip
from sjanalytics.charts.columns import Column

_ENDS = ("difference_low", "difference_high")
_SIGNED_TICK = "datum.value ? format(datum.value, '+.3~f') : '0'"
_CLEAR = ["up", "down", "moved", "stricter", "laxer"]


def differences(
    answer: Answer,
    name: Column,
    title: str,
    tips: Sequence[Column] = (),
    *,
    level: int = 95,
    has_sides: bool = True,
) -> list[Panel]:
    """For rows of `difference`, its two ends, `direction` and the sides `before` and `after`, from 0 to 1."""
    if all(row["difference"] is None for row in answer.rows):
        return []
    value = Column("difference", "Difference", _signed, {"title": title, "labelExpr": _SIGNED_TICK})
    sides = [columns.score("before", "Before"), columns.score("after", "After")] if has_sides else []
    bounds = [
        Column(_ENDS[0], f"{level}% interval from", _signed),
        Column(_ENDS[1], f"{level}% interval to", _signed),
    ]
    tips = [name, *sides, value, *bounds, *tips]
    rows = [
        drawn(row, ["difference", *_ENDS, "direction"], tips)
        | {"name": name.of(row) + (f": {' → '.join(side.of(row) for side in sides)}" if sides else "")}
        for row in answer.rows
    ]
    y = {"field": "name", "type": "nominal", "scale": {"domain": [row["name"] for row in rows]}}
    place = {"y": y | {"axis": theme.NAME_AXIS | {"labelLimit": 480}}, "tooltip": tooltip(tips)}
    # Neither colour means good or bad, since that depends on the measure.
    is_clear = f"indexof({_CLEAR}, datum.direction) >= 0"
    place["color"] = {"condition": {"test": is_clear, "value": theme.INDIGO}, "value": "#8c959d"}
    verdict = {"type": "text", "align": "left", "x": "width", "dx": 12, "fontSize": 11}
    interval = {"x": value.channel(field=_ENDS[0]), "x2": {"field": _ENDS[1]}}
    layers = [
        layer({"type": "rule", "color": theme.QUIET}, x={"datum": 0, "type": "quantitative"}),
        layer({"type": "rule", "strokeWidth": 2.5}, **place, **interval),
        layer({"type": "point", "filled": True, "size": 90, "opacity": 1}, **place, x=value.channel()),
        layer(verdict, **place, text={"field": "direction", "type": "nominal"}),
    ]
    return [Panel(rows, layers, 32 * len(rows), width=420)]


def _signed(value: float | None) -> str:
    return "unknown" if value is None else f"{value:+.3f}"
