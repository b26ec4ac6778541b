"""Fetches the bytes of stage files, within the limit on their size."""

import errno
import os
from collections.abc import Callable
from time import perf_counter, thread_time

from sjanalytics.errors import FormatError

MAX_FILE_BYTES = 64 * 2**20

_USUAL_SIZE = 100_000
_COMMIT_ENDS = b"}}\n", b'"}\n'
_TRIED_FILES, _DISK_SECONDS = 8, 60e-6  # a wait for so many files shows that they were not in memory
_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)
_READ = os.O_RDONLY | _NO_LINKS | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(path: str) -> bytes:
    """The content of a file that is no link."""
    with open(path, "rb", opener=_opened) as file:
        data = file.read(MAX_FILE_BYTES + 1) or b""
    check_size(path, len(data))
    return data


def read_small(paths: list[str]) -> list[bytes | None]:
    """The same for files of the usual size, with a third of the system calls. Any other gives None."""
    starts = read_starts(paths, _USUAL_SIZE)
    return [data if len(data) < _USUAL_SIZE and data.endswith(_COMMIT_ENDS) else None for data in starts]


def read_starts(paths: list[str], size: int) -> list[bytes]:
    """What one read of each file gives, or nothing. Files that must come from disk are asked for at once."""

    def start_of(descriptor: int) -> bytes:
        return os.read(descriptor, size)

    def ask_for(descriptor: int) -> None:
        os.posix_fadvise(descriptor, 0, size, os.POSIX_FADV_WILLNEED)

    began, rest = perf_counter() - thread_time(), paths[_TRIED_FILES:]
    tried = _with_each(paths[:_TRIED_FILES], start_of)
    if perf_counter() - thread_time() - began > _DISK_SECONDS and hasattr(os, "posix_fadvise"):
        _with_each(rest, ask_for)
    return tried + _with_each(rest, start_of)


def check_size(path: str, size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    if size > MAX_FILE_BYTES:
        raise FormatError(path, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")


def _with_each(paths: list[str], use: Callable[[int], bytes | None]) -> list[bytes]:
    results = []
    for path in paths:
        try:
            descriptor = _opened(path)
            try:
                result = use(descriptor)
            finally:
                os.close(descriptor)
        except (OSError, FormatError):  # `read_bytes` says what is wrong with such a file
            result = None
        results.append(result or b"")
    return results


def _opened(path: str, _flags: int = _READ) -> int:
    try:
        if not _NO_LINKS and os.path.islink(path):
            raise OSError(errno.ELOOP, "")
        return os.open(path, _READ)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise FormatError(path, "this is a link, which could lead out of the run's folder") from None
        raise
