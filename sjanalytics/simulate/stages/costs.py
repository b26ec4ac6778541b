"""Cost frames: those of the ledger, and those of the close."""

from collections.abc import Iterator

from sjanalytics.simulate.calls import Call
from sjanalytics.simulate.run import Run, Target
from sjanalytics.simulate.stages.draft import Draft
from sjanalytics.sj import frames as f


def ledger(run: Run) -> Draft:
    meter = run.meter
    frames: list[f.Frame] = [
        *meter.prices(run.calls),
        meter.cost("conversation", run.calls, id=run.conversation.id),
        *(meter.cost("talk", talk.calls, id=talk.id) for talk in run.talks),
    ]
    for scope, calls in (("loose", run.loose), ("unattributed", run.unattributed)):
        if calls:
            frames.append(meter.cost(scope, calls))
    unknown = sum(call.tokens is None for call in run.calls)
    return Draft("ledger", frames, f.Coverage(calls=len(run.calls), calls_without_usage=unknown))


def target_costs(run: Run, target: Target) -> Iterator[f.Cost]:
    """The talks that a target has to itself, and each one that it shares."""
    own = [call for talk in target.talks if len(talk.tasks) == 1 for call in talk.calls]
    yield run.meter.cost("target", own, id=target.id, target=target.id)
    for talk in target.talks:
        if len(talk.tasks) > 1:
            yield run.meter.cost(
                "shared", talk.calls, id=talk.id, target=target.id, share=1 / len(talk.tasks)
            )


def work_costs(run: Run, target: Target) -> Iterator[f.Cost]:
    """The same calls by label and cause, with each shared talk apart."""
    groups: dict[tuple[str, str | None, str | None, float | None], list[Call]] = {}
    for talk, stretch, share, work, cause in target.portions:
        key = (work, cause, talk.id, share) if share < 1 else (work, cause, None, None)
        groups.setdefault(key, []).extend(stretch.calls)
    for (work, cause, talk_id, fraction), calls in groups.items():
        yield run.meter.cost(
            "work", calls, id=talk_id, target=target.id, work=work, cause=cause, share=fraction
        )


def other_costs(run: Run) -> Iterator[f.Cost]:
    """What no target claims, and the second look at each sub-task."""
    claimed = {talk for target in run.targets for talk in target.talks}
    unclaimed = [call for talk in run.talks if talk not in claimed for call in talk.calls]
    yield run.meter.cost("unassigned", unclaimed + run.loose)
    yield run.meter.cost("unattributed", run.unattributed)
    if run.failed != "targets":
        for stretch in (stretch for talk in run.talks for stretch in talk.stretches):
            if stretch.subtask:
                yield run.meter.cost("subtask", stretch.calls, id=stretch.subtask.id, work=stretch.work)
