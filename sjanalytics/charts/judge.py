"""What judging costs, how it fares, and how far its totals can be trusted."""

from dataclasses import replace
from typing import Unpack

from sjanalytics.charts.blocks import Chart, ask, breakdown, figure, grid, ranked
from sjanalytics.charts.columns import Column, amount, count, label, share
from sjanalytics.lake.asking import Period, Slice, one_of
from sjanalytics.lake.lake import Lake

_STAGE = label("stage", "Stage")
_EVALUATOR = Column("evaluator", "Evaluator")
_STAGES = count("stages", "Stages run")
# A stage without a fault keeps one row, so that it is seen to be healthy.
_A_ROW_A_FAULT = """
    select *, unnest(['failed', 'partial']) as fault, unnest([failed, partial]) as faults from asked"""
_FAULTS = f"from ({_A_ROW_A_FAULT}) where faults > 0 or (fault = 'failed' and partial = 0)"


def judge_bill(lake: Lake, period: Period = "all", *, unit: str = "tokens", **where: Unpack[Slice]) -> Chart:
    """What judging cost by stage and evaluator, in tokens or in the "USD" that the judge reported."""
    if unit == "tokens":
        cost, portion, lacking = "tokens", "share_of_tokens", "stages_without_usage"
    else:
        one_of("unit", str(unit).upper(), ["tokens", "USD"])
        cost, portion, lacking = "reported_usd", "share_of_usd", "stages_without_price"
    answer = replace(ask(lake, "judge_bill", where, period=period), dated_by="judging")
    answer = answer.leaving_out(lacking, "stage{} of unknown cost")
    tips = [share(portion, "Share of the spend judged"), _STAGES, count(lacking, "Stages left out")]
    panels = breakdown(answer, amount(cost, "Cost of judging", unit), _STAGE, tips, [_STAGE, _EVALUATOR])
    return figure("What does judging cost?", answer, panels, missing="judged stages")


def judge_health(lake: Lake, period: Period = "all", **where: Unpack[Slice]) -> Chart:
    """The stages that failed or ended partial, with coverage and refused reads in the tooltips."""
    answer = replace(ask(lake, "judge_health", where, _FAULTS, period=period), dated_by="judging")
    tips = [_STAGES, share("coverage", "Coverage"), count("refused_reads", "Refused reads")]
    value = count("faults", "Stages not completed")
    panels = breakdown(answer, value, label("fault", "Ended as"), tips, [_STAGE, _EVALUATOR])
    return figure("Where does judging fall short?", answer, panels, missing="judged stages")


def trust(lake: Lake, period: Period = "all", **where: Unpack[Slice]) -> Chart:
    """How much is unknown, unpriced, unreviewed or superseded."""
    answer = ask(lake, "trust", where, period=period)
    value, caveat = share("share", "Share affected"), Column("caveat", "Caveat")
    tips = [count("affected", "Affected"), count("total", "Out of")]
    panels = (
        ranked(answer, value, [caveat], tips=tips) if period == "all" else grid(answer, value, caveat, tips)
    )
    return figure("How much do the totals leave out?", answer, panels, missing="totals")
