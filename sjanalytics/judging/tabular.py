"""Streams the rows of a JSON Lines, CSV or Parquet file, as people really save them.

No message quotes a row, because a row of jobs holds what people said.
"""

import csv
import glob
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings
from sjanalytics.lake.relations import connect, literal

MAX_ROW_BYTES = 16 * 2**20
_HEAD_BYTES = 2**16
_TITLE_ROWS = 50

Row = dict[str, Any]


class CsvRow(Row):
    """A row whose values are all text, whatever they stand for."""


def read_rows(path: Path, required: Sequence[str], keep: Callable[[str], str] | None = None) -> Iterator[Row]:
    """Each row that is not empty, with its column names in the form `checked_at`.

    `keep` turns the SQL for the first required column into a condition, so that DuckDB passes over most rows.
    """
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise UsageError(f"{path} is a workbook or a compressed file. Save it as CSV, JSON Lines or Parquet.")
    encoding = json.detect_encoding(head)
    text = head.decode(encoding, "replace")
    if not text.strip():
        return
    source = literal(glob.escape(path.resolve().as_posix()))
    try:
        with connect() as db:
            db.execute("set timezone = 'UTC'; set temp_directory = ''")  # nothing of the file goes to disk
            if head.startswith(b"PAR1"):
                yield from _columns(
                    db, f"read_parquet({source}, hive_partitioning = false)", path, required, keep
                )
            elif text.lstrip().startswith(("{", "[")):
                yield from _objects(
                    db, _json_source(db, path, source, encoding, text), text, path, required, keep
                )
            else:
                yield from _columns(
                    db, _csv_source(source, encoding, text, path, required), path, required, keep
                )
    except (duckdb.Error, UnicodeError) as error:
        raise UsageError(f"{path}{_fault(error)}") from None


def _columns(
    db: duckdb.DuckDBPyConnection,
    source: str,
    path: Path,
    required: Sequence[str],
    keep: Callable[[str], str] | None,
) -> Iterator[Row]:
    names = [spellings.key(name) for name in db.sql(f"from {source}").columns]
    _check_names(names, required, path)
    first = f"trim(#{names.index(required[0]) + 1}::varchar)"
    for values in _stream(db, f"from {source}" + (f" where {keep(first)}" if keep else "")):
        row = (CsvRow if source.startswith("read_csv") else dict)(zip(names, values, strict=True))
        is_header = (
            spellings.key(str(row[required[0]])) == required[0]
            and spellings.key(str(row[required[1]])) == required[1]
        )
        if not is_header and any(str(value).strip() for value in values if value is not None):
            yield row


def _objects(
    db: duckdb.DuckDBPyConnection,
    source: str,
    head: str,
    path: Path,
    required: Sequence[str],
    keep: Callable[[str], str] | None,
) -> Iterator[Row]:
    spelt = next(
        (name for name in re.findall(r'"([\w -]+)"\s*:', head) if spellings.key(name) == required[0]), ""
    )
    first = f"trim(json ->> {literal(f'$.{json.dumps(spelt or required[0])}')})"
    for (line,) in _stream(db, f"select json from {source}" + (f" where {keep(first)}" if keep else "")):
        try:
            found = msgspec.json.decode(line, type=Row)
        except (msgspec.DecodeError, RecursionError):
            raise UsageError(f"{path}: a row is not a JSON object, or is nested too deeply.") from None
        row = {spellings.key(name): value for name, value in found.items()}
        if len(row) < len(found):
            _check_names([spellings.key(name) for name in found], (), path)
        if row:
            yield row


def _stream(db: duckdb.DuckDBPyConnection, sql: str) -> Iterator[tuple[Any, ...]]:
    db.execute(sql)
    while rows := db.fetchmany(2048):
        yield from rows


def _json_source(db: duckdb.DuckDBPyConnection, path: Path, source: str, encoding: str, head: str) -> str:
    is_array = head.lstrip().startswith("[")
    if encoding == "utf-8":
        layout = (
            "array"
            if is_array
            else "newline_delimited"
            if "}" in head.lstrip().partition("\n")[0] or "\n" not in head
            else "unstructured"
        )
        return f"read_json_objects({source}, format = '{layout}', maximum_object_size = {MAX_ROW_BYTES}, hive_partitioning = false)"
    text = path.read_text(encoding)  # DuckDB reads JSON only as plain UTF-8
    db.execute(
        "create table lines as select unnest(?::varchar[])::json as json",
        [[text] if is_array else [line for line in text.split("\n") if line.strip()]],
    )
    return "(select unnest(json::json[]) as json from lines)" if is_array else "lines"


def _csv_source(source: str, encoding: str, head: str, path: Path, required: Sequence[str]) -> str:
    """The header is the first line that, cut at one of the usual separators, names the required columns."""
    lines = islice(re.split(r"\r\n|\r|\n", head), _TITLE_ROWS)
    candidates = [
        (
            number,
            separator,
            [
                spellings.key(cell)
                for cell in next(
                    csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True), []
                )
            ],
        )
        for number, line in enumerate(lines)
        for separator in ",;\t|"
    ]
    skip, separator, names = max(candidates, key=lambda candidate: len(set(required) & set(candidate[2])))
    _check_names(names, required, path)
    columns = ", ".join(
        f"{literal(name or f'unnamed_{index}')}: 'varchar'" for index, name in enumerate(names)
    )
    return (
        f"read_csv({source}, auto_detect = false, header = false, skip = {skip + 1}, columns = {{{columns}}}, "
        f"delim = {literal(separator)}, quote = '\"', escape = '\"', encoding = '{encoding.removesuffix('-sig').removesuffix('-le')}', "
        f"max_line_size = {MAX_ROW_BYTES}, hive_partitioning = false)"
    )


def _check_names(names: Sequence[str], required: Sequence[str], path: Path) -> None:
    if missing := [name for name in required if name not in names]:
        raise UsageError(f"{path} has no column {', '.join(missing)}. It needs: {', '.join(required)}.")
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise UsageError(f"{path} has the column {twice[0][:40]} twice.")


def _fault(error: Exception) -> str:
    """Where and what, without the text that DuckDB's own message quotes."""
    message = str(error)
    place = re.search(r"(?:Error on Line:|in line|in record/value) (\d+)", message)
    where = f", line {place[1]}" if place else ""
    if isinstance(error, UnicodeError) or re.search("Invalid unicode|invalid UTF-8|invalid utf-8", message):
        return f"{where}: this is not UTF-8 text. Save it as UTF-8."
    if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        return f"{where}: the row has {counts[2]} cells, but the header has {counts[1]}."
    if re.search("maximum_object_size|Maximum line size", message):
        return f"{where}: a row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB."
    return f"{where}: this is not well-formed JSON Lines, CSV or Parquet. Look for an open quote or mixed line ends."
