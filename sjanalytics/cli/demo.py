"""The first command that a newcomer runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sjanalytics.cli.questions import SCORES, WASTE

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake


@click.command()
@click.option(
    "--lake",
    "folder",
    metavar="DIR",
    default="sjanalytics-demo",
    show_default=True,
    help="Where to build it.",
)
def demo(folder: str) -> None:
    """Build a lake from the simulated samples, show what it says, and write its report.

    Example: sjanalytics demo
    """
    from sjanalytics.charts import report
    from sjanalytics.cli.output import emit
    from sjanalytics.lake.lake import Lake
    from sjanalytics.samples import build_sample_lake

    click.echo(build_sample_lake(Path(folder)))
    with Lake(folder) as lake:
        click.echo("\nAre the agents getting better? Final score by week, on simulated data:\n")
        emit(lake.score_trend(), brief=f"period {SCORES}")
        click.echo("\nWhere does the money go to waste? Avoidable usage over the twelve weeks:\n")
        emit(lake.avoidable_usage("all"), brief=WASTE)
        click.echo("\nThe score fell in November. Is it the judge or the agent?\n")
        for line in _judge_or_agent(lake):
            click.echo(click.wrap_text(line, 100, initial_indent="  ", subsequent_indent="    "))
        page = report(lake, Path(folder, "report.html"))
    click.echo(f"\nThe report, with charts, is in {page}. Open it in a browser.")
    click.echo(
        f"""
Try next:
  sjanalytics explain 2026-09 2026-10 --lake {folder}
  sjanalytics alerts list --lake {folder}
  sjanalytics findings --lake {folder}
  sjanalytics query "from counted_targets limit 5" --lake {folder}
  sjanalytics notebooks --lake {folder}
  sjanalytics refresh PATH/TO/YOUR/ARCHIVE"""
    )


def _judge_or_agent(lake: "Lake") -> Iterator[str]:
    for check in lake.judge_drift().filter(is_drift=True).head(1).to_dicts():
        yield (
            f"Drift alert: on {check['checked_at']:%Y-%m-%d} the judge agreed with {check['agreed']} of"
            f" {check['anchors']} anchors, against {check['baseline_agreed']} at first."
        )
    found = lake.explain_change("2026-10", "2026-11").row(0, named=True)
    yield f"October to November: {found['answer']}. {found['evidence']}"


COMMANDS = [demo]
