"""Commands that read archives."""

import click

from sjanalytics.cli.options import echo_json, json_option, lake_option
from sjanalytics.text import counted, inert


@click.command()
@click.argument("roots", nargs=-1, metavar="[ROOT]...")
@lake_option
@click.option(
    "--source", metavar="NAME", help="What to call these roots in splits. Default: each folder's name."
)
@click.option(
    "--timezone", metavar="ZONE", help="The zone in which days and weeks are cut. At first it is UTC."
)
@click.option(
    "--drop-root", "drop_roots", multiple=True, metavar="ROOT", help="Stop reading a root. Its rows stay."
)
@json_option
def refresh(
    roots: tuple[str, ...],
    lake: str | None,
    source: str | None,
    timezone: str | None,
    drop_roots: tuple[str, ...],
    as_json: bool,
) -> None:
    """Verify new runs and add them to the lake.

    A ROOT is a storage root, a session or one run's folder. With none, the roots given before are read
    again. Exits 1 if something is newly rejected, after taking all the rest.

    Example: sjanalytics refresh ~/asz-data --source laptop
    """
    from sjanalytics.ingest.refresh import refresh

    summary = refresh(roots, lake=lake, source=source, timezone=timezone, drop_roots=drop_roots)
    for warning in summary.warnings:
        click.echo(f"Warning: {inert(warning)}", err=True)
    if as_json:
        echo_json(summary)
    else:
        click.echo(summary)
    raise SystemExit(1 if summary.new_rejects else 0)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--lake", hidden=True, expose_value=False)
def verify(paths: tuple[str, ...]) -> None:
    """Check .sj files, or the runs under folders, without a lake.

    Exits 1 if anything fails.

    Example: sjanalytics verify ~/asz-data
    """
    from sjanalytics.ingest.verify import verify

    result = verify(list(paths))
    for fault in result.faults:
        click.echo(inert(fault))
    click.echo(
        f"{counted(result.runs, 'run')} and {counted(result.files, 'file')} verified, "
        f"{len(result.faults):,} failed, {result.waiting:,} waiting."
    )
    raise SystemExit(1 if result.faults else 0)


COMMANDS = [refresh, verify]
