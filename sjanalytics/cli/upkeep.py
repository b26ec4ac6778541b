"""Commands that erase from a lake or mend it."""

import sys
from contextlib import closing

import click

from sjanalytics.cli.options import lake_option
from sjanalytics.errors import Refused, UsageError
from sjanalytics.text import counted, inert

_SHOWN_IDS = 10


@click.command()
@click.option(
    "--conversation", "conversations", multiple=True, metavar="ID", help="Its whole id. Can be repeated."
)
@click.option("--before", metavar="DAY", help="The runs and samples whose work ended before this day.")
@click.option(
    "--subject", "subjects", multiple=True, metavar="ID", help="The sampled jobs about this person."
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@lake_option
def forget(
    conversations: tuple[str, ...], before: str | None, subjects: tuple[str, ...], yes: bool, lake: str | None
) -> None:
    """Remove rows from every file of the lake, for good. Later refreshes do not bring them back.

    Example: sjanalytics forget --before 2026-01-01
    """
    from sjanalytics.judging.journal import commit_abandoned
    from sjanalytics.lake import erasure, times
    from sjanalytics.lake.manifest import locate
    from sjanalytics.lake.records import digest_of_id
    from sjanalytics.lake.session import Session

    if not all(text.strip() for text in (*conversations, *subjects)):
        raise click.UsageError("An id is empty text. Is a variable not set?")
    if not (conversations or before or subjects):
        raise click.UsageError("Say what to forget, with --conversation, --before or --subject.")
    folder = locate(lake)
    commit_abandoned(folder)
    with closing(Session(folder)) as session:
        day = times.span(before, None)[0]
        request = erasure.Request(
            [name.strip() for name in conversations], [name.strip() for name in subjects], day
        )
        found = erasure.plan(session, request)
        for name in sorted(set(request.conversations) - set(found.runs.values())):
            if ("conversation", digest_of_id(name)) not in found.marks:
                click.echo(f"The conversation {inert(name)} is forgotten already.")
                continue
            longer = session.rows(
                "select conversation from runs where starts_with(conversation, ?) limit 1", [name]
            )
            if longer:
                raise UsageError(
                    f"Give the whole id, since this cannot be undone. One that begins so: {longer[0][0]}"
                )
            click.echo(f"The lake has no conversation {inert(name)}. It will be kept out if it comes.")
    names = sorted(set(found.runs.values()))
    runs = f"{counted(len(found.runs), 'run')} of {counted(len(names), 'conversation')}"
    lines = [f"This removes {runs} and {counted(len(found.samples), 'sample')}."]
    lines += [f"  {name}" for name in names[:_SHOWN_IDS]]
    lines += [f"  ... and {len(names) - _SHOWN_IDS:,} more"] if len(names) > _SHOWN_IDS else []
    lines += [f"It also drops the root {root}." for root in sorted(found.roots)]
    click.echo("\n".join(map(inert, lines)))
    if not yes:
        click.echo("It cannot be undone. Go on? [y/N] ", nl=False, err=True)
        if not (answer := sys.stdin.readline()):
            raise UsageError("There is nobody to ask, so nothing was removed. Add --yes.")
        if answer.strip().lower() not in ("y", "yes"):
            raise Refused("Nothing was removed.")
    removed = erasure.forget(folder, request)
    click.echo(f"Forgot {counted(len(removed.runs), 'run')} and {counted(len(removed.samples), 'sample')}.")


@click.command()
@lake_option
def rebuild(lake: str | None) -> None:
    """Make a lost or damaged manifest again from the Parquet files.

    Example: sjanalytics rebuild --lake lake
    """
    from sjanalytics.lake.manifest import locate
    from sjanalytics.lake.repair import rebuild

    click.echo(inert(rebuild(locate(lake))))


COMMANDS = [forget, rebuild]
