"""Streams the rows of a JSON Lines, CSV or Parquet file, as people really save them.

No message quotes a row, because a row of jobs holds what people said.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings, table_scan
from sjanalytics.judging.documents import NOT_UTF8
from sjanalytics.judging.table_scan import MAX_ROW_BYTES, scan
from sjanalytics.lake.relations import literal

_HEAD_BYTES = 2**16
_TITLE_ROWS = 50

Row = dict[str, Any]


class CsvRow(Row):
    """A row whose values are all text, whatever they stand for."""


def read_rows(path: Path, required: Sequence[str], keep: Callable[[str], str] | None = None) -> Iterator[Row]:
    """Each row that is not empty, with its column names in the form `checked_at`.

    `keep` turns the SQL for the first required column into a condition, so that DuckDB passes over most rows.
    It only saves time: rows that fail it may come too, and a row may come twice.
    """
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise UsageError(f"{path} is a workbook or compressed. Save it as CSV, JSON Lines or Parquet.")
        encoding = json.detect_encoding(head)
        file = _File(path, encoding, head.decode(encoding, "replace"), required, keep)
        if head.startswith(b"PAR1"):
            yield from file.parquet_rows()
        elif re.match(r"\s*(```|(#|//).*\s+\{)", file.head):
            raise UsageError(f"{path} begins with a code fence or a comment. Leave only the rows.")
        elif re.match(r"\s*(\{|\[\s*[{\]])", file.head):
            yield from file.json_rows()
        elif file.head.strip():
            yield from file.csv_rows()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{path}: {NOT_UTF8}") from None


def _or_else(quick: Iterable[Any], thorough: Iterable[Any]) -> Iterator[Any]:
    """DuckDB refuses mixed line ends and lines of spaces. Python then reads the file, or names its fault."""
    try:
        yield from quick
    except UsageError:
        yield from thorough


@dataclass
class _File:
    path: Path
    encoding: str
    head: str
    required: Sequence[str]
    keep: Callable[[str], str] | None

    def parquet_rows(self) -> Iterator[Row]:
        source = table_scan.parquet(self.path)
        names = [spellings.key(name) for name, *_ in scan(self.path, f"describe from {source}")]
        self._check_names(names, self.required)
        return self._named(dict, names, self._scan(source, f"#{names.index(self.required[0]) + 1}::varchar"))

    def csv_rows(self) -> Iterator[Row]:
        skip, separator, names = self._header()
        self._check_names(names, self.required)
        cells: Iterable[Sequence[Any]] = self._cells(skip, separator, len(names))
        # DuckDB keeps the spaces after a separator, and can lose rows without a word when it skips a title.
        is_plain = skip == 1 and f"{separator} " not in self.head.splitlines()[0]
        if self.keep and is_plain and self.encoding.startswith("utf-8"):
            source = table_scan.csv_cells(self.path, separator, len(names))
            cells = _or_else(self._scan(source, f"#{names.index(self.required[0]) + 1}"), cells)
        return self._named(CsvRow, names, cells)

    def json_rows(self) -> Iterator[Row]:
        for where, text in self._json_texts():
            try:
                found = msgspec.json.decode(text, type=Row)
            except (msgspec.DecodeError, RecursionError):
                raise UsageError(
                    f"{self.path}{where}: a row is not a JSON object, or is nested too deeply."
                ) from None
            row = {spellings.key(name): value for name, value in found.items()}
            if len(row) < len(found):
                self._check_names([spellings.key(name) for name in found], ())
            if row:
                yield row

    def _json_texts(self) -> Iterable[tuple[str, Any]]:
        """Each object's place, where that is known, and its text. DuckDB reads JSON only as plain UTF-8."""
        first_line = re.split("[\r\n]", self.head.lstrip(), maxsplit=1)[0].rstrip()
        layout = "array" if first_line[0] == "[" else "unstructured" if first_line == "{" else "nd"
        lines = ((f", line {number}", it) for number, it in enumerate(self._lines(), 1) if it.strip())
        if self.encoding == "utf-8" and (self.keep or layout != "nd"):
            names = re.findall(r'"([\w -]+)"\s*:', self.head)
            spelt = next((it for it in names if spellings.key(it) == self.required[0]), self.required[0])
            source = table_scan.json_objects(self.path, layout)
            found = (("", text) for (text,) in self._scan(source, "json ->> " + literal(f'$."{spelt}"')))
            return _or_else(found, lines) if layout == "nd" else found
        if layout == "nd":
            return lines
        text = self.path.read_text(self.encoding)
        try:
            objects = msgspec.json.decode(text if layout == "array" else f"[{text}]", type=list[msgspec.Raw])
        except (msgspec.DecodeError, RecursionError):
            raise UsageError(f"{self.path}: this is not well-formed JSON.") from None
        return ((f", row {number}", it) for number, it in enumerate(objects, 1))

    def _header(self) -> tuple[int, str, list[str]]:
        """The first line that names the most required columns: its number, its separator and its names."""
        candidates = [
            (number, separator, [spellings.key(cell) for cell in cells])
            for number, line in enumerate(re.split(r"\r\n?|\n", self.head)[:_TITLE_ROWS], 1)
            for separator in ",;\t|"
            for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        ]
        return max(candidates, key=lambda candidate: len(set(self.required) & set(candidate[2])))

    def _cells(self, skip: int, separator: str, width: int) -> Iterator[list[str | None]]:
        csv.field_size_limit(MAX_ROW_BYTES)
        lines = islice(self._lines(), skip, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in filter(lambda cells: "".join(cells).strip(), reader):
                if len(cells) < width or "".join(cells[width:]).strip():
                    raise csv.Error(f"the row has {len(cells)} cells, but the header has {width}")
                yield [cell or None for cell in cells[:width]]
        except csv.Error as error:
            advice = "Look for a separator outside quotes, or an open quote."
            raise UsageError(f"{self.path}, line {skip + reader.line_num}: {error}. {advice}") from None

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, newline="") as stream:
            while line := stream.readline(MAX_ROW_BYTES + 1):
                if len(line) > MAX_ROW_BYTES:
                    raise UsageError(f"{self.path}: {table_scan.TOO_LONG}")
                yield line

    def _scan(self, source: str, first_column: str) -> Iterator[tuple[Any, ...]]:
        condition = self.keep(f"trim({first_column})") if self.keep else "true"
        untrimmed = f"regexp_matches({first_column}, '[[:cntrl:]]')"  # `trim` leaves tabs and line ends
        return scan(self.path, f"from {source} where {condition} or {untrimmed}")

    def _named(self, kind: type[Row], names: list[str], rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
        """Leaves out empty rows, and the header where joining files has repeated it."""
        for values in rows:
            row = kind(zip(names, values, strict=True))
            is_header = all(spellings.key(str(row[name])) == name for name in self.required[:2])
            if not is_header and any(str(value).strip() for value in values if value is not None):
                yield row

    def _check_names(self, names: Sequence[str], required: Sequence[str]) -> None:
        if missing := ", ".join(name for name in required if name not in names):
            raise UsageError(f"{self.path} has no column {missing}. It needs: {', '.join(required)}.")
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise UsageError(f"{self.path} has the column {twice[0][:40]} twice.")
