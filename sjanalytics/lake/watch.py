"""Finds what a scheduled `check` should wake someone for."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec

from sjanalytics.lake.lake import Lake
from sjanalytics.text import counted

_ALERTS = """
    select kind, subject, detail, alert_id from alerts where is_open
    union all
    select kind, subject, detail, null from alerts_due where event = 'opened'"""


class Problem(msgspec.Struct, omit_defaults=True):
    kind: str
    detail: str
    subject: str | None = None
    alert_id: int | None = None


def problems(
    lake: Lake, max_age: float, max_score_drop: float | None, max_avoidable: float | None, days: int
) -> list[Problem]:
    """`max_age` is in hours. The other limits apply to the last `days` days, at equal age."""
    return lake.session.consistently(
        lambda: [
            *_of_the_judge(lake),
            *_of_refreshing(lake, max_age),
            *_of_limits(lake, max_score_drop, max_avoidable, days),
        ]
    )


def _of_the_judge(lake: Lake) -> Iterator[Problem]:
    for kind, subject, detail, alert_id in lake.session.rows(_ALERTS):
        yield Problem(
            kind, f"{subject}{f' (alert {alert_id})' if alert_id else ''}: {detail}", subject, alert_id
        )
    for anchor_set, checks in lake.session.rows(
        "select anchor_set, checks from stalled_sets order by anchor_set"
    ):
        detail = f"{anchor_set}: no complete check among the last {checks}, so nothing is watching its judge"
        yield Problem("incomplete_checks", detail, anchor_set)


def _of_refreshing(lake: Lake, max_age: float) -> Iterator[Problem]:
    manifest = lake.session.manifest
    for root in manifest.outside.gone_roots:
        yield Problem(
            "root_gone", f"{root} cannot be read; bring it back, or drop it with `refresh --drop-root`", root
        )
    if max_age and (
        manifest.settings.roots or not manifest.files
    ):  # a lake of anchors alone is never refreshed
        hours = (
            (datetime.now(UTC) - manifest.refreshed_at) / timedelta(hours=1)
            if manifest.refreshed_at
            else None
        )
        if hours is None or hours > max_age:
            ago = "never finished" if hours is None else f"was {counted(round(hours), 'hour')} ago"
            yield Problem("stale", f"the last refresh {ago}, and the limit is {max_age:g} hours")


def _of_limits(
    lake: Lake, max_drop: float | None, max_avoidable: float | None, days: int
) -> Iterator[Problem]:
    if max_drop is None and max_avoidable is None:
        return
    for row in lake.headlines(days).iter_rows(named=True):
        measure, after, change = row["measure"], row["after"], row["difference"]
        if measure == "score_final" and change is not None and _exceeds(-change, max_drop):
            detail = f"the score fell from {row['before']:.2f} to {after:.2f} in the last {days} days"
            if row["difference_low"] is not None:
                interval = f"{row['difference_low']:+.2f} to {row['difference_high']:+.2f}"
                detail += f" (95% interval of the change: {interval})"
            yield Problem("score_drop", detail)
        if measure == "avoidable_share" and _exceeds(after, max_avoidable):
            detail = f"{after:.1%} of reviewed tokens were avoidable in the last {days} days"
            yield Problem("avoidable_share", detail)


def _exceeds(value: float | None, limit: float | None) -> bool:
    return value is not None and limit is not None and round(value, 9) > limit
