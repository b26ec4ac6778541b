"""What a section of the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from sjanalytics.charts.blocks import Chart


@dataclass(frozen=True)
class Table:
    """Cells are text. The columns whose heading is in `numbers` are set to the right."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[str] = ()


@dataclass(frozen=True)
class Tile:
    """A headline figure. `tone` is "better", "worse" or "neutral"."""

    name: str
    figure: str
    change: str
    detail: str
    tone: str


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


Part = str | Table | Tiles | Chart
"""A text is a paragraph. All of them are escaped."""
