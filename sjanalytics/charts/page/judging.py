"""The report's sections on the judge and on sampled jobs."""

from collections.abc import Iterator

from sjanalytics import text
from sjanalytics.charts import attribution, drift, sampling
from sjanalytics.charts.page.parts import Part, Table
from sjanalytics.charts.page.scope import Scope

_ANSWERS = {
    "judge": "the score moved because the judge did",
    "agent": "the score moved because the agents or their work did",
    "both": "both the judge and the agents moved the score",
    "no change": "neither the judge nor the agents moved the score",
    "cannot tell": "the evidence cannot tell the judge's part from the agents'",
}


def the_judge(scope: Scope) -> Iterator[Part]:
    lake = scope.lake
    yield from _attribution(scope)
    if alerts := lake.alerts().to_dicts():
        rows = [
            (str(it["alert_id"]), text.words(it["kind"]), it["subject"], it["detail"] or "") for it in alerts
        ]
        yield Table("Open alerts", ("Alert", "Kind", "About", "Evidence"), rows)
    if lake.session.rows("select 1 from anchor_verdicts limit 1"):
        yield (
            "" if alerts else "No alert is open. "
        ) + "Anchors are shown over their whole history, unfiltered."
        yield drift.judge_drift(lake)
    elif scope.last_day:
        yield 'No anchors watch the judge. The command "sjanalytics anchors" sets some up.'


def sampled_jobs(scope: Scope) -> Iterator[Part]:
    lake, span = scope.lake, {end: scope.where.get(end) for end in ("since", "until")}
    days = lake.scorecard("day", **span)["period"].sort()
    if not len(days):
        return
    if scope.filters:
        yield "Sampled jobs follow the report's span, but not its filters."
    yield sampling.scorecard(lake, scope.period_for(days[0], days[-1]), **span)
    rows = [
        (
            row["agent"],
            row["version"] or text.UNKNOWN,
            f"{row['judged']:,}",
            text.percent(row["pass_rate"]),
            " to ".join(dict.fromkeys(text.percent(row[f"pass_rate_{end}"]) for end in ("low", "high"))),
            text.money(row["judging_usd"], "USD"),
            "yes" if row["is_judge_drifted"] else "no",
        )
        for row in lake.scorecard("all", **span).to_dicts()
    ]
    numbers = ("Judged", "Passed", "95% interval", "Cost of judging")
    yield Table(
        "Each version over the whole span", ("Agent", "Version", *numbers, "Judge drifted"), rows, numbers
    )
    yield 'Versions may have met different judges, which "sjanalytics samples compare" allows for.'


def _attribution(scope: Scope) -> Iterator[Part]:
    """What `explain_change` says of the headlines' two spans."""
    if not scope.last_day:
        return
    before = scope.days_back(2 * scope.days - 1), scope.days_back(scope.days)
    after = scope.days_back(scope.days - 1), scope.last_day
    if before[1] == after[0]:
        return
    row = scope.lake.explain_change(before, after, **scope.filters).row(0, named=True)
    if row["change"] is not None:
        yield (
            f"Between the headlines' two spans, {_ANSWERS[row['answer']]}. This counts every verdict,"
            " so its scores can differ from the headlines'."
        )
        yield attribution.explained(scope.lake, row, before, after)
