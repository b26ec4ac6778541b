"""Commands that read archives."""

from contextlib import nullcontext
from typing import Any

import click

from sjanalytics.cli.options import echo_json, json_option, lake_option, warn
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
@click.option(
    "--no-text", is_flag=True, help="Make a lake that holds no statements, notes, excerpts or file paths."
)
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on the Dask cluster at this address.")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and new rejects.")
@json_option
def refresh(
    roots: tuple[str, ...], scheduler: str | None, quiet: bool, as_json: bool, **options: Any
) -> None:
    """Verify new runs and add them to the lake.

    A ROOT is a storage root, a session, one run's folder, a URL such as s3://bucket/prefix, or otlp:PATH.
    With none, the roots given before are read again. Exits 1 if something is newly rejected, after taking
    the rest.

    Example: sjanalytics refresh ~/asz-data --source laptop
    """
    from sjanalytics.ingest.cluster import dask_executor
    from sjanalytics.ingest.refresh import refresh

    with dask_executor(scheduler) if scheduler else nullcontext() as executor:
        summary = refresh(roots, progress=not quiet, executor=executor, **options)
    warn(summary.warnings)
    for root in options["drop_roots"]:
        click.echo(f"No longer reading {inert(root)}. Its rows stay.", err=True)
    if as_json:
        echo_json(summary)
    elif summary.new_rejects or not quiet:
        click.echo(summary)
    raise SystemExit(1 if summary.new_rejects else 0)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--lake", hidden=True, expose_value=False)
def verify(paths: tuple[str, ...]) -> None:
    """Check .sj files, or the runs under folders and URLs, without a lake.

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
