"""What one run sees of a conversation, and what its judge decides. The stages only write this down."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sjanalytics.simulate.calls import Call, Meter
from sjanalytics.simulate.clock import moment
from sjanalytics.simulate.conversation import Conversation, Edit, Stretch, Talk, Task
from sjanalytics.simulate.dice import Dice
from sjanalytics.simulate.phrases import ANY_CHORE_CRITERIA
from sjanalytics.simulate.scenario import Scenario
from sjanalytics.simulate.schedule import Visit
from sjanalytics.simulate.verdict import Verdict, judge_task
from sjanalytics.sj import frames as f

_MISGROUPING = 0.12


class Portion(NamedTuple):
    """A target's part in a stretch, with the label and cause that the run gave it."""

    talk: Talk
    stretch: Stretch
    share: float
    work: str
    cause: str | None


@dataclass(frozen=True, eq=False)
class Target:
    """A task as one run has it. `verdict` is None when the achievement stage did not get to it."""

    id: str
    goal: str
    task: Task
    talks: list[Talk]
    portions: list[Portion]
    status: str
    verdict: Verdict | None

    @property
    def statement(self) -> str:
        return self.task.say(self.task.chore.statement)

    @property
    def criteria(self) -> dict[str, str]:
        """Their texts, by id."""
        texts = (self.task.chore.criteria + ANY_CHORE_CRITERIA)[: self.task.criteria]
        return {f"{self.id}.c{number}": self.task.say(text) for number, text in enumerate(texts, 1)}

    @property
    def scored(self) -> Verdict | None:
        """The verdict, unless the person gave the target up."""
        return None if self.status in ("cancelled", "replaced") else self.verdict

    @property
    def score_final(self) -> float | None:
        return self.scored.score_final if self.scored else None

    @property
    def class_(self) -> str | None:
        if self.scored:
            return self.scored.downfall or self.scored.level
        return self.status if self.verdict else None

    @property
    def last_step(self) -> f.Cite:
        return self.talks[-1].stretches[-1].step

    @property
    def delivery(self) -> str:
        """The id of the event that delivered its result."""
        return f"{self.id}.e1"

    @property
    def rework(self) -> list[Portion]:
        return [p for p in self.portions if p.work in ("repair_own_mistake", "rework_requirement_change")]

    @property
    def corrections(self) -> list[Talk]:
        return [talk for talk in self.talks[1:] if talk.is_correction]


class Run:
    """One judging of a conversation. At most one stage is `failed`, or else `cut_short`."""

    def __init__(self, scenario: Scenario, conversation: Conversation, visit: Visit, number: int) -> None:
        self.conversation, self.visit, self.number = conversation, visit, number
        self.dice = dice = Dice(scenario.seed, conversation.index, "run", visit.at)
        self.judge = scenario.judge(moment(visit.at))
        self.is_terse = scenario.size.is_terse

        odd = scenario.oddities
        self.meter = Meter(None if dice.chance(odd.no_prices) else conversation.currency)
        self.is_earlier_spelling = dice.chance(odd.earlier_spelling)
        self.has_refused_reads = dice.chance(odd.refused_reads)
        mishap = dice.weighted({"failed": odd.failed_stage, "partial": odd.partial_stage}, "none")
        self.failed = dice.pick(("targets", "achievement", "efficiency")) if mishap == "failed" else None
        self.cut_short = dice.pick(("achievement", "efficiency")) if mishap == "partial" else None

        self.is_windowed = visit.window_start is not None
        self.talks = conversation.talks[visit.window_start : visit.head]
        outside = [] if self.is_windowed else self.talks
        self.loose = [call for talk in outside for call in talk.loose]
        self.unattributed = [call for talk in outside for call in talk.unattributed]
        served = [talk for talk in self.talks if talk.tasks]
        if not served:  # no later stage has anything to fail at
            self.failed = self.failed if self.failed == "targets" else None
        self.unlabelled = set(served[self._reached("efficiency", len(served)) :])
        self.targets = [] if self.failed == "targets" else self._find_targets()

    @cached_property
    def calls(self) -> list[Call]:
        """Every call in the ledger."""
        return [call for talk in self.talks for call in talk.calls] + self.loose + self.unattributed

    @cached_property
    def edits(self) -> list[Edit]:
        return [edit for talk in self.talks for stretch in talk.stretches for edit in stretch.edits]

    @cached_property
    def operation_ids(self) -> dict[str | None, str]:
        """The id that this run gives each edit, by its step."""
        return {edit.step.node: f"o{number}" for number, edit in enumerate(self.edits, 1)}

    @cached_property
    def reviewed(self) -> Target | None:
        """The target that an outside source speaks of: one that did not last, if there is one.

        Its downfall is then known from that source alone, and not from the conversation.
        """
        verdicts = {target: target.scored for target in self.targets if target.scored}
        if not self.conversation.is_referenced or not verdicts:
            return None
        return max(verdicts, key=lambda target: verdicts[target].downfall is not None)

    def cite(self, *evidence: f.Cite) -> tuple[f.Cite, ...]:
        """Citations that a terse judge leaves out."""
        return () if self.is_terse else evidence

    def note(self, text: str) -> str | None:
        """A remark that a terse judge leaves out."""
        return None if self.is_terse else text

    def _reached(self, stage: str, items: int) -> int:
        """How many of its items a stage got through."""
        return 0 if self.failed == stage else max(0, items - (self.cut_short == stage))

    def _find_targets(self) -> list[Target]:
        talks_of: dict[Task, list[Talk]] = {}
        for talk in self.talks:
            for task in talk.tasks:
                talks_of.setdefault(task, []).append(talk)
        unfinished = {task for talk in self.conversation.talks[self.visit.head :] for task in talk.tasks}
        judged = self._reached("achievement", len(talks_of))

        targets: list[Target] = []
        goals = 0
        for number, (task, talks) in enumerate(talks_of.items(), 1):
            is_misgrouped = self.dice.chance(_MISGROUPING)
            goals += not targets or (task.aim is not targets[-1].task.aim) != is_misgrouped
            verdict = judge_task(task, talks[-1].quality + self.judge.offset, self.dice)
            target = Target(
                id=f"t{number}",
                goal=f"g{goals}",
                task=task,
                talks=talks,
                portions=[self._portion(talk, stretch) for talk in talks for stretch in talk.stretches],
                status="open" if task in unfinished else _status(task, is_last=number == len(talks_of)),
                verdict=verdict if number <= judged else None,
            )
            targets.append(target)
        return targets

    def _portion(self, talk: Talk, stretch: Stretch) -> Portion:
        work, cause = ("not_reviewed", None) if talk in self.unlabelled else (stretch.work, stretch.cause)
        return Portion(talk, stretch, 1 / len(talk.tasks), work, cause)


def _status(task: Task, is_last: bool) -> str:
    if task.ending == "replaced" and is_last:
        return "cancelled"
    return "closed" if task.ending == "cannot_verify" else task.ending
