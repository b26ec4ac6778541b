"""Reads what an OpenTelemetry Collector's file exporter wrote.

Its files grow and rotate, so a line is known by its digest and not by its place. The files of a run that
has not all come are kept in the table `waiting_files`, and only then are their lines marked as read.
"""

import glob
import os
import secrets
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
from sjanalytics.ingest.spool import Spool
from sjanalytics.lake.commit import Writer
from sjanalytics.lake.manifest import Reject
from sjanalytics.lake.records import WaitingFile
from sjanalytics.sj import parse
from sjanalytics.sj.lines import DECODE_ERRORS

if TYPE_CHECKING:
    from sjanalytics.ingest.load import Load

_END_BYTES = 2**16


@dataclass
class OtlpRoot(Root):
    """A folder of exported files, or one file with the backups that rotation makes of it."""

    _spool: Spool = field(init=False)
    _stored: dict[str, str] = field(
        default_factory=dict
    )  # the digests of the files that were waiting, by path
    _faults: dict[str, Reject] = field(default_factory=dict)
    _read: dict[str, set[str]] = field(
        default_factory=dict
    )  # each line's or file's mark, and what it carried

    @property
    def default_source(self) -> str:
        return Path(self.name.removeprefix(OTLP)).stem

    def check(self) -> None:
        path = self.name.removeprefix(OTLP)
        if not (os.access(path, os.R_OK) or self._exports()):
            raise UsageError(f"Cannot read {path}. Give the file that the Collector writes, or its folder.")

    def folders(self, load: "Load") -> list[RunFolder]:
        writer = load.writer
        self._spool = Spool(self.name, writer.staging / secrets.token_hex(4), load.settings.keep_text)
        if writer.manifest.rows_of("waiting_files"):
            sql = "select path, encode(content), digest, runtime, reporter from waiting_files where root = ?"
            for path, content, digest, runtime, reporter in _rows(writer, sql, self.name):
                self._spool.put(path, content, digest, runtime, reporter)
                self._stored[path] = digest
        for export in self._exports():
            try:
                with export.open("rb") as file:
                    self._read_export(file, printable(f"{self.name}/{export.name}"), load)
            except OSError as error:  # rotated away just now, perhaps: its lines come under the new name
                load.unreadable.append(Reject(printable(f"{self.name}/{export.name}"), str(error.strerror)))
        return list(self._spool.folders())

    def finish(self, load: "Load") -> None:
        """Keep the files that did not land, let go of those that did, and mark what need not be read again."""
        files, writer = self._spool.files, load.writer
        sql = "select digest from headers semi join (select unnest(?::varchar[]) as digest) using (digest)"
        landed = (
            {digest for (digest,) in _rows(writer, sql, [it.digest for it in files.values()])}
            if files
            else set()
        )
        waiting = {path for path, file in files.items() if file.digest not in landed}
        new = [row for path in sorted(waiting - self._stored.keys()) for row in self._to_keep(path, load)]
        if done := landed.intersection(self._stored.values()):
            from sjanalytics.lake.erasure import without_rows

            writer.commit(*without_rows(writer, {"waiting_files": ("digest", done)}))
        if new:
            writer.commit(writer.stage_rows("waiting_files", new), settings=load.settings)

        for path in files.keys() - self._faults.keys():
            load.settled.add(self._spool.name_of(f"came/{path}"))
        faults = {path for path in self._faults if self._spool.name_of(f"came/{path}") not in load.settled}
        load.rejects.update(self._faults[path] for path in faults)
        for mark, paths in self._read.items():
            if faults.isdisjoint(paths):
                load.settled.add(mark)

    def _exports(self) -> list[Path]:
        path = Path(self.name.removeprefix(OTLP))
        if path.is_dir():
            return sorted(file for file in path.rglob("[!.]*") if file.is_file())
        stem, suffix = glob.escape(path.stem), glob.escape(path.suffix)
        backups = [
            *path.parent.glob(f"{stem}-[0-9][0-9][0-9][0-9]-*{suffix}"),
            *path.parent.glob(f"{stem}{suffix}.[0-9]*"),
        ]
        return [file for file in (*sorted(backups), path) if file.is_file()]

    def _read_export(self, file: IO[bytes], name: str, load: "Load") -> None:
        mark = self._mark(_ends_of(file))
        if mark in load.settled:
            return
        carried: set[str] = set()
        for number, line in enumerate(iter(lambda: file.readline(MAX_REQUEST_BYTES), b""), 1):
            if (line_mark := self._mark(line.strip())) in load.settled or not line.strip():
                continue
            try:
                if line_mark not in self._read:
                    self._read[line_mark] = set(self._read_line(line))
                carried |= self._read[line_mark]
            except DECODE_ERRORS:
                if (
                    line.endswith(b"\n")
                    or len(line) == MAX_REQUEST_BYTES
                    or not line.lstrip().startswith(b"{")
                ):
                    cause = f"line {number}: this is no OTLP/JSON request of at most {MAX_REQUEST_BYTES >> 20} MiB"
                    self._faults.setdefault(name, Reject(name, f"{cause}; export uncompressed JSON"))
                carried.add(name)  # else it is the last line, half written
        self._read[mark] = carried

    def _read_line(self, line: bytes) -> Iterator[str]:
        for record in records_in(line):
            try:
                self._spool.add(record)
                self._faults.pop(record.path, None)
            except FormatError as error:
                self._faults[record.path] = Reject(error.path, error.reason)
            yield record.path

    def _to_keep(self, path: str, load: "Load") -> Iterator[WaitingFile]:
        """The row for a file that has not landed, unless it is bad or forgotten."""
        file, barred = self._spool.files[path], load.barred
        content = Path(file.place).read_bytes()
        try:
            header = parse(content, self._spool.name_of(path)).header
        except FormatError as error:
            self._faults[path] = Reject(error.path, error.reason)
            return
        is_old = barred.before is not None and header.finished < barred.before
        if not (is_old or barred.bars(file.digest[:16], header.conversation)):
            keys = self.name, path, header.conversation, header.finished, file.digest
            yield WaitingFile(*keys, file.runtime, file.reporter, content.decode())

    def _mark(self, content: bytes) -> str:
        return f"{self.name}#{sha256(content).hexdigest()}"


def _ends_of(file: IO[bytes]) -> bytes:
    """Enough to know a file that is only ever appended to, under any name."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _END_BYTES, 0))
    last = file.read(_END_BYTES)
    file.seek(0)
    first = file.read(_END_BYTES)
    file.seek(0)
    return b"%d %b %b" % (size, first, last)


def _rows(writer: Writer, sql: str, parameter: object) -> list[tuple[Any, ...]]:
    from sjanalytics.lake.session import Session

    with closing(Session(writer.lake)) as session:
        return session.rows(sql, [parameter])
