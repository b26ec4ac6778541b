"""Whether the judge still gives the anchors the verdicts that it used to."""

from zoneinfo import ZoneInfo

import polars as pl

from sjanalytics import text
from sjanalytics.charts.blocks import Answer, Chart, figure
from sjanalytics.charts.blocks.checks import AGREEMENT, READINGS, agreement, verdict_grid
from sjanalytics.charts.columns import Column, Row, count
from sjanalytics.lake.lake import Lake

_REMEDY = "Record some with `sjanalytics anchors run`, `import` or `pin`."
_AGREES, _STRICTER, _LAXER, _NO_VERDICT = READINGS


def judge_drift(
    lake: Lake, anchor_set: str | None = None, *, min_drop: float = 15, min_flips: int = 2
) -> Chart:
    """Each check's agreement with the anchors, beside its version's baseline and threshold."""
    checks = lake.judge_drift(anchor_set, min_drop=min_drop, min_flips=min_flips)
    answer = _dated(lake, checks, "anchor_set").noting(
        f"Drift: agreement at least {min_drop:g} points under the first complete check's, with"
        f" {text.counted(min_flips, 'anchor')} or more flipped. Shift: verdicts have left their own history."
    )
    tips = [Column("day", "Day"), Column("set_version", "Version"), Column("state", "Check"), AGREEMENT]
    tips += [count("flipped", "Flipped"), count("errors", "Without a verdict"), Column("model", "Model")]
    zone, panels = lake.session.manifest.settings.timezone, []
    for name, rows in answer.groups().items():
        versions = len({row["set_version"] for row in rows})
        title = f"{name}: {text.counted(rows[-1]['anchors'], 'anchor')}"
        title += f", {versions} versions parted by dotted lines" if versions > 1 else ""
        power = rows[-1]["shift_power"]
        title += "" if power == "enough" else f" ({power} to count on the shift test)"
        panels.append(agreement(title, [row | {"state": _state(row)} for row in rows], zone, tips))
    return figure("Has the judge drifted?", answer, panels, missing="anchor checks", remedy=_REMEDY)


def anchor_verdicts(lake: Lake, anchor_set: str | None = None) -> Chart:
    """The verdict on each anchor in each check, with a panel for each version of a set."""
    name = pl.format("{}, version {}", "anchor_set", "set_version")
    answer = _dated(lake, lake.anchor_verdicts(anchor_set).with_columns(name=name), "name")
    answer = answer.noting("A row for each anchor, with the verdict that it should get.")
    panels = [
        verdict_grid(title, [row | {"reading": _reading(row)} for row in rows])
        for title, rows in sorted(
            answer.groups().items(), key=lambda it: (it[1][0]["anchor_set"], it[1][0]["clock"])
        )
    ]
    question = "On which anchors does the judge disagree?"
    return figure(question, answer, panels, missing="anchor checks", remedy=_REMEDY)


def _dated(lake: Lake, checks: pl.DataFrame, panel: str) -> Answer:
    """The rows in order of time, each with its time in the lake's zone, grouped by the column `panel`."""
    zone, rows = ZoneInfo(lake.session.manifest.settings.timezone), []
    for row in checks.sort("checked_at", "check_id").to_dicts():
        clock = row["checked_at"].astimezone(zone)
        day = clock.date().isoformat()
        place = {"period": day, "split": text.inert(row[panel]), "is_provisional": False}
        rows.append(row | place | {"clock": clock, "day": day})
    return Answer(lake, rows)


def _state(check: Row) -> str:
    flags = " and ".join(flag for flag in ("drift", "shift") if check[f"is_{flag}"])
    return (flags or "no flag") if check["is_complete"] else "incomplete"


def _reading(row: Row) -> str:
    if row["verdict"] == row["expected"]:
        return _AGREES
    return {"fail": _STRICTER, "pass": _LAXER}.get(row["verdict"], _NO_VERDICT)
