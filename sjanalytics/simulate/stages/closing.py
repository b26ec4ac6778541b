"""The close, with the summary in its header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import fsum

from msgspec.structs import astuple

from sjanalytics.simulate.clock import millis
from sjanalytics.simulate.run import Run
from sjanalytics.simulate.stages.costs import other_costs, target_costs, work_costs
from sjanalytics.simulate.stages.draft import Draft, Sealed
from sjanalytics.simulate.stages.findings import restated
from sjanalytics.simulate.stages.goals import by_goal
from sjanalytics.simulate.stages.outcomes import outcome
from sjanalytics.sj import frames as f

_WORST_FIRST = (
    "contradicted", "reverted", "not_achieved", "partly", "achieved", "cannot_verify",
    "cancelled", "replaced", None,
)  # fmt: skip


def close(run: Run, files: Mapping[str, Sealed]) -> Draft:
    outcomes = [outcome(run, target) for target in run.targets]
    frames: list[f.Frame] = [
        f.Stage(
            named_stage=stage,
            file=file.name,
            digest=file.digest,
            status=file.header.status,
            evaluator=file.header.evaluator.name,
        )
        for stage, file in files.items()
    ]
    for target, result in zip(run.targets, outcomes, strict=True):
        frames += [result, *target_costs(run, target)]
    frames += other_costs(run)
    frames += (cost for target in run.targets for cost in work_costs(run, target))
    frames += _operations(run)
    frames += (problem for target in run.targets for problem in restated(run, target))

    summary = _summary(run, outcomes)
    _add_judging(summary, run, files.values())
    flawed = [f"{stage} is {file.header.status}" for stage, file in files.items() if file.header.note]
    return Draft("close", frames, shortfall="; ".join(flawed) or None, summary=summary)


def _operations(run: Run) -> Iterator[f.Operation]:
    for step, path, added, removed in run.edits:
        yield f.Operation(
            id=run.operation_ids[step.node],
            step=step.node,
            path=path,
            operation="edit" if removed else "write",
            source="tool_request",
            status="returned",
            added=added,
            removed=removed,
            ref=step.ref,
        )


def _summary(run: Run, outcomes: list[f.Outcome]) -> f.Summary:
    total = run.meter.amount([(run.calls, 1)])
    levels = Counter(result.level for result in outcomes)
    claimed = {operation.id for result in outcomes for operation in result.operations}
    is_priced = total.money is not None and not (total.unpriced or total.unknown)
    summary = f.Summary(
        targets=len(outcomes),
        achieved=levels["achieved"],
        partly=levels["partly"],
        not_achieved=levels["not_achieved"],
        cannot_verify=levels["cannot_verify"],
        usage=total.usage,
        unknown=total.unknown,
        output_unknown=total.output_unknown,
        money=total.money,
        currency=run.meter.currency,
        unpriced=total.unpriced,
        goals=tuple(_goal_summaries(run)) if run.is_earlier_spelling else (),
        unassigned_operations=tuple(op for op in run.operation_ids.values() if op not in claimed),
    )
    if outcomes:
        summary.avoidable = _usage(result.avoidable for result in outcomes)
        summary.avoidable_by_subtasks = _usage(result.avoidable_by_subtasks for result in outcomes)
        summary.avoidable_cause_unknown = _usage(result.avoidable_cause_unknown for result in outcomes)
        summary.score = _score(outcomes, "money" if is_priced else "tokens")
    return summary


def _score(outcomes: list[f.Outcome], unit: str) -> f.Score:
    def weigh(amounts: Iterable[f.Amount | None]) -> float:
        if unit == "tokens":
            return float(sum(astuple(_usage(amounts))))
        return fsum(amount.money or 0 for amount in amounts if amount)

    cost = weigh(result.cost for result in outcomes)
    reviewed = cost - weigh(result.not_reviewed for result in outcomes)
    return f.Score(
        achievement=_mean(result.score_record for result in outcomes),
        judged=sum(result.score_record is not None for result in outcomes),
        final=_mean(result.score_final for result in outcomes),
        efficiency=_ratio(reviewed - weigh(result.avoidable for result in outcomes), reviewed),
        reviewed=_ratio(reviewed, cost),
        delivered=_ratio(weigh(result.cost for result in outcomes if result.level == "achieved"), cost),
        unit=unit,
    )


def _goal_summaries(run: Run) -> Iterator[f.GoalSummary]:
    for goal, members in by_goal(run).items():
        yield f.GoalSummary(
            goal=goal,
            main=members[0].id,
            worst=min((member.class_ for member in members), key=_WORST_FIRST.index),
            first=next((_as_part(problem) for member in members for problem in restated(run, member)), None),
            score_main=members[0].score_final,
            score_mean=_mean(member.score_final for member in members),
        )


def _as_part(frame: f.FindingFrame) -> f.Finding:
    return f.Finding(*astuple(frame))


def _add_judging(summary: f.Summary, run: Run, files: Iterable[Sealed]) -> None:
    judged = {file.call: file.header for file in files if file.call}
    headers = list(judged.values())
    summary.judging_ms = millis(headers[-1].finished - headers[0].started)
    if all(call.tokens for call in judged):
        summary.judging = run.meter.amount([(list(judged), 1)])
        summary.judging_reported_usd = round(fsum(header.reported_cost_usd or 0 for header in headers), 4)


def _usage(amounts: Iterable[f.Amount | None]) -> f.Usage:
    rows = [astuple(amount.usage) for amount in amounts if amount and amount.usage]
    return f.Usage(*map(sum, zip(*rows, strict=True)))


def _mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return _ratio(fsum(known), len(known))


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None
