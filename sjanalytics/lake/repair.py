"""Checks a lake's files against its manifest, and makes a manifest from the files."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import replace

from sjanalytics.errors import LakeError
from sjanalytics.lake import manifest
from sjanalytics.lake.commit import abandoned_files, writing
from sjanalytics.lake.compaction import partitions
from sjanalytics.lake.manifest import DataFile, Manifest, NeedsRebuild, Settings, commits_of
from sjanalytics.lake.parquet import digest_of
from sjanalytics.lake.tables import TABLES
from sjanalytics.text import counted


def faults(lake: Path) -> list[str]:
    """Every file that is missing, changed or unaccounted for. It takes no lock, so a commit restarts it."""
    while True:
        current = manifest.load(lake)
        with ThreadPoolExecutor() as threads:
            found = list(filter(None, threads.map(lambda file: _fault(lake, file), current.files)))
        on_disk = {
            path.relative_to(lake).as_posix()
            for table in TABLES
            for path in (lake / table).rglob("*.parquet")
        }
        strays = on_disk - {file.path for file in (*current.files, *current.replaced)} - abandoned_files(lake)
        unlisted = (lake / path for path in sorted(strays))
        found += [f"{path}: the manifest does not list it" for path in unlisted if path.exists()]
        if not found or manifest.load(lake).commit == current.commit:
            return found


def rebuild(lake: Path) -> str:
    """Commit a manifest of the files on disk, but for those that are replaced or were never published."""
    with writing(lake, load=_from_files) as writer:
        writer.commit()
    return f"Rebuilt the manifest of {lake} from {counted(len(writer.manifest.files), 'file')}."


def _fault(lake: Path, file: DataFile) -> str | None:
    try:
        is_intact = digest_of(lake / file.path) == file.sha256
    except FileNotFoundError:
        return f"{lake / file.path}: it is missing"
    except OSError as error:
        return f"{lake / file.path}: {error.strerror}"
    return None if is_intact else f"{lake / file.path}: its content is not what was committed"


def _from_files(lake: Path) -> Manifest:
    try:
        old = manifest.load(lake)
    except NeedsRebuild:
        old = manifest.EMPTY
    paths = sorted(
        manifest.data_files_on_disk(lake) - abandoned_files(lake, after=old.commit), key=commits_of
    )
    found = [DataFile(path, 0, 0, "") for path in paths]
    siblings = partitions(found)

    def is_replaced(file: DataFile) -> bool:
        first, last = commits_of(file.path)
        others = (commits_of(other.path) for other in siblings.get(file.partition, ()))
        return any(start <= first and last < end for start, end in others)

    if damaged := next(
        filter(None, (_fault(lake, file) for file in old.files if not is_replaced(file))), None
    ):
        raise LakeError(
            f"{damaged}. Restore it from a backup: a manifest without its rows would give wrong numbers."
        )
    files = tuple(_described(lake, file.path) for file in found if not is_replaced(file))
    return replace(
        old,
        commit=max((commits_of(path)[1] for path in paths), default=0),
        settings=_last_settings(lake, files),
        files=files,
        replaced=tuple(filter(is_replaced, found)),
    )


def _described(lake: Path, path: str) -> DataFile:
    try:
        with pq.ParquetFile(str(lake / path)) as file:
            rows = sum(batch.num_rows for batch in file.iter_batches())  # a sound footer proves little
    except (OSError, pa.ArrowException):
        raise LakeError(f"{lake / path} is damaged. Restore it from a backup, then rebuild.") from None
    return DataFile(path, rows, (lake / path).stat().st_size, digest_of(lake / path))


def _last_settings(lake: Path, files: tuple[DataFile, ...]) -> Settings:
    changes = []
    for file in files:
        if file.table == "settings_changes":
            with pq.ParquetFile(str(lake / file.path)) as source:
                changes += source.read().to_pylist()
    latest = max(changes, key=lambda change: change["commit_number"], default={"settings": "{}"})
    return msgspec.json.decode(latest["settings"], type=Settings)
