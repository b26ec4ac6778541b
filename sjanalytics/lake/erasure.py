"""Removes rows from every file of a lake, and records what must not come back."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sjanalytics.lake import compaction
from sjanalytics.lake.commit import Staged, Writer, writing
from sjanalytics.lake.manifest import DataFile
from sjanalytics.lake.records import ErasedSample, Forgotten, Sample, digest_of_id
from sjanalytics.lake.session import Session
from sjanalytics.lake.tables import FRAME_TABLES


@dataclass(frozen=True)
class Request:
    """What to forget. `before` is a day in the lake's zone, and takes the runs whose work ended earlier."""

    conversations: Collection[str] = ()
    subjects: Collection[str] = ()
    before: date | None = None


@dataclass
class Plan:
    """The rows that a request reaches."""

    runs: dict[str, str] = field(default_factory=dict)  # each run's conversation
    waiting_files: set[str] = field(default_factory=set)
    pinned_conversations: set[str] = field(default_factory=set)
    samples: list[Sample] = field(default_factory=list)
    marks: set[tuple[str, str]] = field(default_factory=set)


def forgotten(session: Session, kind: str) -> set[str]:
    """The values that `forgotten` holds of one kind."""
    return {value for (value,) in session.rows("select value from forgotten where kind = ?", [kind])}


def forgotten_before(session: Session) -> datetime | None:
    """The moment before which all work is forgotten."""
    return max(map(datetime.fromisoformat, forgotten(session, "before")), default=None)


def remnant(sample: Sample) -> ErasedSample:
    day = datetime.combine(sample.judged_at.astimezone(UTC).date(), time.min, UTC)
    return ErasedSample(sample.agent, sample.job_digest, day, sample.cost_usd)


def samples_where(session: Session, condition: str, *parameters: object) -> list[Sample]:
    rows = session.rows(f"from samples where {condition}", parameters)
    return [Sample(**dict(zip(Sample.__struct_fields__, row, strict=True))) for row in rows]


def plan(session: Session, request: Request | None = None) -> Plan:
    """What the request, and everything forgotten before it, would remove from the lake as it stands."""
    request = request or Request()
    marks = {("conversation", digest_of_id(name)) for name in request.conversations}
    marks |= {("subject", digest_of_id(name)) for name in request.subjects}
    if request.before:
        start = datetime.combine(request.before, time.min, ZoneInfo(session.manifest.settings.timezone))
        marks.add(("before", start.astimezone(UTC).isoformat()))
    known = set(session.rows("select kind, value from forgotten"))
    conversations, subjects, cuts = (
        [value for kind, value in marks | known if kind == wanted]
        for wanted in ("conversation", "subject", "before")
    )
    cut = max(cuts, default=None)
    is_named = "sha256(conversation) in (select unnest(?::varchar[]))"
    return Plan(
        runs=dict(
            session.rows(
                f"select run_id, conversation from runs where {is_named} or worked_at < ?::timestamptz",
                [conversations, cut],
            )
        ),
        pinned_conversations={
            name
            for (name,) in session.rows(f"select conversation from pins where {is_named}", [conversations])
        },
        samples=samples_where(
            session,
            "list_has_any(subject_digests, ?::varchar[]) or finished_at < ?::timestamptz",
            subjects,
            cut,
        ),
        waiting_files={
            digest
            for (digest,) in session.rows(
                f"select digest from waiting_files where {is_named} or finished_at < ?::timestamptz",
                [conversations, cut],
            )
        },
        marks=marks - known,
    )


def forget(lake: Path, request: Request) -> Plan:
    """Carry out a request in one commit. Returns what was removed."""
    with writing(lake) as writer, closing(Session(lake)) as session:
        found = plan(session, request)
        # The manifest names waiting and rejected runs by path, and a path usually holds the conversation's id.
        names = set(request.conversations)
        erase(
            writer,
            found,
            outside=writer.manifest.outside.only(lambda path: names.isdisjoint(Path(path).parts)),
        )
    return found


def erase(writer: Writer, found: Plan, **changes: object) -> None:
    """Remove the plan's rows, and record its marks, in one commit."""
    doomed: dict[str, tuple[str, Collection[str]]] = {
        **{
            name: ("run_id", found.runs.keys())
            for name in ("sightings", *(table.name for table in FRAME_TABLES))
        },
        "waiting_files": ("digest", found.waiting_files),
        "pins": ("conversation", found.pinned_conversations),
        "samples": ("job_digest", {sample.job_digest for sample in found.samples}),
    }
    add, remove = without_rows(writer, doomed)
    now, marks = datetime.now(UTC), found.marks | {("run", run_id) for run_id in found.runs}
    add += writer.stage_rows("forgotten", [Forgotten(now, kind, value) for kind, value in sorted(marks)])
    add += writer.stage_rows("erased_samples", [remnant(sample) for sample in found.samples])
    writer.commit(add, remove, **changes)


def without_rows(
    writer: Writer, doomed: dict[str, tuple[str, Collection[str]]]
) -> tuple[list[Staged], list[DataFile]]:
    """Stage again each partition in which a table's column has one of some values. Returns new and old files."""
    add: list[Staged] = []
    remove: list[DataFile] = []
    for files in compaction.partitions(writer.manifest.files).values():
        column, values = doomed.get(files[0].table, ("", ()))
        keep = partial(_is_kept, column, pa.array(list(values), pa.string()))
        if values and not all(_is_untouched(writer.lake / file.path, column, keep) for file in files):
            add.append(compaction.merge(writer, files, keep))
            remove += files
    return add, remove


def _is_kept(column: str, values: pa.Array, rows: pa.RecordBatch) -> pa.Array:
    return pc.invert(pc.is_in(rows[column], value_set=values))


def _is_untouched(path: Path, column: str, keep: "partial[pa.Array]") -> bool:
    with pq.ParquetFile(str(path)) as file:
        return bool(pc.all(keep(file.read([column])), min_count=0).as_py())
