"""Has DuckDB read a file of rows, which passes over the unwanted ones far faster than Python could."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from sjanalytics.errors import UsageError
from sjanalytics.judging.documents import NOT_UTF8
from sjanalytics.lake.relations import connect, literal

MAX_ROW_BYTES = 16 * 2**20
TOO_LONG = f"a row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB."


def parquet(path: Path) -> str:
    return _call("read_parquet", path)


def json_objects(path: Path, layout: str) -> str:
    return _call("read_json_objects", path, f"format = '{layout}'", f"maximum_object_size = {MAX_ROW_BYTES}")


def csv_cells(path: Path, separator: str, width: int) -> str:
    columns = ", ".join(f"cell_{index}: 'varchar'" for index in range(width))
    dialect = f"delim = {literal(separator)}, quote = '\"', escape = '\"', max_line_size = {MAX_ROW_BYTES}"
    layout = f"auto_detect = false, header = true, columns = {{{columns}}}"
    return _call("read_csv", path, dialect, layout)


def scan(path: Path, sql: str) -> Iterator[tuple[Any, ...]]:
    """The rows of a query of the file at `path`."""
    try:
        with connect() as db:
            db.execute("set timezone = 'UTC'; set temp_directory = ''")  # nothing of the file goes to disk
            db.execute(sql)
            while rows := db.fetchmany(2048):
                yield from rows
    except duckdb.Error as error:
        place = re.search(r"(?:in line|in record/value) (\d+)", str(error))
        raise UsageError(f"{path}{f', line {place[1]}' if place else ''}: {_fault(str(error))}") from None


def _call(function: str, path: Path, *options: str) -> str:
    source = literal(glob.escape(path.resolve().as_posix()))
    return f"{function}({', '.join([source, *options])}, hive_partitioning = false)"


def _fault(message: str) -> str:
    """What is wrong, without the text that DuckDB's own message quotes."""
    if re.search("invalid (unicode|utf-8)", message, re.IGNORECASE):
        return NOT_UTF8
    if "maximum_object_size" in message:
        return TOO_LONG
    return "this is not well-formed JSON or Parquet. Is the file cut short?"
