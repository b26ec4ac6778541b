"""The lake's tables, each tied to the declaration of its rows."""

from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc

import msgspec

from sjanalytics.lake import records
from sjanalytics.lake.fields import Field, fields_of
from sjanalytics.sj import frames

_IN_A_RUN = ("run_id", "judged_at", "stage", "line")
_IN_A_REGROUP = ("run_id", "judged_at", "version", "line")


@dataclass(frozen=True)
class Table:
    """A table. `origin` names its leading columns, and `time` the one that picks its month."""

    name: str
    row: type[msgspec.Struct]
    origin: tuple[str, ...] = ()
    time: str = "judged_at"

    @property
    def description(self) -> str:
        return getdoc(self.row) or ""

    @cached_property
    def columns(self) -> tuple[Field, ...]:
        leading = [field for field in fields_of(records.Origin) if field.name in self.origin]
        return tuple(column for field in (*leading, *fields_of(self.row)) for column in field.flattened())


FRAME_TABLES = (
    Table("headers", frames.Header, ("run_id", "judged_at", "file", "digest")),
    Table("stage_files", frames.Stage, ("run_id", "judged_at")),
    Table("prices", frames.Price, _IN_A_RUN),
    Table("costs", frames.Cost, _IN_A_RUN),
    Table("inputs", frames.Input, _IN_A_RUN),
    Table("targets", frames.Target, _IN_A_RUN),
    Table("goals", frames.Goal, _IN_A_RUN),
    Table("achievements", frames.Achievement, _IN_A_RUN),
    Table("subtasks", frames.Subtask, _IN_A_RUN),
    Table("labels", frames.Label, _IN_A_RUN),
    Table("sources", frames.Source, _IN_A_RUN),
    Table("source_texts", frames.SourceText, _IN_A_RUN),
    Table("conclusions", frames.Conclusion, _IN_A_RUN),
    Table("divergences", frames.Divergence, _IN_A_RUN),
    Table("rollbacks", frames.Rollback, _IN_A_RUN),
    Table("outcomes", frames.Outcome, _IN_A_RUN),
    Table("operations", frames.Operation, _IN_A_RUN),
    Table("findings", frames.Finding, _IN_A_RUN),
    Table("person_goals", frames.PersonGoal, _IN_A_REGROUP),
    Table("goals_texts", frames.GoalsText, _IN_A_REGROUP),
    Table("placements", frames.Placement, _IN_A_REGROUP),
    Table("agreements", frames.Agreement, _IN_A_REGROUP),
)

TABLES = {
    table.name: table
    for table in (
        *FRAME_TABLES,
        Table("sightings", records.Sighting),
        Table("waiting_files", records.WaitingFile, time="finished_at"),
        Table("anchors", records.AnchorVerdict, time="checked_at"),
        Table("pins", records.Pin, time="pinned_at"),
        Table("alert_events", records.AlertEvent, time="happened_at"),
        Table("samples", records.Sample),
        Table("erased_samples", records.ErasedSample),
        Table("audit", records.AuditEntry, time="happened_at"),
        Table("forgotten", records.Forgotten, time="forgotten_at"),
        Table("settings_changes", records.SettingsChange, time="changed_at"),
    )
}
