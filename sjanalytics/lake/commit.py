"""The one way to change a lake.

A commit flushes its new files and its manifest in staging, moves the files in, and renames the
manifest into place. That rename is the commit. Until it happens the staged manifest tells the
next writer which files to take back; afterwards its `replaced` list says which to delete.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from sjanalytics.errors import LakeError
from sjanalytics.lake import catalog, compaction, disk, manifest
from sjanalytics.lake.manifest import MANIFEST, PRIVATE, DataFile, Manifest, Staged

LOCK_WAIT_SECONDS = 60.0
PENDING = f"{PRIVATE}/pending-manifest.json"


class Writer:
    """The right to change a lake, which `writing` hands to one process at a time."""

    def __init__(self, lake: Path, current: Manifest) -> None:
        self.lake, self.manifest = lake, current
        self.staging = lake / PRIVATE / f"staging-{secrets.token_hex(4)}"

    def stage_rows(self, table: str, rows: Sequence[Any]) -> list[Staged]:
        """Stage declared rows for a table."""
        if not rows:
            return []
        from sjanalytics.lake.parquet import stage_rows
        from sjanalytics.lake.tables import TABLES

        return stage_rows(self.staging, TABLES[table], rows)

    def commit(self, add: Sequence[Staged] = (), remove: Sequence[DataFile] = (), **changes: Any) -> None:
        """Add and remove files and change the manifest's other fields, all in one step."""
        new = replace(self.manifest, **changes)
        number = new.commit + 1
        if new.settings != self.manifest.settings:
            from sjanalytics.lake.records import SettingsChange

            change = SettingsChange(datetime.now(UTC), number, msgspec.json.encode(new.settings).decode())
            add = [*add, *self.stage_rows("settings_changes", [change])]
        moves = {staged.path: _named(staged, number) for staged in add}
        removed = set(remove)
        new = replace(
            new,
            commit=number if add or remove else new.commit,
            files=(*(file for file in new.files if file not in removed), *moves.values()),
            replaced=(*(file for file in new.replaced if (self.lake / file.path).exists()), *remove),
        )
        self._publish(new, moves)
        if remove:
            catalog.bring_up_to_date(self.lake, new, self.staging)
            self._delete_replaced()

    def _publish(self, new: Manifest, moves: dict[str, DataFile]) -> None:
        disk.write_flushed(self.staging / MANIFEST, msgspec.json.encode(new))
        if moves:
            os.replace(self.staging / MANIFEST, self.lake / PENDING)
            disk.flush(self.lake / PRIVATE)
        partitions = {self.lake / file.partition for file in moves.values()}
        made = partitions - {self.lake / name for name in {file.partition for file in self.manifest.files}}
        for partition in made:
            partition.mkdir(parents=True, exist_ok=True)
        for path, file in moves.items():
            os.replace(path, self.lake / file.path)
        for folder in {*partitions, *(parent for new_one in made for parent in new_one.parents[:2])}:
            disk.flush(folder)
        os.replace(self.lake / PENDING if moves else self.staging / MANIFEST, self.lake / MANIFEST)
        self.manifest = new
        disk.flush(self.lake)
        if moves:  # were the pending name to outlive a power cut, a rebuild would take this commit back
            disk.flush(self.lake / PRIVATE)

    def _delete_replaced(self) -> None:
        with suppress(PermissionError):  # on Windows a reader holds one; a later write will get it
            disk.delete_flushed(self.lake / file.path for file in self.manifest.replaced)

    def recover(self) -> None:
        """Clear what an interrupted write left, having made sure that none of it is data."""
        listed = {file.path for file in self.manifest.files}
        on_disk = manifest.data_files_on_disk(self.lake)
        abandoned = abandoned_files(self.lake, after=self.manifest.commit)
        if strays := on_disk - listed - abandoned - {file.path for file in self.manifest.replaced}:
            raise manifest.needs_rebuild(self.lake, f"its {MANIFEST} does not list {min(strays)}")
        if missing := listed - on_disk:
            raise LakeError(f"{self.lake / min(missing)} is missing. Restore it from a backup.")
        disk.delete_flushed(self.lake / path for path in abandoned)
        disk.delete_flushed([self.lake / PENDING])
        self._delete_replaced()


def abandoned_files(lake: Path, after: int = -1) -> set[str]:
    """The files of a commit that was begun and never published."""
    try:
        pending = msgspec.json.decode((lake / PENDING).read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):  # a damaged list condemns no file
        return set()
    if pending.commit <= after:  # published after all: a power cut kept both names of the rename
        return set()
    return {file.path for file in pending.files if manifest.commits_of(file.path)[1] == pending.commit}


@contextmanager
def writing(
    lake: Path, *, create: bool = False, load: Callable[[Path], Manifest] = manifest.load
) -> Iterator[Writer]:
    """Hold the lake for writing. On leaving, the lake is compacted and `sj.duckdb` is current."""
    if not (create and manifest.is_vacant(lake)):
        load(lake)  # before the lock, which would be a write into what may not be a lake
    try:
        (lake / PRIVATE).mkdir(parents=True, exist_ok=True)
        with FileLock(lake / PRIVATE / "lock", timeout=LOCK_WAIT_SECONDS):
            for leftover in (lake / PRIVATE).glob("staging-*"):
                shutil.rmtree(leftover, ignore_errors=True)
            is_new = create and manifest.is_vacant(lake)
            writer = Writer(lake, manifest.EMPTY if is_new else load(lake))
            writer.staging.mkdir()
            try:
                if is_new:
                    writer.commit()
                writer.recover()
                yield writer
                compaction.compact(writer)
                catalog.bring_up_to_date(lake, writer.manifest, writer.staging)
            finally:
                shutil.rmtree(writer.staging, ignore_errors=True)
    except Timeout:
        raise LakeError(
            f"Another process has been writing to {lake} for over {LOCK_WAIT_SECONDS:g} seconds. "
            "Try again when it has finished."
        ) from None
    except OSError as error:
        raise LakeError(
            f"Could not write to the lake at {lake}: {error}. It keeps its last commit."
        ) from error


def _named(staged: Staged, commit: int) -> DataFile:
    name = f"c{staged.first_commit or commit:06d}-{commit:06d}-{Path(staged.path).name}.parquet"
    return DataFile(f"{staged.partition}/{name}", staged.rows, staged.bytes, staged.sha256)
