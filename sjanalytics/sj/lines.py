"""Turns one line of a stage file into a typed frame."""

import codecs
import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from operator import itemgetter
from typing import Any, TypeVar

import msgspec

from sjanalytics.sj import frames as f

MAX_NESTING = 500
DECODE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)

T = TypeVar("T")

# A frame type's code is its index here, so that a file's types fit in a `bytes`. Zero is "not known yet".
TYPES: tuple[Any, ...] = (
    None, f.Header, f.Commit, f.PersonGoal, f.Goal, f.Price, f.Cost, f.Input, f.Target, f.Achievement,
    f.Subtask, f.Label, f.FindingFrame, f.Source, f.SourceText, f.Conclusion, f.Divergence, f.Rollback,
    f.Stage, f.Outcome, f.Operation, f.GoalsText, f.LabelText, f.LabelGoal, f.Placement, f.Agreement,
)  # fmt: skip
TAG_OF = {kind: str(kind.__struct_config__.tag) for kind in TYPES if kind}
TAGS = [TAG_OF.get(kind, "") for kind in TYPES]
CODE_OF = {tag: TYPES.index(kind) for kind, tag in TAG_OF.items()}  # `goal` is the judge's goal

_OPENING = re.compile(rb'\{"t":"([a-z_]+)"')
_DECLARED_DEPTH = 8
_NULL = msgspec.Raw(b"null")
_NOT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++')
_PLAIN_WORDS = [
    (r"Invalid value (.*) - at `\$\.t`", r"a second frame type, \1"),
    (r"Invalid enum value (.*) - at `\$\.(\w+)`", r"unknown \2 \1"),
    (r"Expected `str` of length >= 1 - at `\$\.(.*)`", r"`\1` is empty"),
    (r"Expected `str` matching regex .* - at `\$\.digest`", "`digest` is not a SHA-256 in lowercase hex"),
    (r"Expected `int` >= 1 - at `\$\.(.*)`", r"`\1` must be 1 or more"),
    (r"Object missing required field `(\w+)` - at `\$\.(.*)`", r"`\2.\1` is missing"),
    (r"Object missing required field (`\w+`)", r"\1 is missing"),
    (r"(.*) - at `\$\.(.*)`", r"`\2` has a wrong value (\1)"),
]


class _Tagged(msgspec.Struct):
    t: str


class _Openings(dict[bytes, int]):
    def __missing__(self, opening: bytes) -> int:
        match = _OPENING.match(opening)
        code = CODE_OF.get(match[1].decode(), 0) if match else 0
        if len(self) < 4096:
            self[opening] = code
        return code


_code_by_opening = _Openings().__getitem__
_opening = itemgetter(slice(len('{"t":""') + max(map(len, CODE_OF))))


def announced_codes(lines: list[bytes]) -> bytes:
    """The types that lines announce in their first bytes, as asz's lines do. Decoding confirms them."""
    return bytes(map(_code_by_opening, map(_opening, lines)))


def code_of(line: bytes) -> int:
    """The type of a line, wherever its tag stands."""
    tag = decoder(_Tagged)(line).t
    if tag not in CODE_OF:
        raise ValueError(f"unknown frame type {tag!r}")
    return CODE_OF[tag]


@cache
def decoder(kind: type[T]) -> Callable[[bytes], T]:
    """A function that decodes a line as one type, or raises one of `DECODE_ERRORS`."""
    decode = msgspec.json.Decoder(kind).decode

    def decode_line(line: bytes) -> T:
        if len(line) > MAX_NESTING:
            _check_nesting(line)
        if not line.isascii():
            line.decode()  # msgspec does not check the text that it passes over
        try:
            return decode(line)
        except msgspec.ValidationError as error:
            if "got `null`" not in str(error):
                raise
        return decode(_without_nulls(line))

    return decode_line


def explain(error: Exception, line: bytes) -> str:
    """Say in the format's terms why a line did not decode."""
    if line.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "the line starts with a byte order mark, so an editor saved the file; copy it again"
    if isinstance(error, UnicodeDecodeError):
        return "the line is not UTF-8 text"
    message = str(error)
    if len(message) > 240:
        message = f"{message[:120]}...{message[-80:]}"
    if isinstance(error, msgspec.ValidationError):
        for pattern, words in _PLAIN_WORDS:
            if match := re.fullmatch(pattern, message):
                return match.expand(words)
        return f"the line is not a frame ({message})"
    if not isinstance(error, msgspec.DecodeError):
        return message
    return f"the line is not valid JSON ({message})" if line.strip() else "the line is blank"


def _check_nesting(line: bytes) -> None:
    if line.count(b"{") + line.count(b"[") <= MAX_NESTING:
        return
    brackets = _NOT_BRACKETS.sub(b"", line)
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)
    if any(depth > MAX_NESTING for depth in depths):
        raise ValueError(f"the JSON is nested deeper than the limit of {MAX_NESTING} levels")


def _without_nulls(value: bytes, levels: int = _DECLARED_DEPTH) -> bytes:
    """Read `null` as absent, as asz does. A tool's free-form `arguments` keep theirs."""
    opener = value.lstrip()[:1]
    if not levels or opener not in (b"{", b"[") or b"null" not in value:
        return value

    def cleaned(raw: msgspec.Raw) -> msgspec.Raw:
        return msgspec.Raw(_without_nulls(bytes(raw), levels - 1))

    if opener == b"[":
        items = msgspec.json.decode(value, type=list[msgspec.Raw])
        return msgspec.json.encode([cleaned(item) for item in items if item != _NULL])
    members = msgspec.json.decode(value, type=dict[str, msgspec.Raw]).items()
    return msgspec.json.encode(
        {key: item if key == "arguments" else cleaned(item) for key, item in members if item != _NULL}
    )
