"""Turns panels into an Altair chart.

Marks and channels stay plain dicts: Altair checks each of its own objects against the schema as it is
made, which takes far longer than the query. `to_dict` and `save` still check the whole chart.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.blocks.answer import Answer
from sjanalytics.charts.columns import Column, Row
from sjanalytics.charts.quick_altair import alt
from sjanalytics.charts.theme import Spec

Chart = alt.LayerChart | alt.VConcatChart

_NOTE_WIDTH = 120


class _Encoding(alt.FacetedEncoding):
    """An encoding that is not checked again each time Altair copies it."""

    _class_is_valid_at_instantiation = False


@dataclass(frozen=True)
class Panel:
    """Layers over the same rows. Panels with the same `shares` letter, "x" or "y", have one scale for it.

    `provisional` says how to know the marks that are.
    """

    rows: list[Row]
    layers: list[Spec]
    height: int
    title: str | None = None
    width: int = theme.WIDTH
    shares: str | None = None
    provisional: str = "Faded or hollow marks"


def layer(mark: Spec, where: str | None = None, /, **encoding: object) -> Spec:
    """A mark for the rows that pass the Vega expression `where`."""
    return {"mark": mark, "encoding": encoding} | ({"transform": [{"filter": where}]} if where else {})


def tooltip(columns: Sequence[Column]) -> list[Spec]:
    """The tooltip that shows what `drawn` wrote."""
    return [{"field": f"tip{n}", "type": "nominal", "title": it.title} for n, it in enumerate(columns)]


def drawn(row: Row, fields: Sequence[str], tips: Sequence[Column]) -> Row:
    """What a chart needs of a row: some fields as they are, and its tooltip in words."""
    kept = {name: row[name] for name in ("period", "split", "is_provisional", *fields)}
    return kept | {f"tip{n}": column.of(row) for n, column in enumerate(tips)}


def figure(
    question: str, answer: Answer, panels: Sequence[Panel], *, missing: str, remedy: str | None = None
) -> Chart:
    """Panels one above the other, under their question. With none, it says that there is no `missing`.

    `remedy` says how to get some, where a refresh is not the way.
    """
    subtitle = textwrap.wrap(" ".join(answer.notes), _NOTE_WIDTH) if answer.rows else []
    if any(row.get("is_provisional") for panel in panels for row in panel.rows):
        why = "that work is still being judged" if answer.dated_by == "the work" else "the period is not over"
        subtitle.append(f"{panels[0].provisional} are provisional: {why}.")
    if any(row.get("is_unknown") for panel in panels for row in panel.rows):
        subtitle.append("A question mark stands for an amount that is unpriced or unknown, not zero.")
    if answer.by:
        question = f"{question.removesuffix('?')}, by {text.words(answer.by)}?"
    title = theme.TITLE | {"text": question} | ({"subtitle": subtitle} if subtitle else {})
    views = [_view(panel) for panel in panels or [_notice(answer, missing, remedy)]]
    if len(views) == 1 and not (panels and panels[0].title):
        views[0].title = title
        return views[0]
    joined = alt.VConcatChart(vconcat=[], title=title, spacing=10)
    joined.vconcat = [*views]
    if shared := {panel.shares for panel in panels if panel.shares}:
        joined.resolve = {"scale": dict.fromkeys(shared, "shared")}
    return joined


def _view(panel: Panel) -> alt.LayerChart:
    view = alt.LayerChart(layer=[], width=panel.width, height=panel.height, view={"stroke": None})
    layers: list[Spec] = [spec | {"encoding": _Encoding(**spec["encoding"])} for spec in panel.layers]
    view.layer = [alt.Chart(**spec) for spec in layers]
    view.data = {"values": panel.rows}  # unlike a frame, not subject to Altair's limit of 5,000 rows
    if panel.title:
        view.title = theme.PANEL_TITLE | {"text": panel.title}
    return view


def _notice(answer: Answer, missing: str, remedy: str | None) -> Panel:
    if remedy:
        message = f"No {missing}. {remedy}"
    elif answer.lake.session.rows("select 1 from runs limit 1"):
        message = f"No {missing} in this selection."
    elif answer.lake.as_of:
        message = f"No {missing}: nothing had been judged by {answer.lake.as_of:%Y-%m-%d %H:%M}."
    else:
        message = f"No {missing} yet: the lake has no runs. Add some with `sjanalytics refresh ROOT`."
    mark = {"type": "text", "align": "left", "x": 0, "fontSize": 13, "color": theme.QUIET}
    return Panel([{"message": message}], [layer(mark, text={"field": "message", "type": "nominal"})], 30)
