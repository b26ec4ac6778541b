"""A lake at a glance."""

from datetime import date, datetime

import msgspec

from sjanalytics.lake.manifest import Reject
from sjanalytics.lake.session import Session
from sjanalytics.text import counted


class Status(msgspec.Struct, kw_only=True):
    """What a lake holds, and what its last refresh left outside."""

    lake: str
    timezone: str
    runs: int
    conversations: int
    worked_from: date | None
    worked_until: date | None
    waiting: int
    rejects: list[Reject]
    warnings: list[str]
    roots: dict[str, str]
    refreshed_at: datetime | None
    files: int
    bytes: int

    def facts(self) -> dict[str, str]:
        """The status in words, by heading."""
        roots = ", ".join(f"{root} ({source})" for root, source in self.roots.items())
        return {
            "Lake": f"{self.lake} ({counted(self.files, 'file')}, {self.bytes / 2**20:,.1f} MiB)",
            "Runs": f"{self.runs:,}, of {counted(self.conversations, 'conversation')}",
            "Work": f"{self.worked_from} to {self.worked_until} ({self.timezone})"
            if self.runs
            else "none yet",
            "Waiting": f"{counted(self.waiting, 'run')} not yet closed",
            "Rejected": f"{len(self.rejects):,}",
            "Roots": roots or "none",
            "Last refresh": f"{self.refreshed_at:%Y-%m-%d %H:%M} UTC" if self.refreshed_at else "never",
        }


def status_of(session: Session) -> Status:
    manifest = session.manifest
    ((runs, conversations, first, last),) = session.rows(
        "select count(*), count(distinct conversation),"
        " least(min(worked_on), (select local_day(min(to_at)) from talk_standings)), max(worked_on) from runs"
    )
    return Status(
        lake=str(session.lake),
        timezone=manifest.settings.timezone,
        runs=runs,
        conversations=conversations,
        worked_from=first,
        worked_until=last,
        waiting=len(manifest.outside.waiting),
        rejects=list(manifest.outside.rejects),
        warnings=manifest.outside.warnings(),
        roots=manifest.settings.roots,
        refreshed_at=manifest.refreshed_at,
        files=len(manifest.files),
        bytes=sum(file.bytes for file in manifest.files),
    )
