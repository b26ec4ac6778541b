"""The first and last line of every stage file."""

from typing import Annotated, Literal

from sjanalytics.sj.frames.base import (
    Amount,
    Frame,
    Id,
    Ids,
    Int,
    LooseTime,
    Millis,
    Name,
    Ordinal,
    Part,
    Text,
    Time,
    Trait,
    Usage,
    Word,
)
from sjanalytics.sj.frames.work import Finding

StageName = Literal[
    "ledger",
    "targets",
    "achievement",
    "subtasks",
    "efficiency",
    "reference",
    "divergence",
    "close",
    "regroup",
]


class Head(Part):
    """The state of the conversation that a run measured."""

    round: Annotated[Ordinal, "Round number, which starts again when a conversation is reparsed."]
    digest: Annotated[Name, "Digest of that round."]


class Window(Part):
    """The part of a conversation that a run judged."""

    from_: Annotated[LooseTime, "Start, when chosen by time."] = None
    to: Annotated[LooseTime, "End, when chosen by time."] = None
    from_talk: Annotated[Id, "First talk, when chosen by talk."] = None
    to_talk: Annotated[Id, "Last talk, when chosen by talk."] = None
    talks: Annotated[Ids, "The talks inside."] = ()
    before: Annotated[Int, "Earlier talks shown as context."] = 0
    end: Annotated[Millis, "Time of the last record inside."] = None


class Dependency(Part):
    """An earlier stage file of the same run."""

    stage: Annotated[Word, "Its stage."] = None
    digest: Annotated[Id, "Its digest."] = None


class Evaluator(Part):
    """Who produced a stage."""

    name: Annotated[Name, Trait.WORD, "Name in asz's configuration."]
    kind: Annotated[Name, Trait.WORD, "`computed`, `api` or `cli`."]
    program: Annotated[Word, "Program or API that ran."] = None
    model: Annotated[Word, "Model asked for, possibly an alias."] = None
    version: Annotated[Word, "Version of the program."] = None


class Kit(Part):
    """The prompts and schemas behind a stage."""

    version: Annotated[Word, "Digest of the whole kit."] = None
    prompt: Annotated[Word, "Digest of this stage's prompt template."] = None


class Coverage(Part):
    """How much a stage got through. A count is absent where it does not apply."""

    inputs: Annotated[Int | None, "Inputs to read."] = None
    inputs_read: Annotated[Int | None, "Inputs read."] = None
    targets: Annotated[Int | None, "Targets to judge."] = None
    targets_judged: Annotated[Int | None, "Targets judged."] = None
    goals: Annotated[Int | None, "Goals found."] = None
    unplaced: Annotated[Int | None, "Targets in no goal."] = None
    subtasks: Annotated[Int | None, "Sub-tasks to judge."] = None
    subtasks_judged: Annotated[Int | None, "Sub-tasks judged."] = None
    talks: Annotated[Int | None, "Talks to label."] = None
    talks_labeled: Annotated[Int | None, "Talks fully labelled."] = None
    calls: Annotated[Int | None, "The agent's model calls."] = None
    calls_without_usage: Annotated[Int | None, "Those of unknown usage."] = None


class Requests(Part):
    """The judge's own model requests in a stage."""

    count: Annotated[Int | None, "How many."] = None
    largest: Annotated[Int | None, "Input tokens of the largest."] = None
    whole_only: Annotated[bool, "Usage came as one total a call."] = False
    context_window: Annotated[Int | None, "Context size of the model."] = None
    unknown: Annotated[Int, "Requests whose usage is not known."] = 0


class Reading(Part):
    """What the judge looked up in the conversation during a stage."""

    calls: Annotated[Int, "Look-ups."] = 0
    bytes: Annotated[Int, "Bytes returned."] = 0
    budget: Annotated[Int | None, "Bytes allowed."] = None
    refused: Annotated[Int, "Look-ups refused for want of budget."] = 0


class GoalsFile(Part):
    """The person's list of goals behind a regroup."""

    file: Annotated[Text, "Its name."] = None
    sha256: Annotated[Id, "Its digest."] = None
    version: Annotated[Int | None, "Version of the regroup within its run."] = None


class Score(Part):
    """A run's scores, each from 0 to 1."""

    achievement: Annotated[float | None, "Mean record score."] = None
    judged: Annotated[Int, "Targets in that mean."] = 0
    final: Annotated[float | None, "Mean final score."] = None
    efficiency: Annotated[float | None, "Share of reviewed cost that was not avoidable."] = None
    reviewed: Annotated[float | None, "Share of cost that has a label."] = None
    delivered: Annotated[float | None, "Share of cost that went to achieved targets."] = None
    unit: Annotated[Word, "What the shares are of: `money` or `tokens`."] = None


class GoalSummary(Part):
    """A goal's roll-up, which only the earlier spelling writes."""

    goal: Annotated[Id, "The goal."] = None
    main: Annotated[Id, "Its main target."] = None
    worst: Annotated[Word, "Worst class among its targets."] = None
    first: Annotated[Finding | None, "A copy of its first finding."] = None
    first_order: Annotated[Word, "`partial` or `none` when the order is uncertain."] = None
    score_main: Annotated[float | None, "Final score of the main target."] = None
    score_mean: Annotated[float | None, "Mean final score of its targets."] = None


class Summary(Part):
    """A run's totals as asz worked them out."""

    targets: Annotated[Int, "Targets found."] = 0
    achieved: Annotated[Int, "Targets achieved."] = 0
    partly: Annotated[Int, "Targets partly achieved."] = 0
    not_achieved: Annotated[Int, "Targets not achieved."] = 0
    cannot_verify: Annotated[Int, "Targets that could not be verified."] = 0
    usage: Annotated[Usage | None, "The agent's tokens."] = None
    unknown: Annotated[Int, "Calls whose usage is not known."] = 0
    output_unknown: Annotated[Int, "Unfinished calls, whose output is not counted."] = 0
    avoidable: Annotated[Usage | None, "Avoidable tokens."] = None
    avoidable_by_subtasks: Annotated[Usage | None, "Avoidable tokens caused by sub-agents."] = None
    avoidable_cause_unknown: Annotated[Usage | None, "Avoidable tokens of unknown cause."] = None
    money: Annotated[float | None, "Price of the priced calls."] = None
    currency: Annotated[Word, "The run's currency."] = None
    unpriced: Annotated[Int, "Calls that have usage but no price."] = 0
    score: Annotated[Score | None, "Scores."] = None
    goals: Annotated[tuple[GoalSummary, ...], "Goal roll-ups."] = ()
    unassigned_operations: Annotated[Ids, "File operations of no target."] = ()
    judging: Annotated[Amount | None, "What the judges used, regroups left out."] = None
    judging_reported_usd: Annotated[float | None, "Dollars, if every stage reported them."] = None
    judging_ms: Annotated[Int | None, "Time that judging took."] = None


class Header(Frame, tag="header", kw_only=True):
    """Which stage of which run a file holds, and who made it."""

    schema: Annotated[Literal["sj/1"], "Version of the format."]
    conversation: Annotated[Name, "The conversation judged."]
    session: Annotated[Name, "The session that it was assembled from."]
    run: Annotated[Ordinal, "Run number, unique only within one copy of the session."]
    stage: Annotated[StageName, "The stage that the file holds."]
    head: Annotated[Head, "What was measured."]
    parser: Annotated[Word, "Version of the transcript parser."] = None
    policy: Annotated[Word, "How the transcript was cut into rounds."] = None
    window: Annotated[Window | None, "The part judged, if not all."] = None
    builds_on: Annotated[tuple[Dependency, ...], "Stages that this one read."] = ()
    goals: Annotated[GoalsFile | None, "A regroup's goals file."] = None
    labels: Annotated[GoalsFile | None, Trait.ELSEWHERE, "Earlier spelling of `goals`."] = None
    evaluator: Annotated[Evaluator, "Who produced the stage."]
    kit: Annotated[Kit | None, "The judge's prompts."] = None
    started: Annotated[Time, "When the stage began."]
    finished: Annotated[Time, "When the stage ended."]
    status: Annotated[Literal["complete", "partial", "failed"], "How the stage ended."]
    note: Annotated[Text, "Why it is partial or failed."] = None
    coverage: Annotated[Coverage | None, "Coverage."] = None
    requests: Annotated[Requests | None, "The judge's requests."] = None
    reading: Annotated[Reading | None, "The judge's reading."] = None
    mode: Annotated[Word, "`single` or `stream`."] = None
    chunks: Annotated[Int, "Pieces that the work was cut into."] = 0
    attempts: Annotated[Int, "Calls to the judge, with retries. Zero if it never ran."] = 0
    prompt_bytes: Annotated[Int, "Size of the largest prompt."] = 0
    usage: Annotated[Usage | None, "The judge's own tokens."] = None
    credits: Annotated[float | None, "Credits that the judge billed."] = None
    reported_cost_usd: Annotated[float | None, "Dollars that the judge reported."] = None
    summary: Annotated[Summary | None, "Run totals, on a close."] = None

    @property
    def goals_file(self) -> GoalsFile | None:
        """A regroup's goals file, in either spelling."""
        return self.goals or self.labels


class Commit(Frame, tag="commit"):
    """The seal on a stage file."""

    digest: Annotated[str, "SHA-256 of all earlier lines."]
    counts: Annotated[dict[str, int], "Body frames of each type."] = {}  # noqa: RUF012 (msgspec copies it)
