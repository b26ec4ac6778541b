"""Reads and verifies one stage file. Every route into the product goes through `parse`."""

import os
import stat
from collections import Counter
from hashlib import sha256
from io import BytesIO
from typing import TypeVar

import msgspec

from sjanalytics.errors import FormatError
from sjanalytics.sj.frames import Commit, Frame, Header
from sjanalytics.sj.lines import decode_regroup_line, decode_stage_line, explain

MAX_FILE_BYTES = 64 * 2**20

F = TypeVar("F")


class StageFile(msgspec.Struct, frozen=True, gc=False):
    """A verified file. `frames[0]` stands on line 2."""

    header: Header
    frames: list[Frame]
    digest: str

    def of(self, kind: type[F]) -> list[F]:
        """The body frames of one type, in either spelling."""
        return [frame for frame in self.frames if isinstance(frame, kind)]


def read(path: str | os.PathLike[str]) -> StageFile:
    """Read one `.sj` file as typed frames, or raise `FormatError` with the line and the cause."""
    name = os.path.expanduser(path)
    return parse(read_bytes(name, os.stat(name)), name)


def read_bytes(path: str, status: os.stat_result) -> bytes:
    """The content of a file, unless its `status` shows that it cannot be a stage file."""
    if not stat.S_ISREG(status.st_mode):
        raise FormatError(path, "this is not a regular file, but a link, a folder or a device")
    check_size(path, status.st_size)
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def check_size(path: str, size: int) -> None:
    """Refuse a file that is too large to hold in memory."""
    if size > MAX_FILE_BYTES:
        raise FormatError(path, f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")


def count_frames(frames: list[Frame]) -> dict[str, int]:
    """The `counts` that a commit must hold for these body frames."""
    counts: dict[str, int] = {}
    for kind, n in Counter(map(type, frames)).items():
        counts[str(kind.__struct_config__.tag)] = n
    return counts


def parse(data: bytes, path: str = "<bytes>") -> StageFile:
    """Verify the content of a stage file. `path` only names it in errors."""
    check_size(path, len(data))
    if not data:
        raise FormatError(path, "the file is empty", 1)
    lines = BytesIO(data)
    frames: list[Frame] = []
    header, line = None, lines.readline()
    try:
        if not data.isascii():
            data.decode()
        first = decode_stage_line(line)
        if not isinstance(first, Header):
            raise ValueError("the first line is not a header")
        header = first
        decode = decode_regroup_line if header.stage == "regroup" else decode_stage_line
        for line in lines:
            frame = decode(line)
            if type(frame) is Commit:
                break
            if type(frame) is Header:
                raise ValueError("a second header")
            frames.append(frame)
        else:
            raise ValueError("there is no commit line, so the file is cut short; copy it again")
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        raise FormatError(path, "the line is not UTF-8 text", number) from None
    except (ValueError, msgspec.DecodeError) as error:
        raise FormatError(path, explain(error, line), len(frames) + 2 if header else 1) from None

    if lines.tell() < len(data):
        raise FormatError(path, "a line follows the commit", len(frames) + 3)
    if cause := _broken_seal(data, line, frame, frames):
        raise FormatError(path, cause, len(frames) + 2)
    return StageFile(header, frames, frame.digest)


def _broken_seal(data: bytes, commit_line: bytes, commit: Commit, frames: list[Frame]) -> str | None:
    if not commit_line.endswith(b"\n"):
        return "the last line has no newline, so the file was cut or edited; copy it again"
    if sha256(memoryview(data)[: -len(commit_line)]).hexdigest() != commit.digest:
        if commit_line.endswith(b"\r\n"):
            return "the digest does not match because the line ends became CRLF; copy the file in binary mode"
        return "the digest does not match the lines above it; restore the file from its source"
    if commit.counts != (counts := count_frames(frames)):
        return f"the commit's counts {str(commit.counts)[:200]} do not match the frames {counts}"
    return None
