"""Decodes the lines of unsealed files and turns them into Parquet files in staging, in bounded memory."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from sjanalytics.ingest.runs import Entry
from sjanalytics.lake import parquet
from sjanalytics.lake.arrow import flattened, schema_of, to_structs
from sjanalytics.lake.commit import Staged
from sjanalytics.lake.fields import fields_of
from sjanalytics.lake.manifest import month_of
from sjanalytics.lake.records import Origin
from sjanalytics.lake.tables import FRAME_TABLES, Table
from sjanalytics.sj import frames
from sjanalytics.sj.lines import DECODE_ERRORS, decoder

_BATCH_BYTES = 600_000  # of like lines: so few that their frames stay in the processor's cache
_BATCH_HEADERS = 600
_UNWRITTEN_BYTES = 240 * 2**20  # of JSON: as much as memory allows, since small files are slow

_TABLE_ROW: dict[type, type] = {
    frames.FindingFrame: frames.Finding,
    frames.LabelGoal: frames.PersonGoal,
    frames.LabelText: frames.GoalsText,
}


class _Rows:
    """Lines or frames, each with the index of its file and its line number."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.files: list[int] = []
        self.numbers: list[int] = []
        self.size = 0

    def add(self, item: Any, file: int, number: int) -> None:
        self.items.append(item)
        self.files.append(file)
        self.numbers.append(number)


class _Month:
    """One month's rows that are not yet written. The key of an entry with a bad line goes to `refused`."""

    def __init__(self, keep_text: bool, refused: set[str]) -> None:
        self._keep_text, self._refused = keep_text, refused
        self._origins: list[Origin] = []
        self._keys: list[str] = []
        self._headers = _Rows()
        self._lines: dict[type, _Rows] = defaultdict(_Rows)
        self._chunks: dict[type, _Rows] = defaultdict(_Rows)

    def add(self, entry: Entry) -> None:
        for name, unsealed in entry.files.items():
            header, file = unsealed.header, len(self._origins)
            if header.labels:
                header = replace(header, goals=header.goals_file)
            version = header.goals.version if header.goals else None
            judged_at = entry.head.header.finished
            self._origins.append(Origin(entry.run_id, judged_at, header.stage, version, name, unsealed.digest))
            self._keys.append(entry.key)
            self._headers.add(header, file, 1)
            for kind, first, lines in unsealed.body:
                batch = self._lines[kind]
                batch.items += lines
                batch.files += [file] * len(lines)
                batch.numbers += range(first, first + len(lines))
                batch.size += sum(map(len, lines))
                if batch.size > _BATCH_BYTES:
                    self._decode(kind)
        if len(self._headers.items) > _BATCH_HEADERS:
            self._convert(frames.Header, self._headers)
            self._headers = _Rows()

    def decode_the_rest(self) -> None:
        for kind in list(self._lines):
            self._decode(kind)
        self._convert(frames.Header, self._headers)

    def write(self, staging: Path, month: str) -> list[Staged]:
        names = [field.name for field in fields_of(Origin)]
        origins = dict(zip(names, flattened(to_structs(Origin, self._origins)), strict=True))
        is_kept = [
            key not in self._refused and origin.run_id not in self._refused
            for key, origin in zip(self._keys, self._origins, strict=True)
        ]
        staged = []
        for table in FRAME_TABLES:
            if chunks := self._chunks.pop(table.row, None):
                rows = _joined(table, chunks, origins)
                if not all(is_kept):
                    rows = rows.filter(pa.array([is_kept[file] for file in chunks.files]))
                if rows.num_rows:
                    staged.append(parquet.stage(staging, table, month, [rows]))
        return staged

    def _decode(self, kind: type) -> None:
        batch, decode = self._lines.pop(kind), decoder(kind)
        try:
            batch.items = list(map(decode, batch.items))
        except DECODE_ERRORS:
            lines, batch = batch, _Rows()
            for line, file, number in zip(lines.items, lines.files, lines.numbers, strict=True):
                try:
                    batch.add(decode(line), file, number)
                except DECODE_ERRORS:
                    self._refused.add(self._keys[file])
        if kind is frames.Achievement:
            self._convert(frames.Finding, _findings_of(batch))
        self._convert(_TABLE_ROW.get(kind, kind), batch)

    def _convert(self, row: type, batch: _Rows) -> None:
        if row is frames.Finding:
            stages = (self._origins[file].stage for file in batch.files)
            batch.items = [
                finding if finding.source else replace(finding, source="asz" if stage == "close" else stage)
                for finding, stage in zip(batch.items, stages, strict=True)
            ]
        if batch.items:
            chunks = self._chunks[row]
            chunks.items.append(to_structs(row, batch.items, self._keep_text))
            chunks.files += batch.files
            chunks.numbers += batch.numbers


def _findings_of(achievements: _Rows) -> _Rows:
    findings = _Rows()
    for achievement, file, number in zip(achievements.items, achievements.files, achievements.numbers, strict=True):
        for finding in achievement.findings:
            findings.add(replace(finding, target=finding.target or achievement.target), file, number)
    return findings


def _joined(table: Table, chunks: _Rows, origins: dict[str, pa.Array]) -> pa.Table:
    """A table's converted rows, after the columns that say where each came from."""
    files = pa.array(chunks.files, pa.int32())
    numbers = pa.array(chunks.numbers, pa.int64())
    leading = [numbers if name == "line" else origins[name].take(files) for name in table.origin]
    return pa.table([*leading, *flattened(pa.chunked_array(chunks.items))], schema=schema_of(table))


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
            month.decode_the_rest()
        while self._months:
            name, month = self._months.popitem()
            self.staged += month.write(self._staging, name)
        self._unwritten_bytes = 0
