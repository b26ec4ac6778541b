"""The unit of work of a refresh: some run folders in, staged files out. It runs in any process."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sjanalytics.errors import FormatError, UsageError
from sjanalytics.ingest.barred import Barred
from sjanalytics.ingest.folders import RunFolder, Unavailable, printable
from sjanalytics.ingest.progress import counter
from sjanalytics.ingest.runs import Entry, open_folder, verify_folder
from sjanalytics.lake.manifest import Reject, Staged


class Batch(NamedTuple):
    """Folders that one worker takes together. With a `claim`, it is the first to make a file of that name."""

    folders: list[RunFolder]
    claim: str | None = None


@dataclass(frozen=True)
class Shard:
    """Folders to read. `known` holds the keys of the runs and regroups that the lake has."""

    batches: list[Batch]
    known: frozenset[str]
    barred: Barred
    staging: Path
    keep_text: bool

    @property
    def folders(self) -> list[RunFolder]:
        return [folder for batch in self.batches for folder in batch.folders]

    def claimed(self) -> Iterator[RunFolder]:
        """The folders, up to the first batch that another worker has taken."""
        for batch in self.batches:
            try:
                if batch.claim:
                    (self.staging / batch.claim).touch(exist_ok=False)
            except FileExistsError:
                return
            yield from batch.folders


class Found(Struct, gc=False):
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
    """What each folder that was taken held, and the files that hold the new rows."""

    folders: list[list[Result]]
    staged: list[Staged]

    def new_keys(self) -> set[str]:
        return {it.key for found in self.folders for it in found if isinstance(it, Found) and it.is_new}


def warm_up() -> None:
    """Load in a new worker what `ingest_shard` needs, while the coordinator is still listing folders."""
    # pyarrow works without numpy. With it, it also loads pandas, and a worker takes twice as long to start.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
    import_module("sjanalytics.ingest.flatten")
    import_module("sjanalytics.ingest.decoding").prepare()


def ingest_shard(shard: Shard) -> ShardResult:
    """Verify and flatten. Only staging is written to."""
    from sjanalytics.ingest.flatten import Flattener

    if not shard.staging.is_dir():
        raise UsageError("A worker cannot see the lake. Every machine must mount it at the same path.")
    bytes(30 * 2**20)  # once it has freed a large block, glibc keeps freed memory for reuse
    known, results = {*shard.known, *shard.barred.runs}, []

    def take(folder: RunFolder) -> Iterator[Result]:
        for entry in open_folder(folder, known):
            if isinstance(entry, FormatError):
                yield _reject(entry)
            elif shard.barred.bars(entry.run_id, entry.head.heading.conversation):
                yield replace(_found(entry), key="", run_id="", is_new=False)
            else:
                if entry.files:
                    flattener.add(entry)
                    known.add(entry.key)
                yield _found(entry)

    with counter(shard.staging) as progress, Flattener(shard.staging, shard.keep_text) as flattener:
        for _, of_month in groupby(shard.claimed(), lambda folder: folder.month):
            for route, folders in groupby(of_month, lambda folder: folder.__class__):
                with _no_garbage_collection() if route is RunFolder else nullcontext():
                    for folder in route.fetched(folders):
                        results.append(_until_unavailable(take(folder)))
                        progress.write(b".")
            with _no_garbage_collection():
                flattener.write()

    if flattener.refused:
        results = [_without(flattener.refused, *pair) for pair in zip(shard.folders, results, strict=False)]
    return ShardResult(results, flattener.staged)


def _without(refused: set[str], folder: RunFolder, results: list[Result]) -> list[Result]:
    """Where a line did not decode, reading the folder again by itself says which, and why."""
    found = [it for it in results if isinstance(it, Found)]
    kept: list[Result] = [it for it in found if refused.isdisjoint((it.key, it.run_id))]
    if len(kept) == len(found):
        return results
    errors = (error for error in verify_folder(folder) if isinstance(error, FormatError))
    return kept + _until_unavailable(map(_reject, errors))


def _until_unavailable(results: Iterator[Result]) -> list[Result]:
    taken: list[Result] = []
    try:
        taken.extend(results)
    except Unavailable as error:
        taken.append(Later(str(error)))
    return taken


def _reject(error: FormatError) -> Reject:
    return Reject(printable(error.path), error.reason)


def _found(entry: Entry) -> Found:
    head, is_new = entry.head, bool(entry.files)
    is_named_by_digest = entry.name.endswith(f"-{head.digest[:12]}.sj")
    return Found(entry.name, entry.key, entry.run_id, is_new, head.heading.finished, is_named_by_digest)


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
