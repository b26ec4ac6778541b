"""Keeps `sj.duckdb`, which gives any DuckDB client the lake's views and macros.

The schema `stored` lists one commit's files, and the schema `main` holds everything else. Binding
`main` takes seconds, so it is done once, into a template that is the same for every lake. A commit
copies the template and fills in `stored`.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sjanalytics.errors import LakeError
from sjanalytics.lake import definitions, disk
from sjanalytics.lake.manifest import CATALOG, EMPTY, PRIVATE, Manifest
from sjanalytics.shipped import shipped

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STAMP = f"{PRIVATE}/catalog-stamp"
_OLDEST_CLIENT = "v1.0.0"
_MOVED = "This lake was moved or copied. Run `sjanalytics refresh --lake DIR` on it, then open it again."


def bring_up_to_date(lake: Path, manifest: Manifest, staging: Path) -> None:
    """Replace `sj.duckdb` unless it already shows this commit, in this place, with this version's SQL."""
    shown = [_code(), lake.as_posix(), manifest.files, manifest.outside.rejects, manifest.settings.timezone]

    def stamp() -> bytes:
        file = (lake / CATALOG).stat()  # so that one that was damaged or put back is replaced too
        return _digest([shown, file.st_size, file.st_mtime_ns]).encode()

    with suppress(OSError):
        if (lake / _STAMP).read_bytes() == stamp():
            return
    fresh = staging / CATALOG
    shutil.copyfile(template(lake, staging), fresh)
    with _changing(fresh) as db:
        _point(db, lake, manifest)
    disk.flush(fresh)
    with suppress(PermissionError):  # on Windows a client holds it; a later write will replace it
        disk.delete_flushed([lake / f"{CATALOG}.wal"])  # a client's changes to the file that goes
        os.replace(fresh, lake / CATALOG)
        disk.flush(lake)
        (lake / _STAMP).write_bytes(stamp())


def template(lake: Path, staging: Path) -> Path:
    """The catalog of an empty lake. It is kept in the user's cache folder, or failing that in the lake."""
    import duckdb
    from platformdirs import user_cache_path

    name = f"catalog-{_digest([_code(), duckdb.__version__])[:16]}.duckdb"
    shared, private = user_cache_path("sjanalytics") / name, lake / PRIVATE / name
    if existing := next(filter(os.path.exists, (shared, private)), None):
        return existing
    with _changing(staging / name) as db:
        db.execute("create schema stored")
        _point(db, None, EMPTY)
        _define(db)
    try:
        return disk.put_whole(shared, (staging / name).read_bytes())
    except OSError:
        return disk.put_whole(private, (staging / name).read_bytes())


@cache
def _code() -> str:
    """Changes whenever the template would."""
    package = Path(__file__).parents[1]
    declarations = [*package.glob("sj/frames/*.py"), *package.glob("lake/*.py")]
    return _digest([path.read_bytes() for path in sorted({*declarations, *shipped("sql").rglob("*.*")})])


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()


@contextmanager
def _changing(path: Path) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    from sjanalytics.lake.relations import connect, literal

    try:
        with connect() as db:
            db.execute(
                f"attach {literal(str(path))} as sj (storage_version '{_OLDEST_CLIENT}'); use sj; begin"
            )
            yield db
            db.execute("commit; checkpoint sj")
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise LakeError(f"The data is safe, but {CATALOG} could not be written: {error}") from error


def _point(db: "DuckDBPyConnection", lake: Path | None, manifest: Manifest) -> None:
    """Aim `stored` at a commit. Its views fail, rather than answer, from any other folder."""
    from sjanalytics.lake import relations
    from sjanalytics.lake.tables import TABLES

    home, moved = relations.literal(str((lake or Path()) / CATALOG)), f"error({relations.literal(_MOVED)})"
    # The first test works while a query is bound, before DuckDB misses the files of a moved lake.
    spill = "current_setting('temp_directory')"
    opened_elsewhere = f"{spill} like '%{CATALOG}.tmp' and {spill} != {home} || '.tmp'"
    at_home = f"exists (from duckdb_databases() where path = {home})"
    guard = f" where (select case when {at_home} then true else {moved} end)" if lake else ""

    db.execute(relations.create_settings(manifest))
    db.execute(f"create or replace view stored.rejects as {relations.select_rejects(manifest)}{guard}")
    for table in TABLES.values():
        files = relations.file_list(lake, manifest, table) if lake else None
        rows = relations.select_table(
            table, files and f"case when {opened_elsewhere} then {moved} else {files} end"
        )
        db.execute(f"create or replace view stored.{table.name} as {rows}{guard}")


def _define(db: "DuckDBPyConnection") -> None:
    """Create the schema `main`, with a comment on everything.

    DuckDB binds all that lies under a view or macro to create it. So each view is first an empty
    table, and the real ones replace those from the top down, each over tables alone.
    """
    from sjanalytics.lake.relations import REJECTS_DESCRIPTION, literal
    from sjanalytics.lake.tables import TABLES

    def comment(kind: str, name: str, text: str | None) -> str:
        return f"comment on {kind} {name} is {literal(text or '')};"

    views = {name: (f"from stored.{name}", table.description) for name, table in TABLES.items()}
    views["rejects"] = "from stored.rejects", REJECTS_DESCRIPTION
    db.execute("".join(f"create table {name} as {select};" for name, (select, _) in views.items()))
    for found in definitions.in_order(definitions.definitions()):
        if found.create_macro:
            kind = "macro" if found.is_function else "macro table"
            db.execute(f"{found.create_macro};{comment(kind, found.name, found.description)}")
        if found.is_view:
            views[found.name] = found.select, found.description
            db.execute(f"create table {found.name} as from ({found.select}) where false")

    listed = (
        "select table_name, list(column_name) from duckdb_columns() where schema_name = 'main' group by all"
    )
    columns = dict(db.execute(listed).fetchall())
    for name, (select, description) in reversed(views.items()):
        declared = (
            {column.name: column.description for column in TABLES[name].columns} if name in TABLES else {}
        )
        comments = (
            comment(
                "column",
                f'{name}."{column}"',
                declared.get(column) or definitions.describe_column(name, column),
            )
            for column in columns[name]
        )
        described = comment("view", name, description) + "".join(comments)
        db.execute(f"drop table {name}; create view {name} as {select};{described}")
