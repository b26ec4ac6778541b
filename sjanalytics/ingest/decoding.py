"""Collects the lines of one frame type, and decodes them together into columns."""

from math import ceil
from typing import Any

from msgspec.structs import replace

from sjanalytics.lake.arrow import Columns
from sjanalytics.sj.frames import Achievement, Commit, Finding, Header
from sjanalytics.sj.lines import TYPES
from sjanalytics.sj.quick import decode_all, quick_decoder

_PIECE_BYTES = 1_000_000  # smaller pieces take more calls, and larger ones leave the CPU's cache


class LikeLines:
    """Lines of one type. They are numbered from 0 as they come, and so are the rows made of the good ones."""

    def __init__(self, kind: type, keep_text: bool) -> None:
        self.rows = Columns(kind, keep_text)
        self.bad_lines: list[int] = []
        self.findings = Columns(Finding, keep_text) if kind is Achievement else None
        self.rows_of_findings: list[int] = []
        self._kind = kind
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0
        self._row_count = 0

    def extend(self, lines: list[bytes]) -> None:
        self._waiting += lines
        self._waiting_bytes += sum(map(len, lines))
        if self._waiting_bytes >= _PIECE_BYTES:
            self.decode()

    def decode(self) -> None:
        """Decode the lines that wait."""
        waiting, pieces = self._waiting, max(self._waiting_bytes // _PIECE_BYTES, 1)
        self._waiting, self._waiting_bytes = [], 0
        step = ceil(len(waiting) / pieces)
        for start in range(0, len(waiting), step or 1):
            self._add(*decode_all(self._kind, waiting[start : start + step]))

    def _add(self, rows: list[Any], bad: list[int]) -> None:
        self.bad_lines += [self._row_count + len(self.bad_lines) + index for index in bad]
        if self._kind is Header:
            rows = [replace(row, goals=row.goals_file) if row.labels else row for row in rows]
        if self.findings:
            findings = []
            for number, achievement in enumerate(rows, self._row_count):
                for finding in achievement.findings:
                    findings.append(replace(finding, target=finding.target or achievement.target))
                    self.rows_of_findings.append(number)
            self.findings.extend(findings)
        self.rows.extend(rows)
        self._row_count += len(rows)


def prepare() -> None:
    """Derive every type's decoder and columns ahead of their first use."""
    for kind in TYPES:
        if kind not in (None, Commit):
            quick_decoder(kind)
            Columns(kind)
