"""What happened in a conversation, including what no judge can see directly."""

from dataclasses import dataclass
from typing import NamedTuple

from sjanalytics.simulate.calls import Call
from sjanalytics.simulate.phrases import Chore, Topic
from sjanalytics.sj import frames as f


@dataclass(frozen=True, eq=False)
class Aim:
    """What the person had in mind, of which a judge makes a goal."""

    topic: Topic
    statement: str


@dataclass(frozen=True, eq=False)
class Task:
    """One thing that the person asked for, of which a judge makes a target."""

    aim: Aim
    chore: Chore
    criteria: int
    merit: float  # how well it truly went, as a rank among all tasks from 0 to 1
    ending: str  # closed, cancelled, replaced or cannot_verify
    downfall: str  # its class if it fails: not_achieved, reverted or contradicted
    overclaims: bool  # if it falls short, the agent says otherwise

    def say(self, template: str) -> str:
        return self.aim.topic.fill(template)


class Subtask(NamedTuple):
    """Work handed to a sub-agent, and how that went."""

    id: str
    outcome: str
    report: str
    use: str
    dispatch: str


class Edit(NamedTuple):
    """A change to a file."""

    step: f.Cite
    path: str
    added: int
    removed: int


@dataclass(frozen=True)
class Stretch:
    """Consecutive calls that did one kind of work. `cause` is set when the work was avoidable."""

    step: f.Cite
    work: str
    cause: str | None
    calls: list[Call]
    edits: list[Edit]
    subtask: Subtask | None = None


@dataclass(frozen=True, eq=False)
class Talk:
    """One input from the person and all that the agent did about it."""

    id: str
    input: f.Cite
    topic: Topic
    tasks: list[Task]
    started: int
    ended: int
    quality: float
    stretches: list[Stretch]
    # Calls made just before the talk, which belong to no talk.
    loose: list[Call]
    unattributed: list[Call]

    @property
    def calls(self) -> list[Call]:
        return [call for stretch in self.stretches for call in stretch.calls]

    @property
    def is_correction(self) -> bool:
        """Whether the agent's first response was to mend its own work."""
        return self.stretches[0].work == "repair_own_mistake"


@dataclass(frozen=True)
class Conversation:
    """`heads` holds the number of talks at each long pause, and at the end."""

    index: int
    id: str
    talks: list[Talk]
    heads: list[int]
    is_windowed: bool
    is_referenced: bool
    is_regrouped: bool
    has_calls: bool
    currency: str
