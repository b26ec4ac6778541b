"""Checks a run as a whole: its close, the stage files that it names, and its regroups."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder, printable
from sjanalytics.sj.frames import Header, Stage
from sjanalytics.sj.reader import Unsealed

MAX_RUN_BYTES = 128 * 2**20


@dataclass(slots=True)
class Entry:
    """A run or a regroup whose seals hold. `name` is its close or its regroup file, and `head` that file.

    `files` holds, by name, what it adds to the lake: nothing if it is already known.
    """

    run_id: str
    name: str
    head: Unsealed
    files: dict[str, Unsealed]
    version: int | None = None  # of a regroup

    @property
    def key(self) -> str:
        """What makes two copies the same thing."""
        return self.run_id if self.head.heading.stage == "close" else f"{self.run_id}/{self.head.digest}"


def open_folder(folder: RunFolder, known: Container[str] = ()) -> Iterator[Entry | FormatError]:
    """Each run and regroup of a folder, or the reason that it is refused.

    `known` holds the keys of what needs no second reading. It may grow between two results.
    """
    closes = []
    for name in folder.closes:
        try:
            close = _load(folder, name, "close")
            run = Entry(close.digest[:16], name, close, {})
            if run.key not in known:
                run.files = {printable(name): close, **dict(_stage_files(folder, close))}
        except FormatError as error:
            yield error
        else:
            closes.append(close)
            yield run
    for name in folder.regroups if closes else ():
        try:
            file = _load(folder, name, "regroup")
            ((_, header),) = file.numbered(Header)
            version = header.goals_file.version if header.goals_file else None
            regroup = Entry(_run_of(file, header, closes).digest[:16], name, file, {}, version)
        except FormatError as error:
            yield error
        else:
            regroup.files = {} if regroup.key in known else {printable(name): file}
            yield regroup


def verify_folder(folder: RunFolder) -> Iterator[Entry | FormatError]:
    """As `open_folder`, with every line decoded at once. A refused run's regroups wait for it."""
    refused = set()
    for entry in open_folder(folder):
        if isinstance(entry, FormatError):
            yield entry
        elif entry.run_id not in refused:
            try:
                for file in entry.files.values():
                    file.check_lines()
            except FormatError as error:
                refused.add(entry.key)
                yield error
            else:
                yield entry


def _load(folder: RunFolder, name: str, stage: str | None = None) -> Unsealed:
    path = folder.path_of(name)
    try:
        file = folder.open(name)
    except FileNotFoundError:
        raise FormatError(path, "the file is missing from its run; finish copying the run") from None
    except OSError as error:
        raise FormatError(path, f"the file cannot be read: {error.strerror}") from None
    if stage and file.heading.stage != stage:
        raise FormatError(path, f"the name says {stage}, but the header says {file.heading.stage}", 1)
    return file


def _stage_files(folder: RunFolder, close: Unsealed) -> Iterator[tuple[str, Unsealed]]:
    stages, size = {"close", "regroup"}, close.size
    for line, frame in close.numbered(Stage):
        name = frame.file or ""
        if name in ("", ".", "..") or not name.isprintable() or "/" in name or "\\" in name or ":" in name:
            raise FormatError(close.path, f"{name[:200]!r} is not a file in the run's folder", line)
        file = _load(folder, name)
        if file.digest != frame.digest:
            cause = f"its digest is not the one on line {line} of the close; restore the file from its source"
            raise FormatError(file.path, cause, len(file.lines))
        if not _is_same_run(file, close):
            raise FormatError(file.path, "it belongs to another run than the close that names it", 1)
        if file.heading.stage in stages:
            raise FormatError(close.path, f"the run cannot take another {file.heading.stage} file", line)
        stages.add(file.heading.stage)
        size += file.size
        if size > MAX_RUN_BYTES:
            raise FormatError(
                close.path, f"the run is larger than the limit of {MAX_RUN_BYTES >> 20} MiB", line
            )
        yield name, file


def _run_of(regroup: Unsealed, header: Header, closes: list[Unsealed]) -> Unsealed:
    """The close that a regroup was made over."""
    builds_on = {earlier.digest for earlier in header.builds_on if earlier.stage == "targets"}
    for close in closes:
        if _is_same_run(regroup, close) and builds_on <= {stage.digest for _, stage in close.numbered(Stage)}:
            return close
    raise FormatError(regroup.path, "the regroup was made over another run than this one", 1)


def _is_same_run(one: Unsealed, other: Unsealed) -> bool:
    return one.heading.conversation == other.heading.conversation and one.heading.run == other.heading.run
