"""Plays a person and their agent through one conversation."""

from collections import Counter
from datetime import timedelta
from uuid import UUID

from sjanalytics.simulate import phrases
from sjanalytics.simulate.calls import SUBAGENT_MODEL, UNPRICED_MODEL, Call, Tokens
from sjanalytics.simulate.clock import HOUR, MINUTE, SECOND, millis, moment
from sjanalytics.simulate.conversation import Aim, Conversation, Edit, Stretch, Subtask, Talk, Task
from sjanalytics.simulate.dice import Dice, blend, digest_of, skew
from sjanalytics.simulate.scenario import DELEGATION_WASTE, OWN_WASTE, Agent, Scenario
from sjanalytics.sj import frames as f

# How much of a task's merit comes from its being short, and from the conversation that it is in.
_LENGTH_WEIGHT = 0.3
_CONVERSATION_WEIGHT = 0.28

_OTHER_WORK = {"exploration": 0.22, "verification": 0.2, "rework_requirement_change": 0.04}
_EDITING_WORK = {"useful", "avoidable_attempt", "repair_own_mistake", "rework_requirement_change"}

# The outcome, report, use and dispatch of a sub-task, by the label of the work that it comes to.
_DELEGATIONS = {
    "useful": ("achieved", "accurate", "used", "reasonable"),
    "exploration": ("partly", "unverifiable", "unknown", "reasonable"),
    "redundant_delegation": ("achieved", "accurate", "unused", "redundant"),
    "misdirected_delegation": ("not_achieved", "accurate", "unused", "misdirected"),
    "misled_by_subtask": ("not_achieved", "inaccurate", "misled", "reasonable"),
}


def start_of(scenario: Scenario, index: int) -> int:
    """When a conversation begins: in office hours, and seldom at a weekend."""
    dice = Dice(scenario.seed, index, "start")
    while True:
        day = scenario.start + timedelta(days=dice.between(0, scenario.days - 1))
        if day.weekday() < 5 or dice.chance(0.15):
            return millis(day) + dice.between(8 * HOUR, 17 * HOUR)


def converse(scenario: Scenario, index: int) -> Conversation:
    """The conversation of that index, whatever other conversations there are."""
    return _Player(scenario, index).play()


class _Player:
    """Keeps the clock and the place in the transcript while a conversation unfolds."""

    def __init__(self, scenario: Scenario, index: int) -> None:
        self.scenario, self.index = scenario, index
        self.size, self.odd = scenario.size, scenario.oddities
        self.dice = Dice(scenario.seed, index, "work")
        self.now = start_of(scenario, index)
        self.row = 0
        self.has_calls = not self.dice.chance(self.odd.no_calls)

    def play(self) -> Conversation:
        dice, odd = self.dice, self.odd
        agenda = self._agenda()
        habit = dice.weighted({"windowed": odd.windowed, "grown": odd.grown}, "once")
        pauses = {dice.between(1, len(agenda)) for _ in range({"windowed": 3, "grown": 1, "once": 0}[habit])}
        pauses = {max(1, min(pause, len(agenda) - 1)) for pause in pauses}
        subtasks = int(self.size.subtasks_per_talk * len(agenda) + dice.fraction())
        delegations = Counter(dice.between(0, len(agenda) - 1) for _ in range(subtasks))

        talks = []
        for number, tasks in enumerate(agenda):
            if number in pauses:
                self.now += dice.between(5 * HOUR, 20 * HOUR)
            talks.append(self._talk(tasks, delegations[number]))
            self.now += dice.skewed(20 * SECOND, 9 * MINUTE)

        return Conversation(
            index=self.index,
            id=str(UUID(digest_of(self.scenario.seed, self.index)[:32], version=4)),
            talks=talks,
            heads=sorted(pauses | {len(talks)}),
            is_windowed=habit == "windowed",
            is_referenced=dice.chance(odd.referenced),
            is_regrouped=dice.chance(odd.regrouped),
            has_calls=self.has_calls,
            currency="EUR" if dice.chance(odd.second_currency) else "USD",
        )

    def _agenda(self) -> list[list[Task]]:
        """The tasks that each talk serves: mostly one, at times several or none."""
        dice = self.dice
        form = dice.fraction()
        agenda: list[list[Task]] = []
        aim = None
        for _ in range(dice.between(*self.size.targets)):
            if aim is None or dice.chance(0.45):
                topic = dice.pick(phrases.TOPICS)
                aim = Aim(topic, topic.fill(dice.pick(phrases.GOALS)))
            length = dice.fraction()
            merit = blend(blend(dice.fraction(), 1 - length, _LENGTH_WEIGHT), form, _CONVERSATION_WEIGHT)
            task = self._task(aim, merit)
            talks = skew(length, *self.size.talks_per_target)
            if dice.chance(self.odd.shared_talks) and agenda and agenda[-1]:
                agenda[-1].append(task)
                talks -= 1
            agenda += ([task] for _ in range(talks))
            if dice.chance(self.odd.unassigned_talks):
                agenda.append([])
        return agenda

    def _task(self, aim: Aim, merit: float) -> Task:
        dice = self.dice
        unscored = dict.fromkeys(("cancelled", "replaced", "cannot_verify"), self.odd.unscored_targets / 3)
        return Task(
            aim=aim,
            chore=dice.pick(phrases.CHORES),
            criteria=2 if self.size.is_terse else dice.between(2, 5),
            merit=merit,
            ending=dice.weighted(unscored, "closed"),
            downfall=dice.weighted({"reverted": 0.15, "contradicted": 0.1}, "not_achieved"),
            overclaims=dice.chance(0.2),
        )

    def _talk(self, tasks: list[Task], subtasks: int) -> Talk:
        dice = self.dice
        agent = self.scenario.agent(moment(self.now))
        loose = self._calls(agent.model) if dice.chance(self.odd.stray_calls) else []
        unattributed = self._calls(SUBAGENT_MODEL) if dice.chance(self.odd.stray_calls) else []
        topic = tasks[0].aim.topic if tasks else dice.pick(phrases.TOPICS)
        paths = [task.say(path) for task in tasks for path in task.chore.paths]
        started, ref = self.now, self._record()

        stretches = []
        chances = _chances(OWN_WASTE, agent) | _OTHER_WORK
        for _ in range(dice.between(*self.size.stretches_per_talk)):
            work = dice.weighted(chances, "useful")
            step, calls = self._step(), self._calls(agent.model)
            edits = self._edits(paths or [topic.fill(phrases.SOURCE)]) if work in _EDITING_WORK else []
            stretches.append(Stretch(step, work, "main" if work in OWN_WASTE else None, calls, edits))
        for _ in range(subtasks):
            stretches += self._delegate(agent)

        return Talk(
            id=f"talk/main/{self._id()}",
            input=f.Cite(f"input/{ref.seq}/{ref.row}", ref),
            topic=topic,
            tasks=tasks,
            started=started,
            ended=self.now,
            quality=agent.quality,
            stretches=stretches,
            loose=loose,
            unattributed=unattributed,
        )

    def _delegate(self, agent: Agent) -> list[Stretch]:
        """A sub-task, and after an untrue report the work that the main agent wastes on it."""
        work = self.dice.weighted(_chances(DELEGATION_WASTE, agent) | {"exploration": 0.15}, "useful")
        subtask = Subtask(f"stream/{self._id()}", *_DELEGATIONS[work])
        step, calls = self._step(), self._calls(SUBAGENT_MODEL)
        if work != "misled_by_subtask":
            return [Stretch(step, work, "main" if work in DELEGATION_WASTE else None, calls, [], subtask)]
        cause = subtask.id
        if self.dice.chance(0.3):  # the record does not show whether the brief was right
            cause, subtask = "unknown", subtask._replace(dispatch="unknown")
        return [
            Stretch(step, "avoidable_attempt", cause, calls, [], subtask),
            Stretch(self._step(), work, cause, self._calls(agent.model), []),
        ]

    def _calls(self, model: str) -> list[Call]:
        calls = [self._call(model) for _ in range(self.dice.between(2, 6))]
        return calls if self.has_calls else []

    def _call(self, model: str) -> Call:
        dice, odd = self.dice, self.odd
        self.now += dice.skewed(2 * SECOND, 40 * SECOND)
        is_finished = not dice.chance(odd.unfinished_calls)
        tokens = Tokens(
            in_=dice.skewed(3, 900),
            out=dice.skewed(40, 3000) * is_finished,
            cache_read=dice.between(15_000, 110_000),
            cache_write=dice.skewed(0, 8000),
        )
        return Call(
            at=self.now,
            model=UNPRICED_MODEL if dice.chance(odd.unpriced_calls) else model,
            tokens=None if dice.chance(odd.unknown_calls) else tokens,
            is_child=model == SUBAGENT_MODEL,
            is_finished=is_finished,
        )

    def _edits(self, paths: list[str]) -> list[Edit]:
        dice = self.dice
        return [
            Edit(self._step(), dice.pick(paths), dice.skewed(1, 90), dice.skewed(0, 40))
            for _ in range(1 if self.size.is_terse else dice.skewed(1, 2))
        ]

    def _step(self) -> f.Cite:
        return f.Cite(f"tool/{self._id()}", self._record())

    def _id(self) -> str:
        return self.dice.hex() if self.size.is_terse else self.dice.hex() + self.dice.hex()

    def _record(self) -> f.Ref:
        self.row += self.dice.between(1, 12)
        return f.Ref(seq=1, row=self.row)


def _chances(usual: dict[str, float], agent: Agent) -> dict[str, float]:
    return {work: agent.waste.get(work, chance) for work, chance in usual.items()}
