"""The manifest: the one file that says what a lake holds."""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from sjanalytics.errors import LakeError, UsageError

FORMAT = 1
MANIFEST = "manifest.json"
CATALOG = "sj.duckdb"
PRIVATE = ".sjanalytics"  # the lock, staging and caches: nothing that a reader needs
_DATA_FILE = re.compile(r"[a-z_]+/month=\d{4}-\d\d/c(\d+)-(\d+)-[0-9a-f]+\.parquet")


class DataFile(msgspec.Struct, frozen=True):
    """A Parquet file, by its path from the lake: `<table>/month=YYYY-MM/c<first>-<last>-<id>.parquet`.

    It holds rows that the commits `first` to `last` added to its partition.
    """

    path: str
    rows: int
    bytes: int
    sha256: str

    def __post_init__(self) -> None:
        commits_of(self.path)

    @property
    def partition(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def table(self) -> str:
        return self.path.partition("/")[0]


class Staged(msgspec.Struct, frozen=True):
    """A flushed file that waits in staging. It has a `first_commit` when it stands in for older files."""

    path: str
    partition: str
    rows: int
    bytes: int
    sha256: str
    first_commit: int | None = None


class Settings(msgspec.Struct, frozen=True):
    """What the user chose. `roots` maps each remembered root to its source name."""

    timezone: str = "UTC"
    keep_text: bool = True
    roots: dict[str, str] = {}


class Reject(msgspec.Struct, frozen=True, order=True):
    """A file or folder that is refused at present."""

    path: str
    reason: str


class Outside(msgspec.Struct, frozen=True):
    """What the roots hold that is not in the tables, as of the last look at each."""

    waiting: tuple[str, ...] = ()
    rejects: tuple[Reject, ...] = ()
    unreadable: tuple[Reject, ...] = ()
    gone_roots: tuple[str, ...] = ()

    def only(self, keep: Callable[[str], bool]) -> "Outside":
        """What stands at the paths that pass a test."""
        return Outside(
            tuple(filter(keep, self.waiting)),
            tuple(reject for reject in self.rejects if keep(reject.path)),
            tuple(folder for folder in self.unreadable if keep(folder.path)),
            tuple(filter(keep, self.gone_roots)),
        )

    def __or__(self, other: "Outside") -> "Outside":
        both = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Outside(*(tuple(sorted({*ours, *theirs})) for ours, theirs in both))

    def warnings(self) -> list[str]:
        advice = "bring it back, or give its path to `sjanalytics refresh --drop-root`"
        return [f"the root {root} has gone or cannot be read; {advice}" for root in self.gone_roots] + [
            f"cannot read {folder.path}: {folder.reason}" for folder in self.unreadable
        ]


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """One commit of a lake. `replaced` lists files that may still have to be deleted."""

    format: int
    commit: int
    settings: Settings
    refreshed_at: datetime | None = None
    outside: Outside = Outside()
    files: tuple[DataFile, ...]
    replaced: tuple[DataFile, ...] = ()

    def __post_init__(self) -> None:
        """A manifest that contradicts itself would double rows, or have a writer delete them."""
        paths = [file.path for file in (*self.files, *self.replaced)]
        if len(set(paths)) < len(paths):
            raise ValueError("it lists a file twice")
        if any(commits_of(path)[1] > self.commit for path in paths):
            raise ValueError("it lists a file of a later commit")

    def files_of(self, table: str) -> list[DataFile]:
        return [file for file in self.files if file.table == table]

    def rows_of(self, table: str) -> int:
        return sum(file.rows for file in self.files_of(table))


class NeedsRebuild(LakeError):
    """The manifest cannot be trusted."""


class _Version(msgspec.Struct):
    format: int


EMPTY = Manifest(format=FORMAT, commit=0, settings=Settings(), files=())


def locate(lake: str | os.PathLike[str] | None) -> Path:
    """The lake's folder: the one given, else `$SJANALYTICS_LAKE`, else `./lake`."""
    return Path(absolute(lake or os.environ.get("SJANALYTICS_LAKE") or "lake")).resolve()


def absolute(path: str | os.PathLike[str]) -> str:
    """A path that a user gave, in the form that a lake can keep."""
    expanded = os.path.expanduser(path)
    if not expanded:
        raise UsageError("A path is empty text. Is a variable not set?")
    if re.match(r"~\w", expanded) and not os.path.exists(expanded):
        raise UsageError(f"{expanded} begins with the home folder of a user who does not exist.")
    if re.search("[\ud800-\udfff]", expanded := os.path.abspath(expanded)):
        raise UsageError(f"The path {expanded!a} is not valid UTF-8. Rename the folder.")
    return expanded


def month_of(time: datetime) -> str:
    """The partition that a time falls in."""
    return time.astimezone(UTC).isoformat()[:7]


def commits_of(path: str) -> tuple[int, int]:
    """The first and last commit that a data file covers."""
    if not (match := _DATA_FILE.fullmatch(path)):
        raise ValueError(f"{path!r} is not the path of a data file")
    return int(match[1]), int(match[2])


def data_files_on_disk(lake: Path) -> set[str]:
    """Every file that is named as ours are, whether or not the manifest lists it."""
    paths = (
        f"{folder.parent.name}/{folder.name}/{name}"
        for folder in lake.glob("*/month=*/")
        for name in os.listdir(folder)
    )
    return set(filter(_DATA_FILE.fullmatch, paths))


def is_vacant(lake: Path) -> bool:
    """Whether a lake can be started here without touching anything of anyone's."""
    ignorable = {PRIVATE, ".DS_Store", ".gitkeep", "lost+found"}
    return not lake.exists() or (lake.is_dir() and set(os.listdir(lake)) <= ignorable)


def load(lake: Path) -> Manifest:
    """Read a lake's manifest, or say why there is none to read."""
    try:
        data = (lake / MANIFEST).read_bytes()
        if (found := msgspec.json.decode(data, type=_Version).format) > FORMAT and _has_traces(lake):
            raise LakeError(
                f"{lake} is a lake of format {found}, newer than the format {FORMAT} that this "
                "version reads. Upgrade sjanalytics."
            )
        return msgspec.json.decode(data, type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        fault = "is missing"
    except OSError as error:
        raise LakeError(f"Cannot read {lake / MANIFEST}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        fault = f"is damaged ({error})"
    if is_vacant(lake):
        raise LakeError(
            f"There is no lake at {lake}. Make one with `sjanalytics refresh ROOT`, "
            "or name another with --lake or $SJANALYTICS_LAKE."
        )
    if lake.is_file():
        raise LakeError(f"{lake} is a file, and so is not a lake. Name a folder with --lake.")
    if _has_traces(lake):
        raise needs_rebuild(lake, f"its {MANIFEST} {fault}")
    raise LakeError(f"{lake} holds other things and is not a lake. Name a new or empty folder with --lake.")


def needs_rebuild(lake: Path, fault: str) -> NeedsRebuild:
    return NeedsRebuild(
        f"The lake at {lake} cannot be used: {fault}. No data was deleted. "
        f'Run `sjanalytics rebuild --lake "{lake}"` to make the manifest again from the Parquet files.'
    )


def _has_traces(lake: Path) -> bool:
    return (lake / PRIVATE).exists() or (lake / CATALOG).exists() or bool(data_files_on_disk(lake))
