"""Finds and fetches runs in object storage, or at any other fsspec URL."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import accumulate, groupby
from typing import ClassVar, Self, TypeVar

from msgspec.structs import replace

from sjanalytics.ingest.folders import STAGE_FILE, RunFolder, Unavailable, is_passed_over
from sjanalytics.ingest.roots import Root
from sjanalytics.ingest.stores import Store, cause_of
from sjanalytics.lake.manifest import Reject
from sjanalytics.sj.files import MAX_FILE_BYTES, check_size
from sjanalytics.sj.reader import Unsealed, unseal

_BATCH_FILES, _BATCH_BYTES = 1_024, 32 * 2**20
_RUN = re.compile(r"(.*?(?:^|/)j\d{6,})(/.*)?")


class RemoteFolder(RunFolder, kw_only=True):
    """A run's folder under the URL `root`. `sizes` is its listing."""

    root: str
    sizes: dict[str, int]
    _store: Store | None = None

    parallel_from: ClassVar[int | None] = 100

    @classmethod
    def fetched(cls, folders: Iterable[Self]) -> Iterator[Self]:
        """Copies that hold their files, which are read many at once and one batch ahead."""
        with ThreadPoolExecutor(1) as ahead:
            for root, alike in groupby(folders, lambda folder: folder.root):
                store, ready = Store(root), list[Self]()
                for batch in _batches(alike):
                    fetching = ahead.submit(_fetch, store, batch)
                    yield from ready
                    ready = fetching.result()
                yield from ready

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}"

    def open(self, name: str) -> Unsealed:
        if name not in self.sizes:
            raise FileNotFoundError(name)
        check_size(self.path_of(name), self.sizes[name])
        content = self.contents and self.contents.get(name)
        if not content:
            (content,) = (self._store or Store(self.root)).read([self._key_of(name)])
        if isinstance(content, Exception):
            raise Unavailable(cause_of(content))
        return unseal(content, self.path_of(name))

    def _key_of(self, name: str) -> str:
        return self.path_of(name).removeprefix(f"{self.root}/")

    def needed(self) -> list[str]:
        """A very large run is read file by file instead."""
        names = super().needed()
        return names if sum(self.sizes[name] for name in names) <= MAX_FILE_BYTES else []


class _MemoryFolder(RemoteFolder):
    parallel_from = sys.maxsize  # no other process can see it


class RemoteRoot(Root):
    @cached_property
    def _store(self) -> Store:
        return Store(self.name)

    def check(self) -> None:
        self._store.check()

    def find(self, unreadable: list[Reject]) -> Iterator[RunFolder]:
        """From one listing of everything, which takes far fewer requests than a walk."""
        own_name = self.name.rpartition("/")[2]  # the root may itself be a run
        runs: dict[str, dict[str, int]] = defaultdict(dict)
        for path, size in self._store.listing():
            if any(map(is_passed_over, path.split("/"))):
                continue
            folder, _, name = f"/{path}".rpartition("/")
            run = _RUN.fullmatch(own_name + folder)
            if STAGE_FILE.fullmatch(name) and not (run and run[2]):
                runs[folder][name] = size
            elif run:
                runs.setdefault(run[1].removeprefix(own_name), {})
        sessions = {folder.rpartition("/judgments/")[0] for folder in runs if "/judgments/" in folder}
        kind = _MemoryFolder if self.name.startswith("memory://") else RemoteFolder
        for folder, sizes in runs.items():
            if not _is_beside_judgments(folder, sessions):
                yield kind.holding(self.name + folder, sizes, root=self.name, sizes=sizes)


Folder = TypeVar("Folder", bound=RemoteFolder)


def _is_beside_judgments(folder: str, sessions: set[str]) -> bool:
    above = accumulate(folder.split("/"), lambda start, part: f"{start}/{part}")
    return any(it in sessions and not folder.startswith(f"{it}/judgments/") for it in above)


def _batches(folders: Iterable[Folder]) -> Iterator[list[Folder]]:
    batch, files, size = [], 0, 0
    for folder in folders:
        batch.append(folder)
        files, size = files + len(folder.sizes), size + sum(folder.sizes.values())
        if files >= _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, files, size = [], 0, 0
    if batch:
        yield batch


def _fetch(store: Store, batch: list[Folder]) -> list[Folder]:
    contents = iter(store.read([folder._key_of(name) for folder in batch for name in folder.needed()]))
    return [
        replace(folder, _store=store, contents={name: next(contents) for name in folder.needed()})
        for folder in batch
    ]
