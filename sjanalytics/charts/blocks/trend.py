"""A line over periods, with its interval."""

from collections.abc import Iterator, Mapping, Sequence

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.blocks.panels import Panel, drawn, layer, tooltip
from sjanalytics.charts.blocks.timeline import periods, timeline
from sjanalytics.charts.columns import Column, Row
from sjanalytics.charts.theme import Spec


def trend(
    answer: Answer,
    value: Column,
    tips: Sequence[Column] = (),
    *,
    has_axis: bool = True,
    colours: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
) -> list[Panel]:
    """A line for each group, broken at gaps. Columns `<value>_low` and `<value>_high` become its band.

    `colours` are for groups that are no split of the runs. `keep` names fields for layers added later.
    """
    stretches = list(_stretches(answer, value))
    if not stretches:
        return []
    ends = [end for end in (f"{value.name}_low", f"{value.name}_high") if end in answer.rows[0]]
    tips = [*answer.place(), value, *([Column("interval", "95% interval")] if ends else []), *tips]
    rows: list[Row] = [
        drawn(row | {"interval": _interval(row, value, ends)}, [value.name, *ends, *keep], tips)
        | {"stretch": number, "is_alone": not _has_banded_neighbour(stretch, at, ends)}
        for number, stretch in enumerate(stretches)
        for at, row in enumerate(stretch)
    ]
    place: Spec = {"x": timeline(answer, has_axis=has_axis), "color": {"value": theme.BLUE}}
    if answer.by:
        colours = colours or answer.colours(answer.by, {row["split"] for row in rows})
        place["color"] = theme.coloured(
            "split", text.words(answer.by).capitalize(), colours, symbolType="circle"
        )
    joined = place | {"detail": {"field": "stretch", "type": "nominal"}}
    y = value.channel()
    layers = []
    if ends:
        span: Spec = {"y": y | {"field": ends[0]}, "y2": {"field": ends[1]}}
        band = {"type": "area", "clip": True, "opacity": 0.13 if answer.by else 0.18}
        whisker = {"type": "rule", "clip": True, "opacity": 0.4, "strokeWidth": 3}
        for mark, is_alone in ((band, False), (whisker, True)):
            if any(row["is_alone"] == is_alone and row[ends[0]] is not None for row in rows):
                kept = f"{'' if is_alone else '!'}datum.is_alone"
                layers.append(layer(mark, kept, **(place if is_alone else joined), **span))
    dot = {"type": "point", "size": 50 if len(periods(answer)) <= 40 else 16, "opacity": 1}
    dots = place | {"y": y, "tooltip": tooltip(tips)}
    layers += [
        layer({"type": "line", "strokeWidth": 1.5, "strokeDash": [4, 3]}, **joined, y=y),
        layer(
            {"type": "line", "strokeWidth": 2.2, "strokeJoin": "round"},
            "!datum.is_provisional",
            **joined,
            y=y,
        ),
        layer(dot | {"filled": True}, "!datum.is_provisional", **dots),
        layer(dot | {"fill": "white", "strokeWidth": 1.5}, "datum.is_provisional", **dots),
    ]
    return [Panel(rows, layers, 250)]


def _stretches(answer: Answer, value: Column) -> Iterator[list[Row]]:
    """The runs of neighbouring periods in which a group has a value."""
    places = {period: place for place, period in enumerate(periods(answer))}
    for rows in answer.groups().values():
        stretch: list[Row] = []
        for row in sorted(rows, key=lambda row: places[row["period"]]):
            if row[value.name] is None:
                continue
            if stretch and places[row["period"]] != places[stretch[-1]["period"]] + 1:
                yield stretch
                stretch = []
            stretch.append(row)
        if stretch:
            yield stretch


def _has_banded_neighbour(stretch: Sequence[Row], at: int, ends: Sequence[str]) -> bool:
    """A band needs two periods side by side. One on its own gets a whisker."""
    neighbours = [*stretch[:at][-1:], *stretch[at + 1 : at + 2]]
    return any(row[end] is not None for row in neighbours for end in ends)


def _interval(row: Row, value: Column, ends: Sequence[str]) -> str:
    if any(row[end] is None for end in ends):
        return text.UNKNOWN
    return " to ".join(value.write(row[end]) for end in ends)
