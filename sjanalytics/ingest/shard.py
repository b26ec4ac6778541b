"""The unit of work of a refresh: some run folders in, staged files out. It runs in any process."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sjanalytics.errors import FormatError, UsageError
from sjanalytics.ingest.barred import Barred
from sjanalytics.ingest.folders import RunFolder, Unavailable, printable
from sjanalytics.ingest.runs import Entry, open_folder, verify_folder
from sjanalytics.lake.manifest import Reject

if TYPE_CHECKING:
    from sjanalytics.lake.commit import Staged


@dataclass(frozen=True)
class Shard:
    """Folders to read. A worker adds a byte to the file `progress` for each one that it finishes."""

    folders: list[RunFolder]
    known: frozenset[str]
    barred: Barred
    staging: Path
    keep_text: bool
    progress: Path


class Found(NamedTuple):
    """A close or a regroup that verified. One that was forgotten has no `key`."""

    name: str
    key: str
    run_id: str
    is_new: bool
    judged_at: datetime
    is_named_by_digest: bool


class Later(NamedTuple):
    """The rest of the folder is to be read next time."""

    warning: str


Result = Found | Reject | Later


class ShardResult(NamedTuple):
    """What each of the shard's folders held, and the files that hold the new rows."""

    folders: list[list[Result]]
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

    if not shard.staging.is_dir():
        raise UsageError("A worker cannot see the lake. Every machine must mount it at the same path.")
    flattener, known = Flattener(shard.staging, shard.keep_text), {*shard.known, *shard.barred.runs}

    def take(folder: RunFolder) -> Iterator[Result]:
        for entry in open_folder(folder, known):
            if isinstance(entry, FormatError):
                yield _result(entry)
            elif shard.barred.bars(entry.run_id, entry.head.header.conversation):
                yield Found(entry.name, "", "", False, entry.head.header.finished, _is_named_by_digest(entry))
            else:
                if entry.files:
                    flattener.add(entry)
                    known.add(entry.key)
                yield _result(entry)

    results = []
    buffering = 32 if len(shard.folders) > 200 else 0
    with shard.progress.open("wb", buffering) as progress:
        for route, folders in groupby(shard.folders, lambda folder: folder.__class__):
            with _no_garbage_collection() if route is RunFolder else nullcontext():
                for folder in route.fetched(folders):
                    results.append(_until_unavailable(take(folder)))
                    progress.write(b".")
    with _no_garbage_collection():
        flattener.flush()

    for folder, found in zip(shard.folders, results, strict=True):
        if bad := [it for it in found if isinstance(it, Found) and {it.key, it.run_id} & flattener.refused]:
            # A line did not decode. Reading the folder again by itself says which, and why.
            reasons = (_result(error) for error in verify_folder(folder) if isinstance(error, FormatError))
            found[:] = [it for it in found if isinstance(it, Found) and it not in bad] + _until_unavailable(
                reasons
            )
    return ShardResult(results, flattener.staged)


def _until_unavailable(results: Iterator[Result]) -> list[Result]:
    taken: list[Result] = []
    try:
        taken.extend(results)
    except Unavailable as error:
        taken.append(Later(str(error)))
    return taken


def _result(entry: Entry | FormatError) -> Result:
    if isinstance(entry, FormatError):
        return Reject(printable(entry.path), entry.reason)
    judged_at = entry.head.header.finished
    return Found(
        entry.name, entry.key, entry.run_id, bool(entry.files), judged_at, _is_named_by_digest(entry)
    )


def _is_named_by_digest(entry: Entry) -> bool:
    return entry.name.endswith(f"-{entry.head.digest[:12]}.sj")


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Frames form no cycles, and looking for some among millions of tuples is slow. Network clients do."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
