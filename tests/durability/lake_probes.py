"""Looks at a lake from outside, and gets between a writer and its disk."""

import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from sjanalytics.lake.session import Session

LEDGER_ONLY = {"without": ("targets", "achievement", "subtasks", "efficiency")}
_TABLES = ("headers", "costs", "sightings")
_STEPS = [(os, "fsync"), (os, "replace"), (os, "unlink"), (os, "mkdir"), (shutil, "copyfile")]
_STEPS += [(Path, "write_bytes"), (pq.ParquetWriter, "write_table")]


def state(lake):
    """The run of every row in three tables, as one query sees them."""
    rows = " union all ".join(f"select '{table}', run_id from {table}" for table in _TABLES)
    with closing(Session(lake)) as session:
        return sorted(session.rows(rows))


def globbed_state(lake):
    """The same from the Parquet files, with no regard for the manifest."""
    files = [(table, file) for table in _TABLES for file in lake.glob(f"{table}/*/*")]
    return sorted((table, row["run_id"]) for table, file in files for row in rows_in(file))


def rows_in(file):
    with pq.ParquetFile(file) as source:
        return source.read().to_pylist()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def files_holding(lake, text):
    """The files that have a text in their name, their bytes or, decompressed, their rows."""
    return [
        path.as_posix()
        for path, data in contents(lake).items()
        if text in str(path)
        or text.encode() in data
        or (data.startswith(b"PAR1") and text in str(rows_in(lake / path)))
    ]


def bare(lake, sql):
    with duckdb.connect(lake / "sj.duckdb", read_only=True) as client:
        return client.execute(sql).fetchall()


@contextmanager
def before_each_step(hook):
    """Call `hook(name, *arguments)` before each write, flush, rename and deletion, except its own."""
    is_inside = False

    def hooked(name, real):
        def step(*arguments, **options):
            nonlocal is_inside
            if not is_inside:
                is_inside = True
                try:
                    hook(name, *arguments)
                finally:
                    is_inside = False
            return real(*arguments, **options)

        return step

    real_open = Path.open

    def opened(path, mode="r", *arguments, **options):
        file = real_open(path, mode, *arguments, **options)
        if mode == "wb":  # the file is there, and empty
            try:
                hooked("write", lambda _: None)(path)
            except OSError:
                file.close()
                raise
        return file

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in _STEPS:
            patch.setattr(owner, name, hooked(name, getattr(owner, name)))
        patch.setattr(Path, "open", opened)
        yield
