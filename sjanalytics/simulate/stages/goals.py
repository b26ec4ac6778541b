"""What the person asked for: the targets stage, and a regroup by the person's own goals."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeVar

from sjanalytics.simulate.conversation import Talk, Task
from sjanalytics.simulate.dice import digest_of
from sjanalytics.simulate.run import Run, Target
from sjanalytics.simulate.stages.draft import Draft
from sjanalytics.sj import frames as f

K = TypeVar("K")

_LINES_PER_PIECE = 200  # keeps a piece of a goals file under the format's 16 KiB


def by_goal(run: Run) -> dict[str, list[Target]]:
    """The members of each of the judge's goals. The first is the main one."""
    return _grouped(run, lambda target: target.goal)


def targets(run: Run) -> Draft:
    inputs = len(run.talks)
    if run.failed == "targets":
        return Draft("targets", [], f.Coverage(inputs=inputs, inputs_read=0))
    goals = by_goal(run)
    frames = [
        *_inputs(run),
        *(_target(run, target, number) for number, target in enumerate(run.targets, 1)),
        *(_goal(run, goal, members) for goal, members in goals.items()),
    ]
    return Draft("targets", frames, f.Coverage(inputs=inputs, inputs_read=inputs, goals=len(goals)))


def _inputs(run: Run) -> Iterator[f.Input]:
    target_of: dict[Task, Target] = {target.task: target for target in run.targets}
    begun: dict[str, str | None] = {}  # the latest input of each goal
    for talk in run.talks:
        served = [target_of[task] for task in talk.tasks]
        relations = []
        for goal in dict.fromkeys(target.goal for target in served):
            relations.append(f.Relation("continue" if goal in begun else "new", goal, begun.get(goal)))
            begun[goal] = talk.input.node
        actions = [f.Action(target.id, _action(target, talk)) for target in served]
        yield f.Input(
            talk.input.node,
            talk.id,
            tuple(actions or [f.Action(action="none")]),
            tuple(relations or [f.Relation("unclear")]),
        )


def _action(target: Target, talk: Talk) -> str:
    if talk is target.talks[0]:
        return "create"
    if talk.is_correction:
        return "correct"
    if talk is target.talks[-1] and target.status == "cancelled":
        return "cancel"
    return "refine" if any(s.work == "rework_requirement_change" for s in talk.stretches) else "steer"


def _target(run: Run, target: Target, number: int) -> f.Target:
    return f.Target(
        id=target.id,
        statement=target.statement,
        criteria=tuple(f.Criterion(*criterion) for criterion in target.criteria.items()),
        status=target.status,
        replaced_by=run.targets[number].id if target.status == "replaced" else None,
        talks=tuple(talk.id for talk in target.talks),
        cite=(target.talks[0].input,),
    )


def _goal(run: Run, goal: str, members: list[Target]) -> f.Goal:
    main = members[0]
    opening, statement = main.talks[0].input, main.task.aim.statement
    return f.Goal(
        id=goal,
        statement=statement,
        members=tuple(member.id for member in members),
        main=main.id,
        main_reason=run.note("The person opened with this request, and the others follow from it."),
        main_cite=run.cite(opening),
        evolution=() if run.is_terse else (f.Evolution(opening.node, statement),),
        cite=run.cite(*(member.talks[0].input for member in members)),
    )


def regroup(run: Run, version: int) -> Draft:
    """Every regroup of a conversation reads the same goals file, which lists all of the person's aims."""
    text_frame, goal_frame = (
        (f.LabelText, f.LabelGoal) if run.is_earlier_spelling else (f.GoalsText, f.PersonGoal)
    )
    aims = dict.fromkeys(task.aim for talk in run.conversation.talks for task in talk.tasks)
    ids = {aim: f"P{number}" for number, aim in enumerate(aims, 1)}
    members_of, judge_goals = _grouped(run, lambda target: target.task.aim), by_goal(run)

    goals = []
    for aim, goal_id in ids.items():
        members = members_of.get(aim, [])
        held_in = tuple(dict.fromkeys(member.goal for member in members))
        goal = goal_frame(
            id=goal_id,
            statement=aim.statement,
            members=tuple(member.id for member in members),
            main=members[0].id if members else None,
            judge=held_in,
            class_=_agreement(members, [judge_goals[goal] for goal in held_in]),
            worked=bool(members),
            asserted=not members,
            cite=tuple(member.talks[0].input for member in members),
        )
        goals.append(goal)

    lines = ["goals:\n", *(f"  - {aim.statement}\n" for aim in aims)]
    pieces = range(0, len(lines), _LINES_PER_PIECE)
    frames = [
        *(text_frame(start + 1, "".join(lines[start : start + _LINES_PER_PIECE])) for start in pieces),
        *goals,
        *(f.Placement(t.id, ids[t.task.aim], cite=run.cite(t.talks[0].input)) for t in run.targets),
        f.Agreement(len(goals), dict(Counter(str(goal.class_) for goal in goals))),
    ]
    return Draft("regroup", frames, goals_file=f.GoalsFile("goals.yaml", digest_of("".join(lines)), version))


def _agreement(members: list[Target], judge_goals: list[list[Target]]) -> str:
    if not members:
        return "absent"
    if len(judge_goals) > 1:
        return "split"
    return "agree" if judge_goals[0] == members else "merged"


def _grouped(run: Run, key: Callable[[Target], K]) -> dict[K, list[Target]]:
    groups: dict[K, list[Target]] = {}
    for target in run.targets:
        groups.setdefault(key(target), []).append(target)
    return groups
