"""Records the events of alerts. The view `alerts_due` decides which there are."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from sjanalytics.errors import UsageError
from sjanalytics.lake.commit import Writer, writing
from sjanalytics.lake.records import AlertEvent
from sjanalytics.lake.session import Session


def record_due(writer: Writer) -> list[AlertEvent]:
    """Open and update alerts after a commit that added verdicts. Returns those newly opened."""
    now = datetime.now(UTC)
    with closing(Session(writer.lake)) as session:
        ((last_id,),) = session.rows("select coalesce(max(alert_id), 0) from alert_events")
        due = session.rows("from alerts_due")
    new_ids = count(last_id + 1)
    events = [AlertEvent(alert_id or next(new_ids), step, now, *rest) for alert_id, step, *rest in due]
    if events:
        writer.commit(writer.stage_rows("alert_events", events))
    return [event for event in events if event.event == "opened"]


def resolve(lake: Path, alert_ids: Sequence[int] | None, note: str | None = None) -> list[int]:
    """Resolve these open alerts, or all of them. Returns their ids."""
    with writing(lake) as writer, closing(Session(lake)) as session:
        record_due(writer)
        sql = "select alert_id, events + 1, kind, subject, cause, evidence_at from alerts where is_open"
        open_alerts = {alert_id: rest for alert_id, *rest in session.rows(sql)}
        chosen = sorted(open_alerts if alert_ids is None else set(alert_ids))
        if wrong := set(chosen) - open_alerts.keys():
            listed = ", ".join(map(str, open_alerts)) or "none"
            raise UsageError(f"There is no open alert {min(wrong)}. The open ones: {listed}.")
        events = []
        for alert_id in chosen:
            step, kind, subject, cause, evidence_at = open_alerts[alert_id]
            now = datetime.now(UTC)
            events.append(
                AlertEvent(alert_id, step, now, "resolved", kind, subject, cause, evidence_at, note)
            )
        writer.commit(writer.stage_rows("alert_events", events))
    return chosen
