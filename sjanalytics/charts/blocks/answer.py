"""The rows that a chart draws, with the period and the split that they were asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sjanalytics import text
from sjanalytics.charts import theme
from sjanalytics.charts.columns import Column, Row
from sjanalytics.lake import asking
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.lake import Lake
from sjanalytics.lake.relations import literal

_LEFT_OUT = ("unknown_calls", "unpriced_calls")


@dataclass(frozen=True)
class Answer:
    """Rows that have `period` as text, `split` and `is_provisional`.

    `period` is "day", "week", "month" or "all". Any other word, such as "check", names steps that are
    drawn in the order of the rows.
    """

    lake: Lake
    rows: list[Row]
    period: str = "all"
    by: str | None = None
    notes: Sequence[str] = ()
    dated_by: str = "the work"

    @classmethod
    def of(cls, lake: Lake, rows: Sequence[Row], period: str = "all", by: str | None = None) -> Self:
        """Fills in what the rows lack. Over all time, each group stands where a period would."""
        filled = []
        for row in rows:
            split = text.inert((row.get("split", row.get(by)) if by else "all") or text.UNKNOWN)
            when = split if period == "all" else str(row["period"])
            is_provisional = period != "all" and bool(row.get("is_provisional"))
            filled.append(row | {"period": when, "split": split, "is_provisional": is_provisional})
        return cls(lake, filled, period, by)

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=[*self.notes, *notes])

    def leaving_out(self, column: str, noun: str) -> Self:
        """Notes how many things a column says were left out. `noun` has `{}` where a plural takes its s."""
        return self.noting(*_left_out({noun: sum(row[column] or 0 for row in self.rows)}))

    def groups(self) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        for row in self.rows:
            found.setdefault(row["split"], []).append(row)
        return dict(sorted(found.items()))

    def colours(self, split: str, present: set[str]) -> dict[str, str]:
        """Colours are dealt over the whole lake, so a filter does not change a group's."""
        palette = theme.JUDGE_COLOURS if split == "judge" else theme.GROUP_COLOURS
        dealt = theme.dealt(map(text.inert, asking.values_of(self.lake.session, split)), palette)
        return {name: dealt.get(name, theme.SLATE) for name in sorted(present)}

    def place(self) -> list[Column]:
        """The columns that say where a row belongs."""
        when = [] if self.period == "all" else [Column("period", self.period.capitalize())]
        return when + ([Column("split", text.words(self.by).capitalize())] if self.by else [])


def ask(lake: Lake, macro: str, where: Mapping[str, Any], sql: str = "from asked", **own: Any) -> Answer:
    """Call a table macro as the `Lake` method does. `sql` can regroup its rows, which are named `asked`."""
    asked = asking.call(lake.session, macro, where, **own)
    frame = lake.session.run(f"with asked as (from {asked}) {sql}", None, as_frame)
    return Answer.of(lake, frame.to_dicts(), own.get("period", "all"), where.get("by"))


def regrouped(keys: str, totals: str, condition: str = "true") -> str:
    """SQL that adds up the rows of `asked` for each period, group and `keys`."""
    columns = f"period, split, {keys}".rstrip(", ")
    return (
        f"select {columns}, {totals}, bool_or(is_provisional) as is_provisional "
        f"from asked where {condition} group by {columns} order by {columns}"
    )


def ask_amounts(
    lake: Lake,
    macro: str,
    where: Mapping[str, Any],
    period: str,
    unit: str,
    keys: str = "",
    more: str = "",
    then: str = "from amounts",
) -> Answer:
    """A macro's tokens, or its money in one currency, as `amount` for each of `keys`, with `calls_left_out`.

    `more` adds totals, and `then` reshapes the result, which is named `amounts`.
    """
    currencies = [] if unit == "tokens" else asking.values_of(lake.session, "upper(currency)")
    if unit != "tokens":
        asking.one_of("unit", str(unit).upper(), ["tokens", *currencies])
    left_out = _LEFT_OUT[: 2 if currencies else 1]
    missing = " + ".join(left_out)
    totals = [
        f"known_sum(in_unit({literal(unit)}, tokens, money, currency), {missing})::double as amount",
        f"sum({missing})::double as calls_left_out",
        *(f"sum(sum({calls})) over ()::double as all_{calls}" for calls in left_out),
        f"bool_or(bool_or(currency is null and {missing} > 0)) over () as has_strays",
        *([more] if more else []),
    ]
    kept = f"currency is null or upper(currency) = {literal(unit.upper())}" if currencies else "true"
    sql = f", amounts as ({regrouped(keys, ', '.join(totals), kept)}) {then}"
    answer = ask(lake, macro, where, sql, period=period)
    first = answer.rows[0] if answer.rows else {}
    counts = {"unpriced call{}": first.get("all_unpriced_calls")}
    counts["call{} of unknown usage"] = first.get("all_unknown_calls")
    others = ["Runs priced in another currency are not shown."] if len(currencies) > 1 else []
    if others and first.get("has_strays"):
        others.append("Calls of runs that have no currency are left out of each.")
    return answer.noting(*_left_out(counts), *others)


def _left_out(counts: Mapping[str, float | None]) -> list[str]:
    whole = {noun: max(1, round(n)) for noun, n in counts.items() if n}
    parts = [f"{n:,} {noun.format('' if n == 1 else 's')}" for noun, n in whole.items()]
    return [f"Leaves out {' and '.join(parts)}."] if parts else []
