"""Puts the headline figures and their change into words."""

from collections.abc import Callable, Iterator

from sjanalytics import text
from sjanalytics.charts.change import MEASURES
from sjanalytics.charts.columns import Row
from sjanalytics.charts.page.parts import Part, Tile, Tiles
from sjanalytics.charts.page.scope import Scope

# Using less is not good news in itself: the teams may have done less.
_GOOD_DIRECTION = {"score_final": "up", "avoidable_share": "down", "delivered": "up"}


def headlines(scope: Scope) -> Iterator[Part]:
    rows = scope.lake.headlines(scope.days, **scope.filters).to_dicts()
    days = text.counted(scope.days, "day")
    if not rows:
        yield f"There is no work in the last {days} of judging, nor in as many before."
        return
    has_span = any(scope.where.get(end) for end in ("since", "until"))
    yield (
        f"The {days} up to {scope.last_day}, against as many before."
        + (" These figures do not follow the span of the rest of the report." if has_span else "")
        + " Work is judged late, so the earlier days are taken as they stood at the same age, where the lake"
        " reaches back that far. A change is called up or down only when its 95% interval misses zero."
    )
    yield Tiles([_tile(row) for row in rows])
    since = scope.days_back(2 * scope.days)
    if (judges := len(scope.lake.judge_mix("all", since=since, **scope.filters))) > 1:
        yield (
            f"{judges} different judges gave these verdicts, so a change may be the judge's and not the"
            " agents'. The section on the judge weighs the evidence."
        )


def _tile(row: Row) -> Tile:
    write, direction = _writer(row), row["direction"]
    if row["before"] is None or row["after"] is None:
        change = "Nothing to compare"
    elif direction in ("up", "down"):
        change = f"{direction.capitalize()} from {write(row['before'])}"
    elif direction == "no clear change":
        change = f"No clear change from {write(row['before'])}"
    else:
        change = "Cannot be compared fairly with the days before"
    details = []
    if row["difference_low"] is not None:
        low, high = (_signed(row[end], write) for end in ("difference_low", "difference_high"))
        details.append(f"95% interval of the change: {low} to {high}.")
    details.append(f"From {text.counted(row['conversations_after'], 'conversation')}.")
    if row["calls_left_out"]:
        kind = "of unknown price" if row["measure"] == "money" else "of unknown usage"
        if strays := row["currency"] and row["calls_without_currency"]:
            share = "all" if strays == row["calls_left_out"] else f"{strays:,} of them"
            kind += f", {share} in runs that have no currency"
        details.append(f"Leaves out {text.counted(row['calls_left_out'], 'call')} {kind}.")
    good = _GOOD_DIRECTION.get(row["measure"]) if direction in ("up", "down") else None
    has_nothing = row["after"] is None and not row["calls_left_out"]
    name = MEASURES.get(row["measure"], text.words(row["measure"]))
    return Tile(
        name=f"{name} in {row['currency']}" if row["currency"] else name,
        figure="no data" if has_nothing else write(row["after"]),
        change=change,
        detail=" ".join(details),
        tone="neutral" if good is None else "better" if good == direction else "worse",
    )


def _writer(row: Row) -> Callable[[float | None], str]:
    if row["measure"] == "money":
        return lambda amount: text.money(amount, row["currency"])
    return {"score_final": text.score, "tokens": text.compact}.get(row["measure"], text.percent)


def _signed(difference: float, write: Callable[[float | None], str]) -> str:
    return ("\N{MINUS SIGN}" if difference < 0 else "+") + write(abs(difference)).replace("%", " points")
