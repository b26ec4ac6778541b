"""One method for each question. Each only calls the macro under sql/ that answers it."""

from typing import Unpack

import polars as pl

from sjanalytics.errors import UsageError
from sjanalytics.lake import times
from sjanalytics.lake.asking import SPLITS, Filters, Period, Slice, Span, Split, ask, chosen_values, one_of
from sjanalytics.lake.session import Session


class Questions:
    """The questions that a `Lake` answers.

    They share these arguments:

        period        "day", "week" (from Monday), "month" or "all"
        by            "source", "judge", "judge_model", "models", "runtime" or "reporter"
        since, until  the first and the last day of work to keep, such as "2026-10-01"
        source, judge, judge_model, models, runtime, reporter
                      a value, or a list of values, that a run must have
        unit          "tokens", or a currency such as "USD"
    """

    session: Session

    # Scores

    def score_trend(
        self, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """Final and record score with n and a 95% interval; efficiency, reviewed and delivered shares."""
        return ask(self.session, "score_trend", where, period=period, unit=unit)

    def outcome_mix(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """How many targets ended in each class."""
        return ask(self.session, "outcome_mix", where, period=period)

    def verdict_basis(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """What the verdicts rest on, from the person's acceptance to the agent's word alone."""
        return ask(self.session, "verdict_basis", where, period=period)

    def claim_accuracy(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """How often the agent's claims were contradicted."""
        return ask(self.session, "claim_accuracy", where, period=period)

    def judge_mix(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """Whose verdicts each period's score is made of."""
        return ask(self.session, "judge_mix", where, period=period)

    def goal_rollups(
        self, period: Period = "all", *, limit: int | None = None, **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """Each goal's worst class, mean score and cost, the worst first."""
        return ask(self.session, "goal_rollups", where, period=period, limit=limit)

    # Spend

    def spend_trend(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """Tokens by kind, money and the cache-read share."""
        return ask(self.session, "spend_trend", where, period=period)

    def cost_per_achieved(
        self, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """What all targets cost, for each one that was achieved."""
        return ask(self.session, "cost_per_achieved", where, period=period, unit=unit)

    def spend_breakdown(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """All spend by label of work, with what was not reviewed or lies outside counted targets."""
        return ask(self.session, "spend_breakdown", where, period=period)

    # Waste

    def avoidable_usage(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """Avoidable tokens and money, by label and by who caused them."""
        return ask(self.session, "avoidable_usage", where, period=period)

    def waste_trend(
        self, period: Period = "week", *, unit: str = "tokens", **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """The avoidable share of cost with a 95% interval, and avoidable time."""
        return ask(self.session, "waste_trend", where, period=period, unit=unit)

    def costly_targets(
        self, period: Period = "all", *, limit: int | None = 20, **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """The targets with the most avoidable tokens."""
        return ask(self.session, "costly_targets", where, period=period, limit=limit)

    def costly_conversations(
        self, period: Period = "all", *, limit: int | None = 20, **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """The conversations with the most avoidable tokens."""
        return ask(self.session, "costly_conversations", where, period=period, limit=limit)

    def rework_causes(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """Rounds of rework, by trigger and cause."""
        return ask(self.session, "rework_causes", where, period=period)

    def subtask_usage(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """Sub-tasks, by how they were dispatched, what they reported and how that was used."""
        return ask(self.session, "subtask_usage", where, period=period)

    # Findings

    def findings(
        self,
        search: str | None = None,
        *,
        restated: bool = False,
        period: Period = "all",
        limit: int | None = None,
        **where: Unpack[Slice],
    ) -> pl.DataFrame:
        """Findings with their target and its avoidable cost. `restated` adds the close's repeats."""
        own = {"search": search, "restated": bool(restated), "period": period}
        return ask(self.session, "search_findings", where, Slice, limit, **own)

    def finding_trend(self, period: Period = "week", **where: Unpack[Slice]) -> pl.DataFrame:
        """How many findings, by who found them and their cause."""
        return ask(self.session, "finding_trend", where, period=period)

    def troubled_files(
        self, period: Period = "all", *, limit: int | None = 20, **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """The files most often touched by targets that went wrong."""
        return ask(self.session, "troubled_files", where, period=period, limit=limit)

    def reference_divergences(
        self, period: Period = "all", *, limit: int | None = None, **where: Unpack[Slice]
    ) -> pl.DataFrame:
        """How conversations compare with the conclusions of outside references."""
        return ask(self.session, "reference_divergences", where, period=period, limit=limit)

    # The judge, and how far to trust a total

    def judge_bill(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """What judging cost, by stage and evaluator. Periods and spans are of judging time."""
        return ask(self.session, "judge_bill", where, period=period)

    def judge_health(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """Failed and partial stages, coverage and refused reads. Periods and spans are of judging time."""
        return ask(self.session, "judge_health", where, period=period)

    def trust(self, period: Period = "all", **where: Unpack[Slice]) -> pl.DataFrame:
        """How much is unknown, unpriced, unreviewed or superseded."""
        return ask(self.session, "trust", where, period=period)

    # Change

    def headlines(self, days: int = 28, **where: Unpack[Filters]) -> pl.DataFrame:
        """The last `days` days against as many before, both as they stood at the same age."""
        if not (isinstance(days, int) and 1 <= days <= 36_500):
            raise UsageError(f"days must be a whole number from 1 to 36500, not {days!r}.")
        return ask(self.session, "headlines", where, Filters, days=days)

    def compare_periods(
        self, before: times.Days, after: times.Days, **where: Unpack[Filters]
    ) -> pl.DataFrame:
        """Two spans side by side, with the difference and its 95% interval.

        A span is a month ("2026-10"), a week ("2026-W41"), a day, "FIRST..LAST" or a pair of days.
        """
        spans = times.two_spans(before, after, self.session.manifest.settings.timezone)
        return ask(self.session, "compare_periods", where, Filters, None, **spans)

    def compare_groups(self, by: Split, before: str, after: str, **where: Unpack[Span]) -> pl.DataFrame:
        """Two groups of a split side by side, with `after` less `before` and its 95% interval."""
        one_of("by", by, SPLITS)
        if len(set(chosen_values(self.session, by, [before, after]))) == 1:
            raise UsageError(f"Both groups are {before!r}. Give two different ones.")
        return ask(self.session, "compare_groups", where, Span, by=by, before_group=before, after_group=after)
