"""What the agents use."""

from dataclasses import replace
from typing import Unpack

from sjanalytics.charts.blocks import Chart, ask, ask_amounts, breakdown, figure, trend
from sjanalytics.charts.columns import CONVERSATIONS, LEFT_OUT, TARGETS, amount, count, label, share
from sjanalytics.lake.asking import Period, Slice
from sjanalytics.lake.lake import Lake

_HEADROOM = 1.5  # times the highest point, so that one wide interval does not flatten the line
_CALLS = "sum(calls)::bigint as calls"
_KINDS = {"input": "tokens_in", "output": "tokens_out"}
_KINDS |= {"cache_read": "tokens_cache_read", "cache_write": "tokens_cache_write"}
_KIND_TOTALS = ", ".join(f'sum({column})::bigint as "{kind}"' for kind, column in _KINDS.items())
_A_ROW_A_KIND = f"""
    from (select * rename (amount as total) from amounts)
    unpivot include nulls (amount for kind in ({", ".join(f'"{kind}"' for kind in _KINDS)}))"""


def spend_trend(
    lake: Lake, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
) -> Chart:
    """Tokens by kind, or money in the currency `unit`."""
    kind, tips = None, [count("calls", "Calls"), LEFT_OUT]
    if unit == "tokens":
        more = f"{_CALLS}, {_KIND_TOTALS}, any_value(cache_read_share) as cache_read_share"
        answer = ask_amounts(lake, "spend_trend", where, period, unit, more=more, then=_A_ROW_A_KIND)
        kind = label("kind", "Kind")
        tips = [amount("total", "All kinds"), share("cache_read_share", "Input read from cache"), *tips]
    else:
        answer = ask_amounts(lake, "spend_trend", where, period, unit, more=_CALLS)
    panels = breakdown(answer, amount("amount", "Spend", unit), kind, tips)
    question = (
        "How many tokens do the agents use?"
        if unit == "tokens"
        else f"What do the agents cost in {unit.upper()}?"
    )
    return figure(question, answer, panels, missing="recorded usage")


def cost_per_achieved(
    lake: Lake, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
) -> Chart:
    """What all targets cost, for each one that was achieved, with its 95% interval."""
    answer = ask(lake, "cost_per_achieved", where, period=period, unit=unit).noting(
        "Failures included. With its 95% interval, where five conversations achieved something."
    )
    value = amount("cost_per_achieved", "Cost per achieved target", unit)
    ceiling = _HEADROOM * max((row[value.name] or 0 for row in answer.rows), default=0)
    if any((row["cost_per_achieved_high"] or 0) > ceiling for row in answer.rows):
        value = replace(value, scale={"domain": [0, ceiling]})
        answer = answer.noting("Wide intervals are cut at the top.")
    answer = answer.leaving_out("targets_left_out", "target{} without a verdict or a cost in this unit")
    tips = [count("achieved", "Achieved (n)"), TARGETS, CONVERSATIONS]
    panels = trend(answer, value, [*tips, count("targets_left_out", "Targets left out"), LEFT_OUT])
    question = "What does an achieved target cost?"
    return figure(question, answer, panels, missing="achieved targets of known cost")


def spend_breakdown(
    lake: Lake, period: Period = "all", *, unit: str = "tokens", **where: Unpack[Slice]
) -> Chart:
    """All spend by label of work, with what was not reviewed or lies outside counted targets."""
    answer = ask_amounts(lake, "spend_breakdown", where, period, unit, "part", "sum(token_share) as share")
    answer = answer.noting("Warm colours are avoidable work, and greys have no label.")
    tips = [share("share", "Share of all tokens"), LEFT_OUT]
    panels = breakdown(answer, amount("amount", "Spend", unit), label("part", "Work"), tips)
    return figure("What is the spend for?", answer, panels, missing="recorded usage")
