"""An in-memory DuckDB that follows a lake from commit to commit."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from sjanalytics.errors import LakeError, UsageError
from sjanalytics.lake import definitions, manifest, relations
from sjanalytics.lake.tables import TABLES

T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any] | None

_LISTS_THE_CATALOG = {
    "show",
    "pragma",
    "information_schema",
    "duckdb_views",
    "duckdb_columns",
    "duckdb_functions",
}
# DuckDB guesses filtered Parquet to be a hundred times smaller than it is, and then joins the wrong
# way round. The cached views name the larger side first.
_AS_WRITTEN = (
    "set preserve_insertion_order = false; set disabled_optimizers = "
    "'join_order,build_side_probe_side,join_filter_pushdown,compressed_materialization'"
)


class Session:
    """Runs each query on one whole commit. Views are defined when a query first names them."""

    def __init__(self, lake: Path, as_of: datetime | None = None) -> None:
        self.lake, self.as_of = lake, as_of
        self.lock = threading.RLock()
        self._db = relations.connect()
        self._defined: set[str] = set()
        self._stamp: bytes | None = None
        self._changes = 0
        self._manifest = manifest.EMPTY
        self._follow()

    @property
    def manifest(self) -> manifest.Manifest:
        """The latest commit."""
        with self.lock:
            self._follow()
            return self._manifest

    def run(self, sql: str, parameters: Parameters, fetch: Callable[[duckdb.DuckDBPyRelation], T]) -> T:
        """Run SQL and fetch its whole result, again if a commit takes a file away meanwhile."""
        with self.lock:
            self._follow()
            while True:
                try:
                    self._define(definitions.words_in(sql))
                    if (result := self._db.sql(sql, params=parameters)) is None:
                        raise UsageError("The query is empty.")
                    return fetch(result)
                except duckdb.Error as error:
                    if self._follow():
                        continue
                    if any(file.path in str(error).replace("\\", "/") for file in self._manifest.files):
                        hint = "Run `sjanalytics status --verify` to find the files that are damaged."
                        raise LakeError(f"{str(error).splitlines()[0]}\n{hint}") from None
                    raise UsageError(self._explained(error)) from None

    def consistently(self, read: Callable[[], T]) -> T:
        """Call a function that runs several queries, again if they did not all see the same data."""
        with self.lock:
            while True:
                self._follow()
                before, result = self._changes, read()
                if self._changes == before:
                    return result

    def rows(self, sql: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        return self.run(sql, parameters, duckdb.DuckDBPyRelation.fetchall)

    def close(self) -> None:
        self._db.close()

    def _explained(self, error: duckdb.Error) -> str:
        """DuckDB's message, whose guess at a misspelt name knows only the views defined so far."""
        message = str(error)
        if isinstance(error, duckdb.CatalogException) and message.startswith("Catalog Error: Table"):
            views = [name for name, found in definitions.definitions().items() if found.is_view]
            wanted = re.search(r"name \W?(\w+)", message)
            similar = get_close_matches(wanted[1].lower() if wanted else "", [*TABLES, "rejects", *views])
            guess = f" Did you mean {' or '.join(similar)}?" if similar else ""
            return f"{message.splitlines()[0]}{guess} `sjanalytics describe` lists them all."
        if re.search("Can only (delete from|update) base table|is not an? table", message):
            return "A query cannot change the lake. To remove rows, use `sjanalytics forget`."
        return message

    def _follow(self) -> bool:
        """Move to the latest commit. Says whether that changed what queries see."""
        try:
            stamp = (self.lake / manifest.MANIFEST).read_bytes()
        except OSError:
            stamp = None
        if stamp is not None and stamp == self._stamp:
            return False
        old, new = self._manifest, manifest.load(self.lake)
        is_first, self._manifest, self._stamp = self._stamp is None, new, stamp
        if not is_first and (old.files, old.outside.rejects, old.settings) == (
            new.files,
            new.outside.rejects,
            new.settings,
        ):
            return False
        drops = "".join(f"drop view if exists {name};" for name in self._defined)
        self._defined.clear()
        self._changes += 1
        zone = relations.literal(new.settings.timezone)
        self._db.execute(f"{drops} set timezone = {zone}; {relations.create_settings(new, self.as_of)}")
        return True

    def _define(self, words: set[str]) -> None:
        if words & _LISTS_THE_CATALOG:
            words = {*TABLES, "rejects", *definitions.definitions()}
        needed = [found for found in definitions.in_order(words) if found.name not in self._defined]
        words = words.union(*(found.mentions for found in needed)) - self._defined
        for name in words & TABLES.keys():
            table = TABLES[name]
            rows = relations.select_table(table, relations.file_list(self.lake, self._manifest, table))
            self._create(name, rows + (f" where {table.time} <= lake_as_of()" if self.as_of else ""))
        if "rejects" in words:
            self._create("rejects", relations.select_rejects(self._manifest))
        for definition in needed:
            if definition.create_macro:
                self._db.execute(definition.create_macro)
            if definition.is_view:
                self._create(definition.name, definition.select, definition.is_cached)
            self._defined.add(definition.name)

    def _create(self, name: str, select: str, is_cached: bool = False) -> None:
        if is_cached:
            try:
                self._db.execute(_AS_WRITTEN)
                self._db.register(name, self._db.sql(select).materialize())
            finally:
                self._db.execute("reset disabled_optimizers; reset preserve_insertion_order")
        else:
            self._db.execute(f"create view {name} with (defer_binding) as {select}")
        self._defined.add(name)
