"""Holds the stage files that OpenTelemetry carried: in staging, and in the lake between refreshes."""

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sjanalytics.errors import FormatError, LakeError
from sjanalytics.ingest.folders import STAGE_FILE, RunFolder, Unavailable
from sjanalytics.ingest.otlp_json import Record
from sjanalytics.lake.commit import Writer
from sjanalytics.lake.fields import without_text
from sjanalytics.lake.manifest import DataFile, Settings, Staged
from sjanalytics.lake.records import WaitingFile
from sjanalytics.sj import encode
from sjanalytics.sj.frames import Stage
from sjanalytics.sj.reader import Unsealed, unseal

_TABLE = "waiting_files"
_STAGED_BYTES = 8 * 2**20
_PATH = re.compile(r"[^\x00-\x1f]{1,1000}")


class Spooled(NamedTuple):
    """Where a file lies. `digest` is the one it came with, which a copy without its text no longer has."""

    place: str
    conversation: str
    finished_at: datetime
    digest: str
    runtime: str | None
    reporter: str | None


class SpooledFolder(RunFolder, kw_only=True):
    files: dict[str, Spooled]

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}"

    def needed(self) -> list[str]:
        return []  # they lie in staging, under other names

    def open(self, name: str) -> Unsealed:
        if name not in self.files:
            raise Unavailable
        file = self.files[name]
        opened = unseal(Path(file.place).read_bytes(), self.path_of(name))
        return msgspec.structs.replace(opened, digest=file.digest)

    def named_by(self, close: str) -> set[str]:
        """The stage files that a close lists. A fault in it is reported when its run is read."""
        try:
            return {stage.file or "" for _, stage in self.open(close).numbered(Stage)}
        except FormatError:
            return set()

    def lacks_files_of(self, close: str) -> bool:
        return not self.named_by(close) <= self.files.keys()

    def sender_of(self, name: str) -> tuple[str | None, str | None]:
        return self.files[name].runtime, self.files[name].reporter


class Spool:
    """One root's files, by name: the root, then the path in the sender's archive."""

    def __init__(self, root: str, writer: Writer, keep_text: bool) -> None:
        self._root, self._writer, self._keep_text = root, writer, keep_text
        self._files: dict[str, Spooled] = {}
        for row in self._stored_rows():
            about = (row[column] for column in Spooled._fields[1:])
            self._files[f"{root}/{row['path']}"] = Spooled(self._write(row["content"].encode()), *about)
        self._stored = set(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def add(self, name: str, record: Record) -> None:
        """Take a record, or raise why it holds no sealed stage file."""
        content = record.content
        if not (_PATH.fullmatch(record.path) and STAGE_FILE.fullmatch(name.rpartition("/")[2])):
            raise FormatError(name, "the record's `asz.file` is not the path of a stage file")
        if record.sha256 and sha256(content).hexdigest() != record.sha256.lower().removeprefix("sha256:"):
            raise FormatError(name, "the record's body does not match its `asz.file.digest`; send it again")
        file = unseal(content, name)
        if not self._keep_text:
            whole = file.decoded()
            content, _ = encode(without_text(whole.header), map(without_text, whole.frames))
        about = file.heading.conversation, file.heading.finished, file.digest, record.runtime, record.reporter
        self._files[name] = Spooled(self._write(content), *about)

    def release(self, name: str) -> None:
        os.unlink(self._files.pop(name).place)

    def folders(self) -> list[SpooledFolder]:
        grouped: dict[str, dict[str, Spooled]] = defaultdict(dict)
        for path, file in self._files.items():
            parent, _, name = path.rpartition("/")
            grouped[parent][name] = file
        folders = [SpooledFolder.holding(path, files, files=files) for path, files in grouped.items()]
        for folder in folders:
            if len(folder.closes) > 1:  # two senders used one path, and reading stops at a run with a gap
                folder.closes.sort(key=folder.lacks_files_of)
        return folders

    def save(self, settings: Settings) -> None:
        """Make the lake hold just the files that are still here, in one commit."""
        add: list[Staged] = []
        remove: list[DataFile] = []
        to_write = self._files.keys() - self._stored
        if self._stored - self._files.keys():
            from sjanalytics.lake.erasure import without_rows

            add, remove = without_rows(self._writer, {_TABLE: ("root", {self._root})})
            to_write = set(self._files)
        for rows in self._as_rows(sorted(to_write)):
            add += self._writer.stage_rows(_TABLE, rows)
        if add or remove:
            self._writer.commit(add, remove, settings=settings)

    def _write(self, content: bytes) -> str:
        place = self._writer.staging / f"spooled-{secrets.token_hex(8)}"
        try:
            place.write_bytes(content)
        except OSError as error:  # not to be taken for a fault of the export
            raise LakeError(f"Could not write to the lake at {self._writer.lake}: {error}.") from error
        return str(place)

    def _as_rows(self, names: list[str]) -> Iterator[list[WaitingFile]]:
        rows, size = [], 0
        for name in names:
            file, path = self._files[name], name.removeprefix(f"{self._root}/")
            content = Path(file.place).read_bytes()
            rows.append(WaitingFile(self._root, path, *file[1:], content.decode()))
            if (size := size + len(content)) >= _STAGED_BYTES:
                yield rows
                rows, size = [], 0
        yield rows

    def _stored_rows(self) -> Iterator[dict[str, Any]]:
        for stored in self._writer.manifest.files_of(_TABLE):
            import pyarrow.parquet as pq

            with pq.ParquetFile(str(self._writer.lake / stored.path)) as file:
                for batch in file.iter_batches(batch_size=64):
                    yield from (row for row in batch.to_pylist() if row["root"] == self._root)
