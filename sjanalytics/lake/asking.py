"""Checks the arguments that all questions share, and puts a question to its macro."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict, get_args

import polars as pl

from sjanalytics.errors import UsageError
from sjanalytics.lake import times
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.relations import literal
from sjanalytics.lake.session import Session

Period = Literal["day", "week", "month", "all"]
Split = Literal["source", "judge", "judge_model", "models", "runtime", "reporter"]
Day = str | date | None
Values = str | Sequence[str] | None

PERIODS: tuple[str, ...] = get_args(Period)
SPLITS: tuple[str, ...] = get_args(Split)


class Filters(TypedDict, total=False):
    """Each keeps the runs that have the value, or one of the values."""

    source: Values
    judge: Values
    judge_model: Values
    models: Values
    runtime: Values
    reporter: Values


class Span(Filters, total=False):
    """The first and the last day to keep, in the lake's time zone."""

    since: Day
    until: Day


class Slice(Span, total=False):
    """`by` gives a group for each of its values, in a column of that name."""

    by: Split | None


def ask(
    session: Session,
    macro: str,
    given: Mapping[str, Any],
    takes: type = Slice,
    limit: int | None = None,
    **own: Any,
) -> pl.DataFrame:
    """Call a table macro with the shared arguments `given`, which must be among `takes`, and its `own`."""
    if limit is not None and not (isinstance(limit, int) and limit >= 0):
        raise UsageError(f"limit must be a whole number or None, not {limit!r}.")
    sql = f"from {call(session, macro, given, takes, **own)}" + ("" if limit is None else f" limit {limit}")
    frame = session.run(sql, None, as_frame)
    if own.get("period") == "all":
        frame = frame.drop("period")
    if by := given.get("by"):
        return frame.drop(by, strict=False).rename({"split": by}) if "split" in frame.columns else frame
    return frame.drop("split", strict=False)


def call(session: Session, macro: str, given: Mapping[str, Any], takes: type = Slice, **own: Any) -> str:
    """The SQL that calls a table macro, once its arguments have been checked."""
    if wrong := given.keys() - takes.__annotations__.keys():
        shown = (name for name in own if not name.startswith(("before_", "after_")))
        right = [*shown, *sorted(takes.__annotations__, key=lambda name: name in SPLITS)]
        raise UsageError(f"There is no argument {min(wrong)!r} here. The arguments are: {', '.join(right)}.")
    arguments = {name: value for name, value in {**given, **own}.items() if name not in SPLITS}
    if "period" in arguments:
        one_of("period", arguments["period"], PERIODS)
    if arguments.get("by") is not None:
        one_of("by", arguments["by"], SPLITS)
    if arguments.get("unit", "tokens") != "tokens":
        currencies = values_of(session, "upper(currency)")
        if str(arguments["unit"]).upper() not in currencies:
            one_of("unit", arguments["unit"], ["tokens", *currencies])
    ends = (times.in_zone(given.get(end), session.manifest.settings.timezone) for end in ("since", "until"))
    arguments["since"], arguments["until"] = times.span(*ends)
    arguments["filters"] = [
        f"{key}={value}" for key in SPLITS for value in chosen_values(session, key, given.get(key))
    ] or None
    named = (f'"{name}" := {_sql(value)}' for name, value in arguments.items() if value is not None)
    return f"{macro}({', '.join(named)})"


def one_of(argument: str, value: object, choices: Sequence[str], most: int = 30) -> None:
    """Raise an error that lists the right values."""
    if value not in choices:
        shown = ", ".join(choices[:most]) + (", ..." if len(choices) > most else "")
        raise UsageError(f"{argument} cannot be {value!r}. Choose from: {shown}.")


def values_of(session: Session, column: str) -> list[str]:
    """The values of a column of `runs`, the commonest first."""
    sql = f"""select {column} as found from runs where found is not null
        group by found order by count(*) desc, found"""
    return [value for (value,) in session.rows(sql)]


def chosen_values(session: Session, key: str, chosen: Values) -> list[str]:
    """A filter's values. One that no run has is a mistake, and must not pass for an empty period."""
    if chosen is None:
        return []
    values = list(chosen) if isinstance(chosen, list | tuple | set | pl.Series) else [chosen]
    if not values:
        raise UsageError(f"{key} is an empty list. Leave it out to keep every run.")
    if known := values_of(session, key):
        for value in values:
            one_of(key, value, known)
    return [str(value) for value in values]


def _sql(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_sql, value))}]"
    return str(value) if isinstance(value, bool | int | float) else literal(str(value))
