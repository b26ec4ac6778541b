"""The unit of work of a refresh: some run folders in, staged files out. It runs in any process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder, printable
from sjanalytics.lake.manifest import Reject

if TYPE_CHECKING:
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
    """A close or a regroup that verified, in the shard's folder number `folder`."""

    folder: int
    name: str
    key: str
    run_id: str
    is_new: bool
    judged_at: datetime
    is_named_by_digest: bool


@dataclass
class ShardResult:
    found: list[Found] = field(default_factory=list)
    rejects: list[tuple[int, Reject]] = field(default_factory=list)
    staged: list["Staged"] = field(default_factory=list)


def warm_up() -> None:
    """Load in a new worker what `ingest_shard` needs, while the coordinator is still listing folders."""
    import sjanalytics.ingest.flatten  # noqa: F401


def ingest_shard(shard: Shard) -> ShardResult:
    """Verify and flatten. Only staging is written to."""
    from sjanalytics.ingest.runs import verify_folder

    result, known, flattener = ShardResult(), set(shard.known), None
    with _no_garbage_collection(), shard.progress.open("wb", buffering=32) as progress:
        for index, folder in enumerate(shard.folders):
            for item in verify_folder(folder, known):
                if isinstance(item, FormatError):
                    result.rejects.append((index, Reject(printable(item.path), item.reason)))
                    continue
                name, _, content = item.head
                is_named = name.endswith(f"-{content.digest[:12]}.sj")
                found = Found(index, name, item.key, item.run_id, bool(item.files), content.header.finished, is_named)
                result.found.append(found)
                if found.is_new:
                    from sjanalytics.ingest.flatten import Flattener  # old rejects alone need no Arrow

                    flattener = flattener or Flattener(shard.staging, shard.keep_text)
                    flattener.add(item)
                    known.add(item.key)
            progress.write(b".")
        result.staged = flattener.finish() if flattener else []
    return result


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
