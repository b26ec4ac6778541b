"""What the judge found wrong."""

from typing import Literal, Unpack

from sjanalytics.charts.blocks import Answer, Chart, ask, breakdown, figure, ranked, regrouped
from sjanalytics.charts.columns import Column, count, label, score, share
from sjanalytics.lake.asking import Period, Slice, one_of
from sjanalytics.lake.lake import Lake

_LONGEST_PATH = 56


def finding_trend(
    lake: Lake,
    period: Period = "week",
    *,
    parts: Literal["found_by", "cause"] = "found_by",
    restated: bool = False,
    **where: Unpack[Slice],
) -> Chart:
    """Findings by the stage that found them, or by cause. `restated` adds those that the close repeats."""
    one_of("parts", parts, ["found_by", "cause"])
    sql = regrouped(parts, "sum(findings)::bigint as findings", "true" if restated else "not is_restated")
    answer = ask(lake, "finding_trend", where, sql, period=period)
    if not restated:
        answer = answer.noting("Without the findings that the close only restates.")
    part = label(parts, "Cause" if parts == "cause" else "Found by")
    panels = breakdown(answer, count("findings", "Findings"), part)
    return figure("How much does the judge find wrong?", answer, panels, missing="findings")


def troubled_files(
    lake: Lake, period: Period = "all", *, limit: int | None = 20, **where: Unpack[Slice]
) -> Chart:
    """The files most often touched by targets that went wrong."""
    rows = lake.troubled_files(period, limit=limit, **where).to_dicts()
    answer = Answer.of(lake, rows, period, where.get("by"))
    whole = Column("touched_file", "Path")
    ending = Column("touched_file", "File", lambda path: whole.write(_ending(path)))
    tips = [count("targets", "Targets that touched it"), share("share", "Share that went wrong")]
    tips += [score("score_final", "Their mean score"), whole]
    panels = ranked(answer, count("went_wrong", "Targets that went wrong"), [ending], tips=tips)
    return figure("Which files are touched when things go wrong?", answer, panels, missing="touched files")


def _ending(path: str) -> str:
    return path if len(path) <= _LONGEST_PATH else f"…{path[1 - _LONGEST_PATH :]}"
