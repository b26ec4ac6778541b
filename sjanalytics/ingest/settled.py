"""Remembers which files a refresh need not open again.

asz names a file by its digest, so a name that was true once stands for the content, whatever the
modification time says. This is only a cache: without it a refresh reads each close once more.
"""

from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from sjanalytics.lake.manifest import PRIVATE, Manifest

_FILE = f"{PRIVATE}/settled"
_Stored = tuple[tuple[int, ...], set[bytes]]


class Settled:
    """The paths of closes and regroups, and the digests of OpenTelemetry's lines, that are dealt with."""

    def __init__(self, lake: Path, manifest: Manifest) -> None:
        self._file = lake / _FILE
        self._fingerprints: set[bytes] = set()
        with suppress(OSError, msgspec.DecodeError):
            state, fingerprints = msgspec.msgpack.decode(self._file.read_bytes(), type=_Stored)
            if state == _state(manifest):
                self._fingerprints = fingerprints
        self._saved = len(self._fingerprints), _state(manifest)

    def __contains__(self, path: str) -> bool:
        return bool(self._fingerprints) and _fingerprint(path) in self._fingerprints

    def add(self, path: str) -> None:
        self._fingerprints.add(_fingerprint(path))

    def save(self, manifest: Manifest) -> None:
        """Call this once all that was added is committed. A torn file fails to decode, and is ignored."""
        if (len(self._fingerprints), _state(manifest)) != self._saved:
            with suppress(OSError):
                self._file.write_bytes(msgspec.msgpack.encode((_state(manifest), self._fingerprints)))


def _state(manifest: Manifest) -> tuple[int, ...]:
    """Changes whenever a run is added or lost, so that a restored or rebuilt lake drops the cache."""
    return tuple(map(manifest.rows_of, ("headers", "sightings", "waiting_files", "forgotten")))


def _fingerprint(path: str) -> bytes:
    return blake2b(path.encode(errors="backslashreplace"), digest_size=16).digest()
