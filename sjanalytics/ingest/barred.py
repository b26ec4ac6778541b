"""What a lake has forgotten, and a refresh must therefore leave out."""

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sjanalytics.lake.records import digest_of_id

if TYPE_CHECKING:
    from sjanalytics.lake.commit import Writer


@dataclass(frozen=True)
class Barred:
    conversation_digests: frozenset[str] = frozenset()
    runs: frozenset[str] = frozenset()  # and stage files, by as many digits of their digest
    before: datetime | None = None

    @classmethod
    def of(cls, writer: "Writer") -> "Barred":
        """What to leave out. It first erases old runs that an interrupted refresh let in."""
        if not writer.manifest.files_of("forgotten"):
            return cls()
        from sjanalytics.lake.erasure import forgotten, forgotten_before
        from sjanalytics.lake.session import Session

        with closing(Session(writer.lake)) as session:
            conversations, runs, files = (
                frozenset(forgotten(session, kind)) for kind in ("conversation", "run", "file")
            )
            barred = cls(conversations, runs | files, forgotten_before(session))
            was_interrupted = session.rows(
                "select 1 from sightings where seen_at > coalesce(?::timestamptz, '-infinity') limit 1",
                [writer.manifest.refreshed_at],
            )
        return cls.of(writer) if was_interrupted and barred.erase_old_runs(writer) else barred

    def bars(self, run_id: str, conversation: str) -> bool:
        digests = self.conversation_digests
        return run_id in self.runs or (bool(digests) and digest_of_id(conversation) in digests)

    def is_named_in(self, path: str) -> bool:
        """Whether a path holds a forgotten conversation's id, as its session's does."""
        return bool(self.conversation_digests) and any(self.bars("", part) for part in Path(path).parts)

    def erase_old_runs(self, writer: "Writer") -> int:
        """Remove runs that came only now but fall under `forget --before`. The views say when work ended."""
        if self.before is None:
            return 0
        from sjanalytics.lake import erasure
        from sjanalytics.lake.session import Session

        with closing(Session(writer.lake)) as session:
            plan = erasure.plan(session)
        if plan != erasure.Plan():
            erasure.erase(writer, plan)
        return len(plan.runs)
