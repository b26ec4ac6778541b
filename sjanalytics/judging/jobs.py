"""Picks the jobs to judge from a file, without holding the file in memory."""

import json
import math
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings
from sjanalytics.judging.tabular import CsvRow, Row, read_rows
from sjanalytics.lake.records import digest_of_id

REQUIRED = ("id", "agent", "status", "finished_at", "task", "answer")
MOST_AT_ONCE = 10_000  # jobs whose text is held; the rest wait for the next run

_PLATFORM_KINDS = {"replay", "eval", "comparison", "judge"}


class Job(msgspec.Struct):
    id: str
    digest: str
    finished_at: Any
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
    judged: frozenset[str]
    forgotten_subjects: Container[str]
    forgotten_before: datetime | None


@dataclass
class Selection:
    """`jobs` are in the order of their digests, which has nothing to do with how they went."""

    jobs: list[Job] = field(default_factory=list)
    beyond: int = 0
    erased: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)


def select(path: Path, wanted: Criteria) -> Selection:
    """The sampled jobs that are still to be judged, and the judged ones that are now marked as erased."""
    bound = _bound(wanted.rate)
    reach = max(
        bound, max(wanted.judged, default="") + "~"
    )  # an erased job was perhaps sampled at a higher rate
    held: dict[str, Job] = {}
    eligible: set[str] = set()
    skipped: dict[str, str] = {}
    selection, agent = Selection(), wanted.agent.lower()
    for row in read_rows(path, REQUIRED, lambda id: f"coalesce(sha256(nullif({id}, '')) < '{reach}', true)"):
        if not (job_id := _text(row.get("id"))) or "agent" not in row:
            raise UsageError(f"{path}: a job has no id or no agent. Each needs: {', '.join(REQUIRED)}.")
        digest = digest_of_id(job_id)
        if digest in wanted.judged and _is_erased(row):
            selection.erased.add(digest)
        if digest >= bound or digest in wanted.judged or (_text(row["agent"]) or "").lower() != agent:
            continue
        job = _job(row, job_id, digest, wanted)
        if isinstance(job, str):
            skipped[digest] = job
        elif job and digest not in eligible:
            eligible.add(digest)
            held[digest] = job
            if len(held) > 2 * MOST_AT_ONCE:
                held = dict(sorted(held.items())[:MOST_AT_ONCE])

    clock = spellings.Clock(job.finished_at for job in held.values())
    for digest, job in sorted(held.items())[:MOST_AT_ONCE]:
        try:
            job.finished_at = clock.read(job.finished_at)
        except ValueError as error:
            raise UsageError(f"{path}: the `finished_at` of job {job.id[:80]} {error}.") from None
        if wanted.forgotten_before and job.finished_at < wanted.forgotten_before:
            skipped[digest] = "forgotten"
        if digest not in skipped:  # any row that bars a job bars it
            selection.jobs.append(job)
    selection.beyond = len(eligible - skipped.keys()) - len(selection.jobs)
    selection.skipped.update(skipped.values())
    return selection


def _bound(rate: float) -> str:
    """A digest is under the rate when it sorts before this."""
    return "~" if rate >= 1 else f"{math.ceil(Fraction(rate) * 2**64):016x}"


def _job(row: Row, job_id: str, digest: str, wanted: Criteria) -> Job | str | None:
    """The job, or why it may not be judged, or None if it is not of a kind that is sampled."""
    try:
        level, subjects = _level(row.get("level")), _subjects(row)
        if _flag(row.get("restricted")) or _flag(row.get("erased")):
            return "restricted or erased"
    except ValueError:
        return "with malformed labels"
    subject_digests = tuple(map(digest_of_id, subjects))
    if any(subject in wanted.forgotten_subjects for subject in subject_digests):
        return "forgotten"
    if (_text(row.get("status")) or "").lower() != "completed" or (
        _text(row.get("kind")) or ""
    ).lower() in _PLATFORM_KINDS:
        return None
    if subjects and not wanted.allows_subjects:
        return "about a person"
    if row.get("task") is None or "answer" not in row:
        return "without a task or an answer"
    task, answer = (_content(row[name]) for name in ("task", "answer"))
    return Job(
        job_id,
        digest,
        row.get("finished_at"),
        task,
        answer,
        _text(row.get("version")),
        _text(row.get("model")),
        level,
        subject_digests,
    )


def _text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _content(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, default=str)


def _is_absent(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in ("", "null"))


def _flag(value: object) -> bool:
    return not _is_absent(value) and spellings.flag(value)


def _is_erased(row: Row) -> bool:
    try:
        return _flag(row.get("erased"))
    except ValueError:
        return False


def _level(value: object) -> str | None:
    if _is_absent(value):
        return None
    if not isinstance(value, str) or value.lstrip().startswith(("[", "{")):
        raise ValueError("a level is a name")
    return value.strip().lower()


def _subjects(row: Row) -> list[str]:
    """A list. A CSV cell holds it as JSON, as Python prints it, or as ids between `;`, `,` or `|`."""
    value = row.get("subjects")
    if _is_absent(value):
        return []
    if isinstance(row, CsvRow):
        text = str(value).strip()
        inner = text[1:-1] if text[0] + text[-1] == "[]" else text
        if re.search(r"[\[\]{}]", inner):
            raise ValueError("the list is not flat")
        value = (
            [part.strip(" '\"") for part in re.split(r"[;,|]|(?<=') (?=')", inner)] if inner.strip() else []
        )
    if not isinstance(value, list) or not all(type(item) in (str, int) and _text(item) for item in value):
        raise ValueError("subjects are a list of ids")
    return [str(item).strip() for item in value]
