"""Reads and verifies one stage file.

There are two steps. `unseal` checks a file's framing, digest and counts, and `decoder`
checks each line. `read` takes them one after the other. A refresh takes the same two steps,
but saves up the lines of many files by type, because like lines decode faster together.
"""

import os
import re
from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR
from hashlib import sha256
from io import BytesIO
from itertools import count, islice, repeat
from typing import TypeVar

import msgspec

from sjanalytics.errors import FormatError
from sjanalytics.sj.files import check_size, read_bytes
from sjanalytics.sj.frames import Commit, Frame, Goal, Header, PersonGoal
from sjanalytics.sj.frames.base import Name, Ordinal, Time
from sjanalytics.sj.frames.header import StageName
from sjanalytics.sj.lines import (
    DECODE_ERRORS,
    TAGS,
    TYPES,
    announced_codes,
    code_of,
    decoder,
    explain,
)
from sjanalytics.sj.quick import quick_decoder

MAX_LINES = 1_000_000
MAX_LINE_BYTES = 16 * 2**20
MAX_VALUES = 2_000_000  # commas and opening brackets: three bytes of `{},` can take a hundred in memory

F = TypeVar("F")

_HEADER, _COMMIT = TYPES.index(Header), TYPES.index(Commit)
_JUDGE_GOAL, _PERSON_GOAL = bytes([TYPES.index(Goal)]), bytes([TYPES.index(PersonGoal)])
_UP_TO_A_VALUE = re.compile(rb'(?:[^",{\[]++|"(?:[^"\\\n]++|\\.)*+"?)*+(?:[,{\[]|\Z)')


class StageFile(msgspec.Struct, frozen=True):
    """A verified file. `frames[0]` stands on line 2."""

    header: Header
    frames: list[Frame]
    digest: str

    def of(self, kind: type[F]) -> list[F]:
        """The body frames of one type, in either spelling."""
        return [frame for frame in self.frames if isinstance(frame, kind)]


class Heading(msgspec.Struct, gc=False):
    """The fields of a `Header` that tie its file to a run."""

    conversation: Name
    run: Ordinal
    stage: StageName
    started: Time
    finished: Time


_decode_heading = msgspec.json.Decoder(Heading).decode


class Unsealed(msgspec.Struct, frozen=True, gc=False):
    """A file whose seal holds. `lines` are all its lines, not yet decoded, and `codes` their types."""

    path: str
    size: int
    heading: Heading
    codes: bytes
    lines: list[bytes]
    digest: str

    def numbered(self, kind: type[F]) -> Iterator[tuple[int, F]]:
        """The frames of one type, decoded, each after its line number."""
        code, number = TYPES.index(kind), 0
        while number := self.codes.find(code, number) + 1:
            yield number, _decode_quickly(self.path, number, self.lines[number - 1], kind)

    def check_lines(self) -> None:
        """Raise what `decoded` would, in less time."""
        for number, (code, line) in enumerate(zip(self.codes[:-1], self.lines, strict=False), 1):
            _decode_quickly(self.path, number, line, TYPES[code])

    def decoded(self) -> StageFile:
        """Every line as exactly its declared type."""
        kinds = map(TYPES.__getitem__, self.codes[:-1])
        header, *frames = map(_decode, repeat(self.path), count(1), self.lines, kinds)
        return StageFile(header, frames, self.digest)


def read(path: str | os.PathLike[str]) -> StageFile:
    """Read one `.sj` file as typed frames, or raise `FormatError` with the line and the cause."""
    name = os.path.expanduser(path)
    return parse(read_bytes(os.path.realpath(name)), name)


def parse(data: bytes, path: str = "<bytes>") -> StageFile:
    """Verify the content of a stage file. `path` only names it in errors."""
    return unseal(data, path).decoded()


def unseal(data: bytes, path: str) -> Unsealed:
    """Check all of a file but the insides of its lines."""
    lines = _split(data, path)
    codes = announced_codes(lines)
    if 0 in codes:
        codes = _filled_in(codes, lines, path)
    if codes[0] != _HEADER:
        raise FormatError(path, "the first line is not a header", 1)
    try:
        heading = _decode_heading(lines[0])
    except DECODE_ERRORS:
        heading = msgspec.convert(_decode(path, 1, lines[0], Header), Heading, from_attributes=True)
    if not (MINYEAR < heading.started.year < MAXYEAR and MINYEAR < heading.finished.year < MAXYEAR):
        raise FormatError(path, "`started` or `finished` lies in the calendar's first or last year", 1)
    if (second := codes.find(_HEADER, 1)) > 0:
        raise FormatError(path, "a second header", second + 1)
    if (end := codes.find(_COMMIT) + 1) == 0:
        raise FormatError(
            path, "there is no commit line, so the file is cut short; copy it again", len(lines) + 1
        )
    if end < len(lines):
        raise FormatError(path, "a line follows the commit", end + 1)
    commit = _decode_quickly(path, end, lines[-1], Commit)

    in_context = codes.replace(_JUDGE_GOAL, _PERSON_GOAL) if heading.stage == "regroup" else codes
    file = Unsealed(path, len(data), heading, in_context, lines, commit.digest)
    if cause := _broken_seal(data, lines[-1], commit, codes):
        file.decoded()  # a broken line says more than a broken seal
        raise FormatError(path, cause, end)
    return file


def _split(data: bytes, path: str) -> list[bytes]:
    if not data:
        raise FormatError(path, "the file is empty", 1)
    if len(data) <= MAX_LINES:
        return BytesIO(data).readlines()
    check_size(path, len(data))
    lines = list(islice(BytesIO(data), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise FormatError(path, f"the file has more than the limit of {MAX_LINES:,} lines")
    if len(data) > MAX_VALUES and _has_too_many_values(data):
        raise FormatError(path, f"the file has more than the limit of {MAX_VALUES:,} JSON values")
    for number, line in enumerate(lines if len(data) > MAX_LINE_BYTES else (), 1):
        if len(line) > MAX_LINE_BYTES + len(b"\n"):
            cause = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
            raise FormatError(path, cause, number)
    return lines


def _has_too_many_values(data: bytes) -> bool:
    """The first count is quick, and the second leaves out what stands inside strings."""
    if sum(map(data.count, b",{[")) <= MAX_VALUES:
        return False
    return any(islice(_UP_TO_A_VALUE.finditer(data), MAX_VALUES + 2, None))  # two matches are the file's end


def _filled_in(announced: bytes, lines: list[bytes], path: str) -> bytes:
    """Find the types of the lines, up to the commit, that do not open as asz's do."""
    codes = bytearray(announced)
    for index, line in enumerate(lines):
        try:
            codes[index] = codes[index] or code_of(line)
        except DECODE_ERRORS as error:
            raise FormatError(path, explain(error, line), index + 1) from None
        if codes[index] == _COMMIT:
            break
    return bytes(codes)


def _decode(path: str, number: int, line: bytes, kind: type[F]) -> F:
    try:
        frame: F = decoder(kind)(line)  # type: ignore[arg-type]
        return frame
    except DECODE_ERRORS as error:
        raise FormatError(path, explain(error, line), number) from None


def _decode_quickly(path: str, number: int, line: bytes, kind: type[F]) -> F:
    """As `_decode`, but the frame may be of a subclass of `kind`."""
    try:
        frame: F = quick_decoder(kind)(line)  # type: ignore[arg-type]
        return frame
    except DECODE_ERRORS:
        return _decode(path, number, line, kind)


def _broken_seal(data: bytes, commit_line: bytes, commit: Commit, codes: bytes) -> str | None:
    if not commit_line.endswith(b"\n"):
        return "the last line has no newline, so the file was cut or edited; copy it again"
    if sha256(memoryview(data)[: -len(commit_line)]).hexdigest() != commit.digest:
        if commit_line.endswith(b"\r\n"):
            return "the digest does not match because the line ends became CRLF; copy the file in binary mode"
        return "the digest does not match the lines above it; restore the file from its source"
    counts = {}
    for code in {*codes[1:-1]}:  # quicker than a comprehension, for so few
        counts[TAGS[code]] = codes.count(code)
    if commit.counts != counts:
        return f"the commit's counts {str(commit.counts)[:200]} do not match the frames {counts}"
    return None
