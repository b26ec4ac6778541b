"""Turns verified files into Parquet files in staging, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from sjanalytics.ingest.runs import Verified
from sjanalytics.lake import parquet
from sjanalytics.lake.arrow import schema_of, to_columns
from sjanalytics.lake.commit import Staged
from sjanalytics.lake.fields import fields_of
from sjanalytics.lake.manifest import month_of
from sjanalytics.lake.records import Origin
from sjanalytics.lake.tables import FRAME_TABLES, Table
from sjanalytics.sj import frames

# Frames are converted while they are still in the processor's cache, and written in large files.
_MONTH_JSON_BYTES = 3 * 2**20
_ALL_JSON_BYTES = 24 * 2**20
_ARROW_BYTES = 256 * 2**20
_ORIGIN_COLUMNS = [field.name for field in fields_of(Origin)]


class _Rows:
    """The frames of one table, each with the index of its file and its line."""

    def __init__(self) -> None:
        self.frames: list[Any] = []
        self.files: list[int] = []
        self.lines: list[int] = []

    def add(self, frame: Any, file: int, line: int) -> None:
        self.frames.append(frame)
        self.files.append(file)
        self.lines.append(line)


class _Month:
    """The frames of one month that are not yet in Arrow."""

    def __init__(self) -> None:
        self.size = 0
        self.origins: list[Origin] = []
        self.rows = {table.row: _Rows() for table in FRAME_TABLES}
        self.rows_of: dict[type, _Rows] = {
            **self.rows,
            frames.FindingFrame: self.rows[frames.Finding],
            frames.LabelGoal: self.rows[frames.PersonGoal],
            frames.LabelText: self.rows[frames.GoalsText],
        }

    def add(self, verified: Verified) -> None:
        judged_at = verified.head.content.header.finished
        rows_of = self.rows_of
        for name, size, content in verified.files:
            header, file = content.header, len(self.origins)
            if header.labels:
                header = replace(header, goals=header.goals_file)
            version = header.goals.version if header.goals else None
            self.origins.append(Origin(verified.run_id, judged_at, header.stage, version, name, content.digest))
            self.size += size
            rows_of[frames.Header].add(header, file, 1)
            for line, frame in enumerate(content.frames, 2):
                rows_of[type(frame)].add(frame, file, line)

    def tables(self, keep_text: bool) -> Iterator[tuple[Table, pa.RecordBatch]]:
        self._gather_findings()
        origins = pa.record_batch(to_columns(Origin, self.origins), _ORIGIN_COLUMNS)
        for table in FRAME_TABLES:
            if (rows := self.rows[table.row]).frames:
                leading = origins.select(table.origin).take(pa.array(rows.files, pa.int32())).columns
                if table.origin[-1] == "line":
                    leading[-1] = pa.array(rows.lines, pa.int64())
                columns = [*leading, *to_columns(table.row, rows.frames, keep_text)]
                yield table, pa.record_batch(columns, schema=schema_of(table))

    def _gather_findings(self) -> None:
        """Lift findings out of achievements, and fill in the source and target that a place implies."""
        findings, achievements = self.rows[frames.Finding], self.rows[frames.Achievement]
        for achievement, file, line in zip(achievements.frames, achievements.files, achievements.lines, strict=True):
            for finding in achievement.findings:
                findings.add(replace(finding, target=finding.target or achievement.target), file, line)
        for index, finding in enumerate(findings.frames):
            if not finding.source:
                stage = self.origins[findings.files[index]].stage
                findings.frames[index] = replace(finding, source="asz" if stage == "close" else stage)


class Flattener:
    """Takes verified runs and regroups one by one, and stages a file for each table and month."""

    def __init__(self, staging: Path, keep_text: bool) -> None:
        self._staging, self._keep_text = staging, keep_text
        self._months: dict[str, _Month] = defaultdict(_Month)
        self._batches: dict[tuple[Table, str], list[pa.RecordBatch]] = defaultdict(list)
        self._arrow_bytes = 0
        self._staged: list[Staged] = []

    def add(self, verified: Verified) -> None:
        months = self._months
        month = month_of(verified.head.content.header.finished)
        months[month].add(verified)
        if months[month].size > _MONTH_JSON_BYTES:
            self._convert(month)
        elif sum(pending.size for pending in months.values()) > _ALL_JSON_BYTES:
            self._convert(max(months, key=lambda name: months[name].size))
        if self._arrow_bytes > _ARROW_BYTES:
            self._write()

    def finish(self) -> list[Staged]:
        for month in list(self._months):
            self._convert(month)
        self._write()
        return self._staged

    def _convert(self, month: str) -> None:
        for table, batch in self._months.pop(month).tables(self._keep_text):
            self._batches[table, month].append(batch)
            self._arrow_bytes += batch.get_total_buffer_size()

    def _write(self) -> None:
        while self._batches:
            (table, month), batches = self._batches.popitem()
            self._staged.append(parquet.stage(self._staging, table, month, [pa.Table.from_batches(batches)]))
        self._arrow_bytes = 0
