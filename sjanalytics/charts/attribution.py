"""What re-judgments say: how judges differ, and whose doing a change in score is."""

from typing import Unpack

from sjanalytics import text
from sjanalytics.charts.blocks import Answer, Chart, differences, figure
from sjanalytics.charts.change import named
from sjanalytics.charts.columns import CONVERSATIONS, Column, Row, count
from sjanalytics.lake.asking import Day, Filters
from sjanalytics.lake.lake import Lake
from sjanalytics.lake.times import Days

_PARTS = {
    "change": "Whole change",
    "judge_part": "From the judge",
    "agent_part": "From the agent and its work",
}


def judge_offsets(lake: Lake) -> Chart:
    """How much higher one judge scores the same work than another, with its 95% interval."""
    rows = [
        row
        | _difference(row, "shift")
        | {"before": row["score_before"], "after": row["score_after"]}
        | {
            "judges": _judges(row),
            "direction": "unfair draw"
            if row["is_selected"]
            else _side_of_zero(row, "shift", "stricter", "laxer"),
        }
        for row in lake.judge_offsets().to_dicts()
    ]
    answer = Answer.of(lake, rows).noting(
        "The same work, judged twice, with 95% intervals; n counts conversations."
        " An unfair draw had unusual first scores, which move by chance."
    )
    tips = [CONVERSATIONS, count("pairs", "Paired targets"), count("unmatched", "Unmatched")]
    panels = differences(
        answer, Column("judges", "Judges"), "Later score less earlier, on a scale of 0 to 1", tips
    )
    remedy = "`sjanalytics rejudge` draws conversations to judge again."
    question = "Do the judges score the same work alike?"
    return figure(question, answer, panels, missing="work that was judged twice", remedy=remedy)


def explain_change(
    lake: Lake, before: Days, after: Days, *, turn: Day = None, **where: Unpack[Filters]
) -> Chart:
    """A change in score, the judge's part and the rest, with intervals, under the answer and its evidence."""
    return explained(
        lake, lake.explain_change(before, after, turn=turn, **where).row(0, named=True), before, after
    )


def explained(lake: Lake, row: Row, before: Days, after: Days) -> Chart:
    """Draws the row of `Lake.explain_change`."""
    states = {"judge_part": row["judge_state"], "agent_part": row["agent_state"]}
    states["change"] = _side_of_zero(row, "change", "down", "up")
    rows = [
        _difference(row, part) | {"part": name, "direction": states[part]} for part, name in _PARTS.items()
    ]
    answer = Answer.of(lake, [] if row["change"] is None else rows).noting(
        f"Answer: {row['answer']}.", text.inert(row["evidence"])
    )
    title = f"{named(after)} less {named(before)}, with 98% intervals"
    panels = differences(answer, Column("part", "Part"), title, level=98, has_sides=False)
    return figure("Is it the judge or the agent?", answer, panels, missing="scored targets in both spans")


def _difference(row: Row, column: str) -> Row:
    return {f"difference{end}": row[f"{column}{end}"] for end in ("", "_low", "_high")}


def _judges(row: Row) -> str:
    first, second = row["judge_before"], row["judge_after"]
    return f"{first}, then {'again' if first == second else second} (n = {row['conversations']:,})"


def _side_of_zero(row: Row, column: str, below: str, above: str) -> str:
    """Where a column's interval lies, in words."""
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    if low is None:
        return "too few to tell"
    return below if high < 0 else above if low > 0 else "no clear difference"
