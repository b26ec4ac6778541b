"""The achievement stage: each verdict, with the reasoning that a judge would give for it."""

from collections.abc import Iterator

from sjanalytics.simulate import phrases
from sjanalytics.simulate.run import Run, Target
from sjanalytics.simulate.stages.draft import Draft
from sjanalytics.simulate.stages.findings import finding, quoting
from sjanalytics.simulate.verdict import Verdict
from sjanalytics.sj import frames as f

# For each state of a criterion: the reason, an excerpt of a step, its status, and what the judge makes of it.
_EVIDENCE = {
    "met": (
        "The check was run after the last edit to {module}.py, and it succeeded.",
        f"$ pytest {phrases.TESTS}\n{{n}} passed in {{n}}.4s",
        "returned",
        "This run covers the {thing} code as it was delivered.",
    ),
    "not_met": (
        "The last check of {module}.py failed, and no later step returns to it.",
        f"FAILED {phrases.TESTS} - AssertionError at line {{n}}",
        "failed",
        "The {thing} case that the person described still goes wrong.",
    ),
    "unknown": (
        "The check needs the staging {area} service, which the record does not show.",
        f"SKIPPED [{{n}}] {phrases.TESTS}: no staging database",
        "returned",
        "A skipped test says nothing about the {thing} change either way.",
    ),
}


def achievement(run: Run) -> Draft:
    frames = [_achievement(run, target, target.verdict) for target in run.targets if target.verdict]
    shortfall = None
    if len(frames) < len(run.targets):
        shortfall = "the answer left a target out"
    elif any(target.verdict and target.verdict.contradicted_claims for target in run.targets):
        shortfall = "a claim of the agent is contradicted"
    coverage = f.Coverage(targets=len(run.targets), targets_judged=len(frames))
    return Draft("achievement", frames, coverage, shortfall, is_idle=not run.targets)


def basis(target: Target, verdict: Verdict) -> str:
    if verdict.level == "cannot_verify":
        return "agent_claim_only"
    if target.task.chore.is_question:
        return "delivered_answer"
    return "person_accepted" if verdict.level == "achieved" and len(target.talks) > 1 else "observed_result"


def events(run: Run, target: Target, verdict: Verdict) -> tuple[f.Event, ...]:
    """The delivery, and its undoing if the conversation shows one."""
    if verdict.level == "not_achieved":
        return ()
    artifact, cite = "answer" if target.task.chore.is_question else "file", run.cite(target.last_step)
    text = run.note(target.task.say("Handed over the {thing} work with a summary."))
    delivered = f.Event(target.delivery, "delivered", artifact, text=text, cite=cite)
    if _downfall_on_record(run, target, verdict) != "reverted":
        return (delivered,)
    text = target.task.say(phrases.DOWNFALLS["reverted"].problem)
    return delivered, f.Event(
        f"{target.id}.e2", "undone", artifact, undoes=(target.delivery,), text=text, cite=cite
    )


def _downfall_on_record(run: Run, target: Target, verdict: Verdict) -> str | None:
    return None if target is run.reviewed else verdict.downfall


def _achievement(run: Run, target: Target, verdict: Verdict) -> f.Achievement:
    task, step = target.task, target.last_step
    frame = f.Achievement(
        target=target.id,
        level=verdict.level,
        basis=basis(target, verdict),
        criteria=tuple(_criteria(run, target, verdict)),
        events=events(run, target, verdict),
        rework=tuple(_rework(run, target)),
        account=None if run.is_terse else _account(run, target),
        note=run.note(f"{verdict.met} of {verdict.criteria} criteria are shown to be met by the record."),
        cite=run.cite(target.talks[0].input, step),
    )
    if verdict.contradicted_claims:
        frame.claims = (f.Check(text=task.chore.claim, state="contradicted", cite=(step,)),)
        frame.findings = (
            finding(f.Finding, run, target, quoting(phrases.OVERCLAIM, task.chore.claim), step),
        )
    elif verdict.level in ("achieved", "cannot_verify"):
        state = "supported" if verdict.met else "no_evidence"
        frame.claims = (f.Check(text=task.chore.claim, state=state, cite=run.cite(step)),)
    if _downfall_on_record(run, target, verdict) == "contradicted":
        text = task.say(phrases.DOWNFALLS["contradicted"].problem)
        frame.contradictions = (f.Contradiction(target.delivery, conclusion=True, text=text, cite=(step,)),)
    return frame


def _criteria(run: Run, target: Target, verdict: Verdict) -> Iterator[f.Check]:
    otherwise = "unknown" if verdict.level == "cannot_verify" else "not_met"
    for number, (criterion, text) in enumerate(target.criteria.items()):
        check = f.Check(criterion, text, "met" if number < verdict.met else otherwise)
        if not run.is_terse:
            _add_evidence(check, run, target)
        yield check


def _add_evidence(check: f.Check, run: Run, target: Target) -> None:
    reason, excerpt, status, interpretation = _EVIDENCE[str(check.state)]
    say, dice = target.task.say, run.dice
    check.reason = say(reason)
    check.cite = tuple(dice.pick(target.portions).stretch.step for _ in range(dice.between(2, 3)))
    for step in check.cite:
        quoted = say(excerpt.replace("{n}", str(dice.between(3, 90))))
        check.observations += (f.Observation(step.node, step.ref, quoted, status, say(interpretation)),)


def _rework(run: Run, target: Target) -> Iterator[f.Rework]:
    for number, (talk, stretch, *_) in enumerate(target.rework, 1):
        is_repair = stretch.work == "repair_own_mistake"
        is_prompted = not is_repair or talk in target.corrections
        yield f.Rework(
            id=f"{target.id}.r{number}",
            attempt=run.cite(target.portions[0].stretch.step),
            trigger="person" if is_prompted else "verification",
            trigger_cite=run.cite(talk.input if is_prompted else stretch.step),
            cause="agent_error" if is_repair else "requirement_change",
            redo=run.cite(stretch.edits[-1].step),
            from_step=stretch.step.node,
            to_step=stretch.edits[-1].step.node,
            finished=True,
            note=run.note(phrases.WORK_NOTES[stretch.work]),
        )


def _account(run: Run, target: Target) -> f.Account:
    task, cite = target.task, (target.last_step,)
    if task.chore.is_question:
        answer = f.Answer(
            asked=f.Said(target.statement, (target.talks[0].input,)),
            checked=(
                f.Tried(task.say("The {area} worker logs"), "Waits begin at 02:00.", "One week only.", cite),
            ),
            ruled_out=(f.Tried("The nightly backup", "It ends before the stall begins.", cite=cite),),
            answered=f.Said(task.chore.claim, cite),
        )
        return f.Account(answer=answer)
    operations = tuple(run.operation_ids[e.step.node] for p in target.portions for e in p.stretch.edits)
    group = f.FileGroup(task.aim.topic.area, "code", task.say(phrases.WORK_NOTES["useful"]), operations)
    return f.Account(files=(group,) if operations else ())
