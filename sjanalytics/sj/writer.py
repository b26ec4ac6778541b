"""Writes sealed stage files."""

import os
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import msgspec

from sjanalytics.sj.frames import Commit, Frame, Header
from sjanalytics.sj.lines import TAG_OF

_STAGE_NUMBERS = {
    "ledger": 1, "targets": 2, "achievement": 3, "subtasks": 4, "efficiency": 5,
    "reference": 6, "divergence": 7, "close": 9,
}  # fmt: skip
_encode_lines = msgspec.json.Encoder().encode_lines


def encode(header: Header, frames: Iterable[Frame] = ()) -> tuple[bytes, str]:
    """The bytes of a stage file, and its digest."""
    body = list(frames)
    lines = _encode_lines([header, *body])
    digest = sha256(lines).hexdigest()
    return lines + _encode_lines(
        [Commit(digest, dict(Counter(TAG_OF[type(frame)] for frame in body)))]
    ), digest


def file_name(header: Header, digest: str) -> str:
    """The name that asz gives a stage file."""
    if header.stage == "regroup":
        goals = header.goals_file
        return f"g{(goals and goals.version) or 1}-regroup-{digest[:12]}.sj"
    return f"s{_STAGE_NUMBERS[header.stage]}-{header.stage}-{digest[:12]}.sj"


def write(folder: str | os.PathLike[str], header: Header, frames: Iterable[Frame] = ()) -> tuple[Path, str]:
    """Write a stage file into a run's folder. Returns its path and its digest."""
    data, digest = encode(header, frames)
    path = Path(folder, file_name(header, digest))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path, digest
