"""The frame that says whether a target was achieved, and its parts."""

from typing import Annotated

from msgspec import field

from sjanalytics.sj.frames.base import Cites, Frame, Id, Ids, Part, Ref, Text, Trait, Word
from sjanalytics.sj.frames.work import Finding


class Observation(Part):
    """What one step shows."""

    node: Annotated[Id, "The step."] = None
    ref: Annotated[Ref | None, "Its record."] = None
    excerpt: Annotated[Text, "A quotation from it."] = None
    status: Annotated[Word, "How the step ended."] = None
    interpretation: Annotated[Text, "What the judge makes of it."] = None


class Check(Part):
    """A criterion or a claim of the agent, held against the evidence."""

    id: Annotated[Word, "The criterion. A claim has no id."] = None
    text: Annotated[Text, "What is checked."] = None
    state: Annotated[Word, "`met`, `not_met`, `supported`, `contradicted` and so on."] = None
    reason: Annotated[Text, "Why."] = None
    given_reason: Annotated[Text, "The judge's reason, where asz overruled it."] = None
    observations: Annotated[tuple[Observation, ...], "What was seen."] = ()
    cite: Annotated[Cites, "Evidence."] = ()


class Event(Part):
    """A delivery of a result, or its undoing."""

    id: Annotated[Word, "Its id in this run."] = None
    kind: Annotated[Word, "`delivered`, `undone` or `delivered_again`."] = None
    artifact: Annotated[Word, "`answer`, `revision`, `file` or `remote`."] = None
    criteria: Annotated[Ids, "Criteria taken back. None means all."] = ()
    replaces: Annotated[Ids, "Deliveries replaced. None means all."] = ()
    undoes: Annotated[Ids, "Deliveries undone. None means all."] = ()
    text: Annotated[Text, "What happened."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Contradiction(Part):
    """Evidence against a delivered result."""

    event: Annotated[Word, "The delivery."] = None
    conclusion: Annotated[bool, "The result as a whole is disproved."] = False
    criteria: Annotated[Ids, "Criteria shown not to be met."] = ()
    text: Annotated[Text, "What contradicts it."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Rework(Part):
    """One round of doing something again."""

    id: Annotated[Word, "Its id in this run."] = None
    attempt: Annotated[Cites, "The first try."] = ()
    trigger: Annotated[Word, "`person`, `verification` or `tool`."] = None
    trigger_cite: Annotated[Cites, "Evidence of the trigger."] = ()
    cause: Annotated[Word, "`agent_error`, `requirement_change` or `unknown`."] = None
    redo: Annotated[Cites, "The next try."] = ()
    from_step: Annotated[Id, "First step of the round."] = field(default=None, name="from")
    to_step: Annotated[Id, "Last step of the round."] = field(default=None, name="to")
    finished: Annotated[bool, "The round was completed."] = False
    note: Annotated[Text, "The judge's remark."] = None


class Said(Part):
    """Words, and where they stand."""

    text: Annotated[Text, "The words."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Tried(Part):
    """Something that the agent looked into."""

    what: Annotated[Text, "What it looked at."] = None
    found: Annotated[Text, "What it found."] = None
    limits: Annotated[Text, "How far that holds."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Answer(Part):
    """How a question was answered."""

    asked: Annotated[Said | None, "The question."] = None
    checked: Annotated[tuple[Tried, ...], "What was checked."] = ()
    ruled_out: Annotated[tuple[Tried, ...], "What was ruled out."] = ()
    answered: Annotated[Said | None, "The answer."] = None


class FileGroup(Part):
    """File operations with one purpose."""

    area: Annotated[Text, "The part of the project."] = None
    category: Annotated[Text, "Code, tests, documents and so on."] = None
    summary: Annotated[Text, "What changed."] = None
    operations: Annotated[Ids, "The operations."] = ()


class Remote(Part):
    """An action on another system."""

    system: Annotated[Text, "The system."] = None
    operation: Annotated[Text, "The action."] = None
    via: Annotated[Text, "The tool or API used."] = None
    request: Annotated[Said | None, "What was sent."] = None
    response: Annotated[Said | None, "What came back."] = None
    confirmed: Annotated[Said | None, "What later showed that it worked."] = None


class Account(Part):
    """What was done for a target."""

    answer: Annotated[Answer | None, "A question answered."] = None
    files: Annotated[tuple[FileGroup, ...], "Files changed."] = ()
    remote: Annotated[tuple[Remote, ...], "Other systems changed."] = ()


class Achievement(Frame, tag="achievement"):
    """The judge's verdict on a target, with its reasoning."""

    target: Annotated[Word, "The target."] = None
    level: Annotated[Word, "`achieved`, `partly`, `not_achieved` or `cannot_verify`."] = None
    basis: Annotated[Word, "The evidence that the level rests on."] = None
    criteria: Annotated[tuple[Check, ...], "Each criterion, checked."] = ()
    claims: Annotated[tuple[Check, ...], "Each claim of the agent, checked."] = ()
    events: Annotated[tuple[Event, ...], "Deliveries and undoings, in order."] = ()
    contradictions: Annotated[tuple[Contradiction, ...], "Evidence against deliveries."] = ()
    rework: Annotated[tuple[Rework, ...], "Rounds of rework."] = ()
    account: Annotated[Account | None, "What was done."] = None
    findings: Annotated[tuple[Finding, ...], Trait.ELSEWHERE, "Problems seen."] = ()
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()
