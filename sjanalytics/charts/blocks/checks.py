"""Anchor checks: agreement over time, and the verdict on each anchor."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from math import ceil

from sjanalytics.charts import theme
from sjanalytics.charts.blocks.panels import Panel, drawn, layer, tooltip
from sjanalytics.charts.columns import Column, Row, share
from sjanalytics.charts.theme import Spec

AGREEMENT = share("agreement", "Agreement with the anchors", whole=True)
STATES = {
    "no flag": theme.BLUE, "drift": theme.RED, "shift": theme.ORANGE, "drift and shift": theme.WINE,
    "incomplete": theme.SLATE,
}  # fmt: skip
READINGS = {
    "agrees": "#cfe3f1", "fails an anchor that should pass": theme.RED,
    "passes an anchor that should fail": theme.INDIGO, "no verdict": theme.SLATE,
}  # fmt: skip

_SHAPES = ["circle", "triangle-down", "diamond", "square", "cross"]
_AT_THE_RIGHT: Spec = {"type": "text", "align": "left", "x": "width", "dx": 5}
_MARGIN = timedelta(hours=12)


def agreement(title: str, rows: Sequence[Row], zone: str, tips: Sequence[Column]) -> Panel:
    """One set's checks, in order. Rows have a `state`, and `clock`: the lake's wall-clock time."""
    versions = list(dict.fromkeys(row["set_version"] for row in rows))
    last = {row["set_version"]: row for row in rows}
    first = {row["set_version"]: row for row in reversed(rows)}
    marks = [
        drawn(row, ["agreement", "baseline_agreement", "threshold", "state"], tips)
        | {"at": _millis(row["clock"]), "height": row["agreement"] or 0}
        | {"version": versions.index(row["set_version"]), "is_last": row is rows[-1]}
        | {"is_first": row is first[row["set_version"]]}
        | {"until": _millis(last[row["set_version"]]["clock"] + _MARGIN)}
        for row in rows
    ]
    x, y = _clock(rows[0]["clock"], rows[-1]["clock"], zone), AGREEMENT.channel()
    layers = []
    for field, word, colour, dash, dy in (
        ("baseline_agreement", "baseline", theme.QUIET, [1, 0], -2),
        ("threshold", "threshold", theme.RED, [5, 4], 2),
    ):
        level, is_on_axis = y | {"field": field}, f"isValid(datum.{field}) && datum.{field} >= 0"
        rule = {"type": "rule", "color": colour, "strokeDash": dash}
        name = _AT_THE_RIGHT | {"text": word, "color": colour, "dy": dy}
        layers += [
            layer(rule, f"datum.is_first && {is_on_axis}", x=x, x2={"field": "until"}, y=level),
            layer(name, f"datum.is_last && {is_on_axis}", y=level),
        ]
    border = {"type": "rule", "color": theme.GREY, "strokeDash": [2, 2]}
    line = {"type": "line", "color": theme.GREY, "strokeWidth": 1.2}
    dot = {"type": "point", "filled": True, "opacity": 1, "size": 44 if len(rows) <= 100 else 14}
    state = theme.coloured("state", "Check", STATES, symbolSize=70)
    layers += [
        layer(border, "datum.is_first && datum.version > 0", x=x),
        layer(line, "datum.state != 'incomplete'", x=x, y=y, detail={"field": "version", "type": "nominal"}),
        layer(
            dot,
            x=x,
            y=y | {"field": "height"},
            color=state,
            shape=state | {"scale": {"domain": list(STATES), "range": _SHAPES}},
            tooltip=tooltip(tips),
        ),
    ]
    return Panel(marks, layers, 200, title)


def verdict_grid(title: str, rows: Sequence[Row]) -> Panel:
    """One version's verdicts, each with its `reading`. Like neighbours are one mark, so a year is small."""
    days = [day for _, day in sorted({(row["check_number"], row["day"]) for row in rows})]
    tips = [Column("anchor", "Anchor"), Column("expected", "Should"), Column("verdict", "Verdict")]
    tips += [Column("days", "Checks"), Column("model", "Model")]
    ordered = sorted(rows, key=lambda row: (row["expected"] != "pass", row["anchor"], row["check_number"]))
    marks = []
    for _, alike in groupby(ordered, lambda row: (row["anchor"], row["verdict"], row["model"])):
        cells = list(alike)
        first, last = cells[0], cells[-1]
        span = " to ".join(dict.fromkeys([first["day"], last["day"]]))
        marks.append(
            drawn(first | {"days": span}, ["reading"], tips)
            | {"name": f"{tips[0].of(first)} ({first['expected']})"}
            | {"start": first["check_number"] - 0.5, "end": last["check_number"] + 0.5}
        )
    names = list(dict.fromkeys(mark["name"] for mark in marks))
    axis = theme.PERIOD_AXIS | {"title": "One column a check", "grid": False}
    axis |= {"values": list(range(1, len(days) + 1, ceil(len(days) / 7)))}
    axis |= {"labelExpr": f"{json.dumps(days)}[datum.value - 1]", "labelFlush": False}
    scale = {"domain": [0.5, len(days) + 0.5], "nice": False, "zero": False}
    x = {"field": "start", "type": "quantitative", "scale": scale, "axis": axis}
    y = {"field": "name", "type": "nominal", "scale": {"domain": names, "padding": 0.1}}
    fill = theme.coloured("reading", "The judge", READINGS)
    y |= {"axis": theme.NAME_AXIS}
    layers = [layer({"type": "rect"}, x=x, x2={"field": "end"}, y=y, fill=fill, tooltip=tooltip(tips))]
    if len(days) <= 120:
        edges = {"sequence": {"start": 1.5, "stop": len(days), "as": "start"}}
        layers.append(layer({"type": "rule", "color": "white", "strokeWidth": 0.7}, x=x) | {"data": edges})
    return Panel(marks, layers, 15 * len(names), title)


def _clock(first: datetime, last: datetime, zone: str) -> Spec:
    """Wall-clock times drawn as if they were UTC, which no browser moves into its own zone."""
    years = " to ".join(dict.fromkeys([str(first.year), str(last.year)]))
    midnight, days = datetime.combine(first.date(), time()), (last.date() - first.date()).days
    step = 1 if days < 10 else 7 * ceil(days / 7 / (12 if first.year == last.year else 7))
    pattern = "%-d %b" if first.year == last.year else "%-d %b %Y"
    axis = theme.PERIOD_AXIS | {"title": f"Day of the check, {years} ({zone})", "grid": False}
    axis |= {"values": [_millis(midnight + timedelta(days=day)) for day in range(0, days + 1, step)]}
    axis |= {"labelExpr": f"utcFormat(datum.value, '{pattern}')", "labelFlush": False}
    scale = {"domain": [_millis(midnight - _MARGIN), _millis(last + _MARGIN)], "nice": False, "zero": False}
    return {"field": "at", "type": "quantitative", "scale": scale, "axis": axis}


def _millis(clock: datetime) -> int:
    return round(clock.replace(tzinfo=UTC).timestamp() * 1000)
