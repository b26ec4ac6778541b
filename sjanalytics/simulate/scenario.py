"""The knobs of a simulation."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Self

from sjanalytics.errors import UsageError

OWN_WASTE = {"avoidable_attempt": 0.05, "repeated": 0.04, "repair_own_mistake": 0.07}
DELEGATION_WASTE = {"redundant_delegation": 0.08, "misdirected_delegation": 0.06, "misled_by_subtask": 0.08}
USUAL_WASTE = OWN_WASTE | DELEGATION_WASTE


def _require_zones(*times: datetime) -> None:
    _require(all(time.tzinfo for time in times), "a simulated time needs a time zone, such as tzinfo=UTC")


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise UsageError(rule)


@dataclass(frozen=True)
class Agent:
    """The agent at one moment of work.

    `quality` is the expected mean final score under a judge with no offset. `waste` overrides entries of
    `USUAL_WASTE`: the chance that a stretch of the agent's own work, or a sub-task, earns that label.
    The priced models are `agent-large-1` and `agent-large-2`; sub-agents run on `agent-small-1`.
    """

    model: str = "agent-large-1"
    quality: float = 0.7
    waste: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require(0 <= self.quality <= 1, "an agent's quality must be from 0 to 1")
        _require(self.waste.keys() <= USUAL_WASTE.keys(), f"the kinds of waste are {', '.join(USUAL_WASTE)}")


@dataclass(frozen=True)
class Judge:
    """The judge at one moment of judging. `offset` is added to the expected score, so -0.1 is stricter."""

    name: str = "reviewer"
    model: str = "judge-4"
    kit: str = "kit-1"
    offset: float = 0.0


@dataclass(frozen=True)
class Size:
    """How much a conversation holds. A pair is the least and the most."""

    targets: tuple[int, int] = (1, 8)
    talks_per_target: tuple[int, int] = (1, 4)
    stretches_per_talk: tuple[int, int] = (1, 3)
    subtasks_per_talk: float = 0.3
    is_terse: bool = False  # small files: short ids, two criteria, no notes and few citations

    def __post_init__(self) -> None:
        for low, high in (self.targets, self.talks_per_target, self.stretches_per_talk):
            _require(1 <= low <= high, f"a size needs 1 <= least <= most, not ({low}, {high})")


@dataclass(frozen=True)
class Oddities:
    """How often each departure from the plain case happens. `Oddities.only()` turns them all off."""

    # Shares of conversations. One that is windowed or grown needs two talks, and is never both.
    windowed: float = 0.12
    grown: float = 0.08
    rejudged: float = 0.08
    referenced: float = 0.08
    regrouped: float = 0.08
    no_calls: float = 0.02
    second_currency: float = 0.03
    # Shares of runs.
    late: float = 0.1
    unclosed: float = 0.015
    failed_stage: float = 0.03
    partial_stage: float = 0.05
    refused_reads: float = 0.04
    no_prices: float = 0.04
    earlier_spelling: float = 0.3
    # Shares of targets.
    shared_talks: float = 0.12
    unassigned_talks: float = 0.06
    unscored_targets: float = 0.08
    # Share of talks that come with loose calls, and of those that come with unattributed ones.
    stray_calls: float = 0.06
    # Shares of calls.
    unpriced_calls: float = 0.004
    unknown_calls: float = 0.004
    unfinished_calls: float = 0.008

    def __post_init__(self) -> None:
        for name, share in asdict(self).items():
            _require(0 <= share <= 1, f"`{name}` is a share from 0 to 1, not {share}")

    @classmethod
    def only(cls, **shares: float) -> Self:
        """These oddities and no others."""
        return cls(**dict.fromkeys(asdict(cls()), 0.0) | shares)


@dataclass(frozen=True)
class Campaign:
    """Judge again, at the same heads and in the hour after `at`, conversations begun in a span.

    Of those that were judged by then, it takes each with the chance `share`, and at most `count`.
    """

    at: datetime
    since: datetime
    until: datetime
    count: int | None = None
    share: float = 1.0

    def __post_init__(self) -> None:
        _require_zones(self.at, self.since, self.until)


def _usual_agent(worked_at: datetime) -> Agent:
    return Agent()


def _usual_judge(judged_at: datetime) -> Judge:
    return Judge()


@dataclass(frozen=True)
class Scenario:
    """Everything that decides an archive. Conversations begin in the `days` from `start`, mostly on weekdays.

    A run follows the work by up to `lag`, or `late_lag` when it is late. Nothing is written after `now`.
    """

    seed: int = 0
    conversations: int = 100
    start: datetime = datetime(2026, 9, 7, tzinfo=UTC)
    days: int = 84
    size: Size = Size()
    oddities: Oddities = Oddities()
    lag: timedelta = timedelta(hours=4)
    late_lag: timedelta = timedelta(days=14)
    now: datetime | None = None
    agent: Callable[[datetime], Agent] = _usual_agent
    judge: Callable[[datetime], Judge] = _usual_judge
    campaigns: tuple[Campaign, ...] = ()

    def __post_init__(self) -> None:
        _require(self.days >= 1, "a scenario needs at least one day")
        _require_zones(self.start, self.now or self.start)
