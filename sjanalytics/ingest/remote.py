"""Reads runs from object storage, or from any other fsspec URL."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from sjanalytics.errors import UsageError, needing_extra
from sjanalytics.ingest.folders import STAGE_FILE, RunFolder, Unavailable, is_passed_over
from sjanalytics.ingest.roots import Root
from sjanalytics.sj.files import MAX_FILE_BYTES, check_size
from sjanalytics.sj.reader import Unsealed, unseal

if TYPE_CHECKING:
    from sjanalytics.ingest.load import Load

READS_AT_ONCE = 64
_BATCH_FILES, _BATCH_BYTES = 512, 32 * 2**20
_S3_OPTIONS = {
    "config_kwargs": {
        "max_pool_connections": READS_AT_ONCE,
        "connect_timeout": 10,
        "read_timeout": 30,
        "retries": {"mode": "standard", "total_max_attempts": 2},
    },
    "max_concurrency": 1,  # more would ask for each file's size first
}
_S3_TRIES = 2  # s3fs's own, each of the attempts above
_BESIDE_A_RUN = re.compile(r"(^|/)j\d{6,}/")


@dataclass(slots=True)
class RemoteFolder(RunFolder):
    """`key` is the folder's path in the file system of the URL `root`, and `sizes` its listing."""

    root: str
    key: str
    sizes: dict[str, int]
    _contents: dict[str, bytes | Exception] = field(default_factory=dict)

    parallel_from: ClassVar[int | None] = 50

    @classmethod
    def fetched(cls, folders: Iterable[Self]) -> Iterator[Self]:
        """Reads many files at once, and one batch ahead. After a batch that fails whole, it asks no more."""
        with ThreadPoolExecutor(1) as ahead:
            batches = _batches(folders)
            batch, failure = next(batches, []), None
            fetching = ahead.submit(_fetch, batch, failure)
            while batch:
                failure, following = fetching.result(), next(batches, [])
                fetching = ahead.submit(_fetch, following, failure)
                for folder in batch:
                    yield folder
                    folder._contents.clear()
                batch = following

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}"

    def open(self, name: str) -> Unsealed:
        if name not in self.sizes:
            raise FileNotFoundError(name)
        check_size(self.path_of(name), self.sizes[name])
        if name not in self._contents:
            self._contents |= zip([name], _read(self.root, [f"{self.key}/{name}"]), strict=True)
        if isinstance(content := self._contents[name], Exception):
            raise Unavailable(f"{_cause(content)}; it is taken next time")
        return unseal(content, self.path_of(name))


class RemoteRoot(Root):
    def check(self) -> None:
        files, key = _file_system(self.name)
        try:
            if files.info(key)["type"] != "directory":
                raise NotADirectoryError
        except Exception as error:
            raise UsageError(f"Cannot read {self.name}: {_cause(error)}.") from None

    def folders(self, load: "Load") -> Iterator[RunFolder]:
        """From one paged listing of everything, which takes far fewer requests than a walk."""
        files, key = _file_system(self.name)
        try:
            listing = files.find(key, detail=True)
        except Exception as error:
            raise UsageError(f"Cannot list {self.name}: {_cause(error)}.") from None
        runs: dict[str, dict[str, int]] = defaultdict(dict)
        for path, details in listing.items():
            folder, _, name = path.removeprefix(key).lstrip("/").rpartition("/")
            if not (_BESIDE_A_RUN.search(folder) or any(map(is_passed_over, (*folder.split("/"), name)))):
                if name.endswith(".sj") or name == "run.json":
                    runs[folder][name] = details["size"]
        for folder, sizes in runs.items():
            if any(map(STAGE_FILE.fullmatch, sizes)) or _BESIDE_A_RUN.search(f"{folder}/"):
                path, place = (
                    f"{start}/{folder}".rstrip("/").lstrip("/" * (not key)) for start in (self.name, key)
                )
                yield RemoteFolder.holding(path, sizes, root=self.name, key=place, sizes=sizes)


@cache
def _file_system(url: str) -> tuple[Any, str]:
    with needing_extra("s3"):
        from fsspec.core import url_to_fs

        is_s3 = url.startswith(("s3://", "s3a://"))
        try:
            files, key = url_to_fs(url, **(_S3_OPTIONS | {"use_listings_cache": False} if is_s3 else {}))
        except (ValueError, OSError) as error:
            raise UsageError(f"Cannot read {url}: {_cause(error)}.") from None
    if is_s3:
        files.retries = _S3_TRIES
    return files, key.rstrip("/")


def _batches(folders: Iterable[Any]) -> Iterator[list[Any]]:
    batch, files, size = [], 0, 0
    for folder in folders:
        batch.append(folder)
        files, size = files + len(folder.sizes), size + sum(folder.sizes.values())
        if files >= _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, files, size = [], 0, 0
    if batch:
        yield batch


def _fetch(batch: list[RemoteFolder], failure: Exception | None) -> Exception | None:
    """Fill in the folders' contents, or the `failure` that came before. Returns one if every read failed."""
    wanted: dict[str, list[tuple[RemoteFolder, str]]] = defaultdict(list)
    for folder in batch:
        # A folder that is only back for a late regroup, or is very large, is read file by file.
        names = [name for name in folder.sizes if name.startswith("s") and not folder.is_known]
        if sum(folder.sizes.values()) <= MAX_FILE_BYTES:
            wanted[folder.root] += [(folder, name) for name in {*names, *folder.closes, *folder.regroups}]
    results: list[bytes | Exception] = []
    for root, places in wanted.items():
        contents = (
            [failure] * len(places) if failure else _read(root, [f"{it.key}/{name}" for it, name in places])
        )
        for (folder, name), content in zip(places, contents, strict=True):
            folder._contents[name] = content
        results += contents
    failures = [result for result in results if isinstance(result, Exception)]
    return failures[0] if len(failures) == len(results) > READS_AT_ONCE else failure


def _read(root: str, keys: list[str]) -> list[bytes | Exception]:
    files, _ = _file_system(root)
    nowhere = [None] * len(keys)
    options = {"batch_size": READS_AT_ONCE} if files.async_impl else {}
    contents: list[bytes | Exception] = files.cat_ranges(keys, nowhere, nowhere, on_error="return", **options)
    return contents


def _cause(error: Exception) -> str:
    """Only the kind of error: a server's own message can quote a key or a signature."""
    kinds: dict[type, str] = {
        FileNotFoundError: "there is nothing there",
        NotADirectoryError: "it is a file, not a folder",
        PermissionError: "access is denied; check the credentials",
    }
    return kinds.get(type(error)) or f"it did not answer properly ({type(error).__name__})"
