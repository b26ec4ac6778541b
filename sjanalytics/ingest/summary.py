"""What a refresh reports."""

import msgspec

from sjanalytics.lake.manifest import Reject
from sjanalytics.text import counted, inert

_SHOWN_REJECTS = 10


class Summary(msgspec.Struct, kw_only=True):
    """The result of a refresh. The counts cover the roots that it read."""

    lake: str
    roots: list[str]
    added: int = 0
    regroups_added: int = 0
    already_there: int = 0
    waiting: int = 0
    rejected: int = 0
    new_rejects: list[Reject] = []
    warnings: list[str] = []
    seconds: float = 0.0

    def __str__(self) -> str:
        lines = [f"{reject.path}: {reject.reason}" for reject in self.new_rejects[:_SHOWN_REJECTS]]
        if len(self.new_rejects) > _SHOWN_REJECTS:
            lines.append(f"... and {len(self.new_rejects) - _SHOWN_REJECTS:,} more: see the view `rejects`.")
        return "\n".join(map(inert, [*lines, self._headline()]))

    def _repr_pretty_(self, printer: object, _cycle: bool) -> None:
        printer.text("\n".join([*map(inert, self.warnings), str(self)]))  # type: ignore[attr-defined]

    def _headline(self) -> str:
        if not self.roots:
            return f"The lake at {self.lake} has no root to read."
        if not (self.added or self.already_there or self.waiting or self.rejected):
            return f"Found no runs under {', '.join(self.roots)}."
        regroups = f" and {counted(self.regroups_added, 'regroup')}" if self.regroups_added else ""
        return (
            f"Added {counted(self.added, 'run')}{regroups} to {self.lake} in {self.seconds:.1f} s "
            f"({self.already_there:,} already there, {self.waiting:,} waiting, {self.rejected:,} rejected)."
        )
