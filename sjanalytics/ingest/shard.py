"""The unit of work of a refresh: some run folders in, staged files out. It runs in any process."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder, printable
from sjanalytics.lake.manifest import Reject

if TYPE_CHECKING:
    from sjanalytics.ingest.runs import Entry
    from sjanalytics.lake.commit import Staged


@dataclass(frozen=True)
class Shard:
    """Folders to read. A worker adds a byte to the file `progress` for each one that it finishes."""

    folders: list[RunFolder]
    known: frozenset[str]
    staging: Path
    keep_text: bool
    progress: Path


class Found(NamedTuple):
    """A close or a regroup that verified."""

    name: str
    key: str
    run_id: str
    is_new: bool
    judged_at: datetime
    is_named_by_digest: bool


class ShardResult(NamedTuple):
    """What each of the shard's folders held, and the files that hold the new rows."""

    folders: list[list[Found | Reject]]
    staged: list["Staged"]

    def new_keys(self) -> set[str]:
        return {it.key for found in self.folders for it in found if isinstance(it, Found) and it.is_new}


def warm_up() -> None:
    """Load in a new worker what `ingest_shard` needs, while the coordinator is still listing folders."""
    # pyarrow works without numpy. With it, it also loads pandas, and a worker takes twice as long to start.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
    import sjanalytics.ingest.flatten  # noqa: F401


def ingest_shard(shard: Shard) -> ShardResult:
    """Verify and flatten. Only staging is written to."""
    from sjanalytics.ingest.flatten import Flattener
    from sjanalytics.ingest.runs import open_folder, verify_folder

    flattener, known = Flattener(shard.staging, shard.keep_text), set(shard.known)
    results: list[list[Found | Reject]] = []
    with _no_garbage_collection(), shard.progress.open("wb", buffering=32) as progress:
        for folder in shard.folders:
            results.append([])
            for entry in open_folder(folder, known):
                results[-1].append(_result(entry))
                if not isinstance(entry, FormatError) and entry.files:
                    flattener.add(entry)
                    known.add(entry.key)
            progress.write(b".")
        flattener.flush()

    for folder, found in zip(shard.folders, results, strict=True):
        if bad := [it for it in found if isinstance(it, Found) and {it.key, it.run_id} & flattener.refused]:
            # A line did not decode. Reading the folder again by itself says which, and why.
            reasons = [_result(error) for error in verify_folder(folder) if isinstance(error, FormatError)]
            found[:] = [it for it in found if isinstance(it, Found) and it not in bad] + reasons
    return ShardResult(results, flattener.staged)


def _result(entry: "Entry | FormatError") -> Found | Reject:
    if isinstance(entry, FormatError):
        return Reject(printable(entry.path), entry.reason)
    is_named = entry.name.endswith(f"-{entry.head.digest[:12]}.sj")
    return Found(entry.name, entry.key, entry.run_id, bool(entry.files), entry.head.header.finished, is_named)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Frames form no cycles, and looking for some among millions of tuples is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
