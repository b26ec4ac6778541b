"""The report: one HTML page that needs no network."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from sjanalytics import text
from sjanalytics.charts.page import vega
from sjanalytics.charts.page.parts import Part, Table, Tiles
from sjanalytics.charts.page.scope import Scope
from sjanalytics.charts.page.sections import SECTIONS
from sjanalytics.errors import UsageError
from sjanalytics.lake.asking import Span, call
from sjanalytics.lake.html import render
from sjanalytics.lake.lake import Lake


def report(
    lake: Lake, path: str | os.PathLike[str] = "report.html", *, days: int = 28, **where: Unpack[Span]
) -> Path:
    """Write the report and return its path. Headlines compare the last `days` days with as many before."""
    call(lake.session, "spend_trend", where, Span, days=days)  # only to name a wrong argument early
    file = Path(path).expanduser()
    if not file.parent.is_dir():
        raise UsageError(f"There is no folder {file.parent} to write {file.name} in.")
    page = lake.session.consistently(lambda: _page(Scope(lake, days, where)))
    file.write_text(page, encoding="utf-8", newline="\n")
    return file


def _page(scope: Scope) -> str:
    sections = [(title, [_shown(part) for part in parts(scope)]) for title, parts in SECTIONS]
    return render(
        "report.html",
        sections=[(title, parts) for title, parts in sections if parts],
        about=_about(scope),
        vega=vega.script(),
    )


def _shown(part: Part) -> Mapping[str, Any]:
    """A part under the name by which the template knows its kind."""
    if isinstance(part, str):
        return {"paragraph": part}
    if isinstance(part, Table):
        return {"table": part}
    if isinstance(part, Tiles):
        return {"tiles": part.tiles}
    return {"chart": part.to_dict(validate=False)}


def _about(scope: Scope) -> list[str]:
    lake = scope.lake
    facts = ["Work from {} to {}".format(*scope.worked) if scope.worked else "No judged work"]
    for key, values in scope.filters.items():
        facts.append(f"{text.words(key)}: {values if isinstance(values, str) else ', '.join(values)}")
    facts.append(f"days in {lake.session.manifest.settings.timezone}")
    return facts + ([f"as of {lake.as_of:%Y-%m-%d %H:%M}"] if lake.as_of else [])
