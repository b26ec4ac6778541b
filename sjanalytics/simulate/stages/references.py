"""A review written after the work: the reference stage reads it, and the divergence stage applies it."""

from sjanalytics.simulate import phrases
from sjanalytics.simulate.clock import moment
from sjanalytics.simulate.dice import digest_of
from sjanalytics.simulate.run import Run, Target
from sjanalytics.simulate.stages.draft import Draft
from sjanalytics.simulate.stages.findings import finding
from sjanalytics.sj import frames as f

_SOURCE = "R1"
CONCLUSION = "R1.c1"
_CAUSES = ("assumption_not_checked", "wrong_interpretation", "missing_context", "context_not_used")


def reference(run: Run, target: Target) -> Draft:
    lesson = phrases.DOWNFALLS.get(str(target.class_))
    statement = target.task.say(
        f"{lesson.problem} {lesson.explanation}" if lesson else phrases.REVIEW_ALL_WELL
    )
    text = f"{target.task.say(phrases.REVIEW)}{statement}\n"
    lines = text.count("\n")
    source = f.Source(
        id=_SOURCE,
        source=target.task.say(phrases.REVIEW_PATH),
        captured=f"{moment(run.visit.at):%Y-%m-%dT%H:%M:%SZ}",
        method="file",
        outcome="saved",
        content_type="text/markdown",
        bytes=len(text),
        sha256=digest_of(text),
        lines=lines,
    )
    conclusion = f.Conclusion(
        id=CONCLUSION,
        source=_SOURCE,
        kind="final",
        statement=statement,
        expectation="required",
        scope=(str(target.talks[0].input.node),),
        context=(f.SourceLines(_SOURCE, (lines, lines)),),
        support="saved",
    )
    return Draft("reference", [source, f.SourceText(_SOURCE, 1, text), conclusion])


def divergence(run: Run, target: Target) -> Draft:
    step, lesson = target.last_step, phrases.DOWNFALLS.get(str(target.class_))
    steps = len(target.portions)
    given = f.Given("span", counts=f.GivenCounts(steps, opened=steps))
    unseen = f.Divergence(CONCLUSION, "not_observed", asserted=True, given=given)
    if lesson is None:
        reached = f.Divergence(CONCLUSION, "reached", cite=(step,))
        return Draft("divergence", [reached if target.class_ == "achieved" else unseen])

    frames: list[f.Frame]
    if target.class_ == "reverted":
        frames = [unseen, f.Rollback(CONCLUSION, target.id, target.delivery, cite=(step,))]
    else:
        frames = [
            f.Divergence(CONCLUSION, "contradicted", target.id, target.delivery, whole=True, cite=(step,))
        ]
    keys = {"target": target.id, "source": "divergence", "conclusion": CONCLUSION}
    frames.append(finding(f.FindingFrame, run, target, lesson, step, cause=run.dice.pick(_CAUSES), **keys))
    return Draft("divergence", frames)
