"""How the work was done: the sub-tasks stage and the efficiency stage."""

from collections.abc import Iterator

from sjanalytics.simulate import phrases
from sjanalytics.simulate.run import Run, Target
from sjanalytics.simulate.stages.draft import Draft
from sjanalytics.simulate.stages.findings import finding
from sjanalytics.sj import frames as f


def subtasks(run: Run) -> Draft:
    frames = [
        f.Subtask(
            parent=talk.id,
            started_by=stretch.step.node,
            work=stretch.work,
            note=run.note(talk.topic.fill(phrases.WORK_NOTES[stretch.work])),
            cite=run.cite(talk.input, stretch.step),
            **stretch.subtask._asdict(),
        )
        for talk in run.talks
        for stretch in talk.stretches
        if stretch.subtask
    ]
    coverage = f.Coverage(subtasks=len(frames), subtasks_judged=len(frames))
    return Draft("subtasks", frames, coverage, is_idle=not frames)


def efficiency(run: Run) -> Draft:
    frames = [
        *(label for target in run.targets for label in _labels(run, target)),
        *(lesson for target in run.targets for lesson in _findings(run, target)),
    ]
    talks = sum(bool(talk.tasks) for talk in run.talks)
    coverage = f.Coverage(talks=talks, talks_labeled=talks - len(run.unlabelled))
    shortfall = "the answer left a talk out" if run.unlabelled else None
    return Draft("efficiency", frames, coverage, shortfall, is_idle=not talks)


def _labels(run: Run, target: Target) -> Iterator[f.Label]:
    """One for each stretch of the main agent. A sub-task's own work is labelled by the sub-tasks stage."""
    latest_subtask = None
    for talk, stretch, _, work, _ in target.portions:
        if stretch.subtask:
            latest_subtask = stretch.subtask.id
        elif work != "not_reviewed":
            yield f.Label(
                target=target.id,
                talk=talk.id,
                from_step=stretch.step.node if len(talk.stretches) > 1 else None,
                label=work,
                subtask=latest_subtask if work == "misled_by_subtask" else None,
                note=run.note(target.task.say(phrases.WORK_NOTES[work])),
                cite=run.cite(stretch.step),
            )


def _findings(run: Run, target: Target) -> Iterator[f.FindingFrame]:
    """One for each kind of waste that is not a sub-agent's own, at the last place where it happened."""
    steps = {
        work: stretch.step
        for _, stretch, _, work, cause in target.portions
        if cause == "main" or work == "misled_by_subtask"
    }
    for work, step in steps.items():
        lesson = run.dice.pick(phrases.WASTE_LESSONS[work])
        yield finding(f.FindingFrame, run, target, lesson, step, target=target.id)
