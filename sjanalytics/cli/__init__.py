"""The `sjanalytics` command. A command imports what it needs when it runs, so `--help` is quick."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from sjanalytics import __version__
from sjanalytics.cli import (
    alerts,
    anchors,
    demo,
    drift,
    ingest,
    notebooks,
    questions,
    reading,
    report,
    samples,
    upkeep,
)
from sjanalytics.errors import SjError
from sjanalytics.text import inert
from sjanalytics.tuning import tune_process


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted. What was committed before is kept.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except (SjError, OSError) as error:
            click.echo("Error: " + "\n".join(map(inert, str(error).split("\n"))), err=True)
            ctx.exit(getattr(error, "exit_code", 2))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="sjanalytics")
def main() -> None:
    """Score trends, avoidable usage and judge drift across archives of .sj judgments.

    Exit 0 means fine, 1 that a problem was found, and 2 that the command could not run.
    Start with: sjanalytics demo
    """
    tune_process()
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows cannot take every letter
        sys.stdout.reconfigure(errors="backslashreplace")


for _module in (alerts, anchors, demo, drift, ingest, notebooks, questions, reading, report, samples, upkeep):
    for _command in _module.COMMANDS:
        main.add_command(_command)
