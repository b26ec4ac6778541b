"""Fetches the bytes of a stage file, within the limit on its size."""

import errno
import os

from sjanalytics.errors import FormatError

MAX_FILE_BYTES = 64 * 2**20

_USUAL_SIZE = 100_000
_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)
_READ = os.O_RDONLY | _NO_LINKS | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(path: str) -> bytes:
    """The content of a file that is no link. It makes a third of the system calls that `open` would."""
    try:
        if not _NO_LINKS and os.path.islink(path):
            raise OSError(errno.ELOOP, "")
        descriptor = os.open(path, _READ)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise FormatError(path, "this is a link, which could lead out of the run's folder") from None
        raise
    try:
        data = os.read(descriptor, _USUAL_SIZE)
        is_whole = len(data) < _USUAL_SIZE and data.endswith(
            b"}}\n"
        )  # a short read that ends as a commit does
        while not is_whole and (more := os.read(descriptor, len(data))):
            data += more
            check_size(path, max(len(data), os.fstat(descriptor).st_size))
        return data
    finally:
        os.close(descriptor)


def check_size(path: str, size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    if size > MAX_FILE_BYTES:
        raise FormatError(path, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
