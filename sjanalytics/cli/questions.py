"""One short command for each of the main questions."""

from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import filter_options, opens_lake, prints_frame, since_option, until_option
from sjanalytics.text import counted

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake

SCORES = (
    "scored conversations score_final:score score_final_low:low score_final_high:high efficiency delivered"
    " is_provisional:provisional"
)
WASTE = "work caused_by tokens token_share:share money currency unpriced_calls:unpriced unknown_calls:unknown"
_PROVISIONAL = " is_provisional:provisional"

_limit = click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="Rows to show.")
_unit = click.option(
    "--unit", default="tokens", show_default=True, help="Take shares of tokens or of a currency."
)


def _question(name: str, method: str, period: str, columns: str, text: str, *own: Any) -> click.Command:
    """A command that calls a method of `Lake` with the shared options and its `own`."""

    def ask(lake: "Lake", where: dict[str, Any], by: str | None, **arguments: Any) -> Any:
        by = by and by.lower().replace("-", "_")
        shown = columns.removesuffix(_PROVISIONAL) if arguments["period"] == "all" else columns
        return getattr(lake, method)(by=by, **where, **arguments), f"period {by or ''} {shown}"

    periods = click.Choice(["day", "week", "month", "all"], case_sensitive=False)
    command = filter_options(prints_frame(opens_lake(ask)))
    for option in reversed(
        [
            *own,
            click.option("--period", type=periods, default=period, show_default=True, help="A row for each."),
            click.option(
                "--by", metavar="SPLIT", help="source, judge, judge_model, models, runtime or reporter."
            ),
            since_option,
            until_option,
        ]
    ):
        command = option(command)
    return click.command(name, help=text)(command)


@click.command()
@click.argument("sides", nargs=-1, metavar="[BEFORE AFTER]")
@click.option("--by", metavar="SPLIT", help="Compare two groups of this split, not two spans of time.")
@click.option("--days", type=int, help="Length of the spans when none is given. Default: 28.")
@since_option
@until_option
@filter_options
@prints_frame
@opens_lake
def compare(
    lake: "Lake", sides: tuple[str, ...], by: Any, days: int | None, where: dict[str, Any], **span: Any
) -> Any:
    """Put two periods or two groups side by side.

    A period is a month (2026-10), a week (2026-W41), a day or FIRST..LAST. With none, the latest days are
    compared with as many before, at equal age.

    Example: sjanalytics compare 2026-09 2026-10
    """
    if len(sides) not in ((2,) if by else (0, 2)):
        raise click.UsageError("Give two sides, BEFORE and AFTER.")
    if any(span.values()) and not by:
        raise click.UsageError("--since and --until go with --by. Give a period as FIRST..LAST.")
    if sides and days is not None:
        raise click.UsageError("Give either two sides or --days.")
    if by:
        frame = lake.compare_groups(by.lower().replace("-", "_"), sides[0], sides[1], **where, **span)
    elif sides:
        frame = lake.compare_periods(sides[0], sides[1], **where)
    else:
        days = 28 if days is None else days
        end = lake.sql("select local_day(recent_until) from lake_clock").item()
        frame, sides = lake.headlines(days, **where), ("before", f"{counted(days, 'day')} to {end}")

    def draw(rows: Any) -> str:
        from sjanalytics.cli.tables import comparison

        return comparison(rows, *sides)

    return frame, draw


COMMANDS = [
    compare,
    _question(
        "scores", "score_trend", "week", SCORES,
        "Show the score trend, with 95% intervals.\n\nExample: sjanalytics scores --period month --by source",
        _unit,
    ),
    _question(
        "spend", "spend_trend", "week",
        "conversations tokens cache_read_share:cache_read money currency unpriced_calls:unpriced"
        " unknown_calls:unknown is_provisional:provisional",
        "Show tokens and money over time.\n\nExample: sjanalytics spend --since 2026-10-01",
    ),
    _question(
        "waste", "avoidable_usage", "all", f"{WASTE} is_provisional:provisional",
        "Show avoidable usage by label and cause.\n\nExample: sjanalytics waste --period week",
    ),
    _question(
        "costliest", "costly_targets", "all",
        "conversation target class avoidable_tokens:avoidable avoidable_money:money currency statement",
        "List the targets with the most avoidable tokens.\n\nExample: sjanalytics costliest --limit 5",
        _limit,
    ),
    _question(
        "findings", "findings", "all", "conversation target found_by avoidable_tokens:avoidable problem",
        "List findings, or those that hold the text SEARCH.\n\nExample: sjanalytics findings migration",
        click.argument("search", required=False),
        click.option("--restated", is_flag=True, help="Add those that the close only restates."),
        _limit,
    ),
    _question(
        "judging", "judge_bill", "all",
        "stage evaluator stages tokens share_of_tokens reported_usd share_of_usd"
        " stages_without_price:unpriced",
        "Show what judging cost.\n\nExample: sjanalytics judging --period month",
    ),
    _question(
        "trust", "trust", "all", "caveat affected total share",
        "Show how much is unknown, unpriced, unreviewed or superseded.\n\nExample: sjanalytics trust",
    ),
]  # fmt: skip
