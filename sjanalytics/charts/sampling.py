"""How the sampled jobs of each agent fare."""

from collections import Counter
from dataclasses import replace

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.blocks import Answer, Chart, Panel, figure, trend
from sjanalytics.charts.blocks.panels import layer
from sjanalytics.charts.blocks.timeline import periods, timeline
from sjanalytics.charts.columns import Column, count, share
from sjanalytics.lake.asking import Day, Period
from sjanalytics.lake.lake import Lake

_RATE = share("pass_rate", "Share of sampled jobs passed", whole=True)
_TIPS = [
    count("judged", "Judged (n)"),
    count("errors", "Without a verdict"),
    Column("judging_usd", "Cost of judging", lambda amount: text.money(amount, "USD")),
    Column("is_judge_drifted", "Judge had drifted", lambda has: "yes" if has else "no"),
]
_MOST_COUNTS = 26  # periods; beyond this the figures would touch, and n is left to the tooltip


def scorecard(lake: Lake, period: Period = "week", *, since: Day = None, until: Day = None) -> Chart:
    """Each version's pass rate with its 95% interval and n, shaded where the judge had drifted."""
    rows = lake.scorecard(period, since=since, until=until).to_dicts()
    answer = replace(Answer.of(lake, rows, period, "version"), dated_by="the job")
    answer = answer.noting("With 95% intervals. The number of jobs judged is at the foot, where it fits.")
    if any(row["is_judge_drifted"] for row in rows):
        answer = answer.noting("Shaded: the judge had drifted on its anchors, so a change may be its own.")
    answer = answer.leaving_out("errors", "job{} without a verdict")
    colours = theme.dealt(answer.groups(), theme.GROUP_COLOURS)
    panels = [
        panel
        for agent in sorted({row["agent"] for row in rows})
        for panel in _agent(replace(answer, rows=[it for it in answer.rows if it["agent"] == agent]), colours)
    ]
    missing = "verdicts on sampled jobs" + (" in this span" if since or until else "")
    remedy = "`sjanalytics samples run` judges some."
    return figure("How many sampled jobs pass?", answer, panels, missing=missing, remedy=remedy)


def _agent(answer: Answer, colours: dict[str, str]) -> list[Panel]:
    panels = []
    for panel in trend(answer, _RATE, _TIPS, colours=colours, keep=["judged", "is_judge_drifted"]):
        lines: Counter[str] = Counter()
        drifted = {row["period"] for row in panel.rows if row["is_judge_drifted"]}
        for row in panel.rows:
            row["is_shaded"] = row["period"] in drifted and not lines[row["period"]]
            row["foot"] = 0.035 + 0.055 * lines[row["period"]]
            lines[row["period"]] += 1
        x = timeline(answer)
        shade = layer({"type": "bar", "color": theme.GREY, "opacity": 0.25}, "datum.is_shaded", x=x)
        counts = layer(
            {"type": "text", "fontSize": 10},
            x=x,
            y=_RATE.channel(field="foot"),
            text={"field": "judged", "type": "quantitative"},
            color=panel.layers[-1]["encoding"]["color"],
        )
        layers = [shade, *panel.layers, *([counts] if len(periods(answer)) <= _MOST_COUNTS else [])]
        panels.append(replace(panel, layers=layers, title=text.inert(answer.rows[0]["agent"])))
    return panels
