"""Lays the stage files that OpenTelemetry carried out in staging, where they are read as any run is."""

import re
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder, Unavailable
from sjanalytics.ingest.otlp_json import Record
from sjanalytics.lake.fields import without_text
from sjanalytics.sj import encode, parse
from sjanalytics.sj.files import check_size
from sjanalytics.sj.frames import Commit
from sjanalytics.sj.lines import DECODE_ERRORS, decoder
from sjanalytics.sj.reader import Unsealed, unseal


class Spooled(NamedTuple):
    """Where a file lies. `digest` is the one it came with, which a copy without its text no longer has."""

    place: str
    digest: str
    runtime: str | None
    reporter: str | None


@dataclass(slots=True)
class SpooledFolder(RunFolder):
    files: dict[str, Spooled]

    def path_of(self, name: str) -> str:
        return f"{self.path}/{name}"

    def open(self, name: str) -> Unsealed:
        if name not in self.files:
            raise Unavailable
        file = self.files[name]
        return msgspec.structs.replace(
            unseal(Path(file.place).read_bytes(), self.path_of(name)), digest=file.digest
        )

    def sender_of(self, name: str) -> tuple[str | None, str | None]:
        return self.files[name].runtime, self.files[name].reporter


class Spool:
    """The files of one root, by their path in the sender's archive."""

    def __init__(self, root: str, folder: Path, keep_text: bool) -> None:
        self._root, self._folder, self._keep_text = root, folder, keep_text
        self.files: dict[str, Spooled] = {}
        folder.mkdir()

    def name_of(self, path: str) -> str:
        """What messages and sightings call a file."""
        return f"{self._root}/{path}"

    def add(self, record: Record) -> None:
        """Take a record unless its file is here already, or raise why it cannot be one."""
        name, content = self.name_of(record.path[:1000]), record.content
        if record.path in self.files:
            return
        if not re.fullmatch(r"[^\x00-\x1f]{1,1000}\.sj", record.path):
            raise FormatError(name, "the record's `asz.file` is not the path of a .sj file")
        check_size(name, len(content))
        if record.sha256 and sha256(content).hexdigest() != record.sha256.lower().removeprefix("sha256:"):
            raise FormatError(name, "the record's body does not match its `asz.file.digest`")
        if self._keep_text:
            digest = (record.sha256 and _claimed_digest(content)) or unseal(content, name).digest
        else:
            file = parse(content, name)
            content, digest = (
                encode(without_text(file.header), map(without_text, file.frames))[0],
                file.digest,
            )
        self.put(record.path, content, digest, record.runtime, record.reporter)

    def put(self, path: str, content: bytes, digest: str, runtime: str | None, reporter: str | None) -> None:
        place = self._folder / str(len(self.files))
        place.write_bytes(content)
        self.files[path] = Spooled(str(place), digest, runtime, reporter)

    def folders(self) -> list[SpooledFolder]:
        grouped: dict[str, dict[str, Spooled]] = {}
        for path, file in self.files.items():
            folder, _, name = self.name_of(path).rpartition("/")
            grouped.setdefault(folder, {})[name] = file
        return [SpooledFolder.holding(folder, files, files=files) for folder, files in grouped.items()]


def _claimed_digest(content: bytes) -> str | None:
    """What a file's last line says. Whoever opens the file checks it."""
    with suppress(*DECODE_ERRORS):
        commit: Commit = decoder(Commit)(content[content.rfind(b"\n", 0, -1) + 1 :])
        return commit.digest
    return None
