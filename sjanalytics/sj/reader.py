"""Reads and verifies one stage file.

There are two steps. `unseal` checks a file's framing, header, digest and counts, and `decoder`
checks each body line. `read` takes them one after the other. A refresh takes the same two steps,
but saves up the lines of many files by type, because like lines decode faster together.
"""

import os
from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import msgspec

from sjanalytics.errors import FormatError
from sjanalytics.sj.files import check_size, read_bytes
from sjanalytics.sj.frames import Commit, Frame, Goal, Header, PersonGoal
from sjanalytics.sj.lines import DECODE_ERRORS, OPENING_BYTES, TAG_OF, decoder, explain, type_by_opening, type_of

F = TypeVar("F")
Stretch = tuple[type[Frame], int, list[bytes]]  # lines of one type, and the number of the first

_opening = itemgetter(slice(OPENING_BYTES))


class StageFile(msgspec.Struct, frozen=True):
    """A verified file. `frames[0]` stands on line 2."""

    header: Header
    frames: list[Frame]
    digest: str

    def of(self, kind: type[F]) -> list[F]:
        """The body frames of one type, in either spelling."""
        return [frame for frame in self.frames if isinstance(frame, kind)]


class Unsealed(msgspec.Struct, frozen=True, gc=False):
    """A file whose seal holds, but whose body lines are still to be decoded."""

    path: str
    size: int
    header: Header
    body: list[Stretch]
    digest: str

    def numbered(self, only: type[F]) -> list[tuple[int, F]]:
        """The frames of one type, decoded, each after its line number."""
        return _decode_body(self.path, [stretch for stretch in self.body if issubclass(stretch[0], only)])

    def decoded(self) -> StageFile:
        return StageFile(self.header, [frame for _, frame in self.numbered(Frame)], self.digest)


def read(path: str | os.PathLike[str]) -> StageFile:
    """Read one `.sj` file as typed frames, or raise `FormatError` with the line and the cause."""
    name = os.path.expanduser(path)
    return parse(read_bytes(os.path.realpath(name)), name)


def parse(data: bytes, path: str = "<bytes>") -> StageFile:
    """Verify the content of a stage file. `path` only names it in errors."""
    return unseal(data, path).decoded()


def unseal(data: bytes, path: str) -> Unsealed:
    """Check all of a file but the insides of its body lines."""
    check_size(path, len(data))
    _check_text(data, path)
    lines = BytesIO(data)
    first = lines.readline()
    if _type(path, 1, first) is not Header:
        raise FormatError(path, "the first line is not a header", 1)
    header = _decode(path, 1, first, Header)

    body: list[Stretch] = []
    stretches = _stretches(path, lines)
    for kind, number, stretch in stretches:
        if kind is Commit:
            break
        if kind is Header:
            raise FormatError(path, "a second header", number)
        body.append((PersonGoal if kind is Goal and header.stage == "regroup" else kind, number, stretch))
    else:
        raise FormatError(path, "there is no commit line, so the file is cut short; copy it again", data.count(b"\n") + 1)

    commit = _decode(path, number, stretch[0], Commit)
    if len(stretch) > 1 or _has_more(stretches):
        raise FormatError(path, "a line follows the commit", number + 1)
    if cause := _broken_seal(data, stretch[0], commit, body):
        _decode_body(path, body)  # a broken line says more than a broken seal
        raise FormatError(path, cause, number)
    return Unsealed(path, len(data), header, body, commit.digest)


def _stretches(path: str, lines: Iterator[bytes]) -> Iterator[Stretch]:
    number = 2
    for opening, alike in groupby(lines, _opening):
        if kind := type_by_opening(opening):
            stretch = list(alike)
            yield kind, number, stretch
            number += len(stretch)
        else:
            for line in alike:
                yield _type(path, number, line), number, [line]
                number += 1


def _has_more(stretches: Iterator[Stretch]) -> bool:
    try:
        return next(stretches, None) is not None
    except FormatError:
        return True


def _check_text(data: bytes, path: str) -> None:
    if not data:
        raise FormatError(path, "the file is empty", 1)
    try:
        data.isascii() or data.decode()
    except UnicodeDecodeError as error:
        raise FormatError(path, "the line is not UTF-8 text", data.count(b"\n", 0, error.start) + 1) from None


def _type(path: str, number: int, line: bytes) -> type[Frame]:
    try:
        return type_of(line)
    except DECODE_ERRORS as error:
        raise FormatError(path, explain(error, line), number) from None


def _decode(path: str, number: int, line: bytes, kind: type[F]) -> F:
    try:
        return decoder(kind)(line)
    except DECODE_ERRORS as error:
        raise FormatError(path, explain(error, line), number) from None


def _decode_body(path: str, body: list[Stretch]) -> list[tuple[int, Any]]:
    return [
        (number, _decode(path, number, line, kind))
        for kind, first, lines in body
        for number, line in enumerate(lines, first)
    ]


def _broken_seal(data: bytes, commit_line: bytes, commit: Commit, body: list[Stretch]) -> str | None:
    if not commit_line.endswith(b"\n"):
        return "the last line has no newline, so the file was cut or edited; copy it again"
    if sha256(memoryview(data)[: -len(commit_line)]).hexdigest() != commit.digest:
        if commit_line.endswith(b"\r\n"):
            return "the digest does not match because the line ends became CRLF; copy the file in binary mode"
        return "the digest does not match the lines above it; restore the file from its source"
    counts: dict[str, int] = {}
    for kind, _, lines in body:
        counts[TAG_OF[kind]] = counts.get(TAG_OF[kind], 0) + len(lines)
    if commit.counts != counts:
        return f"the commit's counts {str(commit.counts)[:200]} do not match the frames {counts}"
    return None
