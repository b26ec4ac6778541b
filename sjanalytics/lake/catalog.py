"""Keeps `sj.duckdb`, which gives any DuckDB client the lake's views and macros.

The schema `stored` lists one commit's files, and the schema `main` holds everything else. Binding
`main` is slow, so a commit copies the file and replaces only `stored`.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sjanalytics import __version__
from sjanalytics.errors import LakeError
from sjanalytics.lake import definitions, disk
from sjanalytics.lake.manifest import CATALOG, EMPTY, PRIVATE, Manifest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STAMP = f"{PRIVATE}/catalog-stamp"
_OLDEST_CLIENT = "v1.0.0"
_MOVED = "This lake was moved or copied. Run `sjanalytics refresh --lake DIR` on it, then open it again."


def bring_up_to_date(lake: Path, manifest: Manifest, staging: Path) -> None:
    """Replace `sj.duckdb` unless it already shows this commit, in this place, with this version's SQL."""
    code = _digest([__version__, *(path.read_bytes() for path in definitions.files())])
    state = _digest([lake.as_posix(), manifest.files, manifest.rejects, manifest.settings.timezone])
    stamp = _read_stamp(lake)
    if stamp == [code, state]:
        return
    fresh = staging / CATALOG
    if stamp[:1] == [code]:
        shutil.copyfile(lake / CATALOG, fresh)
    _write(fresh, lake, manifest)
    disk.flush(fresh)
    with suppress(PermissionError):  # on Windows a client holds it; a later write will replace it
        os.replace(fresh, lake / CATALOG)
        (lake / _STAMP).write_text(f"{code} {state} {_identity(lake)}")


def discard(lake: Path) -> None:
    """Have the next catalog made from nothing, so that no byte of this one lives on in it."""
    (lake / _STAMP).unlink(missing_ok=True)


def _read_stamp(lake: Path) -> list[str]:
    """The digests of the catalog's code and state, unless a client has changed the file since."""
    with suppress(OSError, ValueError):
        code, state, identity = (lake / _STAMP).read_text().split()
        if identity == _identity(lake):
            return [code, state]
    return []


def _identity(lake: Path) -> str:
    status = (lake / CATALOG).stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def _write(path: Path, lake: Path, manifest: Manifest) -> None:
    import duckdb

    from sjanalytics.lake.relations import connect, literal

    is_new = not path.exists()
    try:
        with connect() as db:
            db.execute(f"attach {literal(str(path))} as sj (storage_version '{_OLDEST_CLIENT}'); use sj; begin")
            if is_new:
                db.execute("create schema stored")
                _point(db, None, EMPTY)
                _define(db)
            _point(db, lake, manifest)
            db.execute("commit; checkpoint sj")
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise LakeError(f"The data is committed, but {lake / CATALOG} could not be written: {error}") from error


def _point(db: "DuckDBPyConnection", lake: Path | None, manifest: Manifest) -> None:
    """Aim `stored` at a commit. Its views fail, rather than answer, from any other folder."""
    from sjanalytics.lake import relations
    from sjanalytics.lake.tables import TABLES

    home, moved = relations.literal(str((lake or Path()) / CATALOG)), f"error({relations.literal(_MOVED)})"
    # The first test works while a query is bound, before DuckDB misses the files of a moved lake.
    spill = "current_setting('temp_directory')"
    opened_elsewhere = f"{spill} like '%{CATALOG}.tmp' and {spill} != {home} || '.tmp'"
    at_home = f"exists (from duckdb_databases() where path = {home})"
    guard = f" where (select if({at_home}, true, {moved}))" if lake else ""

    db.execute(relations.create_settings(manifest))
    db.execute(f"create or replace view stored.rejects as {relations.select_rejects(manifest)}{guard}")
    for table in TABLES.values():
        files = lake and relations.file_list(lake, manifest, table)
        rows = relations.select_table(table, files and f"if({opened_elsewhere}, {moved}, {files})")
        db.execute(f"create or replace view stored.{table.name} as {rows}{guard}")


def _define(db: "DuckDBPyConnection") -> None:
    from sjanalytics.lake.relations import REJECTS_DESCRIPTION, literal
    from sjanalytics.lake.tables import TABLES

    def comment(kind: str, name: str, text: str | None) -> str:
        return f"comment on {kind} {name} is {literal(text or '')};"

    statements = [f"create view {name} as from stored.{name};" for name in (*TABLES, "rejects")]
    statements.append(comment("view", "rejects", REJECTS_DESCRIPTION))
    for table in TABLES.values():
        statements.append(comment("view", table.name, table.description))
        statements += [comment("column", f'{table.name}."{c.name}"', c.description) for c in table.columns]
    for definition in definitions.in_order(definitions.definitions()):
        if definition.create_macro:
            kind = "macro" if definition.is_function else "macro table"
            statements += [f"{definition.create_macro};", comment(kind, definition.name, definition.description)]
        if definition.is_view:
            statements.append(f"create view {definition.name} as {definition.select};")
            statements.append(comment("view", definition.name, definition.description))
    db.execute("".join(statements))

    undescribed = "select table_name, column_name from duckdb_columns() where not internal"
    db.execute(
        "".join(
            comment("column", f'{view}."{column}"', definitions.describe_column(view, column))
            for view, column in db.execute(f"{undescribed} and schema_name = 'main' and comment is null").fetchall()
        )
    )
