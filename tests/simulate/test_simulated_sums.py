"""The sums that hold in the files of the real writer hold in simulated ones."""

from collections import Counter
from statistics import fmean

import pytest
from msgspec.structs import astuple

from sjanalytics.sj import frames as f

AVOIDABLE = {
    "avoidable_attempt", "repeated", "redundant_delegation", "repair_own_mistake", "misdirected_delegation",
    "misled_by_subtask",
}  # fmt: skip


def tokens(item):
    return sum(astuple(item.usage))


def total(costs):
    """Four kinds of token and money, each cost at its share."""
    rows = [[(cost.share or 1) * n for n in (*astuple(cost.usage), cost.money or 0)] for cost in costs]
    return [sum(column) for column in zip([0] * 5, *rows, strict=True)]


def assert_amount_is(amount, costs):
    *usage, money = total(costs)
    assert astuple(amount.usage) == pytest.approx(usage, abs=0.501)
    assert (amount.money or 0) == pytest.approx(money, abs=1e-7)


def test_the_ledger_adds_up_to_the_conversation(odd_runs):
    for run in odd_runs:
        parts = run.costs("ledger", "talk", "loose", "unattributed")
        [whole] = run.costs("ledger", "conversation")
        assert total(parts) == pytest.approx(total([whole]), rel=1e-12)
        for count in ("calls", "unknown", "unpriced", "output_unknown", "children"):
            assert sum(getattr(part, count) for part in parts) == getattr(whole, count)


def test_the_close_adds_up_to_the_conversation(closed_runs):
    for run in closed_runs:
        whole = run.costs("ledger", "conversation")
        parts = run.costs("close", "target", "shared", "unassigned", "unattributed")
        assert total(parts) == pytest.approx(total(whole), rel=1e-12)
        assert_amount_is(run.header.summary, whole)


def test_work_adds_up_to_each_outcome(closed_runs):
    for run in closed_runs:
        for outcome in run.of("close", f.Outcome):
            costs = [cost for cost in run.of("close", f.Cost) if cost.target == outcome.target]
            work = [cost for cost in costs if cost.scope == "work"]
            avoidable = [cost for cost in work if cost.work in AVOIDABLE]
            assert_amount_is(outcome.cost, [cost for cost in costs if cost.scope in ("target", "shared")])
            assert_amount_is(outcome.cost, work)
            assert_amount_is(outcome.avoidable, avoidable)
            assert_amount_is(outcome.avoidable_by_subtasks, [c for c in avoidable if "stream/" in c.cause])
            assert_amount_is(outcome.avoidable_cause_unknown, [c for c in avoidable if c.cause == "unknown"])
            assert_amount_is(outcome.not_reviewed, [cost for cost in work if cost.work == "not_reviewed"])


def test_a_score_follows_from_the_criteria_and_claims(closed_runs):
    for run in closed_runs:
        outcomes = {outcome.target: outcome for outcome in run.of("close", f.Outcome)}
        for verdict in run.of("achievement", f.Achievement):
            outcome = outcomes[verdict.target]
            states = Counter(check.state for check in verdict.criteria + verdict.claims)
            assert (outcome.met, outcome.contradicted) == (states["met"], states["contradicted"])
            if outcome.class_ in ("cancelled", "replaced", "cannot_verify"):
                assert outcome.score_record is outcome.score_final is None
                continue
            partly = round(outcome.met / (outcome.criteria + outcome.contradicted), 4)
            assert outcome.score_record == {"achieved": 1, "not_achieved": 0, "partly": partly}[verdict.level]
            has_fallen = bool(outcome.undone or verdict.contradictions or outcome.references)
            assert has_fallen == (outcome.class_ in ("reverted", "contradicted"))
            assert outcome.score_final == (0 if has_fallen else outcome.score_record)


def test_the_summary_follows_from_the_outcomes(closed_runs):
    for run in closed_runs:
        summary, outcomes = run.header.summary, run.of("close", f.Outcome)
        finals = [outcome.score_final for outcome in outcomes if outcome.score_final is not None]
        assert summary.targets == len(outcomes)
        if not finals:
            continue
        assert summary.score.final == pytest.approx(fmean(finals), abs=1e-4)
        assert sum(astuple(summary.avoidable)) == sum(tokens(o.avoidable) for o in outcomes)
        weigh = tokens if summary.score.unit == "tokens" else lambda amount: amount.money or 0
        if reviewed := sum(weigh(outcome.cost) - weigh(outcome.not_reviewed) for outcome in outcomes):
            wasted = sum(weigh(outcome.avoidable) for outcome in outcomes)
            assert summary.score.efficiency == pytest.approx(1 - wasted / reviewed, abs=1e-4)


def test_a_close_names_every_stage_file_and_adds_up_the_judging(closed_runs):
    for run in closed_runs:
        named = {stage.named_stage: stage.digest for stage in run.of("close", f.Stage)}
        assert named == {stage: file.digest for stage, file in run.stages.items() if stage != "close"}
        asked = [file.header for file in run.stages.values() if file.header.attempts]
        if all(header.usage for header in asked):
            assert tokens(run.header.summary.judging) == sum(map(tokens, asked))
        else:
            assert run.header.summary.judging is None


def rank(run):
    is_usable = "achievement" in run.stages and run.stages["achievement"].header.status != "failed"
    [whole] = run.costs("ledger", "conversation")
    return is_usable, whole.to_at or 0, run.header.head.round, run.header.finished


def test_the_truth_is_what_the_counting_rules_make_of_the_frames(odd_runs, closed_runs, odd_truth):
    owners, spend, strays = {}, {}, {}
    for run in sorted(closed_runs, key=rank):  # a better run overwrites a worse one
        for cost in run.costs("ledger", "talk"):
            owners[cost.id], spend[cost.id] = run, (run.header.conversation, cost)
        if run.header.window is None:
            strays[run.header.conversation] = run.costs("ledger", "loose", "unattributed")
    spent, money, avoidable, scores = Counter(), Counter(), Counter(), {}
    for conversation, cost in [*spend.values(), *((c, cost) for c in strays for cost in strays[c])]:
        spent[conversation] += tokens(cost)
        money[cost.currency] += cost.money or 0
    for run in closed_runs:
        counted = {t.id for t in run.of("targets", f.Target) if all(owners[talk] is run for talk in t.talks)}
        for outcome in run.of("close", f.Outcome):
            if outcome.target in counted:
                scores[run.stages["close"].digest[:16], outcome.target] = outcome.score_final
        for cost in run.costs("close", "work"):
            if cost.target in counted and cost.work in AVOIDABLE:
                avoidable[cost.work] += tokens(cost) * (cost.share or 1)

    assert odd_truth.closed_runs == len(closed_runs)
    assert odd_truth.unclosed_runs == len(odd_runs) - len(closed_runs)
    assert odd_truth.tokens == {conversation: n or None for conversation, n in spent.items()}
    assert odd_truth.money == pytest.approx(dict(+money))
    assert odd_truth.avoidable_tokens == pytest.approx(dict(avoidable))
    assert odd_truth.final_scores == scores
