"""Options that commands share."""

import functools
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from sjanalytics.text import inert

Command = Callable[..., Any]

lake_option = click.option(
    "--lake", metavar="DIR", help="The lake's folder. Default: $SJANALYTICS_LAKE, else ./lake."
)
ignores_lake = click.option("--lake", hidden=True, expose_value=False)  # so that every command takes it
_as_of_option = click.option("--as-of", metavar="WHEN", help="Hide what was judged after this day or time.")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

policy_option = click.option(
    "--policy", type=FILE, help="The policy file: aliases, prices and sampling rules."
)
since_option = click.option("--since", metavar="DAY", help="The first day to keep, such as 2026-10-01.")
until_option = click.option("--until", metavar="DAY", help="The last day to keep.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def opens_lake(command: Command) -> Command:
    """Adds --lake and --as-of, and passes the open `Lake` as `lake`."""

    @lake_option
    @_as_of_option
    @functools.wraps(command)
    def with_lake(lake: str | None, as_of: str | None, **arguments: Any) -> Any:
        from sjanalytics.lake.lake import Lake

        with Lake(lake, as_of) as opened:
            return command(lake=opened, **arguments)

    return with_lake


def opens_session(command: Command) -> Command:
    """As `opens_lake`, but passes a `Session`, which spares a command without frames the import of Polars."""

    @lake_option
    @_as_of_option
    @functools.wraps(command)
    def with_session(lake: str | None, as_of: str | None, **arguments: Any) -> Any:
        from sjanalytics.lake import manifest, times
        from sjanalytics.lake.session import Session

        path = manifest.locate(lake)
        moment = None if as_of is None else times.moment(as_of, manifest.load(path).settings.timezone)
        with closing(Session(path, moment)) as session:
            return command(session=session, **arguments)

    return with_session


def span_options(command: Command) -> Command:
    """Adds --since and --until."""
    decorated: Command = since_option(until_option(command))
    return decorated


def filter_options(command: Command) -> Command:
    """Adds an option for each filter, and passes those that were given as `where`."""
    keys = ("source", "judge", "judge_model", "models", "runtime", "reporter")

    @functools.wraps(command)
    def filtered(**arguments: Any) -> Any:
        given = {key: list(values) for key in keys if (values := arguments.pop(key))}
        return command(where=given, **arguments)

    decorated: Command = filtered
    for key in reversed(keys):
        name = key.replace("_", "-")
        text = f"Keep the runs whose `{key}` is this. Can be repeated."
        decorated = click.option(f"--{name}", multiple=True, metavar="VALUE", help=text)(decorated)
    return decorated


def prints_frame(command: Callable[..., Any]) -> Command:
    """Adds --format and --output, and prints the frame that the command returns.

    The command can return with it the columns that a table on a terminal has room for.
    """

    @click.option(
        "--format",
        "style",
        type=click.Choice(["table", "csv", "json", "parquet"], case_sensitive=False),
        help="Default: by the ending of --output, else table.",
    )
    @click.option(
        "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
    )
    @functools.wraps(command)
    def printing(style: str | None, output: Path | None, **arguments: Any) -> None:
        from sjanalytics.cli.output import emit

        result = command(**arguments)
        frame, brief = result if isinstance(result, tuple) else (result, None)
        emit(frame, style, output, brief)

    return printing


def echo_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {inert(warning)}", err=True)


def announce(opened: Iterable[Any]) -> None:
    """Print the alerts that a command has opened."""
    for alert in opened:
        click.echo(inert(f"Opened alert {alert.alert_id}, {alert.kind} of {alert.subject}. {alert.detail}"))
