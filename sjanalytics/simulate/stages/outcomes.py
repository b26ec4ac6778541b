"""A target's outcome: its verdict beside what it cost."""

from collections.abc import Iterable

from sjanalytics.simulate.run import Portion, Run, Target
from sjanalytics.simulate.stages.achievements import basis, events
from sjanalytics.simulate.stages.references import CONCLUSION
from sjanalytics.sj import frames as f


def amount(run: Run, portions: Iterable[Portion]) -> f.Amount:
    return run.meter.amount((portion.stretch.calls, portion.share) for portion in portions)


def outcome(run: Run, target: Target) -> f.Outcome:
    portions = target.portions
    avoidable = [portion for portion in portions if portion.cause]
    own_waste = [p.stretch.calls for p in avoidable if p.stretch.calls and not p.stretch.subtask]
    frame = f.Outcome(
        target=target.id,
        statement=target.statement,
        status=target.status,
        class_=target.class_,
        score_record=target.scored.score_record if target.scored else None,
        score_final=target.score_final,
        cost=amount(run, portions),
        avoidable=amount(run, avoidable),
        avoidable_by_subtasks=amount(run, (p for p in avoidable if p.cause not in ("main", "unknown"))),
        avoidable_cause_unknown=amount(run, (p for p in avoidable if p.cause == "unknown")),
        not_reviewed=amount(run, (p for p in portions if p.work == "not_reviewed")),
        span_ms=sum(talk.ended - talk.started for talk in target.talks),
        avoidable_span_ms=sum(calls[-1].at - calls[0].at for calls in own_waste),
        corrections=tuple(str(talk.input.node) for talk in target.corrections),
        operations=tuple(
            f.OperationShare(run.operation_ids[edit.step.node], p.share if p.share < 1 else None)
            for p in portions
            for edit in p.stretch.edits
        ),
    )
    if verdict := target.verdict:
        frame.level, frame.basis = verdict.level, basis(target, verdict)
        frame.met, frame.criteria, frame.contradicted = (
            verdict.met,
            verdict.criteria,
            verdict.contradicted_claims,
        )
        frame.unknown = verdict.criteria if verdict.level == "cannot_verify" else 0
        history = events(run, target, verdict)
        frame.undone = tuple(str(event.id) for event in history if event.kind == "undone")
        frame.standing = (target.delivery,) if history and not frame.undone else ()
        frame.references = (CONCLUSION,) if verdict.downfall and target is run.reviewed else ()
        frame.rework = tuple(
            f.ReworkCost(work, cause, amount(run, (p for p in target.rework if p.work == work)))
            for work, cause in dict.fromkeys((p.work, p.cause) for p in target.rework)
        )
    return frame
