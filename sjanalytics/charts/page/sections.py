"""The report's sections. Each is a function from the scope to its parts; one that gives none is left out."""

from collections.abc import Callable, Iterable, Iterator

from sjanalytics import text
from sjanalytics.charts import findings, judge, scores, spend, waste
from sjanalytics.charts.page.headlines import headlines
from sjanalytics.charts.page.judging import sampled_jobs, the_judge
from sjanalytics.charts.page.parts import Part, Table
from sjanalytics.charts.page.scope import Scope

_ROWS = 10
_ID_LENGTH = 8  # enough for `lake.conversation`


def _scores(scope: Scope) -> Iterator[Part]:
    for by in (None, *scope.splits):
        yield scores.score_trend(scope.lake, scope.period, by=by, **scope.where)
    for chart in (scores.outcome_mix, scores.claim_accuracy):
        yield chart(scope.lake, scope.period, **scope.where)


def _spend(scope: Scope) -> Iterator[Part]:
    lake, period, by = scope.lake, scope.period, next(iter(scope.splits), None)
    for unit in ("tokens", *scope.currencies):
        yield spend.spend_trend(lake, period, unit=unit, **scope.where)
    yield spend.cost_per_achieved(lake, period, by=by, unit=[*scope.currencies, "tokens"][0], **scope.where)
    yield spend.spend_breakdown(lake, **scope.where)


def _waste(scope: Scope) -> Iterator[Part]:
    lake, period, by = scope.lake, scope.period, next(iter(scope.splits), None)
    yield waste.waste_trend(lake, period, **scope.where)
    yield waste.avoidable_usage(lake, period, by=by, **scope.where)
    yield waste.avoidable_usage(lake, "all", parts="caused_by", **scope.where)
    rows = [
        (
            row["statement"] or row["target"],
            text.words(row["class"] or "not_judged"),
            text.compact(row["avoidable_tokens"]),
            waste.avoidable_price(row),
            row["conversation"][:_ID_LENGTH],
        )
        for row in lake.costly_targets(limit=_ROWS, **scope.where).to_dicts()
        if row["avoidable_tokens"]
    ]
    numbers = ("Avoidable tokens", "Avoidable money")
    yield Table("The costliest targets", ("Asked for", "Outcome", *numbers, "Conversation"), rows, numbers)


def _findings(scope: Scope) -> Iterator[Part]:
    yield findings.finding_trend(scope.lake, scope.period, **scope.where)
    rows = [
        (
            row["problem"] or "",
            row["improvement"] or "",
            row["statement"] or "",
            text.compact(row["avoidable_tokens"]),
            row["conversation"][:_ID_LENGTH],
        )
        for row in scope.lake.findings(limit=_ROWS, **scope.where).to_dicts()
    ]
    cost = "Target's avoidable tokens"
    headings = ("Problem", "What would be better", "Target", cost, "Conversation")
    yield Table("Findings on the costliest targets", headings, rows, [cost])


def _caveats(scope: Scope) -> Iterator[Part]:
    yield "What is unknown or unpriced is left out of the totals, not counted as zero."
    rows = [
        (
            row["caveat"].capitalize(),
            f"{row['affected']:,.0f}",
            f"{row['total']:,.0f}",
            text.percent(row["share"]),
        )
        for row in scope.lake.trust(**scope.where).to_dicts()
        if row["affected"]
    ]
    numbers = ("Affected", "Out of", "Share")
    yield Table("What the totals leave out", ("Caveat", *numbers), rows, numbers)
    status = scope.lake.status()
    if status.waiting or status.rejects:
        yield (
            f"Not in the lake at its last refresh: {text.counted(status.waiting, 'run')} not yet closed, and"
            f' {len(status.rejects):,} rejected. The command "sjanalytics status" says more.'
        )
    yield from status.warnings


def _judging(scope: Scope) -> Iterator[Part]:
    yield judge.judge_bill(scope.lake, **scope.where)


SECTIONS: list[tuple[str, Callable[[Scope], Iterable[Part]]]] = [
    ("Headlines", headlines),
    ("Scores", _scores),
    ("The judge", the_judge),
    ("Sampled jobs", sampled_jobs),
    ("Spend", _spend),
    ("Avoidable usage", _waste),
    ("Findings", _findings),
    ("Cost of judging", _judging),
    ("Data caveats", _caveats),
]
