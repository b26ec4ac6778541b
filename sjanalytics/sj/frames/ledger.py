"""Frames that hold prices and costs, and the close's results."""

from typing import Annotated

from msgspec import Meta, field

from sjanalytics.sj.frames.base import (
    Amount,
    Fraction,
    Frame,
    Id,
    Ids,
    Int,
    Millis,
    Part,
    Ref,
    Text,
    Usage,
    Word,
)


class Rates(Part):
    """Prices of a million tokens."""

    in_: Annotated[float, "Uncached input."] = 0.0
    out: Annotated[float, "Output."] = 0.0
    cache_read: Annotated[float, "Cache reads."] = 0.0
    cache_write: Annotated[float, "Cache writes."] = 0.0


class Price(Frame, tag="price"):
    """A rate applied to one of the agent's models."""

    model: Annotated[Word, "The model, as its calls named it."] = None
    key: Annotated[Word, "The entry of the price file that matched."] = None
    valid_from: Annotated[Word, "When that entry took effect."] = field(default=None, name="from")
    currency: Annotated[Word, "Currency of the rates."] = None
    per_million: Annotated[Rates | None, "Price of a million tokens."] = None


class Cost(Frame, tag="cost"):
    """What a set of the agent's calls used. Scopes overlap, so never add all rows."""

    scope: Annotated[Word, "Which calls: `conversation`, `talk`, `target`, `work` and so on."] = None
    id: Annotated[Id, "The talk, target or sub-task concerned."] = None
    target: Annotated[Word, "The target served."] = None
    work: Annotated[Word, "Label of the work."] = None
    cause: Annotated[Id, "For avoidable work: `main`, `unknown` or a sub-task's id."] = None
    share: Annotated[float | None, "The target's fraction of these calls."] = None
    calls: Annotated[Int, "Model calls."] = 0
    usage: Annotated[Usage | None, "Tokens of the whole calls, before any share."] = None
    unknown: Annotated[Int, "Calls whose usage is not known."] = 0
    output_unknown: Annotated[Int, "Unfinished calls, whose output is not counted."] = 0
    money: Annotated[float | None, "Price of the priced calls, before any share."] = None
    currency: Annotated[Word, "Currency of `money`."] = None
    unpriced: Annotated[Int, "Calls that have usage but no price."] = 0
    from_at: Annotated[Millis, "First record covered."] = field(default=None, name="from")
    to_at: Annotated[Millis, "Last record covered."] = field(default=None, name="to")
    children: Annotated[Int, "Calls made by sub-agents."] = 0


class Stage(Frame, tag="stage", kw_only=True):
    """A stage file that a close names as part of its run."""

    named_stage: Annotated[Word, "The file's stage."] = field(default=None, name="stage")
    file: Annotated[Id, "The file's name in the run's folder."] = None
    digest: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z"), "The file's digest."]
    status: Annotated[Word, "How that stage ended."] = None
    evaluator: Annotated[Word, "Name of its evaluator."] = None


class ReworkCost(Part):
    """What redoing a target's work cost under one label."""

    work: Annotated[Word, "The label."] = None
    cause: Annotated[Id, "For avoidable work: `main`, `unknown` or a sub-task's id."] = None
    cost: Annotated[Amount | None, "The cost."] = None


class OperationShare(Part):
    """A file operation made for a target."""

    id: Annotated[Word, "The operation."] = None
    share: Annotated[float | None, "The target's fraction, if the call was shared."] = None


class Outcome(Frame, tag="outcome"):
    """A target's verdict and cost in one run."""

    target: Annotated[Word, "The target, by its id in this run."] = None
    statement: Annotated[Text, "What the person asked for."] = None
    status: Annotated[Word, "`open`, `closed`, `cancelled` or `replaced`."] = None
    level: Annotated[Word, "`achieved`, `partly`, `not_achieved` or `cannot_verify`."] = None
    basis: Annotated[Word, "The evidence that the level rests on."] = None
    met: Annotated[Int | None, "Criteria met."] = None
    criteria: Annotated[Int | None, "Criteria judged."] = None
    unknown: Annotated[Int | None, "Criteria left undecided."] = None
    contradicted: Annotated[Int | None, "Claims of the agent found to be untrue."] = None
    class_: Annotated[Word, "The level, after contradictions and undoings."] = None
    score_record: Annotated[Fraction | None, "Score from the criteria, 0 to 1."] = None
    score_final: Annotated[Fraction | None, "Score after contradictions and undoings, 0 to 1."] = None
    cost: Annotated[Amount | None, "The target's cost."] = None
    avoidable: Annotated[Amount | None, "The avoidable part."] = None
    avoidable_by_subtasks: Annotated[Amount | None, "Avoidable, caused by sub-agents."] = None
    avoidable_cause_unknown: Annotated[Amount | None, "Avoidable, of unknown cause."] = None
    not_reviewed: Annotated[Amount | None, "The part without a label."] = None
    span_ms: Annotated[Int | None, "Time that its talks spanned."] = None
    avoidable_span_ms: Annotated[Int | None, "Time in the main agent's avoidable work."] = None
    standing: Annotated[Ids, "Deliveries that stand at the end."] = ()
    undone: Annotated[Ids, "Undoings that apply to them."] = ()
    rework: Annotated[tuple[ReworkCost, ...], "Cost of rework, by label."] = ()
    corrections: Annotated[Ids, "Inputs that corrected the agent."] = ()
    operations: Annotated[tuple[OperationShare, ...], "Its file operations."] = ()
    references: Annotated[Ids, "Conclusions that lowered the final score."] = ()


class Operation(Frame, tag="operation"):
    """A change to a file, made or attempted."""

    id: Annotated[Word, "Its id in this run."] = None
    step: Annotated[Id, "The tool step behind it."] = None
    record: Annotated[Id, "The change record that shows it."] = None
    workspace: Annotated[Text, "Folder that `path` is relative to."] = None
    path: Annotated[Text, "The file."] = None
    operation: Annotated[Word, "What was done, such as `edit` or `delete`."] = None
    source: Annotated[Word, "`change_record` or `tool_request`."] = None
    status: Annotated[Word, "For a request: `returned`, `failed` or `no_result`."] = None
    attribution: Annotated[Word, "How the change was tied to its step."] = None
    added: Annotated[Int | None, "Lines added."] = None
    removed: Annotated[Int | None, "Lines removed."] = None
    ref: Annotated[Ref | None, "Its record."] = None
