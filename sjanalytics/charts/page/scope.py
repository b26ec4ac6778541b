"""What a report covers, and the choices that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from sjanalytics.lake.asking import SPLITS, Period, Split
from sjanalytics.lake.lake import Lake

_MOST_GROUPS = 6  # more lines than this cannot be told apart
_SPLITS_WORTH_SHOWING: tuple[Split, ...] = ("source", "runtime")


@dataclass(frozen=True)
class Scope:
    """A lake, the `days` of the headlines, and `where`: the span and the filters of everything else."""

    lake: Lake
    days: int
    where: Mapping[str, Any]

    @property
    def filters(self) -> dict[str, Any]:
        return {key: value for key, value in self.where.items() if key in SPLITS and value is not None}

    @cached_property
    def worked(self) -> tuple[date, date] | None:
        """The first and the last day that has work."""
        days = self.lake.spend_trend("day", **self.where)["period"].sort()
        return (days[0], days[-1]) if len(days) else None

    @property
    def period(self) -> Period:
        """The period that gives a readable number of bars."""
        days = (self.worked[1] - self.worked[0]).days if self.worked else 0
        return "day" if days <= 21 else "week" if days <= 366 else "month"

    @cached_property
    def splits(self) -> list[Split]:
        """Those that have several groups here."""
        return [
            by
            for by in _SPLITS_WORTH_SHOWING
            if 1 < self.lake.spend_trend("all", by=by, **self.where)[by].n_unique() <= _MOST_GROUPS
        ]

    @cached_property
    def currencies(self) -> list[str]:
        """Those in which something is priced, the one with the most calls first."""
        spend = self.lake.spend_trend("all", **self.where).drop_nulls(["currency", "money"])
        return spend.sort("calls", "currency", descending=True)["currency"].to_list()
