"""Lists the tables and views and their columns, from the declarations, for `describe` and the reference."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.lake import manifest
from sjanalytics.lake.definitions import definitions, describe_column
from sjanalytics.lake.fields import Field
from sjanalytics.lake.relations import REJECTS_DESCRIPTION
from sjanalytics.lake.session import Session
from sjanalytics.lake.tables import TABLES


class Relation(NamedTuple):
    name: str
    kind: str
    meaning: str


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


def relations() -> list[Relation]:
    """The views, then the tables, each in order of name."""
    views = [Relation(it.name, "view", it.description) for it in definitions().values() if it.is_view]
    tables = [Relation(it.name, "table", " ".join(it.description.split())) for it in TABLES.values()]
    return [*sorted([*views, Relation("rejects", "view", REJECTS_DESCRIPTION)]), *sorted(tables)]


def columns_of(name: str) -> list[Column]:
    """The columns of the table or view that a person has named."""
    name, names = name.strip().lower(), [relation.name for relation in relations()]
    if name in TABLES:
        return declared_columns(TABLES[name].columns)
    if name in names:
        with empty_lake() as session:
            return view_columns(session, name)
    if macro := definitions().get(name):
        raise UsageError(f"{name} is a macro, not a view. Call it in a query as {name}({macro.arguments}).")
    guess = f" Did you mean {' or '.join(similar)}?" if (similar := get_close_matches(name, names)) else ""
    raise UsageError(f"There is no table or view {name!r}.{guess} `sjanalytics describe` lists them all.")


def declared_columns(fields: Iterable[Field]) -> list[Column]:
    return [Column(field.name, _short_type(field), field.description) for field in fields]


def view_columns(session: Session, view: str) -> list[Column]:
    described = session.rows(f"select column_name, lower(column_type) from (describe {view})")
    return [
        Column(
            name,
            "struct[]"
            if kind.startswith("struct")
            else kind.replace("timestamp with time zone", "timestamptz"),
            describe_column(view, name) or "",
        )
        for name, kind in described
    ]


@contextmanager
def empty_lake() -> Iterator[Session]:
    """Views have the same columns in every lake, and here they cost nothing to compute."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, manifest.MANIFEST).write_bytes(msgspec.json.encode(manifest.EMPTY))
        with closing(Session(Path(folder))) as session:
            yield session


def _short_type(field: Field) -> str:
    if field.kind == "list":
        return f"{_short_type(field.children[0])}[]"
    return field.declaration.__name__ if field.kind == "struct" else field.sql_type
