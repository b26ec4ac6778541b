"""Turns unsealed files into Parquet files in staging, in bounded memory."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from sjanalytics.ingest.decoding import LikeLines
from sjanalytics.ingest.runs import Entry
from sjanalytics.lake import parquet
from sjanalytics.lake.arrow import Columns, schema_of
from sjanalytics.lake.fields import fields_of
from sjanalytics.lake.manifest import Staged, month_of
from sjanalytics.lake.records import Origin
from sjanalytics.lake.tables import FRAME_TABLES, Table
from sjanalytics.sj.frames import Commit, Finding
from sjanalytics.sj.lines import TYPES

_FRESH_BYTES = 200_000  # lines are handed on while they are still in the CPU's cache
_FEW_ROWS = 1_000  # another thread writes so few; for more, its own memory costs more than it saves
_UNWRITTEN_BYTES = 200 * 2**20  # of JSON: as much as memory allows, since small files are slow


class _Month:
    """One month's rows that are not yet written. A line's *place* is its index among the month's lines."""

    def __init__(self, keep_text: bool) -> None:
        self._keep_text = keep_text
        self._origins: list[Origin] = []  # for each file
        self._keys: list[str] = []
        self._ends = [0]  # the place after each file's last line
        self._codes = bytearray()  # for each line
        self._fresh: list[list[bytes]] = [[] for _ in TYPES]  # for each code
        self._fresh_bytes = 0
        self._by_code: dict[int, LikeLines] = {}

    def add(self, entry: Entry) -> None:
        key, judged_at, fresh = entry.key, entry.head.heading.finished, self._fresh
        for name, file in entry.files.items():
            origin = Origin(entry.run_id, judged_at, file.heading.stage, entry.version, name, file.digest)
            self._origins.append(origin)
            self._keys.append(key)
            self._codes += file.codes
            self._ends.append(len(self._codes))
            for code, line in zip(file.codes, file.lines):  # noqa: B905 (a keyword doubles the call's time)
                fresh[code].append(line)
            self._fresh_bytes += file.size
            if self._fresh_bytes > _FRESH_BYTES:
                self._hand_on()

    def decode(self) -> set[str]:
        """Decode all lines. Returns the keys of the entries that have a bad one."""
        self._hand_on()
        bad_places = []
        for code, lines in self._by_code.items():
            lines.decode()
            if lines.bad_lines:
                bad_places += self._places(code).take(lines.bad_lines).to_pylist()
        for place in bad_places:
            self._codes[place] = 0
        return {self._keys[bisect(self._ends, place) - 1] for place in bad_places}

    def tables(self, refused: set[str]) -> Iterator[tuple[Table, pa.Table]]:
        """Each table that has rows, without those of the `refused` entries and their regroups."""
        names = [field.name for field in fields_of(Origin)]
        origins = dict(zip(names, Columns(Origin).extend(self._origins).finish(), strict=True))
        ends = pa.array(self._ends, pa.int32())
        file_of_place = pa.ListArray.from_arrays(ends, pa.nulls(len(self._codes))).value_parent_indices()
        is_kept = refused and pa.array([refused.isdisjoint((key, key[:16])) for key in self._keys])

        def located(table: Table, columns: Columns, places: pa.Array) -> pa.Table:
            files = file_of_place.take(places)
            lines = pc.add(pc.subtract(places, ends.take(files)), 1)
            leading = [lines if name == "line" else origins[name].take(files) for name in table.origin]
            rows = pa.table([*leading, *columns.finish()], schema=schema_of(table))
            return rows.filter(is_kept.take(files)) if is_kept else rows

        for table in FRAME_TABLES:
            parts = [located(table, *part) for part in self._parts_of(table)]
            if any(part.num_rows for part in parts):
                rows = pa.concat_tables(parts)
                yield table, _with_sources(rows) if table.row is Finding else rows

    def _hand_on(self) -> None:
        for code, lines in enumerate(self._fresh):
            if lines and TYPES[code] is not Commit:
                if code not in self._by_code:
                    self._by_code[code] = LikeLines(TYPES[code], self._keep_text)
                self._by_code[code].extend(lines)
            lines.clear()
        self._fresh_bytes = 0

    def _parts_of(self, table: Table) -> Iterator[tuple[Columns, pa.Array]]:
        """A table's rows from each type of line, with their places."""
        for code, lines in sorted(self._by_code.items()):
            if issubclass(TYPES[code], table.row):
                yield lines.rows, self._places(code)
            elif table.row is Finding and lines.findings and lines.rows_of_findings:
                yield lines.findings, self._places(code).take(lines.rows_of_findings)

    def _places(self, code: int) -> pa.Array:
        codes = pa.Array.from_buffers(pa.uint8(), len(self._codes), [None, pa.py_buffer(self._codes)])
        return pc.indices_nonzero(pc.equal(codes, pa.scalar(code, pa.uint8()))).view(pa.int64())


def _with_sources(findings: pa.Table) -> pa.Table:
    """A finding that names no source is its stage's."""
    stage, source = findings["stage"], findings["source"]
    of_stage = pc.if_else(pc.equal(stage, "close"), "asz", stage)
    filled = pc.if_else(pc.equal(source.fill_null(""), ""), of_stage, source)
    return findings.set_column(findings.column_names.index("source"), "source", filled)


class Flattener:
    """Takes entries one by one and stages a file for each table and month, without those in `refused`.

    All files are in `staged` after the `with` block.
    """

    def __init__(self, staging: Path, keep_text: bool) -> None:
        self.refused: set[str] = set()
        self.staged: list[Staged] = []
        self._staging = staging
        self._months: dict[str, _Month] = defaultdict(lambda: _Month(keep_text))
        self._unwritten_bytes = 0
        self._writers = ThreadPoolExecutor(2)
        self._writes: list[Future[Staged]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        self._writers.shutdown(cancel_futures=failure is not None)
        if not failure:
            self.staged = [write.result() for write in self._writes]

    def add(self, entry: Entry) -> None:
        self._months[month_of(entry.head.heading.finished)].add(entry)
        self._unwritten_bytes += sum([file.size for file in entry.files.values()])
        if self._unwritten_bytes > _UNWRITTEN_BYTES:
            self.write()

    def write(self) -> None:
        """Write what is in memory."""
        for month in self._months.values():  # all first: a regroup can fall in another month than its run
            self.refused |= month.decode()
        while self._months:
            name, month = self._months.popitem()
            for table, rows in month.tables(self.refused):
                file = self._staging, table, name, [rows]
                if rows.num_rows < _FEW_ROWS:
                    self._writes.append(self._writers.submit(parquet.stage, *file))
                else:
                    self._writes.append(self._writers.submit(parquet.flushed, parquet.unflushed(*file)))
        self._unwritten_bytes = 0
