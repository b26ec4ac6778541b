"""Finds the folders of runs under a root."""

import errno
import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar, Self

from msgspec import Struct

from sjanalytics.errors import SjError, UsageError
from sjanalytics.lake.manifest import Reject
from sjanalytics.sj.files import read_bytes, read_small
from sjanalytics.sj.reader import Unsealed, unseal

_CLOSE = re.compile(r"s\d+-close-.*\.sj")
_REGROUP = re.compile(r"g\d+-regroup-.*\.sj")
STAGE_FILE = re.compile(r"[sg]\d+-[a-z]+-.*\.sj")
_RUN_FOLDER = re.compile(r"j\d{6,}")
_PASSED_OVER = {"_removed", "_building", "_removing"}
_READ_TOGETHER, _MOST_FILES_AHEAD = 50, 16


class Unavailable(SjError):
    """A file cannot be had just now, which is no fault of its run. With a message, the user is warned."""


class RunFolder(Struct, gc=False):
    """A run's folder, with the names of the files in it that can bring something new.

    Other routes subclass it, and all that follows is the same for them.
    """

    path: str
    closes: list[str]
    regroups: list[str]
    stages: list[str]  # the closes too
    is_known: bool = False  # its runs are in the lake, and only a regroup is new
    month: bytes = b""  # in which it seems to have closed, where that was looked up
    contents: dict[str, Any] | None = None  # what was read ahead

    parallel_from: ClassVar[int | None] = None  # how few are worth starting processes for, if not the usual

    @classmethod
    def holding(cls, path: str, names: Collection[str], **more: Any) -> Self:
        stages = [name for name in names if name[0] == "s" and name[-3:] == ".sj"]
        closes = [name for name in stages if "-close-" in name and _CLOSE.fullmatch(name)]
        regroups = [name for name in names if "-regroup-" in name and _REGROUP.fullmatch(name)]
        return cls(path, sorted(closes), sorted(regroups), stages, **more)

    @classmethod
    def fetched(cls, folders: Iterable[Self]) -> Iterable[Self]:
        """The folders, each when it is ready. Reading files apart from checking them is faster for both."""
        rest = iter(folders)
        while batch := list(islice(rest, _READ_TOGETHER)):
            pairs = [(folder, folder.needed()[:_MOST_FILES_AHEAD]) for folder in batch]
            contents = iter(read_small([f"{it.path}{os.sep}{name}" for it, names in pairs for name in names]))
            for folder, names in pairs:
                folder.contents = dict(zip(names, contents, strict=False))
                yield folder
                folder.contents = None

    def needed(self) -> list[str]:
        """The files that are worth reading ahead."""
        return (self.closes if self.is_known else self.stages) + self.regroups

    def path_of(self, name: str) -> str:
        return f"{self.path}{os.sep}{name}"

    def open(self, name: str) -> Unsealed:
        path = self.path_of(name)
        try:
            return unseal((self.contents and self.contents.get(name)) or read_bytes(path), path)
        except FileNotFoundError:
            if self.closes and not any(os.path.lexists(self.path_of(close)) for close in self.closes):
                raise Unavailable(f"{self.path} was removed while it was being read") from None
            raise

    def sender_of(self, name: str) -> tuple[str | None, str | None]:
        """The runtime and the reporter of a file, where the route tells."""
        return None, None


def printable(path: str) -> str:
    """A path as valid text, even if its name on disk is not."""
    return path.encode(errors="backslashreplace").decode()


def check_root(root: str) -> None:
    """Raise unless the root can be listed."""
    try:
        os.scandir(root).close()
    except NotADirectoryError:
        raise UsageError(
            f"{root} is a file. Give the folder of a run, a session or a storage root."
        ) from None
    except OSError as error:
        raise UsageError(f"Cannot read {root}: {error.strerror}. Check the path.") from None


def find_runs(root: str, unreadable: list[Reject]) -> Iterator[RunFolder]:
    """Every run under a storage root, a session or a run's own folder. Notes `unreadable` folders."""

    def names_in(folder: str) -> list[str] | None:
        try:
            return os.listdir(folder)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                return None
            unreadable.append(Reject(printable(folder), str(error.strerror)))
            return []

    def runs_in(judgments: str, runs: list[str]) -> Iterator[RunFolder]:
        for run in sorted(runs):
            path = f"{judgments}{os.sep}{run}"
            if not is_passed_over(run) and (names := names_in(path)) is not None:
                yield RunFolder.holding(path, names)

    followed = {os.path.realpath(root)}
    folders = [root]
    while folders:
        folder = folders.pop()
        judgments = f"{folder}{os.sep}judgments"
        # Asking for `judgments` outright saves listing the hundreds of folders beside it.
        runs = names_in(judgments)
        if runs is not None and (runs or folder != root) and all(map(_is_run_name, runs)):
            yield from runs_in(judgments, runs)
            continue
        if folder != root and not _is_new_ground(folder, followed):
            continue
        names = names_in(folder) or []
        if any(map(STAGE_FILE.fullmatch, names)) or _RUN_FOLDER.fullmatch(os.path.basename(folder)):
            yield RunFolder.holding(folder, names)
            names = [name for name in names if name != "work" and not name.endswith(".sj")]
        if runs is not None and any(map(_RUN_FOLDER.fullmatch, runs)):
            names = ["judgments"]
        elif folder != root and "streams" in names:  # a session that nobody has judged
            continue
        folders += [
            f"{folder}{os.sep}{name}" for name in sorted(names, reverse=True) if not is_passed_over(name)
        ]


def _is_run_name(name: str) -> bool:
    return name.startswith(".") or bool(_RUN_FOLDER.fullmatch(name))


def is_passed_over(name: str) -> bool:
    return name in _PASSED_OVER or name.startswith((".tmp-", ".git"))


def _is_new_ground(path: str, followed: set[str]) -> bool:
    """Follow a link once, and never back to a folder above it."""
    if not os.path.islink(path):
        return True
    target = os.path.realpath(path)
    above = os.path.realpath(os.path.dirname(path)) + os.sep
    if target in followed or above.startswith(target.rstrip(os.sep) + os.sep):
        return False
    followed.add(target)
    return True
