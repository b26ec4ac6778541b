"""Turns one line of a stage file into a typed frame."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, TypeVar

import msgspec

from sjanalytics.sj import frames as f

MAX_LINE_BYTES = 16 * 2**20
MAX_NESTING = 500
DECODE_ERRORS = (ValueError, msgspec.DecodeError)

T = TypeVar("T")

_TYPES: tuple[type[f.Frame], ...] = (
    f.Header, f.Commit, f.Price, f.Cost, f.Input, f.Target, f.Goal, f.Achievement, f.Subtask, f.Label,
    f.FindingFrame, f.Source, f.SourceText, f.Conclusion, f.Divergence, f.Rollback, f.Stage, f.Outcome,
    f.Operation, f.GoalsText, f.LabelText, f.LabelGoal, f.Placement, f.Agreement,
)  # fmt: skip
_TYPE_OF = {str(kind.__struct_config__.tag): kind for kind in _TYPES}
TAG_OF = {kind: str(kind.__struct_config__.tag) for kind in (*_TYPES, f.PersonGoal)}

OPENING_BYTES = len('{"t":""') + max(map(len, _TYPE_OF))
_OPENING = re.compile(rb'\{"t":"([a-z_]+)"')
_DECLARED_DEPTH = 8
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


@lru_cache(maxsize=1024)
def type_by_opening(opening: bytes) -> type[f.Frame] | None:
    """The type that a line announces in its first bytes, as asz's lines do. Decoding confirms it."""
    match = _OPENING.match(opening)
    return match and _TYPE_OF.get(match[1].decode())


def type_of(line: bytes) -> type[f.Frame]:
    """The type of any line."""
    if kind := type_by_opening(line[:OPENING_BYTES]):
        return kind
    tag = decoder(_Tagged)(line).t
    if tag not in _TYPE_OF:
        raise ValueError(f"unknown frame type {tag!r}")
    return _TYPE_OF[tag]


@cache
def decoder(kind: type[T]) -> Callable[[bytes], T]:
    """A function that decodes a line as one type, or raises one of `DECODE_ERRORS`."""
    decode = msgspec.json.Decoder(kind).decode

    def decode_line(line: bytes) -> T:
        if len(line) > 2 * MAX_NESTING:
            _check_limits(line)
        try:
            return decode(line)
        except msgspec.ValidationError:
            if b"null" not in line:
                raise
            return decode(msgspec.json.encode(_without_nulls(msgspec.json.decode(line))))

    return decode_line


def explain(error: Exception, line: bytes) -> str:
    """Say in the format's terms why a line did not decode."""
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
    if line.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return "the line starts with a byte order mark. An editor saved the file; copy it again"
    return f"the line is not valid JSON ({message})" if line.strip() else "the line is blank"


def _check_limits(line: bytes) -> None:
    if len(line) > MAX_LINE_BYTES + 1:
        raise ValueError(f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    if line.count(b"{") + line.count(b"[") <= MAX_NESTING:
        return
    brackets = _NOT_BRACKETS.sub(b"", line)
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)
    if any(depth > MAX_NESTING for depth in depths):
        raise ValueError(f"the JSON is nested deeper than the limit of {MAX_NESTING} levels")


def _without_nulls(value: Any, levels: int = _DECLARED_DEPTH) -> Any:
    """Read `null` as absent, as asz does. A tool's free-form `arguments` keep theirs."""
    if levels and isinstance(value, list):
        return [_without_nulls(item, levels - 1) for item in value if item is not None]
    if levels and isinstance(value, dict):
        return {
            key: item if key == "arguments" else _without_nulls(item, levels - 1)
            for key, item in value.items()
            if item is not None
        }
    return value
