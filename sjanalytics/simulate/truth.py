"""The right answers, worked out from the model calls without looking at a frame."""

from dataclasses import dataclass, field

from sjanalytics.simulate.calls import MICROCENTS, Call
from sjanalytics.simulate.conversation import Talk
from sjanalytics.simulate.run import Run, Target


@dataclass(frozen=True)
class ClosedRun:
    """A run whose close was written, with the id that a lake gives it."""

    id: str
    closed_at: int
    run: Run

    @property
    def rank(self) -> tuple[bool, int, int, int, str]:
        """The best run of a conversation sorts first."""
        is_unusable = self.run.failed in ("targets", "achievement")
        last_call = max((call.at for call in self.run.calls), default=0)
        return is_unusable, -last_call, -self.run.visit.head, -self.closed_at, self.id


@dataclass
class Truth:
    """What a lake of the archive should say, with each talk counted once."""

    closed_runs: int = 0
    unclosed_runs: int = 0
    tokens: dict[str, int | None] = field(default_factory=dict)
    """By conversation, for those with a closed run. None where the runtime records no calls."""
    money: dict[str, float] = field(default_factory=dict)
    """By currency."""
    avoidable_tokens: dict[str, float] = field(default_factory=dict)
    """Of counted targets, by label."""
    final_scores: dict[tuple[str, str], float | None] = field(default_factory=dict)
    """Of every counted target, by run id and target id. None where it has no score."""

    def add_conversation(self, runs: list[ClosedRun]) -> None:
        """Count one conversation, given all of its closed runs."""
        if not runs:
            return
        self.closed_runs += len(runs)
        ranked = sorted(runs, key=lambda closed: closed.rank)
        owners: dict[Talk, Run] = {}
        for closed in ranked:
            for talk in closed.run.talks:
                owners.setdefault(talk, closed.run)

        spend = [(talk.calls, run) for talk, run in owners.items()]
        if whole := next((closed.run for closed in ranked if not closed.run.is_windowed), None):
            spend.append((whole.loose + whole.unattributed, whole))
        conversation = runs[0].run.conversation
        tokens = sum(_tokens(calls) for calls, _ in spend)
        self.tokens[conversation.id] = tokens if conversation.has_calls else None
        for calls, run in spend:
            self._add_money(calls, run.meter.currency)

        for closed in ranked:
            for target in closed.run.targets:
                if all(owners[talk] is closed.run for talk in target.talks):
                    self._add_target(closed.id, target)

    def _add_money(self, calls: list[Call], currency: str | None) -> None:
        microcents = sum(call.microcents(currency) or 0 for call in calls)
        if currency and microcents:
            self.money[currency] = self.money.get(currency, 0) + microcents / MICROCENTS

    def _add_target(self, run_id: str, target: Target) -> None:
        self.final_scores[run_id, target.id] = target.score_final
        for _, stretch, share, work, cause in target.portions:
            if cause and (tokens := _tokens(stretch.calls)):
                self.avoidable_tokens[work] = self.avoidable_tokens.get(work, 0) + tokens * share


def _tokens(calls: list[Call]) -> int:
    return sum(sum(call.tokens) for call in calls if call.tokens)
