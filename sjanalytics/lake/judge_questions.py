"""The questions about the judge itself: is it steady, and is a change its doing?"""

from datetime import date
from typing import Unpack

import polars as pl

from sjanalytics.errors import UsageError
from sjanalytics.lake import times
from sjanalytics.lake.asking import Day, Filters, Period, Span, ask, one_of
from sjanalytics.lake.explanation import evidence_for
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.session import Session


class JudgeQuestions:
    """More methods of `Lake`, with the arguments of `Questions`."""

    session: Session

    def judge_drift(
        self, anchor_set: str | None = None, *, min_drop: float = 15, min_flips: int = 2
    ) -> pl.DataFrame:
        """Every anchor check beside its baseline, with the drift threshold and the shift test."""
        return self._of_set(
            f"judge_drift(min_drop := {float(min_drop)}, min_flips := {int(min_flips)})", anchor_set
        )

    def anchor_verdicts(self, anchor_set: str | None = None) -> pl.DataFrame:
        """Every verdict on an anchor, whether run, imported or pinned."""
        return self._of_set("anchor_verdicts", anchor_set).sort("anchor_set", "checked_at", "anchor")

    def alerts(self, *, resolved: bool = False) -> pl.DataFrame:
        """The open alerts, and with `resolved` the others too."""
        return self.session.run("from alerts where is_open or ?", [resolved], as_frame)

    def judge_offsets(self) -> pl.DataFrame:
        """How much higher one judge scores the same work than another, from re-judgments."""
        return self.session.run("from judge_offsets", None, as_frame)

    def compare_judging(
        self, before: times.Days, after: times.Days, **where: Unpack[Filters]
    ) -> pl.DataFrame:
        """How much higher the same work scored in a later span of judging days than in an earlier one."""
        return ask(self.session, "compare_judging", where, Filters, None, **self._spans(before, after))

    def rejudge_list(self, count: int = 100, *, seed: int = 1, **where: Unpack[Span]) -> pl.DataFrame:
        """Conversations to judge again, drawn at random so that they measure the judge without bias."""
        return ask(self.session, "rejudge_list", where, Span, count, seed=seed)

    def regroup_agreement(self) -> pl.DataFrame:
        """How well the judge's goals match a person's, each time the same goals file was used."""
        return self.session.run("from regroup_agreement", None, as_frame)

    def explain_change(
        self, before: times.Days, after: times.Days, *, turn: Day = None, **where: Unpack[Filters]
    ) -> pl.DataFrame:
        """One row: is the change in score between two spans the judge's or the agent's? See `evidence`.

        `turn` is when a judge may have changed under its name, if not when it first judged `after`.
        """
        spans = self._spans(before, after)
        days = spans | {"turn": times.span(turn, None)[0]}
        frame = ask(self.session, "explain_change", where, Filters, None, **days)
        return frame.insert_column(
            1,
            pl.Series(
                "evidence",
                [evidence_for(frame.row(0, named=True), min(spans["before_until"], spans["after_until"]))],
            ),
        )

    def scorecard(self, period: Period = "week", *, since: Day = None, until: Day = None) -> pl.DataFrame:
        """Sampled jobs judged and passed, for each agent and version, with 95% intervals."""
        return ask(self.session, "scorecard", {"since": since, "until": until}, Span, period=period)

    def compare_versions(self, agent: str, installed: str, candidate: str) -> pl.DataFrame:
        """One row: do the same judge and rubric find a candidate version `worse` than the installed one?"""
        agents = [name for (name,) in self.session.rows("select distinct agent from samples order by agent")]
        one_of("agent", agent, agents or [agent])
        if installed == candidate:
            raise UsageError(f"Both versions are {installed!r}. Give two different ones.")
        return self.session.run(
            "from compare_versions(?, ?, ?)", [agent, str(installed), str(candidate)], as_frame
        )

    def _spans(self, before: times.Days, after: times.Days) -> dict[str, date]:
        return times.two_spans(before, after, self.session.manifest.settings.timezone)

    def _of_set(self, relation: str, anchor_set: str | None) -> pl.DataFrame:
        if anchor_set is not None:
            sets = self.session.rows("select distinct anchor_set from anchor_verdicts order by anchor_set")
            one_of("anchor_set", anchor_set, [name for (name,) in sets] or [anchor_set])
        return self.session.run(
            f"from {relation} where anchor_set = coalesce(?, anchor_set)", [anchor_set], as_frame
        )
