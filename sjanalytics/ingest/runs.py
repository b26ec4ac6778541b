"""Verifies a run as a whole: its close, the stage files that it names, and its regroups."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder
from sjanalytics.sj import StageFile, parse
from sjanalytics.sj.frames import Stage

MAX_RUN_BYTES = 128 * 2**20


class NamedFile(NamedTuple):
    name: str
    size: int
    content: StageFile


@dataclass(slots=True)
class Verified:
    """A close or a regroup that holds. `files` is what it adds: nothing if it is already known."""

    run_id: str
    head: NamedFile
    files: list[NamedFile]

    @property
    def key(self) -> str:
        """What makes two copies the same thing."""
        is_close = self.head.content.header.stage == "close"
        return self.run_id if is_close else f"{self.run_id}/{self.head.content.digest}"


def verify_folder(folder: RunFolder, known: Container[str] = ()) -> Iterator[Verified | FormatError]:
    """Each run and regroup of a folder, or the reason that it is refused.

    `known` holds the keys of what needs no second reading. It may grow between two results.
    """
    closes = []
    for name in folder.closes:
        try:
            close = _load(folder, name, "close")
            run = Verified(close.content.digest[:16], close, [])
            if run.key not in known:
                run.files = [close, *_stage_files(folder, close)]
        except FormatError as error:
            yield error
        else:
            closes.append(close.content)
            yield run
    for name in folder.regroups if closes else ():
        try:
            file = _load(folder, name, "regroup")
            regroup = Verified(_run_of(file, closes, folder).digest[:16], file, [])
        except FormatError as error:
            yield error
        else:
            regroup.files = [] if regroup.key in known else [file]
            yield regroup


def _load(folder: RunFolder, name: str, stage: str | None = None) -> NamedFile:
    path = folder.path_of(name)
    try:
        data = folder.read(name)
    except FileNotFoundError:
        raise FormatError(path, "the file is missing from its run; finish copying the run") from None
    except OSError as error:
        raise FormatError(path, f"the file cannot be read: {error.strerror}") from None
    content = parse(data, path)
    if stage and content.header.stage != stage:
        raise FormatError(path, f"the name says {stage}, but the header says {content.header.stage}", 1)
    return NamedFile(name, len(data), content)


def _stage_files(folder: RunFolder, close: NamedFile) -> Iterator[NamedFile]:
    run = close.content.header
    stages, size = {"close", "regroup"}, close.size
    for line, frame in enumerate(close.content.frames, 2):
        if type(frame) is not Stage:
            continue
        name = frame.file or ""
        if name in ("", ".", "..") or not name.isprintable() or "/" in name or "\\" in name or ":" in name:
            raise FormatError(folder.path_of(close.name), f"{name[:200]!r} is not a file in the run's folder", line)
        file = _load(folder, name)
        header = file.content.header
        if file.content.digest != frame.digest:
            cause = f"its digest is not the one on line {line} of {close.name}; restore the file from its source"
            raise FormatError(folder.path_of(name), cause, len(file.content.frames) + 2)
        if (header.conversation, header.run) != (run.conversation, run.run):
            raise FormatError(folder.path_of(name), f"it belongs to another run than {close.name}", 1)
        if header.stage in stages:
            raise FormatError(folder.path_of(close.name), f"the run cannot take another {header.stage} file", line)
        stages.add(header.stage)
        size += file.size
        if size > MAX_RUN_BYTES:
            raise FormatError(folder.path_of(close.name), f"the run is larger than the limit of {MAX_RUN_BYTES >> 20} MiB", line)
        yield file


def _run_of(regroup: NamedFile, closes: list[StageFile], folder: RunFolder) -> StageFile:
    """The close that a regroup was made over."""
    header = regroup.content.header
    builds_on = {dependency.digest for dependency in header.builds_on if dependency.stage == "targets"}
    for close in closes:
        is_same_run = (close.header.conversation, close.header.run) == (header.conversation, header.run)
        if is_same_run and builds_on <= {stage.digest for stage in close.of(Stage)}:
            return close
    raise FormatError(folder.path_of(regroup.name), "the regroup was made over another run than this one", 1)
