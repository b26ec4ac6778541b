"""Frames that say what the person asked for, in the judge's grouping and in their own."""

from typing import Annotated

from msgspec import field

from sjanalytics.sj.frames.base import Cites, Frame, Given, Id, Ids, Int, Part, Text, Word


class Action(Part):
    """One effect of an input on a target."""

    target: Annotated[Word, "The target."] = None
    action: Annotated[Word, "`create`, `refine`, `correct` and so on."] = None


class Relation(Part):
    """How an input follows from the ones before it."""

    kind: Annotated[Word, "`new`, `continue`, `adjust` and so on."] = None
    goal: Annotated[Word, "The goal concerned."] = None
    follows: Annotated[Id, "The earlier input that it follows."] = None
    request: Annotated[Text, "Which request of a mixed input."] = None
    statement: Annotated[Text, "The goal after this input."] = None


class Input(Frame, tag="input"):
    """A message that reached the agent from outside."""

    node: Annotated[Id, "Its id, the same in every run."] = None
    talk: Annotated[Id, "The talk that holds it."] = None
    actions: Annotated[tuple[Action, ...], "What it did to targets."] = ()
    relations: Annotated[tuple[Relation, ...], "How it relates to goals."] = ()


class Criterion(Part):
    """A condition for a target to be achieved."""

    id: Annotated[Word, "Its id in this run."] = None
    text: Annotated[Text, "The condition."] = None
    dropped: Annotated[bool, "The person withdrew it."] = False


class Target(Frame, tag="target"):
    """One result that the person asked for."""

    id: Annotated[Word, "Its id, which starts again in every run."] = None
    statement: Annotated[Text, "What was asked for."] = None
    criteria: Annotated[tuple[Criterion, ...], "Its conditions."] = ()
    status: Annotated[Word, "`open`, `closed`, `cancelled` or `replaced`."] = None
    replaced_by: Annotated[Word, "The target that took its place."] = None
    talks: Annotated[Ids, "The talks that served it."] = ()
    cite: Annotated[Cites, "Evidence."] = ()


class Evolution(Part):
    """A goal as it stood after one input."""

    input: Annotated[Id, "The input."] = None
    statement: Annotated[Text, "The goal then."] = None


class Goal(Frame, tag="goal"):
    """Targets that the judge sees as serving one end."""

    id: Annotated[Word, "Its id, which starts again in every run."] = None
    statement: Annotated[Text, "The end served."] = None
    members: Annotated[Ids, "Its targets."] = ()
    main: Annotated[Word, "The target that it is chiefly for."] = None
    main_reason: Annotated[Text, "Why that one."] = None
    main_cite: Annotated[Cites, "Evidence for the main target."] = ()
    evolution: Annotated[tuple[Evolution, ...], "How it changed."] = ()
    cite: Annotated[Cites, "Evidence."] = ()


class PersonGoal(Frame, tag="goal"):
    """A goal in the person's own words, set against the judge's goals by a regroup."""

    id: Annotated[Word, "Its id in this regroup."] = None
    statement: Annotated[Text, "The person's words."] = None
    members: Annotated[Ids, "Targets that serve it."] = ()
    main: Annotated[Word, "Its main target."] = None
    judge: Annotated[Ids, "The judge's goals that hold those targets."] = ()
    class_: Annotated[Word, "`agree`, `split`, `merged`, `missed`, `absent` or `unknown`."] = None
    worked: Annotated[bool, "The conversation worked on it."] = False
    asserted: Annotated[bool, "Its absence is only the judge's word."] = False
    given: Annotated[Given | None, "What the judge saw."] = None
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class LabelGoal(PersonGoal, tag="label_goal"):
    """The earlier spelling of a person's goal."""


class GoalsText(Frame, tag="goals_text"):
    """A piece of the goals file that a regroup read."""

    from_line: Annotated[Int, "Line at which the piece starts."] = field(default=0, name="from")
    text: Annotated[Text, "The piece."] = None


class LabelText(GoalsText, tag="label_text"):
    """The earlier spelling of a piece of a goals file."""


class Placement(Frame, tag="placement"):
    """Which of the person's goals a target serves."""

    target: Annotated[Word, "The target."] = None
    goal: Annotated[Word, "The person's goal, if any."] = None
    unknown: Annotated[bool, "It could not be placed."] = False
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Agreement(Frame, tag="agreement"):
    """How well the judge's goals match the person's."""

    goals: Annotated[Int, "Goals that the person gave."] = 0
    classes: Annotated[dict[str, Int], "Those goals, counted by class."] = {}  # noqa: RUF012 (msgspec copies it)
    extra: Annotated[Ids, "Targets that serve none of them."] = ()
    unknown: Annotated[Ids, "Targets that could not be placed."] = ()
