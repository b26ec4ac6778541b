"""Turns one line of a stage file into a typed frame."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import msgspec

from sjanalytics.sj import frames as f

MAX_LINE_BYTES = 16 * 2**20
MAX_NESTING = 500

_EVERYWHERE = (
    f.Header | f.Commit | f.Price | f.Cost | f.Input | f.Target | f.Achievement | f.Subtask | f.Label
    | f.FindingFrame | f.Source | f.SourceText | f.Conclusion | f.Divergence | f.Rollback | f.Stage | f.Outcome
    | f.Operation | f.GoalsText | f.LabelText | f.LabelGoal | f.Placement | f.Agreement
)  # fmt: skip
_DECLARED_DEPTH = 8
_NOT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++')
_PLAIN_WORDS = [
    (r"Invalid value (.*) - at `\$\.t`", r"unknown frame type \1"),
    (r"Invalid enum value (.*) - at `\$\.(\w+)`", r"unknown \2 \1"),
    (r"Expected `str` of length >= 1 - at `\$\.(.*)`", r"`\1` is empty"),
    (r"Expected `str` matching regex .* - at `\$\.digest`", "`digest` is not a SHA-256 in lowercase hex"),
    (r"Expected `int` >= 1 - at `\$\.(.*)`", r"`\1` must be 1 or more"),
    (r"Object missing required field `(\w+)` - at `\$\.(.*)`", r"`\2.\1` is missing"),
    (r"Object missing required field (`\w+`)", r"\1 is missing"),
    (r"(.*) - at `\$\.(.*)`", r"`\2` has a wrong value (\1)"),
]


def _line_decoder(frame_types: Any) -> Callable[[bytes], f.Frame]:
    decode = msgspec.json.Decoder(frame_types).decode

    def decode_line(line: bytes) -> f.Frame:
        if len(line) > 2 * MAX_NESTING:
            _check_limits(line)
        frame: f.Frame
        try:
            frame = decode(line)
        except msgspec.ValidationError:
            if b"null" not in line:
                raise
            frame = decode(msgspec.json.encode(_without_nulls(msgspec.json.decode(line))))
        return frame

    return decode_line


# The tag `goal` names the judge's goal in a stage of a run, and the person's in a regroup.
decode_stage_line = _line_decoder(_EVERYWHERE | f.Goal)
decode_regroup_line = _line_decoder(_EVERYWHERE | f.PersonGoal)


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
