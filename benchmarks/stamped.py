"""Writes as many distinct runs as a benchmark needs, by stamping one sample run with a new id and time."""

from datetime import datetime
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from sjanalytics import sj
from sjanalytics.shipped import shipped
from sjanalytics.sj.frames import Stage


@cache
def _sample() -> list[sj.StageFile]:
    close = min((shipped("data-samples") / "archive" / "platform").rglob("s9-close-*.sj"))
    return [sj.read(path) for path in sorted(close.parent.glob("s*.sj"))]


def add_session(root: Path, conversation: str, when: datetime) -> None:
    """A session with one closed run."""
    folder, named = root / conversation / "judgments" / "j000001", []
    for file in _sample():
        header = replace(file.header, conversation=conversation, started=when, finished=when)
        body = [frame for frame in file.frames if not isinstance(frame, Stage)]
        path, digest = sj.write(folder, header, [*body, *named] if header.stage == "close" else body)
        named.append(Stage(named_stage=header.stage, file=path.name, digest=digest, status=header.status))
