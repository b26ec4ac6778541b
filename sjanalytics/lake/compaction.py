"""Keeps a partition's files few, by merging its newest ones.

A merge always takes the newest files of a partition, so the new file's range of commits covers theirs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sjanalytics.errors import LakeError
from sjanalytics.lake.manifest import DataFile, Staged, commits_of

if TYPE_CHECKING:
    import pyarrow as pa

    from sjanalytics.lake.commit import Writer

MOST_FILES = 28  # a few under the 32 that readers are promised, since one commit can add several
_FILES_AFTER = 12
_SMALL_BYTES = 256 * 1024
_MOST_SMALL_FILES = 4  # in a month that is over
_ROW_GROUP_BYTES = 64 * 2**20


def compact(writer: "Writer") -> None:
    """Merge where there are too many files. Usually there is nothing to do."""
    by_partition = partitions(writer.manifest.files)
    latest = {files[0].table: name for name, files in sorted(by_partition.items())}
    merges = [
        chosen
        for name, files in by_partition.items()
        if (chosen := _to_merge(files, name == latest[files[0].table]))
    ]
    if merges:
        staged = [merge(writer, files) for files in merges]
        writer.commit(staged, remove=[file for files in merges for file in files])


def partitions(files: Iterable[DataFile]) -> dict[str, list[DataFile]]:
    """Each partition's files, the oldest first, as a manifest lists them."""
    grouped = defaultdict(list)
    for file in files:
        grouped[file.partition].append(file)
    return grouped


def merge(
    writer: "Writer", files: list[DataFile], keep: Callable[["pa.RecordBatch"], "pa.Array"] | None = None
) -> Staged:
    """Stage one file with the rows of several, or those that `keep` marks.

    It is written even if no row is left, because its name is what tells a rebuild that the others are gone.
    """
    from sjanalytics.lake import parquet
    from sjanalytics.lake.tables import TABLES

    for file in files:  # a damaged file must not be copied into one that looks sound
        if parquet.digest_of(writer.lake / file.path) != file.sha256:
            raise LakeError(f"{writer.lake / file.path} is damaged. Restore it from a backup.")
    month = files[0].partition.rpartition("=")[2]
    staged = parquet.stage(writer.staging, TABLES[files[0].table], month, _row_groups(writer, files, keep))
    return replace(staged, first_commit=min(commits_of(file.path)[0] for file in files))


def _to_merge(files: list[DataFile], is_current: bool) -> list[DataFile]:
    """An older file joins a merge only if the rest is as large, so a row is rewritten a few times at most."""
    if len(files) > MOST_FILES:
        start = _FILES_AFTER - 1
        while start and files[start - 1].bytes <= sum(file.bytes for file in files[start:]):
            start -= 1
    else:
        small = len(list(takewhile(lambda file: file.bytes < _SMALL_BYTES, reversed(files))))
        if is_current or small <= _MOST_SMALL_FILES:
            return []
        start = len(files) - small
    first_commit = commits_of(files[start].path)[0]
    return [file for file in files if commits_of(file.path)[1] >= first_commit]


def _row_groups(
    writer: "Writer", files: list[DataFile], keep: Callable[["pa.RecordBatch"], "pa.Array"] | None
) -> Iterator["pa.Table"]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    batches, size = [], 0
    for file in files:
        with pq.ParquetFile(str(writer.lake / file.path)) as source:
            for batch in source.iter_batches(8192, use_threads=False):
                batches.append(batch.filter(keep(batch)) if keep else batch)
                size += batch.get_total_buffer_size()
                if size > _ROW_GROUP_BYTES:
                    yield _as_declared(pa.Table.from_batches(batches), file.table)
                    batches, size = [], 0
    if batches:
        yield _as_declared(pa.Table.from_batches(batches), files[0].table)


def _as_declared(rows: "pa.Table", table: str) -> "pa.Table":
    from sjanalytics.lake.arrow import schema_of
    from sjanalytics.lake.tables import TABLES

    return rows.cast(schema_of(TABLES[table])).combine_chunks()
