"""Commands for whoever, or whatever, is on watch."""

from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import (
    echo_json,
    json_option,
    lake_option,
    opens_lake,
    opens_session,
    prints_frame,
    warn,
)
from sjanalytics.text import counted, inert

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake
    from sjanalytics.lake.session import Session


@click.group()
def alerts() -> None:
    """List and resolve alerts."""


@alerts.command("list")
@click.option("--all", "resolved", is_flag=True, help="Show resolved alerts too.")
@prints_frame
@opens_lake
def list_(lake: "Lake", resolved: bool) -> Any:
    """Show the open alerts.

    Example: sjanalytics alerts list --all
    """
    columns = f"alert_id:id kind subject cause opened_at {'resolved_at note' if resolved else ''} detail"
    return lake.alerts(resolved=resolved), columns


@alerts.command()
@click.argument("ids", nargs=-1, type=int, metavar="ID...")
@click.option("--all", "every", is_flag=True, help="Resolve every open alert.")
@click.option("--note", metavar="TEXT", help="What was done about it.")
@lake_option
def resolve(ids: tuple[int, ...], every: bool, note: str | None, lake: str | None) -> None:
    """Mark alerts as dealt with.

    Example: sjanalytics alerts resolve 1 --note "pinned the judge's model"
    """
    from sjanalytics.lake.alerts import resolve
    from sjanalytics.lake.manifest import locate

    if bool(ids) == every:
        raise click.UsageError("Give the ids that `sjanalytics alerts list` shows, or --all.")
    click.echo(f"Resolved {counted(len(resolve(locate(lake), None if every else ids, note)), 'alert')}.")


@click.command()
@click.option(
    "--max-age", type=click.FloatRange(0), metavar="HOURS",
    help="Fail if the last refresh is older. Default: 48. 0 turns this off.",
)  # fmt: skip
@click.option(
    "--max-score-drop", type=click.FloatRange(0, 1), metavar="0..1", help="Fail on a larger drop in score."
)
@click.option(
    "--max-avoidable", type=click.FloatRange(0, 1), metavar="0..1", help="Fail on a larger avoidable share."
)
@click.option(
    "--days", type=click.IntRange(1, 36_500), default=28, show_default=True, metavar="DAYS",
    help="The recent span that those limits apply to.",
)  # fmt: skip
@click.option(
    "--retired",
    multiple=True,
    metavar="SET",
    help="An anchor set that needs no more checks. Can be repeated.",
)
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@json_option
@opens_session
def check(session: "Session", strict: bool, as_json: bool, **limits: Any) -> None:
    """Exit 1, saying why, if anything needs a person.

    It fails on an open alert, an anchor set whose recent checks are all incomplete, a root that has gone,
    a stale lake, and the limits given. It warns of a limit that it had no data for, and of an anchor set that
    is no longer checked. Otherwise it prints nothing.

    Example: sjanalytics check --max-score-drop 0.1 --json
    """
    from sjanalytics.lake.watch import Limits, problems

    found = problems(session, Limits(**limits))
    failures = [problem for problem in found if strict or not problem.is_blind_spot]
    warnings = [problem for problem in found if problem not in failures]
    if as_json:
        echo_json({"ok": not failures, "problems": failures, "warnings": warnings})
    else:
        for problem in failures:
            click.echo(inert(str(problem)))
        warn(map(str, warnings))
    raise SystemExit(1 if failures else 0)


COMMANDS = [alerts, check]
