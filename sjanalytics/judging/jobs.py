"""Picks the jobs to judge from a file, without holding the file in memory."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from pathlib import Path

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings
from sjanalytics.judging.forgetting import Forgotten
from sjanalytics.judging.labels import Labels, is_erased, misplaced_label, read_labels
from sjanalytics.judging.tabular import Row, read_rows
from sjanalytics.lake.records import digest_of_id

REQUIRED = ("id", "agent", "status", "finished_at", "task", "answer")
MOST_AT_ONCE = 10_000  # jobs whose text is held; the rest wait for the next run

_PLATFORM_KINDS = {"replay", "eval", "comparison", "judge"}


class Job(msgspec.Struct):
    id: str
    digest: str
    finished_at: datetime
    task: str
    answer: str
    version: str | None
    model: str | None
    level: str | None
    subject_digests: tuple[str, ...]


@dataclass(frozen=True)
class Criteria:
    """Which jobs are wanted, and what the lake already knows."""

    agent: str
    rate: float
    allows_subjects: bool
    judged: Set[str] = frozenset()
    erasable: Set[str] = frozenset()
    forgotten: Forgotten = field(default_factory=Forgotten)


@dataclass
class Selection:
    """`jobs` are in the order of their digests, which has nothing to do with how they went."""

    jobs: list[Job] = field(default_factory=list)
    beyond: int = 0
    erased: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    has_only_other_agents: bool = False


def select(path: Path, wanted: Criteria) -> Selection:
    """The sampled jobs that are still to be judged, and the judged ones that are now marked as erased.

    A job may have several rows, and any row that bars it bars it.
    """
    selection = Selection()
    held: dict[str, Row] = {}
    labelled: dict[str, Labels] = {}
    finished: set[str] = set()
    barred: dict[str, str] = {}
    cut = "~"
    for digest, row in _sampled_rows(path, wanted, selection):
        labels = read_labels(row)
        if why := _bar(labels, wanted):
            barred[digest] = why
        elif labels and labelled.setdefault(digest, labels) != labels:
            barred.setdefault(digest, "with rows whose labels differ")
        status, kind = spellings.key(_word(row.get("status"))), spellings.key(_word(row.get("kind")))
        if status != "completed" or kind in _PLATFORM_KINDS:
            continue
        finished.add(digest)
        if row.get("task") is None or "answer" not in row:
            barred.setdefault(digest, "without a task or an answer")
        if digest < cut and digest not in barred:
            held.setdefault(digest, row)
            if len(held) > 2 * MOST_AT_ONCE:
                cut = sorted(held)[MOST_AT_ONCE]
                held = {key: kept for key, kept in held.items() if key < cut}

    clock = spellings.Clock(row.get("finished_at") for row in held.values())
    for digest in sorted(held.keys() - barred.keys())[:MOST_AT_ONCE]:
        job = _job(path, digest, held[digest], labelled[digest], clock)
        if wanted.forgotten.covers(job.subject_digests, job.finished_at):
            barred[digest] = "forgotten"
        else:
            selection.jobs.append(job)
    selection.beyond = len(finished - barred.keys()) - len(selection.jobs)
    selection.skipped.update(why for digest, why in barred.items() if digest in finished)
    return selection


def _sampled_rows(path: Path, wanted: Criteria, selection: Selection) -> Iterator[tuple[str, Row]]:
    """The agent's rows under the rate that were not judged. It notes erasures on the way."""
    bound, agent = _bound(wanted.rate), _word(wanted.agent)
    reach = max(bound, max(wanted.erasable, default="") + "~" * bool(wanted.erasable))  # the rate can fall
    owners, doubtful = set(), {}
    for row in read_rows(path, REQUIRED, lambda id: f"coalesce(sha256({id}) < '{reach}', true)"):
        if not (job_id := _text(row.get("id"))):
            raise UsageError(f"{path}: a job has no id. Each needs: {', '.join(REQUIRED)}.")
        digest, owner = digest_of_id(job_id), _word(row.get("agent"))
        owners.add(owner == agent)
        if owner not in (agent, ""):  # an erased job may have lost its agent
            if digest < bound and spellings.key(owner) == spellings.key(agent):
                doubtful[digest] = "whose `agent` differs only in punctuation"
            continue
        if misplaced := misplaced_label(row):
            column, label = misplaced
            raise UsageError(
                f"{path}: `{column[:40]}` looks like it holds the label `{label}`, which is read only under "
                f"that name. Rename it, or give every job its own `{label}`."
            )
        if digest in wanted.erasable:
            if erased := is_erased(row):
                selection.erased.add(digest)
            elif erased is None:
                doubtful[digest] = "judged earlier and kept, since `erased` is neither true nor false"
        if digest < bound and digest not in wanted.judged:
            yield digest, row if owner else row | {"status": None}
    selection.skipped.update(doubtful.values())
    selection.has_only_other_agents = owners == {False}


def _bound(rate: float) -> str:
    """A digest is under the rate when it sorts before this."""
    return "~" if rate >= 1 else f"{math.ceil(Fraction(rate) * 2**64):016x}"


def _bar(labels: Labels | None, wanted: Criteria) -> str | None:
    """Why a job with these labels may not be judged."""
    if labels is None:
        return "with malformed labels"
    if labels.is_barred:
        return "restricted or erased"
    if not wanted.forgotten.subjects.isdisjoint(labels.subject_digests):
        return "forgotten"
    return "about a person" if labels.subject_digests and not wanted.allows_subjects else None


def _job(path: Path, digest: str, row: Row, labels: Labels, clock: spellings.Clock) -> Job:
    job_id = str(row["id"]).strip()
    try:
        finished_at = clock.read(row.get("finished_at"))
    except ValueError as error:
        raise UsageError(f"{path}: the `finished_at` of job {job_id[:80]} {error}.") from None
    task, answer = _content(row["task"]), _content(row["answer"])
    version, model = _text(row.get("version")), _text(row.get("model"))
    return Job(
        job_id, digest, finished_at, task, answer, version, model, labels.level, labels.subject_digests
    )


def _text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _word(value: object) -> str:
    return "" if value is None else spellings.folded(str(value))


def _content(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, default=str)
