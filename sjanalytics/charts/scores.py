"""How well the agents do."""

from typing import Unpack

from sjanalytics.charts.blocks import Chart, ask, breakdown, figure, strips, trend
from sjanalytics.charts.columns import CONVERSATIONS, TARGETS, Column, count, label, score, share
from sjanalytics.lake.asking import Period, Slice
from sjanalytics.lake.lake import Lake

_FINAL = score("score_final", "Final score")
_SCORED = count("scored", "Scored targets (n)")


def score_trend(
    lake: Lake, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
) -> Chart:
    """The final score with its 95% interval, over a strip of the judges behind each period."""
    scores, judges = lake.session.consistently(
        lambda: (
            ask(lake, "score_trend", where, "select * exclude (judges) from asked", period=period, unit=unit),
            None if where.get("by") == "judge" else ask(lake, "judge_mix", where, period=period),
        )
    )
    tips = [
        _SCORED,
        CONVERSATIONS,
        score("score_record", "Record score"),
        share("efficiency", "Efficiency"),
        share("delivered", "Delivered"),
        count("superseded", "Partly superseded, left out"),
        score("superseded_score", "Their mean score"),
    ]
    scores = scores.noting("Mean final score with its 95% interval.")
    panels = trend(scores, _FINAL, tips, has_axis=not judges)
    if judges:
        mix = share("share", "Share of verdicts", whole=True)
        panels += strips(judges, scores, mix, Column("scored_by", "Judge"), "judge", [_SCORED, _FINAL])
        scores = scores.noting("The strip shows who judged each period.")
    return figure("Are the agents getting better?", scores, panels, missing="scored targets")


def outcome_mix(lake: Lake, period: Period = "week", **where: Unpack[Slice]) -> Chart:
    """The share of targets that ended in each class."""
    answer = ask(lake, "outcome_mix", where, period=period)
    value = share("share", "Share of targets", whole=period != "all")
    panels = breakdown(answer, value, label("class", "Outcome"), [TARGETS])
    return figure("How did the targets end?", answer, panels, missing="counted targets")


def verdict_basis(lake: Lake, period: Period = "all", **where: Unpack[Slice]) -> Chart:
    """The share of verdicts that rest on each kind of evidence."""
    answer = ask(lake, "verdict_basis", where, period=period)
    value = share("share", "Share of verdicts", whole=period != "all")
    panels = breakdown(answer, value, label("basis", "Basis"), [TARGETS, _FINAL])
    return figure("What do the verdicts rest on?", answer, panels, missing="verdicts")


def claim_accuracy(lake: Lake, period: Period = "week", **where: Unpack[Slice]) -> Chart:
    """The share of the agent's claims that the record contradicts, with its 95% interval."""
    answer = ask(lake, "claim_accuracy", where, period=period).noting("With its 95% interval.")
    tips = [count("claims", "Claims (n)"), count("contradicted", "Contradicted"), CONVERSATIONS]
    panels = trend(answer, share("contradicted_share", "Share of claims contradicted"), tips)
    return figure("How often does the record contradict the agent?", answer, panels, missing="checked claims")
