"""The SQL that presents one commit of a lake: its tables, its rejects and its settings."""

import glob
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sjanalytics.lake.manifest import Manifest
from sjanalytics.lake.tables import Table

if TYPE_CHECKING:
    import duckdb

REJECTS_DESCRIPTION = "One row per run or regroup that is refused at present."


def connect() -> "duckdb.DuckDBPyConnection":
    """An in-memory DuckDB that never downloads anything."""
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "parquet_metadata_cache": True,
            "python_enable_replacements": False,
        }
    )
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses to be told so.
    if connection.execute("select current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("set enable_progress_bar = false")
    return connection


def literal(text: str) -> str:
    """Text as a SQL string."""
    return "'" + text.replace("'", "''").replace("\0", "\\0") + "'"


def file_list(lake: Path, manifest: Manifest, table: Table) -> str | None:
    """A table's files as a SQL list. DuckDB takes every path as a pattern, so they are escaped."""
    folder = glob.escape(lake.as_posix())
    paths = [literal(f"{folder}/{file.path}") for file in manifest.files_of(table.name)]
    return f"[{', '.join(paths)}]" if paths else None


def select_table(table: Table, files: str | None) -> str:
    """A query for the rows in a list of files, with the table's columns even when there are none."""
    if files:
        return f"from read_parquet({files}, hive_partitioning = false)"
    columns = ", ".join(f'null::{column.sql_type} as "{column.name}"' for column in table.columns)
    return f"from (select {columns} where false)"


def select_rejects(manifest: Manifest) -> str:
    paths = ", ".join(literal(reject.path) for reject in manifest.outside.rejects)
    reasons = ", ".join(literal(reject.reason) for reject in manifest.outside.rejects)
    return f"from (select unnest([{paths}]::varchar[]) as path, unnest([{reasons}]::varchar[]) as reason)"


def create_settings(manifest: Manifest, as_of: datetime | None = None) -> str:
    """The macros through which the views learn the lake's time zone and the moment to answer for."""
    moment = literal(as_of.isoformat()) if as_of else "null"
    return (
        f"create or replace macro lake_zone() as {literal(manifest.settings.timezone)};"
        f"create or replace macro lake_as_of() as {moment}::timestamptz"
    )
