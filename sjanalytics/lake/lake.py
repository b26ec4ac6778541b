"""The object that analysts hold."""

import os
from datetime import date
from pathlib import Path
from typing import Self

import polars as pl

from sjanalytics.lake import manifest, times
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.session import Parameters, Session
from sjanalytics.lake.status import Status, status_of


class Lake:
    """An open lake. Each answer comes from one whole commit, the latest when it is asked."""

    def __init__(self, path: str | os.PathLike[str] | None = None, as_of: str | date | None = None) -> None:
        self.path: Path = manifest.locate(path)
        zone = manifest.load(self.path).settings.timezone
        self.as_of = None if as_of is None else times.moment(as_of, zone)
        self._session = Session(self.path, self.as_of)

    def sql(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        """Run DuckDB SQL over the lake's tables, views and macros.

        >>> lake.sql("from counted_targets where class = ?", ["reverted"])  # doctest: +SKIP
        """
        return self._session.run(query, parameters, as_frame)

    def status(self) -> Status:
        """Runs, time span, waiting and rejected runs, and the last refresh."""
        return status_of(self._session)

    def close(self) -> None:
        """Free the memory that holds this lake's cached views."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        as_of = f", as_of={self.as_of.isoformat()!r}" if self.as_of else ""
        return f"Lake({str(self.path)!r}{as_of})"


def open(path: str | os.PathLike[str] | None = None, *, as_of: str | date | None = None) -> Lake:
    """Open the lake at `path`, else at `$SJANALYTICS_LAKE`, else at `./lake`.

    `as_of` hides what was judged after a moment, so that an earlier report can be made again.
    """
    return Lake(path, as_of)
