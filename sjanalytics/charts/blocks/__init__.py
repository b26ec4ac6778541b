"""What charts are made of: an `Answer` holds rows, a block draws them as panels, and `figure` joins those."""

from sjanalytics.charts.blocks.answer import Answer, ask, ask_amounts, regrouped
from sjanalytics.charts.blocks.bars import breakdown, ranked, stacked, strips
from sjanalytics.charts.blocks.differences import differences
from sjanalytics.charts.blocks.grid import grid
from sjanalytics.charts.blocks.panels import Chart, Panel, figure
from sjanalytics.charts.blocks.trend import trend

__all__ = [
    "Answer", "Chart", "Panel", "ask", "ask_amounts", "breakdown", "differences", "figure", "grid", "ranked",
    "regrouped", "stacked", "strips", "trend",
]  # fmt: skip
