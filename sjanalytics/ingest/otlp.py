"""Reads what an OpenTelemetry Collector's file exporter wrote.

Its files grow and rotate, so a line is known by its digest and not by its place. The files of a run that
has not all come are kept in the table `waiting_files`. What is marked as settled here is saved only after
that commit, so an interrupted refresh reads its lines again.
"""

import glob
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from sjanalytics.errors import FormatError, UsageError
from sjanalytics.ingest.folders import RunFolder, printable
from sjanalytics.ingest.otlp_json import MAX_REQUEST_BYTES, records_in
from sjanalytics.ingest.roots import OTLP, Root
from sjanalytics.ingest.spool import Spool, SpooledFolder
from sjanalytics.lake.manifest import Reject
from sjanalytics.sj.lines import DECODE_ERRORS

if TYPE_CHECKING:
    from sjanalytics.ingest.load import Load

ROUND_FILES = 60_000  # how many are gathered before their runs are added, which bounds memory and staging
_END_BYTES = 2**16
_NO_REQUEST = (
    f"this is no OTLP/JSON request of at most {MAX_REQUEST_BYTES >> 20} MiB; "
    "set the exporter's `format` to json, without `compression`"
)


class OtlpRoot(Root):
    """A folder of exported files, or one file with the backups that rotation makes of it."""

    @property
    def path(self) -> Path:
        return Path(self.name.removeprefix(OTLP))

    @property
    def default_source(self) -> str:
        return self.path.stem or "otlp"

    def check(self) -> None:
        if not (os.access(self.path, os.R_OK) or self._exports()):
            raise UsageError(
                f"Cannot read {self.path}. Give the file that the Collector writes, or its folder."
            )

    def find(self, unreadable: list[Reject]) -> Iterator[RunFolder]:
        raise UsageError("An export is checked as it is read. Refresh it into a lake of its own to try it.")

    def folders(self, load: "Load") -> Iterator[RunFolder]:
        exports = [export for export in self._exports() if load.writer.lake not in export.parents]
        return _Reading(self.name, load, Spool(self.name, load.writer, load.settings.keep_text)).of(exports)

    def _exports(self) -> list[Path]:
        path = self.path
        if path.is_dir():
            return sorted(file for file in path.rglob("[!.]*") if file.is_file())
        stem, suffix = glob.escape(path.stem), glob.escape(path.suffix)
        patterns = f"{stem}-[0-9][0-9][0-9][0-9]-[0-9][0-9]-*{suffix}", f"{stem}{suffix}.[0-9]*"
        backups = sorted(file for pattern in patterns for file in path.parent.glob(pattern))
        return [file for file in (*backups, path) if file.is_file()]


@dataclass
class _Reading:
    """One refresh's pass over a root. A line with a fault is not settled, so its reject stands."""

    root: str
    load: "Load"
    spool: Spool
    _faults: dict[str, Reject] = field(default_factory=dict)

    def of(self, exports: list[Path]) -> Iterator[RunFolder]:
        load, limit = self.load, len(self.spool) + ROUND_FILES
        load.run()  # the other roots' runs first, since a lone close is enough to give one its runtime
        counted = load.added + load.already_there
        for export in exports:
            for _ in self._lines_of(export):
                if len(self.spool) >= limit:
                    yield from self._round()
                    limit = len(self.spool) + ROUND_FILES
        yield from self._round()
        self.spool.save(load.settings)
        load.rejects.update(self._faults.values())
        seen = self._rows("select count(*) from sightings where starts_with(path, ?)", f"{self.root}/")[0][0]
        load.already_there += max(seen - (load.added + load.already_there - counted), 0)

    def _round(self) -> Iterator[RunFolder]:
        """Add the runs that are whole, and let go of the files that need not wait."""
        load, folders = self.load, self.spool.folders()
        if not folders:
            return
        load.waiting -= {folder.path for folder in folders}
        yield from folders
        load.run()
        sql = "select digest from headers semi join (select unnest(?::varchar[]) as digest) using (digest)"
        digests = [file.digest for folder in folders for file in folder.files.values()]
        landed = {digest for (digest,) in self._rows(sql, digests)}
        for folder in folders:
            done = {name for name, file in folder.files.items() if file.digest in landed}
            if self._is_forgotten(folder):
                done = set(folder.files)
                for name in set[str]().union(*map(folder.named_by, folder.closes)):  # some may be yet to come
                    load.settled.add(folder.path_of(name))
            elif folder.path in load.waiting:  # a close stays until it has been sighted here
                done -= set(folder.closes)
            for name in done:
                self.spool.release(folder.path_of(name))
                if name.endswith(f"-{folder.files[name].digest[:12]}.sj"):
                    load.settled.add(folder.path_of(name))
            if len(done) == len(folder.files):
                load.waiting.discard(folder.path)

    def _is_forgotten(self, folder: SpooledFolder) -> bool:
        barred = self.load.barred
        return any(
            barred.bars(file.digest[:16], file.conversation)
            or (barred.before is not None and file.finished_at < barred.before)
            for file in folder.files.values()
        )

    def _lines_of(self, export: Path) -> Iterator[None]:
        """Spool a file's new lines, with a pause after each."""
        name, settled = printable(f"{self.root}/{export.name}"), self.load.settled
        try:
            with export.open("rb") as file:
                if (whole := self._mark(_ends_of(file))) in settled:
                    return
                is_done = True
                for number, line in enumerate(iter(lambda: file.readline(MAX_REQUEST_BYTES), b""), 1):
                    if line.isspace() or (mark := self._mark(line.strip())) in settled:
                        continue
                    if self._take(line, name, number):
                        settled.add(mark)
                    else:
                        is_done = False
                    yield
                if is_done:
                    settled.add(whole)
        except FileNotFoundError:
            pass  # rotated just now: its lines come under the new name next time
        except OSError as error:
            self.load.unreadable.append(Reject(name, str(error.strerror)))

    def _take(self, line: bytes, export: str, number: int) -> bool:
        """Spool a line's records. Returns whether it need never be read again."""
        try:
            records = list(records_in(line))
        except DECODE_ERRORS:
            is_half_written = line[:1] == b"{" and line[-1:] != b"\n" and len(line) < MAX_REQUEST_BYTES
            if not is_half_written:
                self._faults.setdefault(export, Reject(export, f"line {number}: {_NO_REQUEST}"))
            return False
        is_sound = True
        for record in records:
            name = f"{self.root}/{record.path[:2000]}"
            if name in self.spool or name in self.load.settled:
                continue
            try:
                self.spool.add(name, record)
                self._faults.pop(name, None)
            except FormatError as error:
                self._faults[name], is_sound = Reject(name, error.reason), False
        return is_sound

    def _mark(self, content: bytes) -> str:
        return f"{self.root}#{sha256(content).hexdigest()}"

    def _rows(self, sql: str, parameter: object) -> list[tuple[Any, ...]]:
        from sjanalytics.lake.session import Session

        with closing(Session(self.load.writer.lake)) as session:
            return session.rows(sql, [parameter])


def _ends_of(file: IO[bytes]) -> bytes:
    """Enough to know a file that is only ever appended to, under any name."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _END_BYTES, 0))
    last = file.read(_END_BYTES)
    file.seek(0)
    first = file.read(_END_BYTES)
    file.seek(0)
    return b"%d %b %b" % (size, first, last)
