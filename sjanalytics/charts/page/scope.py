"""What a report covers, and the choices that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, cast

import polars as pl

from sjanalytics.lake.asking import SPLITS, Period, Split
from sjanalytics.lake.lake import Lake

_MOST_GROUPS = 6  # more lines than this cannot be told apart
_SPLITS_WORTH_SHOWING: tuple[Split, ...] = ("source", "runtime", "reporter")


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
    def _daily_spend(self) -> pl.DataFrame:
        return self.lake.spend_trend("day", **self.where)

    @cached_property
    def worked(self) -> tuple[date, date] | None:
        """The first and the last day that has work."""
        days = self._daily_spend["period"].sort()
        return (days[0], days[-1]) if len(days) else None

    @cached_property
    def last_day(self) -> date | None:
        """The day on which the headlines end."""
        ((day,),) = self.lake.session.rows("select local_day(recent_until) from lake_clock")
        return cast(date | None, day)

    def days_back(self, days: int) -> date:
        """That many days before the last, or the calendar's first."""
        assert self.last_day
        return self.last_day - timedelta(days=min(days, (self.last_day - date.min).days))

    @property
    def period(self) -> Period:
        return self.period_for(*self.worked) if self.worked else "day"

    @staticmethod
    def period_for(first: date, last: date) -> Period:
        """The period that gives a readable number of bars."""
        days = (last - first).days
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
        """Those in which something is priced, the one with the most calls on priced days first."""
        priced = self._daily_spend.drop_nulls(["currency", "money"]).group_by("currency")
        return priced.agg(pl.sum("calls")).sort("calls", "currency", descending=True)["currency"].to_list()
