"""The command that writes the HTML report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import filter_options, opens_lake, since_option, until_option

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@click.option(
    "--days",
    type=int,
    default=28,
    show_default=True,
    help="The headlines compare this many days with as many before.",
)
@since_option
@until_option
@filter_options
@opens_lake
def report(lake: "Lake", output: Path, days: int, where: dict[str, Any], **span: Any) -> None:
    """Write one HTML page of headlines, charts, findings and caveats. It needs no network.

    Example: sjanalytics report -o report.html --since 2026-10
    """
    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise click.UsageError("The report is HTML, so name it .html. A browser can print it as a PDF.")
    from sjanalytics import charts

    click.echo(f"Wrote {charts.report(lake, output, days=days, **where, **span)}")


COMMANDS = [report]
