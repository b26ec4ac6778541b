"""Bars: stacked in each period, or ranked."""

from collections.abc import Mapping, Sequence

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.blocks.panels import Panel, drawn, layer, tooltip
from sjanalytics.charts.blocks.timeline import timeline
from sjanalytics.charts.columns import Column, Row
from sjanalytics.charts.theme import Spec

_FADING = {"condition": {"test": "datum.is_provisional", "value": theme.FADED}, "value": 1}
_IN_ORDER = {"field": "order", "type": "quantitative"}
_AS_WORDS = "replace(datum.label, regexp('_', 'g'), ' ')"
_RANK_DIGITS = 6


def breakdown(
    answer: Answer,
    value: Column,
    part: Column | None,
    tips: Sequence[Column] = (),
    names: Sequence[Column] = (),
) -> list[Panel]:
    """Parts stacked in each period, or ranked over all time. `names` tell the rows of a part apart."""
    if answer.period == "all":
        return ranked(answer, value, names or [part or Column("split", "Group")], part, tips)
    return stacked(answer, value, part, [*(name for name in names if name != part), *tips])


def stacked(answer: Answer, value: Column, part: Column | None, tips: Sequence[Column] = ()) -> list[Panel]:
    """A panel of bars for each group. A period with only unknown values gets a question mark."""
    if not answer.rows:
        return []
    colours = _colours(answer, part)
    tips = [*answer.place(), *([part] if part else []), value, *tips]
    place = {"x": timeline(answer), "tooltip": tooltip(tips)}
    fill = _fill(part, colours, values=list(reversed(colours)))
    unknown = {"type": "text", "text": "?", "y": "height", "dy": -9, "fontSize": 14, "color": theme.QUIET}
    bars = {"y": value.channel(stack="zero"), "fill": fill, "order": _IN_ORDER, "opacity": _FADING}
    layers = [
        layer({"type": "bar"}, f"isValid(datum.{value.name})", **place, **bars),
        layer(unknown, "datum.is_unknown", **place),
    ]
    panels = []
    for group, rows in answer.groups().items():
        marks = _parts(rows, value, part, colours, tips)
        settled = {row["period"] for row in rows if row[value.name] is not None}
        for mark in marks:
            mark["is_unknown"] = mark["period"] not in settled
            settled.add(mark["period"])
        title = group if answer.by else None
        panels.append(Panel(marks, layers, 150 if answer.by else 250, title, shares="y"))
    return panels


def strips(
    answer: Answer, along: Answer, value: Column, part: Column, split: str, tips: Sequence[Column]
) -> list[Panel]:
    """For each group, a thin row of shares under the periods of `along`. The parts are values of `split`."""
    colours = answer.colours(split, {_part_of(row, part) for row in answer.rows})
    tips = [*answer.place(), part, value, *tips]
    groups, panels = answer.groups(), []
    for group, rows in groups.items():
        name = {"title": group if answer.by else part.title, "titleLimit": 170, "titleBaseline": "middle"}
        axis = (
            theme.NAME_AXIS | name | {"labels": False, "grid": False, "titleAngle": 0, "titleAlign": "right"}
        )
        bars = layer(
            {"type": "bar"},
            x=timeline(along, has_axis=group == max(groups)),
            y=value.channel(stack="zero", axis=axis),
            fill=theme.coloured("part", part.title, colours),
            order=_IN_ORDER,
            opacity=_FADING,
            tooltip=tooltip(tips),
        )
        panels.append(Panel(_parts(rows, value, part, colours, tips), [bars], 16))
    return panels


def ranked(
    answer: Answer,
    value: Column,
    names: Sequence[Column],
    part: Column | None = None,
    tips: Sequence[Column] = (),
) -> list[Panel]:
    """A bar for each row, the longest first, named by `names`. An unknown value has words and no bar."""
    colours = _colours(answer, part)
    tips = [*answer.place(), *names, *([part] if part and part not in names else []), value, *tips]
    fill = _fill(part, colours) | ({"legend": None} if part in names else {})
    # Two rows can have the same name, so each starts with its rank, which the axis cuts off.
    axis = theme.NAME_AXIS | {"labelExpr": f"slice(datum.value, {_RANK_DIGITS})"}
    place = {"y": {"field": "name", "type": "nominal", "axis": axis}, "tooltip": tooltip(tips)}
    figure = {"type": "text", "align": "left", "dx": 5, "fontSize": 11, "color": theme.INK}
    caption = {"field": f"tip{tips.index(value)}", "type": "nominal"}
    is_known = f"isValid(datum.{value.name})"
    layers = [
        layer(
            {"type": "bar", "height": 15}, is_known, **place, x=value.channel(), fill=fill, opacity=_FADING
        ),
        layer(figure, is_known, **place, x=value.channel(), text=caption),
        layer(figure | {"x": 0, "fontStyle": "italic"}, f"!{is_known}", **place, text=caption),
    ]
    names = [*answer.place()[: answer.period != "all"], *names]
    panels = []
    for group, rows in answer.groups().items():
        rows = sorted(rows, key=lambda row: (row[value.name] is None, -(row[value.name] or 0)))
        marks = _parts(rows, value, part, colours, tips)
        for rank, (row, mark) in enumerate(zip(rows, marks, strict=True)):
            mark["name"] = f"{rank:0{_RANK_DIGITS}}" + " · ".join(name.of(row) for name in names)
        panels.append(Panel(marks, layers, 22 * len(marks), group if answer.by else None, 440, shares="x"))
    return panels


def _part_of(row: Row, part: Column | None) -> str:
    return text.inert(row[part.name] or text.UNKNOWN) if part else ""


def _colours(answer: Answer, part: Column | None) -> dict[str, str]:
    return theme.label_colours(_part_of(row, part) for row in answer.rows)


def _fill(part: Column | None, colours: Mapping[str, str], **legend: object) -> Spec:
    if part is None:
        return {"value": theme.BLUE}
    return theme.coloured("part", part.title, colours, labelExpr=_AS_WORDS, **legend)


def _parts(
    rows: Sequence[Row],
    value: Column,
    part: Column | None,
    colours: Mapping[str, str],
    tips: Sequence[Column],
) -> list[Row]:
    order = {name: place for place, name in enumerate(colours)}
    return [
        drawn(row, [value.name], tips) | {"part": (name := _part_of(row, part)), "order": order[name]}
        for row in rows
    ]
