"""Frames that judge how the work was done."""

from typing import Annotated

from msgspec import field

from sjanalytics.sj.frames.base import Cites, Frame, Given, Id, Part, Ref, Text, Word


class Label(Frame, tag="label"):
    """The kind of work that a talk, or a part of it, did for a target."""

    target: Annotated[Word, "The target."] = None
    talk: Annotated[Id, "The talk."] = None
    from_step: Annotated[Id, "Where the part starts, if not the whole talk."] = field(
        default=None, name="from"
    )
    label: Annotated[Word, "`useful`, `repeated` and so on."] = None
    subtask: Annotated[Id, "The sub-task whose untrue report misled the work."] = None
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Subtask(Frame, tag="subtask"):
    """The verdict on work that was handed to a sub-agent."""

    id: Annotated[Id, "The sub-agent's stream."] = None
    parent: Annotated[Id, "The talk or stream that started it."] = None
    started_by: Annotated[Id, "The step that started it."] = None
    outcome: Annotated[Word, "Its level of achievement."] = None
    report: Annotated[Word, "`accurate`, `inaccurate` or `unverifiable`."] = None
    use: Annotated[Word, "`used`, `unused`, `misled` or `unknown`."] = None
    dispatch: Annotated[Word, "`reasonable`, `redundant`, `misdirected` or `unknown`."] = None
    work: Annotated[Word, "Label of its own work."] = None
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Finding(Part):
    """A problem in the agent's work."""

    target: Annotated[Word, "The target that it concerns."] = None
    source: Annotated[Word, "The stage that found it, or `asz` for the close."] = None
    conclusion: Annotated[Word, "For a divergence: the conclusion missed."] = None
    cause: Annotated[Word, "For a divergence: why it was missed."] = None
    asserted: Annotated[bool, "The cause is an absence, on the judge's word."] = False
    from_step: Annotated[Id, "Where the doubt arose."] = field(default=None, name="from")
    given: Annotated[Given | None, "What the judge saw."] = None
    at_step: Annotated[Id, "Where the problem happened."] = field(default=None, name="at")
    ref: Annotated[Ref | None, "That step's record."] = None
    problem: Annotated[Text, "What went wrong."] = None
    explanation: Annotated[Text, "Why, in the judge's view."] = None
    improvement: Annotated[Text, "What would have been better."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class FindingFrame(Finding, Frame, tag="finding"):
    """A finding on a line of its own."""
