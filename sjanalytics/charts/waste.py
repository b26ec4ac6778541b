"""What could have been avoided."""

from typing import Literal, Unpack

from sjanalytics import text
from sjanalytics.charts.blocks import Answer, Chart, ask, ask_amounts, breakdown, figure, ranked, trend
from sjanalytics.charts.columns import (
    CONVERSATIONS,
    LEFT_OUT,
    TARGETS,
    Column,
    Row,
    amount,
    count,
    label,
    share,
)
from sjanalytics.lake.asking import Period, Slice, one_of
from sjanalytics.lake.lake import Lake

_COST = [amount("tokens", "Cost"), count("without_cost", "Without a cost")]


def avoidable_usage(
    lake: Lake,
    period: Period = "week",
    *,
    unit: str = "tokens",
    parts: Literal["work", "caused_by"] = "work",
    **where: Unpack[Slice],
) -> Chart:
    """Avoidable tokens or money, by label of work, or with `parts="caused_by"` by whose doing it was."""
    one_of("parts", parts, ["work", "caused_by"])
    shares = f"sum({'token_share' if unit == 'tokens' else 'money_share'}) as share"
    answer = ask_amounts(lake, "avoidable_usage", where, period, unit, parts, shares)
    part = label(parts, "Work" if parts == "work" else "Caused by")
    tips = [share("share", "Share of reviewed cost"), LEFT_OUT]
    panels = breakdown(answer, amount("amount", "Avoidable usage", unit), part, tips)
    question = (
        "Which usage could have been avoided?" if parts == "work" else "Who caused the avoidable usage?"
    )
    return figure(question, answer, panels, missing="avoidable work")


def waste_trend(
    lake: Lake, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
) -> Chart:
    """The avoidable share of reviewed cost, with its 95% interval."""
    answer = (
        ask(lake, "waste_trend", where, period=period, unit=unit)
        .noting(
            f"Share of reviewed cost in {unit if unit == 'tokens' else unit.upper()}, with its 95% interval."
        )
        .leaving_out("calls_left_out", "call{} of unknown cost")
    )
    tips = [amount("avoidable", "Avoidable", unit), share("avoidable_time_share", "Avoidable share of time")]
    panels = trend(
        answer, share("avoidable_share", "Avoidable share"), [*tips, TARGETS, CONVERSATIONS, LEFT_OUT]
    )
    return figure("How much of the work is avoidable?", answer, panels, missing="reviewed work")


def costly_targets(
    lake: Lake, period: Period = "all", *, limit: int | None = 20, **where: Unpack[Slice]
) -> Chart:
    """The targets with the most avoidable tokens."""
    found = lake.costly_targets(period, limit=limit, **where).to_dicts()
    rows = [row | {"price": avoidable_price(row)} for row in found]
    answer = Answer.of(lake, rows, period, where.get("by"))
    tips = [Column("price", "Avoidable money"), amount("tokens", "Whole cost")]
    tips += [Column("conversation", "Conversation"), Column("target", "Target"), Column("worked_on", "Day")]
    names = [Column("statement", "Asked for")]
    panels = ranked(
        answer, amount("avoidable_tokens", "Avoidable usage"), names, label("class", "Outcome"), tips
    )
    return figure("Which targets wasted the most?", answer, panels, missing="counted targets")


def avoidable_price(target: Row) -> str:
    """The avoidable money of a row of `costly_targets`. It is a floor if some calls have no price."""
    is_floor = target["avoidable_money"] is not None and (target["unpriced_calls"] or target["unknown_calls"])
    return ("at least " if is_floor else "") + text.money(target["avoidable_money"], target["currency"])


def rework_causes(lake: Lake, period: Period = "all", **where: Unpack[Slice]) -> Chart:
    """Rounds of rework, by cause and by what showed the need for it."""
    answer = ask(lake, "rework_causes", where, period=period).noting("By cause, and by what showed the need.")
    cause = label("cause", "Cause")
    tips = [TARGETS, count("unfinished", "Unfinished"), *_COST]
    panels = breakdown(
        answer, count("rounds", "Rounds of rework"), cause, tips, [cause, label("trigger", "Trigger")]
    )
    return figure("Why was work done again?", answer, panels, missing="rework")


def subtask_usage(lake: Lake, period: Period = "all", **where: Unpack[Slice]) -> Chart:
    """Sub-tasks, by how they were dispatched, what they reported and how that was used."""
    answer = ask(lake, "subtask_usage", where, period=period).noting("Sub-tasks by dispatch, report and use.")
    use = label("use", "Use")
    names = [label("dispatch", "Dispatch"), label("report", "Report"), use]
    panels = breakdown(answer, count("subtasks", "Sub-tasks"), use, [share("share", "Share"), *_COST], names)
    return figure("Does delegating pay?", answer, panels, missing="judged sub-tasks")
