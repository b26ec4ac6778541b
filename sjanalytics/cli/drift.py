"""Commands that ask whether a change is the judge's or the agent's."""

from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import (
    echo_json,
    filter_options,
    json_option,
    opens_lake,
    prints_frame,
    span_options,
)
from sjanalytics.text import inert

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake

_SHIFT = (
    "judge_before judge_after conversations pairs unmatched flipped_down:down flipped_up:up shift"
    " shift_low:low shift_high:high is_selected:unfair_draw"
)


@click.command()
@click.argument("before")
@click.argument("after")
@click.option(
    "--turn",
    metavar="DAY",
    help="When the judge may have changed under its name, if not when it first judged AFTER.",
)
@json_option
@filter_options
@opens_lake
def explain(
    lake: "Lake", before: str, after: str, turn: str | None, as_json: bool, where: dict[str, Any]
) -> None:
    """Say whether a change in score is the judge's or the agent's.

    BEFORE and AFTER are spans of work: a month, a week (2026-W41), a day or FIRST..LAST.

    Example: sjanalytics explain 2026-10 2026-11
    """
    row = lake.explain_change(before, after, turn=turn, **where).row(0, named=True)
    if as_json:
        echo_json(row)
    else:
        click.echo(f"Answer: {row['answer']}\n{click.wrap_text(inert(row['evidence']), 100)}")


@click.command()
@click.argument("spans", nargs=-1, metavar="[BEFORE AFTER]")
@prints_frame
@opens_lake
def judges(lake: "Lake", spans: tuple[str, ...]) -> Any:
    """Show how differently judges, or two spans of judging time, score the same work.

    Example: sjanalytics judges 2026-10 2026-11
    """
    if len(spans) not in (0, 2):
        raise click.UsageError("Give two spans, BEFORE and AFTER, or none.")
    return lake.compare_judging(*spans) if spans else lake.judge_offsets(), _SHIFT


@click.command()
@click.option("--count", type=click.IntRange(0), default=100, show_default=True, help="How many to draw.")
@click.option("--seed", type=int, default=1, show_default=True, help="The same seed gives the same draw.")
@span_options
@filter_options
@prints_frame
@opens_lake
def rejudge(lake: "Lake", where: dict[str, Any], **arguments: Any) -> Any:
    """Draw conversations at random for asz to judge again, at the head given.

    Example: sjanalytics rejudge --count 50 --until 2026-10-31 --format csv
    """
    return lake.rejudge_list(**arguments, **where), "conversation head_round judge worked_on"


COMMANDS = [explain, judges, rejudge]
