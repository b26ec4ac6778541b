"""The object that analysts hold."""

import os
from datetime import UTC, date
from pathlib import Path
from typing import Self

import polars as pl
import polars.selectors as cs

from sjanalytics.lake import manifest, times
from sjanalytics.lake.asking import one_of
from sjanalytics.lake.conversation import Conversation, conversation_of
from sjanalytics.lake.definitions import definitions
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.html import render
from sjanalytics.lake.judge_questions import JudgeQuestions
from sjanalytics.lake.questions import Questions
from sjanalytics.lake.session import Parameters, Session
from sjanalytics.lake.status import Status, status_of
from sjanalytics.lake.tables import TABLES


class Lake(Questions, JudgeQuestions):
    """An open lake. Each answer comes from one whole commit, the latest when it is asked.

    See `Questions` for the arguments that its methods share.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, as_of: str | date | None = None) -> None:
        self.path: Path = manifest.locate(path)
        zone = manifest.load(self.path).settings.timezone
        self.as_of = None if as_of is None else times.moment(as_of, zone)
        self.session = Session(self.path, self.as_of)

    def sql(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        """Run DuckDB SQL over the lake's tables, views and macros.

        >>> lake.sql("from counted_targets where class = ?", ["reverted"])  # doctest: +SKIP
        """
        return self.session.run(query, parameters, as_frame)

    def scan(self, table: str) -> pl.LazyFrame:
        """A table as a lazy frame, fixed at the present commit. A view is computed at once."""
        views = [name for name, definition in definitions().items() if definition.is_view]
        one_of("table", table, [*TABLES, "rejects", *views], most=200)
        files = [self.path / file.path for file in self.session.manifest.files_of(table)]
        if not files:
            return self.sql(f"from {table}").lazy()
        rows = pl.scan_parquet(files, glob=False, hive_partitioning=False)
        if self.as_of:
            rows = rows.filter(pl.col(TABLES[table].time) <= self.as_of.astimezone(UTC))
        return rows.with_columns(cs.datetime().dt.convert_time_zone(self.session.manifest.settings.timezone))

    def conversation(self, id: str) -> Conversation:
        """One conversation's runs, targets, criteria, costs and findings. The start of its id is enough."""
        return conversation_of(self.session, id)

    def status(self) -> Status:
        """Runs, time span, waiting and rejected runs, and the last refresh."""
        return self.session.consistently(lambda: status_of(self.session))

    def close(self) -> None:
        """Free the memory that holds this lake's cached views."""
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_html_(self) -> str:
        return render("lake.html", status=self.status(), as_of=self.as_of)

    def __repr__(self) -> str:
        as_of = f", as_of={self.as_of.isoformat()!r}" if self.as_of else ""
        return f"Lake({str(self.path)!r}{as_of})"


def open(path: str | os.PathLike[str] | None = None, *, as_of: str | date | None = None) -> Lake:
    """Open the lake at `path`, else at `$SJANALYTICS_LAKE`, else at `./lake`.

    `as_of` hides what was judged after a moment, so that an earlier report can be made again.
    """
    return Lake(path, as_of)
