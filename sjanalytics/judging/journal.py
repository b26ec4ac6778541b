"""Keeps an agent's verdicts safe between a judge's calls and the lake's commit.

A row is flushed here before its call is made, as an error that costs the worst, and again with the answer.
Whenever the process dies, the next command finds what it must record, and charges it. The lake's own lock
is taken only to commit, so a slow judge never holds up a refresh.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from sjanalytics.errors import LakeError
from sjanalytics.judging.agents import short_digest
from sjanalytics.judging.forgetting import Forgotten
from sjanalytics.lake import alerts, commit, disk, manifest
from sjanalytics.lake.erasure import remnant
from sjanalytics.lake.manifest import PRIVATE
from sjanalytics.lake.records import AlertEvent, AuditEntry, Sample
from sjanalytics.lake.session import Session
from sjanalytics.lake.tables import TABLES
from sjanalytics.text import counted

_KEYS = {"anchors": ("anchor_set", "set_version", "check_id", "anchor"), "samples": ("agent", "job_digest")}
_STORED = {
    "anchors": "select anchor_set, set_version, check_id, anchor from anchors",
    "samples": "select agent, job_digest from samples union all select agent, job_digest from erased_samples",
}


class Journal:
    def __init__(self, lake: Path, path: Path) -> None:
        self.lake, self._path = lake, path
        self.opened: list[AlertEvent] = []

    def write(self, table: str, *rows: msgspec.Struct) -> None:
        """Add rows, each in the place of an earlier one with its key."""
        is_new = not self._path.exists()
        with self._path.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines([(table, row) for row in rows]))
            file.flush()
            os.fsync(file.fileno())
        if is_new:
            disk.flush(self._path.parent)

    def commit(self) -> None:
        """Move the rows into the lake, except those that an interrupted commit has put there."""
        if not self._path.exists():
            return
        with commit.writing(self.lake) as writer, closing(Session(self.lake)) as session:
            new: dict[str, list[Any]] = {"samples": []}
            for table, rows in self._read().items():
                stored = set(session.rows(_STORED[table]))
                new[table] = [row for key, row in rows.items() if key not in stored]
            new["audit"] = _same_model_entries([row for rows in new.values() for row in rows])
            # Something may have been forgotten while the judge was at work.
            forgotten = Forgotten.of(session)
            judged, new["samples"], new["erased_samples"] = new["samples"], [], []
            for row in judged:
                if forgotten.covers(row.subject_digests, row.finished_at):
                    new["erased_samples"].append(remnant(row))
                else:
                    new["samples"].append(row)
            writer.commit([file for table, rows in new.items() for file in writer.stage_rows(table, rows)])
            self.opened += alerts.record_due(writer)
            self._path.unlink()

    def pending(self, table: str) -> list[Any]:
        """A table's rows that are not committed yet."""
        with suppress(FileNotFoundError):
            return list(self._read().get(table, {}).values())
        return []

    def _read(self) -> dict[str, dict[tuple[Any, ...], Any]]:
        tables: dict[str, dict[tuple[Any, ...], Any]] = {}
        for line in self._path.read_bytes().splitlines():
            # A crash can tear a line. Its call was then never made, or is charged by an earlier line.
            with suppress(msgspec.DecodeError):
                table, raw = msgspec.json.decode(line, type=tuple[str, msgspec.Raw])
                row = msgspec.json.decode(raw, type=TABLES[table].row)
                tables.setdefault(table, {})[tuple(getattr(row, name) for name in _KEYS[table])] = row
        return tables


def _same_model_entries(rows: list[Any]) -> list[AuditEntry]:
    verdicts = Counter(
        (row.agent if isinstance(row, Sample) else row.anchor_set, row.model or row.judge)
        for row in rows
        if row.is_same_model and row.verdict != "error"
    )
    return [
        AuditEntry(datetime.now(UTC), "judge_same_model", agent, f"{counted(count, 'verdict')} by {model}")
        for (agent, model), count in verdicts.items()
    ]


def journal_path(lake: Path, agent: str) -> Path:
    return lake / PRIVATE / f"journal-{short_digest(agent.lower())}.jsonl"


def commit_abandoned(lake: Path) -> None:
    """Commit the journals that dead commands left, so that an erasure finds all there is."""
    for path in (lake / PRIVATE).glob("journal-*.jsonl"):
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
            Journal(lake, path).commit()


@contextmanager
def judging(lake: Path, agent: str) -> Iterator[Journal]:
    """Hold the right to spend an agent's budget. What a dead command left is committed first."""
    if manifest.is_vacant(lake):
        with commit.writing(lake, create=True):
            pass
    manifest.load(lake)
    path = journal_path(lake, agent)
    path.parent.mkdir(exist_ok=True)
    try:
        with FileLock(path.with_suffix(".lock"), timeout=commit.LOCK_WAIT_SECONDS):
            journal = Journal(lake, path)
            journal.commit()
            try:
                yield journal
            finally:
                journal.commit()
    except Timeout:
        raise LakeError(f"Another command is judging for {agent}. Try again when it has finished.") from None
