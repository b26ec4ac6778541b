"""The kinds of root: a folder, a URL, or an OpenTelemetry Collector's files."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sjanalytics.errors import UsageError
from sjanalytics.ingest.folders import RunFolder, check_root, find_runs
from sjanalytics.lake.manifest import Reject, absolute

if TYPE_CHECKING:
    from sjanalytics.ingest.load import Load

OTLP = "otlp:"
_URL = re.compile(r"[a-zA-Z][\w+.:-]+://")
_SECRET = re.compile(r"://[^/@]*:.*@|[?#]|(?:https?|s3a?)://[^/]*@", re.IGNORECASE)


@dataclass
class Root:
    """A local folder, and the steps that every kind of root has. `name` is how the lake remembers it."""

    name: str

    @property
    def default_source(self) -> str:
        return os.path.basename(self.name) or self.name

    def check(self) -> None:
        """Raise a `UsageError` unless it can be read."""
        check_root(self.name)

    def find(self, unreadable: list[Reject]) -> Iterable[RunFolder]:
        """Its runs' folders, as far as they can be told without a lake."""
        return find_runs(self.name, unreadable)

    def folders(self, load: "Load") -> Iterable[RunFolder]:
        return self.find(load.unreadable)


def root_name(given: str | os.PathLike[str]) -> str:
    """A root in the form that the lake keeps, which therefore must hold no secret."""
    text = os.fspath(given)
    if text.startswith(OTLP):
        if text == OTLP or "://" in text.removeprefix(OTLP):
            raise UsageError("After otlp: give the local path of the Collector's file, or of its folder.")
        return OTLP + absolute(text.removeprefix(OTLP))
    if not _URL.match(text):
        return absolute(text)
    if _SECRET.search(text):
        raise UsageError(
            "A root's URL may hold no password, token or query. Give credentials in the environment."
        )
    return text.rstrip("/")


def root_named(name: str) -> Root:
    if name.startswith(OTLP):
        from sjanalytics.ingest.otlp import OtlpRoot

        return OtlpRoot(name)
    if _URL.match(name):
        from sjanalytics.ingest.remote import RemoteRoot

        return RemoteRoot(name)
    return Root(name)
