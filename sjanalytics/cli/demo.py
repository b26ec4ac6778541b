"""The first command that a newcomer runs."""

from pathlib import Path

import click

from sjanalytics.cli.questions import SCORES, WASTE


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
        page = report(lake, Path(folder, "report.html"))
    click.echo(f"\nThe report, with charts, is in {page}. Open it in a browser.")
    click.echo(
        f"""
Try next:
  sjanalytics compare 2026-10 2026-11 --lake {folder}
  sjanalytics findings --lake {folder}
  sjanalytics query "from counted_targets limit 5" --lake {folder}
  sjanalytics notebooks --lake {folder}
  sjanalytics refresh PATH/TO/YOUR/ARCHIVE"""
    )


COMMANDS = [demo]
