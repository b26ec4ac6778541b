"""Removes rows from every file of a lake, and records what must not come back."""

import re
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from sjanalytics.errors import LakeError
from sjanalytics.lake import compaction
from sjanalytics.lake.commit import Writer, writing
from sjanalytics.lake.manifest import DataFile, Settings, Staged
from sjanalytics.lake.records import AlertEvent, ErasedSample, Forgotten, Sample, digest_of_id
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
    alert_events: list[tuple[AlertEvent, str]] = field(default_factory=list)  # each with its new detail
    samples: list[Sample] = field(default_factory=list)
    marks: set[tuple[str, str]] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)  # those that are a forgotten conversation's own folder
    old_settings: set[str] = field(default_factory=set)  # the recorded settings that name such a root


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
    settings, cut = session.manifest.settings, forgotten_before(session)
    if request.before:
        start = datetime.combine(max(request.before, date(2, 1, 1)), time.min, ZoneInfo(settings.timezone))
        cut = max(start, cut or start)
        # A mistyped year must not keep out the work that is still to be done.
        marks.add(("before", min(start, datetime.now(UTC)).astimezone(UTC).isoformat()))
    known = set(session.rows("select kind, value from forgotten"))
    conversations, subjects = (
        [value for kind, value in marks | known if kind == wanted] for wanted in ("conversation", "subject")
    )
    is_named = "sha256(conversation) in (select unnest(?::varchar[]))"
    runs = dict(
        session.rows(
            f"select run_id, conversation from runs where {is_named} or worked_at < ?::timestamptz",
            [conversations, cut],
        )
    )
    # Should a stage file that was judged after the cut come again without its close, only its digest tells.
    late = "select digest[:16] from headers where run_id in (select unnest(?::varchar[])) and finished >= ?"
    marks |= {("file", digest) for (digest,) in (session.rows(late, [list(runs), cut]) if cut else ())}
    names = set(request.conversations) & set(runs.values())
    pins = session.rows(f"select conversation, anchor from pins where {is_named}", [conversations])
    return Plan(
        runs=runs,
        roots=_own_roots(settings, names),
        old_settings={
            text
            for (text,) in session.rows("select settings from settings_changes")
            if _own_roots(msgspec.json.decode(text, type=Settings), names)
        },
        pinned_conversations={conversation for conversation, _ in pins},
        alert_events=_naming(session, {anchor for _, anchor in pins}),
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


def _naming(session: Session, anchors: set[str]) -> list[tuple[AlertEvent, str]]:
    """The events that name one of some anchors, whose names hold their conversation's by default."""
    names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(anchors, reverse=True)))})(?!\w)")
    events = [AlertEvent(*row) for row in session.rows("from alert_events")] if anchors else []
    return [
        (it, names.sub("(forgotten)", it.detail)) for it in events if it.detail and names.search(it.detail)
    ]


def _own_roots(settings: Settings, conversations: set[str]) -> set[str]:
    """The roots that are the session of one of some conversations, or a folder of its runs."""
    return {
        root
        for root in settings.roots
        if Path(re.sub(r"[/\\]judgments([/\\]j\d+)?$", "", root)).name in conversations
    }


def forget(lake: Path, request: Request) -> Plan:
    """Carry out a request in one commit. Returns what was removed."""
    with writing(lake) as writer, closing(Session(lake)) as session:
        found = plan(session, request)
        # The manifest names waiting and rejected runs by path, and a path usually holds the conversation.
        names, settings = set(request.conversations), writer.manifest.settings
        roots = {root: source for root, source in settings.roots.items() if root not in found.roots}
        erase(
            writer,
            found,
            settings=replace(settings, roots=roots),
            outside=writer.manifest.outside.only(lambda path: names.isdisjoint(Path(path).parts)),
        )
        if left := [lake / file.path for file in writer.manifest.replaced if (lake / file.path).exists()]:
            raise LakeError(f"{left[0]} could not be deleted. Close whatever has it open, and forget again.")
    return found


def erase(writer: Writer, found: Plan, **changes: object) -> None:
    """Remove the plan's rows, and record its marks, in one commit."""
    doomed: dict[str, tuple[str, Collection[str]]] = {
        **{
            name: ("run_id", found.runs.keys())
            for name in ("sightings", *(table.name for table in FRAME_TABLES))
        },
        "waiting_files": ("digest", found.waiting_files),
        "settings_changes": ("settings", found.old_settings),
        "alert_events": ("detail", {str(event.detail) for event, _ in found.alert_events}),
        "pins": ("conversation", found.pinned_conversations),
        "samples": ("agent job_digest", {f"{it.agent} {it.job_digest}" for it in found.samples}),
    }
    add, remove = without_rows(writer, doomed)
    now, marks = datetime.now(UTC), found.marks | {("run", run_id) for run_id in found.runs}
    add += writer.stage_rows("forgotten", [Forgotten(now, kind, value) for kind, value in sorted(marks)])
    add += writer.stage_rows("erased_samples", [remnant(sample) for sample in found.samples])
    add += writer.stage_rows("alert_events", [replace(it, detail=new) for it, new in found.alert_events])
    writer.commit(add, remove, **changes)


def without_rows(
    writer: Writer, doomed: dict[str, tuple[str, Collection[str]]]
) -> tuple[list[Staged], list[DataFile]]:
    """Stage again each partition in which a column has one of some values. Returns new and old files.

    A key of several columns has their names, and their values, joined by spaces.
    """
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
    keys = pc.binary_join_element_wise(*(rows[name] for name in column.split()), " ")
    return pc.invert(pc.is_in(keys, value_set=values))


def _is_untouched(path: Path, column: str, keep: "partial[pa.Array]") -> bool:
    try:
        with pq.ParquetFile(str(path)) as file:
            return bool(pc.all(keep(file.read(column.split())), min_count=0).as_py())
    except (OSError, pa.ArrowException):
        return False  # the merge will say what is wrong with it
