"""A cell for each name and period."""

from collections.abc import Sequence

from sjanalytics.charts import theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.blocks.panels import Panel, drawn, layer, tooltip
from sjanalytics.charts.blocks.timeline import timeline
from sjanalytics.charts.columns import Column


def grid(answer: Answer, value: Column, name: Column, tips: Sequence[Column] = ()) -> list[Panel]:
    """Cells shaded by a number, and blank if it is unknown. Fading would read as less, so none is faded."""
    if all(row[value.name] is None for row in answer.rows):
        return []
    names = list(dict.fromkeys(name.of(row) for row in answer.rows))
    tips = [*answer.place(), name, value, *tips]
    shades = {
        "field": value.name,
        "type": "quantitative",
        "scale": {"range": [theme.FAINT, theme.ORANGE, theme.WINE], "zero": True, "interpolate": "rgb"},
        "legend": theme.LEGEND | {"title": value.title} | value.axis,
    }
    cells = layer(
        {"type": "rect", "strokeDash": [3, 2], "strokeWidth": 1},
        f"isValid(datum.{value.name})",
        x=timeline(answer),
        y={
            "field": "name",
            "type": "nominal",
            "scale": {"domain": names, "padding": 0.12},
            "axis": theme.NAME_AXIS,
        },
        fill=shades,
        stroke={"condition": {"test": "datum.is_provisional", "value": theme.INK}, "value": None},
        tooltip=tooltip(tips),
    )
    panels = []
    for group, rows in answer.groups().items():
        marks = [drawn(row, [value.name], tips) | {"name": name.of(row)} for row in rows]
        title = group if answer.by else None
        panels.append(Panel(marks, [cells], 22 * len(names), title, provisional="Outlined cells"))
    return panels
