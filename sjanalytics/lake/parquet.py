"""Writes Parquet files into a staging folder, ready for a commit."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sjanalytics.errors import LakeError
from sjanalytics.lake import disk
from sjanalytics.lake.arrow import Columns, schema_of
from sjanalytics.lake.fields import Field
from sjanalytics.lake.manifest import DataFile, Staged, month_of
from sjanalytics.lake.tables import Table
from sjanalytics.sj.frames.base import Trait


def stage(staging: Path, table: Table, month: str, row_groups: Iterable[pa.Table]) -> Staged:
    """Write and flush one file of a table's partition."""
    return flushed(unflushed(staging, table, month, row_groups))


def unflushed(staging: Path, table: Table, month: str, row_groups: Iterable[pa.Table]) -> Staged:
    """The first half of `stage`, which takes the CPU."""
    path = staging / secrets.token_hex(6)
    rows = 0
    with pq.ParquetWriter(path, schema_of(table), **_options(table)) as writer:
        for row_group in row_groups:
            writer.write_table(row_group)
            rows += row_group.num_rows
    return Staged(str(path), f"{table.name}/month={month}", rows, path.stat().st_size, digest_of(path))


def flushed(file: Staged) -> Staged:
    """The second half, which waits for the disk."""
    disk.flush(Path(file.path))
    return file


def stage_rows(staging: Path, table: Table, rows: Sequence[Any]) -> list[Staged]:
    """Write declared rows, a file for each month."""
    months = defaultdict(list)
    for row in rows:
        months[month_of(getattr(row, table.time))].append(row)
    return [
        stage(
            staging,
            table,
            month,
            [pa.table(Columns(table.row).extend(group).finish(), schema=schema_of(table))],
        )
        for month, group in months.items()
    ]


def read_rows(lake: Path, files: list[DataFile], *columns: str, **equal: str) -> Iterator[tuple[Any, ...]]:
    """Some columns of a table's files, where others have given values. It spares a writer starting DuckDB."""
    for file in files:
        try:
            with pq.ParquetFile(str(lake / file.path)) as source:
                rows = source.read([*columns, *equal], use_threads=False)
        except (pa.ArrowInvalid, OSError):
            raise LakeError(f"{lake / file.path} is damaged. Restore it from a backup.") from None
        for name, value in equal.items():
            rows = rows.filter(pc.equal(rows[name], value))
        yield from zip(*(rows[name].to_pylist() for name in columns), strict=True)


def digest_of(path: Path) -> str:
    """The SHA-256 that the manifest keeps of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _options(table: Table) -> dict[str, Any]:
    """Dictionaries and statistics cost time, so only the columns that gain from them get them."""
    words = [path for column in table.columns for path in _word_paths(column, column.name)]
    return {
        "compression": "zstd",
        "use_dictionary": [*words, table.time],
        "write_statistics": [table.time],
        "store_schema": False,
        "write_batch_size": 16_384,
    }


def _word_paths(field: Field, path: str) -> Iterator[str]:
    if Trait.WORD in field.traits:
        yield path
    for child in field.children:
        yield from _word_paths(
            child, f"{path}.list.element" if field.kind == "list" else f"{path}.{child.name}"
        )
