"""Declares the rows and columns that the lake adds to what `.sj` files hold."""

from hashlib import sha256
from typing import Annotated

from sjanalytics.sj.frames.base import Id, Ids, Int, Part, Time, Word


class Origin(Part):
    """Where a frame came from. Each frame table starts with some of these columns."""

    run_id: Annotated[Word, "The run: the first 16 hex digits of its close's digest."]
    judged_at: Annotated[Time, "When the run closed, or for a regroup, when that finished."]
    stage: Annotated[Word, "Stage of the file that holds the frame."]
    version: Annotated[Int | None, "Version of the regroup within its run."]
    file: Annotated[Id, "Name of the file in the run's folder."]
    digest: Annotated[Id, "The digest that seals the file."]
    line: Annotated[Int, "Line of the frame in its file."] = 0


class Sighting(Part):
    """A place where a run was found. A run that was copied has several."""

    run_id: Annotated[Id, "The run."]
    judged_at: Annotated[Time, "When the run closed."]
    source: Annotated[Word, "Name of the root that held it."]
    path: Annotated[Id, "The run's folder."]
    seen_at: Annotated[Time, "When a refresh found it there."]
    runtime: Annotated[Word, "The agent's runtime, where OpenTelemetry gave it."] = None
    reporter: Annotated[Word, "The user@host that sent it, where OpenTelemetry gave it."] = None


class WaitingFile(Part):
    """A verified file from OpenTelemetry whose run has not all come. It leaves when the run lands."""

    root: Annotated[Word, "The root that it was read from."]
    path: Annotated[Id, "Its path in the sender's archive."]
    conversation: Annotated[Id, "The conversation judged."]
    finished_at: Annotated[Time, "When its stage ended."]
    digest: Annotated[Id, "The digest that sealed it."]
    runtime: Annotated[Word, "The agent's runtime."]
    reporter: Annotated[Word, "The user@host that sent it."]
    content: Annotated[Id, "The file. A lake without text holds it without its text."]


class SettingsChange(Part):
    """The lake's settings after a change, from which a lost manifest is rebuilt."""

    changed_at: Annotated[Time, "When they changed."]
    commit_number: Annotated[Int, "The commit that changed them."]
    settings: Annotated[Id, "All settings, as JSON."]


class AnchorVerdict(Part):
    """A judge's verdict on one anchor in one check."""

    anchor_set: Annotated[Word, "The set of anchors, named after its agent."]
    set_version: Annotated[Word, "Changes with the anchors, the rubric or the judge's name."]
    check_id: Annotated[Word, "The check: one pass of the judge over the set."]
    checked_at: Annotated[Time, "When the check was made."]
    anchor: Annotated[Word, "The anchor's name."]
    expected: Annotated[Word, "The verdict that a person gave: `pass` or `fail`."]
    verdict: Annotated[Word, "`pass`, `fail` or `error`."]
    judge: Annotated[Word, "The judge, by the name that was asked for."] = None
    model: Annotated[Word, "The model that the provider reported."] = None
    cost_usd: Annotated[float | None, "What the call cost, or at most could have."] = None
    error: Annotated[Word, "Why there is no verdict, such as `timeout` or `unreadable`."] = None
    is_same_model: Annotated[bool, "The judge ran on the model of the agent's own work."] = False


class Pin(Part):
    """A judged target that serves as an anchor."""

    anchor_set: Annotated[Word, "The set of anchors."]
    pins_version: Annotated[Word, "Changes with the set's pins."]
    pinned_at: Annotated[Time, "When it was pinned."]
    anchor: Annotated[Id, "The anchor's name."]
    conversation: Annotated[Id, "The conversation."]
    head_digest: Annotated[Id, "The state of it that is to be judged."]
    input: Annotated[Id, "The input that created the target."]
    expected: Annotated[Word, "The verdict that a person gave: `pass` or `fail`."]


class AlertEvent(Part):
    """An alert opened, brought up to date or resolved."""

    alert_id: Annotated[Int, "The alert."]
    step: Annotated[Int, "Counts the alert's events from 1."]
    happened_at: Annotated[Time, "When this was recorded."]
    event: Annotated[Word, "`opened`, `updated` or `resolved`."]
    kind: Annotated[Word, "What kind of alert it is."]
    subject: Annotated[Word, "The anchor set or agent concerned."]
    cause: Annotated[Word, "`judge` or `agent`."]
    evidence_at: Annotated[Time, "Time of the latest verdict that speaks for it."]
    detail: Annotated[Id, "The evidence in words, or the note left on resolving it."]


class Sample(Part, kw_only=True):
    """A judge's verdict on a finished job. Nothing that the job or the judge said is kept."""

    agent: Annotated[Word, "The agent that did the job."]
    job_id: Annotated[Id, "The job."]
    job_digest: Annotated[str, "SHA-256 of its id."]
    version: Annotated[Word, "The agent's version."] = None
    finished_at: Annotated[Time, "When the job finished."]
    judged_at: Annotated[Time, "When it was judged."]
    verdict: Annotated[Word, "`pass`, `fail` or `error`."]
    error: Annotated[Word, "Why there is no verdict, such as `timeout` or `not_allowed`."] = None
    judge: Annotated[Word, "The judge, by the name that was asked for."]
    model: Annotated[Word, "The judge's model, as its provider reported it."] = None
    rubric_digest: Annotated[Word, "Changes with the rubric."]
    work_model: Annotated[Word, "The model that did the job."] = None
    is_same_model: Annotated[bool, "The judge ran on that model."] = False
    cost_usd: Annotated[float, "What the call cost, or at most could have."] = 0.0
    subject_digests: Annotated[Ids, "SHA-256 of the id of each person that the job is about."] = ()


class ErasedSample(Part):
    """What is left of an erased sample: enough to keep the budget, and never to judge the job again."""

    agent: Annotated[Word, "The agent."]
    job_digest: Annotated[Id, "SHA-256 of the job's id."]
    judged_at: Annotated[Time, "Start of the UTC day on which it was judged."]
    cost_usd: Annotated[float, "What the call cost."]


class Forgotten(Part):
    """Something that was erased and must not come back."""

    forgotten_at: Annotated[Time, "When it was erased."]
    kind: Annotated[Word, "`conversation`, `subject`, `run`, `file` or `before`."]
    value: Annotated[Id, "SHA-256 of a conversation's or a subject's id, the start of a digest, or a moment."]


class AuditEntry(Part):
    """A change in the policy that an agent was judged under, or judging on the work's own model."""

    happened_at: Annotated[Time, "When this was recorded."]
    action: Annotated[Word, "`policy_changed` or `judge_same_model`."]
    agent: Annotated[Word, "The agent."]
    detail: Annotated[Id, "The policy as JSON, or the number of verdicts and the model."]


def digest_of_id(text: str) -> str:
    """What the lake keeps in place of an id."""
    return sha256(text.encode(errors="replace")).hexdigest()
