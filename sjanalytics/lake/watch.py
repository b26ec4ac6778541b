"""Finds what a scheduled `check` should wake someone for, and what it could not watch."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.lake.session import Session
from sjanalytics.text import counted

MAX_AGE_HOURS = 48

_ALERTS = """
    select kind, subject, detail, alert_id from alerts where is_open
    union all
    select kind, subject, detail, null from alerts_due where event = 'opened'"""
_BLIND_SPOTS = {"idle_set", "not_evaluated", "old_data"}


@dataclass(frozen=True)
class Limits:
    """`max_age` is in hours. The limits on score and waste apply to the last `days` days, at equal age."""

    max_age: float | None
    max_score_drop: float | None
    max_avoidable: float | None
    days: int
    retired: Collection[str]

    def __post_init__(self) -> None:
        if any(math.isnan(limit or 0) for limit in (self.max_age, self.max_score_drop, self.max_avoidable)):
            raise UsageError("A limit is nan, which nothing exceeds. Give a number.")


class Problem(msgspec.Struct, omit_defaults=True):
    kind: str
    detail: str
    subject: str | None = None
    alert_id: int | None = None

    @property
    def is_blind_spot(self) -> bool:
        """Nothing is known to be wrong, but something could not be watched."""
        return self.kind in _BLIND_SPOTS

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def problems(session: Session, limits: Limits) -> list[Problem]:
    return session.consistently(
        lambda: [
            *_of_alerts(session),
            *(found for found in _of_anchor_sets(session) if found.subject not in limits.retired),
            *_of_refreshing(session, limits.max_age),
            *_of_limits(session, limits),
        ]
    )


def _of_alerts(session: Session) -> Iterator[Problem]:
    for kind, subject, detail, alert_id in session.rows(_ALERTS):
        number = f" (alert {alert_id})" if alert_id else ""
        yield Problem(kind, f"{subject}{number}: {detail}", subject, alert_id)


def _of_anchor_sets(session: Session) -> Iterator[Problem]:
    for name, checks in session.rows("select anchor_set, checks from stalled_sets order by anchor_set"):
        detail = f"{name}: no complete check among the last {checks}, so nothing is watching its judge"
        yield Problem("incomplete_checks", detail, name)
    for name, days in session.rows("select anchor_set, idle_days from idle_sets order by anchor_set"):
        detail = f'{name}: not checked for {days:,} days; check it again, or add --retired "{name}"'
        yield Problem("idle_set", detail, name)


def _of_refreshing(session: Session, max_age: float | None) -> Iterator[Problem]:
    manifest = session.manifest
    for root in manifest.outside.gone_roots:
        detail = f"{root} cannot be read; bring it back, or drop it with `refresh --drop-root`"
        yield Problem("root_gone", detail, root)
    if manifest.files and not manifest.settings.roots:  # a lake of anchors alone is never refreshed
        if max_age:
            yield _not_evaluated("--max-age", "the lake has no root to refresh")
    elif limit := MAX_AGE_HOURS if max_age is None else max_age:
        last = manifest.refreshed_at
        hours = (datetime.now(UTC) - last) / timedelta(hours=1) if last else None
        if hours is None or hours > limit:
            ago = "never finished" if hours is None else f"was {counted(round(hours), 'hour')} ago"
            yield Problem("stale", f"the last refresh {ago}, and the limit is {limit:g} hours")


def _of_limits(session: Session, limits: Limits) -> Iterator[Problem]:
    if limits.max_score_drop is None and limits.max_avoidable is None:
        return
    figures = dict(session.rows(f"select measure, figure from headlines(days := {limits.days}) as figure"))
    span = f"the last {counted(limits.days, 'day')}"
    if limits.max_score_drop is not None:
        yield from _of_score(figures.get("score_final", {}), limits.max_score_drop, span)
    if limits.max_avoidable is not None:
        if (share := figures.get("avoidable_share", {}).get("after")) is None:
            yield _not_evaluated("--max-avoidable", f"no tokens were reviewed in {span}")
        elif _exceeds(share, limits.max_avoidable):
            yield Problem("avoidable_share", f"{share:.1%} of reviewed tokens were avoidable in {span}")
    sql = f"""
        select local_day(recent_until) from lake_clock
        where epoch(coalesce(lake_as_of(), now())) - epoch(recent_until) > {limits.days} * 86400.0"""
    for (end,) in session.rows(sql):
        detail = f"no work of {span} has been judged, so the limits looked at the days up to {end}"
        yield Problem("old_data", detail)


def _of_score(row: dict[str, Any], max_drop: float, span: str) -> Iterator[Problem]:
    if row.get("after") is None:
        yield _not_evaluated("--max-score-drop", f"no target was scored in {span}")
    elif row["before"] is None:
        yield _not_evaluated("--max-score-drop", f"there is no earlier score to compare {span} with")
    elif _exceeds(-row["difference"], max_drop):
        detail = f"the score fell from {row['before']:.2f} to {row['after']:.2f} in {span}"
        if row["difference_low"] is not None:
            interval = f"{row['difference_low']:+.2f} to {row['difference_high']:+.2f}"
            detail += f" (95% interval of the change: {interval})"
        yield Problem("score_drop", detail)


def _not_evaluated(option: str, cause: str) -> Problem:
    return Problem("not_evaluated", f"{option} was not applied, since {cause}", option)


def _exceeds(value: float, limit: float) -> bool:
    return round(value, 9) > limit
