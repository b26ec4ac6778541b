"""Puts the row of `explain_change` into words."""

from datetime import date
from typing import Any

from sjanalytics.text import counted


def evidence_for(row: dict[str, Any], until: date) -> str:
    """The answer's evidence, and what would settle it if it is open. `until` ends the earlier span."""
    if row["change"] is None:
        return "One of the two spans has no scored target."
    said = [
        f"The score went from {row['before']:.2f} to {row['after']:.2f}: {_points(row, 'judge_part')} "
        f"from the judge, by {counted(row['rejudged'], 're-judged conversation')}, "
        f"and {_points(row, 'agent_part')} from the agent and its work."
    ]
    if not row["rejudged"] and row["judge_state"] == "steady":
        said.append("Both spans had the same judging, so it needs no re-judgment.")
    if row["drifting_sets"]:
        said.append(
            f"The anchors of {', '.join(row['drifting_sets'])} drifted meanwhile, which points at the judge."
        )
    if row["is_selected"]:
        said.append("The re-judged conversations had unusual scores, so they were not a fair draw.")
    if row["answer"] == "cannot tell":
        if row["judge_state"] != "unclear":
            said.append("The judge moved." if row["judge_state"] == "moved" else "The judge held steady.")
        said.append(_remedy(row["rejudgments_needed"], row["rejudgments_usd"], until))
    return " ".join(said)


def _points(row: dict[str, Any], part: str) -> str:
    size, low, high = (round(100 * row[f"{part}{end}"]) for end in ("", "_low", "_high"))
    return f"{_signed(size)} {'point' if abs(size) == 1 else 'points'} ({_signed(low)} to {_signed(high)})"


def _signed(points: int) -> str:
    return f"{points:+d}" if points else "0"


def _remedy(needed: int | None, dollars: float | None, until: date) -> str:
    if needed is None:
        return "No number of re-judgments would settle the rest: the spans hold too few conversations."
    cost = "at a cost that the judge does not report" if dollars is None else f"for about ${dollars:,.2f}"
    command = f"sjanalytics rejudge --count {needed} --until {until}"
    return f"About {needed:,} more re-judgments would settle it, {cost}: `{command}`."
