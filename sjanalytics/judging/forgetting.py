"""Tells which jobs a `forget` has reached, even one that is made while they are being judged."""

from collections.abc import Iterable, Set
from datetime import datetime
from typing import NamedTuple, Self

from sjanalytics.lake import erasure
from sjanalytics.lake.session import Session


class Forgotten(NamedTuple):
    """The digests of the people who are forgotten, and the moment before which all work is."""

    subjects: Set[str] = frozenset()
    before: datetime | None = None

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(erasure.forgotten(session, "subject"), erasure.forgotten_before(session))

    def covers(self, subject_digests: Iterable[str], finished_at: datetime) -> bool:
        is_old = self.before is not None and finished_at < self.before
        return is_old or not self.subjects.isdisjoint(subject_digests)


class Lookout:
    """Follows what is forgotten from commit to commit, with no query in between."""

    def __init__(self, session: Session) -> None:
        self._session, self._commit, self._forgotten = session, -1, Forgotten()

    def latest(self) -> Forgotten:
        if (commit := self._session.manifest.commit) != self._commit:
            self._commit, self._forgotten = commit, Forgotten.of(self._session)
        return self._forgotten
