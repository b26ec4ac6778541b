"""Two periods or two groups side by side."""

from typing import Unpack

import polars as pl

from sjanalytics import text
from sjanalytics.charts.blocks import Answer, Chart, differences, figure
from sjanalytics.charts.columns import Column, count
from sjanalytics.lake.asking import Filters, Span, Split
from sjanalytics.lake.lake import Lake
from sjanalytics.lake.times import Days

MEASURES = {
    "score_final": "Final score",
    "score_record": "Record score",
    "avoidable_share": "Avoidable share of tokens",
    "delivered": "Share of tokens that delivered",
    "reviewed": "Share of tokens reviewed",
    "tokens": "Tokens used",
    "money": "Money spent",
}


def compare_periods(lake: Lake, before: Days, after: Days, **where: Unpack[Filters]) -> Chart:
    """Each measure's change from one span to another, with its 95% interval."""
    frame, first, second = lake.compare_periods(before, after, **where), named(before), named(after)
    return _compared(f"What changed from {first} to {second}?", lake, frame, f"{second} less {first}")


def compare_groups(lake: Lake, by: Split, before: str, after: str, **where: Unpack[Span]) -> Chart:
    """Each measure's difference between two groups of a split, with its 95% interval."""
    frame, first, second = lake.compare_groups(by, before, after, **where), named(before), named(after)
    return _compared(f"How does {second} differ from {first}?", lake, frame, f"{second} less {first}")


def _compared(question: str, lake: Lake, frame: pl.DataFrame, difference: str) -> Chart:
    answer = Answer.of(lake, frame.to_dicts()).noting(
        "A difference is clear when its 95% interval misses zero."
    )
    tips = [
        count(f"{things}_{side}", f"{things.capitalize()} {side}")
        for things in ("targets", "conversations")
        for side in ("before", "after")
    ]
    name = Column("measure", "Measure", lambda measure: MEASURES.get(measure, text.words(measure)))
    panels = differences(answer, name, f"{difference}, on a scale of 0 to 1", tips)
    return figure(question, answer, panels, missing="measure with targets on both sides")


def named(side: Days) -> str:
    """A span or a group as the user gave it."""
    ends = side if isinstance(side, list | tuple) else [side]
    return text.inert("..".join(str(end or "") for end in ends))
