"""Findings, wherever they stand."""

from typing import Any, TypeVar

from sjanalytics.simulate import phrases
from sjanalytics.simulate.run import Run, Target
from sjanalytics.sj import frames as f

F = TypeVar("F", bound=f.Finding)


def finding(kind: type[F], run: Run, about: Target, lesson: phrases.Lesson, step: f.Cite, **keys: Any) -> F:
    """A finding at a step. `keys` are the fields that only some places fill in."""
    problem, explanation, improvement = map(about.task.say, lesson)
    return kind(
        at_step=step.node,
        ref=step.ref,
        problem=problem,
        explanation=explanation,
        improvement=improvement,
        cite=run.cite(about.talks[0].input, step),
        **keys,
    )


def quoting(lesson: phrases.Lesson, words: str) -> phrases.Lesson:
    """A lesson whose problem ends with the words of a criterion or a claim."""
    return lesson._replace(problem=f"{lesson.problem}{words}.")


def restated(run: Run, target: Target) -> list[f.FindingFrame]:
    """The problems of a target that asz records by itself, on the close."""
    verdict = target.scored
    if verdict is None:
        return []
    problems = [(phrases.CORRECTED, talk.input) for talk in target.corrections]
    if verdict.level != "cannot_verify":
        unmet = list(target.criteria.values())[verdict.met :]
        problems += [(quoting(phrases.UNMET, text), target.last_step) for text in unmet]
    if verdict.downfall:
        problems.append((phrases.DOWNFALLS[verdict.downfall], target.last_step))
    return [
        finding(f.FindingFrame, run, target, lesson, step, target=target.id, source="asz")
        for lesson, step in problems
    ]
