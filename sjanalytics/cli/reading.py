"""Commands that read a lake."""

import sys
from typing import TYPE_CHECKING

import click

from sjanalytics.cli.options import (
    echo_json,
    ignores_lake,
    json_option,
    opens_lake,
    opens_session,
    prints_frame,
)
from sjanalytics.text import inert

if TYPE_CHECKING:
    import polars as pl

    from sjanalytics.lake.lake import Lake
    from sjanalytics.lake.session import Session

_SHOWN_REJECTS = 20


@click.command()
@click.argument("sql")
@prints_frame
@opens_lake
def query(lake: "Lake", sql: str) -> "pl.DataFrame":
    """Run DuckDB SQL over the lake. With - as SQL, read it from standard input.

    Example: sjanalytics query "from score_trend(period := 'month')" --format csv
    """
    return lake.sql(sys.stdin.read() if sql == "-" else sql)


@click.command()
@click.argument("name", required=False)
@prints_frame
@ignores_lake
def describe(name: str | None) -> "pl.DataFrame":
    """List the views and tables, or the columns of NAME with their types and meanings. Needs no lake.

    Example: sjanalytics describe score_trend
    """
    import polars as pl

    from sjanalytics.cli.schema import columns_of, relations

    return pl.DataFrame(relations() if name is None else columns_of(name))


@click.command()
@click.option("--verify", is_flag=True, help="Check every file against the manifest. Exits 1 on a fault.")
@json_option
@opens_session
def status(session: "Session", verify: bool, as_json: bool) -> None:
    """Show what the lake holds, what is waiting and what is rejected.

    Example: sjanalytics status --verify
    """
    from sjanalytics.lake.status import status_of

    if verify:
        from sjanalytics.lake.repair import faults

        if damage := faults(session.lake):
            echo_json({"faults": damage}) if as_json else click.echo("\n".join(map(inert, damage)))
            raise SystemExit(1)
    found = session.consistently(lambda: status_of(session))
    if as_json:
        echo_json(found)
        return
    lines = [f"{heading + ':':14}{fact}" for heading, fact in found.facts().items()]
    lines += [f"{'Verified:':14}every file matches the manifest"] if verify else []
    lines += [f"Warning: {warning}" for warning in found.warnings]
    lines += ["Rejected at present:"] if found.rejects else []
    lines += [f"  {reject.path}: {reject.reason}" for reject in found.rejects[:_SHOWN_REJECTS]]
    if len(found.rejects) > _SHOWN_REJECTS:
        lines.append('  ... and more: sjanalytics query "from rejects"')
    click.echo("\n".join(map(inert, lines)))


@click.command()
@click.argument("conversation")
@opens_lake
def show(lake: "Lake", conversation: str) -> None:
    """Show a conversation's targets and findings, with the .sj file and line of each.

    The start of its id is enough.

    Example: sjanalytics show 7722
    """
    click.echo(lake.conversation(conversation))


COMMANDS = [describe, query, show, status]
