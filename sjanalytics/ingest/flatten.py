"""Decodes the lines of unsealed files and turns them into Parquet files in staging, in bounded memory."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from sjanalytics.ingest.runs import Entry
from sjanalytics.lake import disk, parquet
from sjanalytics.lake.arrow import Columns, Integers, schema_of
from sjanalytics.lake.commit import Staged
from sjanalytics.lake.fields import fields_of
from sjanalytics.lake.manifest import month_of
from sjanalytics.lake.records import Origin
from sjanalytics.lake.tables import FRAME_TABLES
from sjanalytics.sj import frames
from sjanalytics.sj.lines import DECODE_ERRORS, TYPES, decoder
from sjanalytics.sj.quick import quick_decoder

_BATCH_BYTES = 6 * 2**20  # of JSON: larger batches are no faster
_UNWRITTEN_BYTES = 320 * 2**20  # of JSON: as much as memory allows, since small files are slow

_TABLE_ROW: dict[type, type] = {
    frames.FindingFrame: frames.Finding,
    frames.LabelGoal: frames.PersonGoal,
    frames.LabelText: frames.GoalsText,
}


class _Rows(NamedTuple):
    """Lines or frames, with each one's place: its index among all the lines of its month."""

    items: list[Any]
    places: list[int]


class _Month:
    """One month's rows that are not yet written. The key of an entry with a bad line goes to `refused`."""

    def __init__(self, keep_text: bool, refused: set[str]) -> None:
        self._keep_text, self._refused = keep_text, refused
        self._origins: list[Origin] = []  # for each file
        self._keys: list[str] = []
        self._ends = [0]  # the place after each file's last line
        self._codes = bytearray()  # for each line that is not yet decoded
        self._lines: list[Any] = []  # a header, being decoded already, stands here as a frame
        self._batched_bytes = 0
        self._tables: dict[type, tuple[Columns, Integers]] = {}

    def add(self, entry: Entry) -> None:
        key, judged_at = entry.key, entry.head.header.finished
        for name, file in entry.files.items():
            goals = file.header.goals_file
            version = goals.version if goals else None
            self._origins.append(
                Origin(entry.run_id, judged_at, file.header.stage, version, name, file.digest)
            )
            self._keys.append(key)
            self._ends.append(self._ends[-1] + len(file.lines))
            self._codes += file.codes
            self._lines += file.lines
            self._lines[-len(file.lines)] = replace(file.header, goals=goals) if goals else file.header
            self._batched_bytes += file.size
            if self._batched_bytes > _BATCH_BYTES:
                self.decode()

    def decode(self) -> None:
        """Turn the lines that are saved up into Arrow, one type after another."""
        lines, first = self._lines, self._ends[-1] - len(self._lines)
        indexes: list[list[int]] = [[] for _ in TYPES]
        for index, code in enumerate(self._codes):
            indexes[code].append(index)
        for kind, chosen in zip(TYPES, indexes, strict=True):
            if chosen and kind is not frames.Commit:
                rows = _Rows([lines[index] for index in chosen], [first + index for index in chosen])
                rows = rows if kind is frames.Header else self._decoded(kind, rows)
                if kind is frames.Achievement:
                    self._convert(frames.Finding, _findings_of(rows))
                self._convert(_TABLE_ROW.get(kind, kind), rows)
        self._codes, self._lines, self._batched_bytes = bytearray(), [], 0

    def write(self, staging: Path, month: str, flush: Callable[[Path], None]) -> list[Staged]:
        names = [field.name for field in fields_of(Origin)]
        origins = dict(zip(names, Columns(Origin).extend(self._origins).finish(), strict=True))
        ends = pa.array(self._ends, pa.int32())
        file_of_place = pa.ListArray.from_arrays(ends, pa.nulls(self._ends[-1])).value_parent_indices()
        is_kept = pa.array([self._refused.isdisjoint((key, key[:16])) for key in self._keys])
        staged = []
        for table in FRAME_TABLES:
            if table.row in self._tables:
                columns, places = (collected.finish() for collected in self._tables.pop(table.row))
                files = file_of_place.take(places)
                lines = pc.add(pc.subtract(places, ends.take(files)), 1)
                leading = [lines if name == "line" else origins[name].take(files) for name in table.origin]
                rows = pa.table([*leading, *columns], schema=schema_of(table))
                if (kept := rows.filter(is_kept.take(files)) if self._refused else rows).num_rows:
                    staged.append(parquet.stage(staging, table, month, [kept], flush))
        return staged

    def _decoded(self, kind: type, lines: _Rows) -> _Rows:
        with suppress(*DECODE_ERRORS):
            return _Rows(list(map(quick_decoder(kind), lines.items)), lines.places)
        good, decode = _Rows([], []), decoder(kind)
        for line, place in zip(*lines, strict=True):
            try:
                good.items.append(decode(line))
                good.places.append(place)
            except DECODE_ERRORS:
                self._refused.add(self._keys[self._file_at(place)])
        return good

    def _convert(self, declaration: type, rows: _Rows) -> None:
        items = list(map(self._sourced, *rows)) if declaration is frames.Finding else rows.items
        if items:
            if declaration not in self._tables:
                self._tables[declaration] = Columns(declaration, self._keep_text), Integers()
            columns, places = self._tables[declaration]
            columns.extend(items)
            places.extend(rows.places)

    def _sourced(self, finding: frames.Finding, place: int) -> frames.Finding:
        if finding.source:
            return finding
        stage = self._origins[self._file_at(place)].stage
        return replace(finding, source="asz" if stage == "close" else stage)

    def _file_at(self, place: int) -> int:
        return bisect(self._ends, place) - 1


def _findings_of(achievements: _Rows) -> _Rows:
    findings = _Rows([], [])
    for achievement, place in zip(*achievements, strict=True):
        for finding in achievement.findings:
            findings.items.append(replace(finding, target=finding.target or achievement.target))
            findings.places.append(place)
    return findings


class Flattener:
    """Takes entries one by one and stages a file for each table and month, without those in `refused`."""

    def __init__(self, staging: Path, keep_text: bool) -> None:
        self.refused: set[str] = set()
        self.staged: list[Staged] = []
        self._staging = staging
        self._months: dict[str, _Month] = defaultdict(lambda: _Month(keep_text, self.refused))
        self._unwritten_bytes = 0

    def add(self, entry: Entry) -> None:
        self._months[month_of(entry.head.header.finished)].add(entry)
        self._unwritten_bytes += sum(file.size for file in entry.files.values())
        if self._unwritten_bytes > _UNWRITTEN_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write what is in memory."""
        for month in self._months.values():  # all first: a regroup can fall in another month than its run
            month.decode()
        with disk.flushing() as flush:
            while self._months:
                name, month = self._months.popitem()
                self.staged += month.write(self._staging, name, flush)
        self._unwritten_bytes = 0
