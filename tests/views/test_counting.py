"""Each talk counts once, in the best-ranked run that has it."""

import pytest
from builder import target, used

import sjanalytics
from sjanalytics.simulate import Oddities, Scenario, Size, simulate

EARLY, LATE = "2026-10-05T09:00", "2026-10-06T09:00"


def spent(archive):
    return dict(archive.rows("select coalesce(talk, scope), tokens from spend"))


def test_a_talk_judged_twice_is_paid_for_once(archive):
    archive.add_run(head=1, talks={"a": 100, "b": 50})
    archive.add_run(head=2, talks={"b": 70, "c": 5}, windowed=True)
    assert spent(archive) == {"a": 100, "b": 70, "c": 5}


def test_talks_of_different_conversations_do_not_compete(archive):
    archive.add_run("c1", talks={"a": 100})
    archive.add_run("c2", talks={"a": 5})
    assert archive.rows("select conversation, tokens from spend order by all") == [("c1", 100), ("c2", 5)]


def test_a_run_is_usable_when_targets_and_achievement_are_there_and_did_not_fail(archive):
    archive.add_run("yes: complete")
    archive.add_run("yes: partial", headers={"*": {"status": "partial"}})
    archive.add_run("yes: efficiency failed", failed=["efficiency"])
    archive.add_run("yes: nothing to judge", targets=[])
    archive.add_run("no: targets failed", failed=["targets"])
    archive.add_run("no: achievement failed", failed=["achievement"])
    archive.add_run("no: achievement absent", without=["achievement"])
    usable = dict(archive.rows("select conversation, is_usable from runs"))
    assert usable == {name: name.startswith("yes") for name in usable}
    assert len(usable) == 7


# In each pair the winner is behind on every later step of the ranking.
@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        pytest.param(
            {"worked_at": EARLY}, {"worked_at": LATE, "head": 2, "failed": ["achievement"]}, id="usable first"
        ),
        pytest.param(
            {"worked_at": LATE}, {"worked_at": EARLY, "head": 9, "judged_at": "2026-11-01"}, id="later work"
        ),
        pytest.param({"worked_at": EARLY}, {"worked_at": None, "head": 9}, id="work without a time last"),
        pytest.param({"head": 10}, {"head": 9, "judged_at": "2026-11-01"}, id="higher round"),
        pytest.param({"judged_at": "2026-11-01"}, {"judged_at": "2026-10-31"}, id="later close"),
    ],
)
def test_runs_are_ranked_step_by_step(archive, winner, loser):
    for conversation in ("c1", "c2", "c3", "c4"):  # several, so that no luck with run ids can pass
        archive.add_run(conversation, talks={"a": 1}, **winner)
        archive.add_run(conversation, talks={"a": 100}, **loser)
    assert archive.rows("select tokens from spend") == [(1,)] * 4
    assert archive.rows("select tokens from counted_targets") == [(1,)] * 4


def test_a_full_tie_goes_to_the_lowest_run_id(archive):
    ids = [archive.add_run(judged_at=LATE).id for _ in range(4)]
    assert archive.rows("select run_id from spend") == [(min(ids),)]


def test_the_order_of_arrival_does_not_matter(archive):
    archive.add_run(head=2, talks={"a": 7})
    archive.refresh()
    archive.add_run(head=1, talks={"a": 100})
    assert spent(archive) == {"a": 7}


def test_an_unusable_run_still_pays_for_talks_that_no_other_has(archive):
    archive.add_run(head=1, talks={"a": 100})
    archive.add_run(head=2, talks={"a": 110, "b": 5}, failed=["targets"])
    assert spent(archive) == {"a": 100, "b": 5}
    assert archive.rows("select tokens from counted_targets") == [(100,)]


def test_loose_and_unattributed_spend_comes_from_the_best_run_without_a_window(archive):
    archive.add_run(head=1, loose=1, unattributed=2)
    archive.add_run(head=2, loose=10)
    archive.add_run(head=3, loose=300, unattributed=400, windowed=True)
    assert spent(archive) == {"a": 100, "loose": 10}


def test_a_conversation_judged_only_in_windows_has_no_loose_spend(archive):
    archive.add_run(loose=10, headers={"*": {"window": {}}})
    assert spent(archive) == {"a": 100}


def test_a_target_counts_only_while_its_run_holds_all_its_talks(archive):
    targets = [target("a", 1), target("b c", 0.2), target("d", 0)]
    old = archive.add_run(head=1, talks={"a": 1, "b": 2, "c": 4, "d": 8}, targets=targets)
    new = archive.add_run(head=2, talks={"c": 16, "d": 32}, targets=[target("c d", 0.5)], windowed=True)
    counted = archive.rows("select run_id, target, tokens from counted_targets order by tokens")
    assert counted == [(old.id, "t1", 1), (new.id, "t1", 48)]
    assert archive.rows("select sum(tokens) from spend") == [(51,)]  # talk b is spend without a target
    trend = "select scored, score_final, superseded, superseded_score from score_trend"
    assert archive.rows(trend) == [(2, 0.75, 1, 0.2)]


def test_a_target_without_talks_counts_when_its_run_holds_all_of_its_own(archive):
    for conversation, later in [("kept", {"c": 1}), ("overlapped", {"b": 1})]:
        archive.add_run(conversation, talks={"a": 1, "b": 1}, targets=[target()])
        archive.add_run(conversation, head=2, talks=later, targets=[], windowed=True)
    assert archive.rows("select conversation from counted_targets") == [("kept",)]


def test_a_shared_talk_is_split_and_not_rounded(archive):
    archive.add_run(talks={"a": used(100, money=3)}, targets=[target("a", work={"repeated": 10})] * 3)
    waste = archive.rows("select tokens, money from work_costs where is_avoidable")
    assert waste == [pytest.approx((10 / 3, 0.1))] * 3
    assert archive.rows("select sum(tokens) from work_costs") == [(pytest.approx(100),)]
    assert archive.rows("select tokens, money from spend") == [(100, 3)]


def test_the_work_of_a_superseded_target_is_left_out(archive):
    archive.add_run(head=1, targets=[target("a", work={"repeated": 60})])
    archive.add_run(head=2, targets=[target("a", work={"repeated": 10})])
    assert dict(archive.rows("select work, tokens from work_costs")) == {"repeated": 10, "useful": 90}


def test_subtask_costs_never_join_a_total(archive):
    second_look = {"t": "cost", "scope": "subtask", "id": "s1", "target": "t1", "work": "repeated"}
    archive.add_run(extra={"close": [second_look | {"calls": 1, "usage": {"in": 40}}]})
    for view in ("spend", "counted_targets", "work_costs"):
        assert archive.rows(f"select sum(tokens) from {view}") == [(100,)]


def test_tokens_are_the_sum_of_four_kinds(archive):
    usage = {"in": 1, "out": 20, "cache_read": 300, "cache_write": 4000}
    archive.add_run(extra={"ledger": [{"t": "cost", "scope": "talk", "id": "b", "calls": 1, "usage": usage}]})
    kinds = "tokens, tokens_in, tokens_out, tokens_cache_read, tokens_cache_write"
    assert archive.rows(f"select {kinds} from spend where talk = 'b'") == [(4321, 1, 20, 300, 4000)]


def test_unknown_is_not_zero(archive):
    talks = {
        "priced": used(10, money=2),
        "part priced": used(10, money=1, unpriced=3),
        "unpriced": used(10, unpriced=1),
        "part known": used(10, money=2, unknown=1),
        "unknown": used(unknown=2),
        "no calls": used(),
    }
    archive.add_run(talks=talks, targets=[target([name], statement=name) for name in talks])
    expected = {
        ("priced", 10, 2, 0, 0),
        ("part priced", 10, 1, 3, 0),
        ("unpriced", 10, None, 1, 0),
        ("part known", 10, 2, 0, 1),
        ("unknown", None, None, 0, 2),
        ("no calls", 0, 0, 0, 0),
    }
    amounts = "tokens, money, unpriced_calls, unknown_calls"
    assert set(archive.rows(f"select talk, {amounts} from spend")) == expected
    assert set(archive.rows(f"select statement, {amounts} from counted_targets")) == expected


def test_a_runtime_that_records_no_calls_is_not_free(archive):
    archive.add_run(has_calls=False, targets=[target("a", 0.5, work={"repeated": 100})])
    for view in ("spend", "counted_targets", "work_costs", "avoidable_usage"):
        assert archive.rows(f"select tokens, money from {view}") == [(None, None)], view
    assert archive.rows("select score_final, efficiency from score_trend") == [(0.5, None)]


def test_as_of_hides_runs_that_closed_later(archive):
    archive.add_run(head=1, talks={"a": 100}, judged_at="2026-10-06T23:00")
    archive.add_run(head=2, talks={"a": 120}, judged_at="2026-10-07T00:00")
    for as_of, tokens in {"2026-10-05": None, "2026-10-06": 100, "2026-10-07T00:00Z": 120}.items():
        assert archive.lake(as_of).sql("select sum(tokens) from spend").item() == tokens


def test_a_run_shows_the_judge_of_its_verdicts_and_the_agents_models(archive):
    other = {"evaluator": {"name": "cheap", "kind": "api", "model": "small"}}
    archive.add_run(judge="judge-2", models=["m2", "m1"], head=3, headers={"targets": other}, windowed=True)
    columns = "judge_model, models, head_round, is_windowed, score_final"
    assert archive.rows(f"select {columns} from runs") == [("judge-2", "m1 + m2", 3, True, 1)]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_views_match_what_the_simulator_knows(tmp_path, seed):
    oddities = Oddities(
        windowed=0.4, grown=0.3, rejudged=0.3, no_calls=0.1, second_currency=0.2, failed_stage=0.15,
        unclosed=0.05, shared_talks=0.3, stray_calls=0.3, unpriced_calls=0.05, unknown_calls=0.05,
    )  # fmt: skip
    scenario = Scenario(seed=seed, conversations=40, oddities=oddities, size=Size(is_terse=True))
    truth = simulate(tmp_path / "archive", scenario)
    summary = sjanalytics.refresh(tmp_path / "archive", lake=tmp_path / "lake")
    assert (summary.added, summary.waiting, summary.rejected) == (truth.closed_runs, truth.unclosed_runs, 0)

    with sjanalytics.open(tmp_path / "lake") as lake:

        def totals(key, amount, view):
            return dict(lake.sql(f"select {key}, sum({amount}) from {view} group by all").rows())

        assert totals("conversation", "tokens", "spend") == truth.tokens
        assert totals("currency", "money", "spend where money > 0") == pytest.approx(truth.money)
        assert totals("work", "tokens", "avoidable_usage where tokens > 0") == pytest.approx(
            truth.avoidable_tokens
        )
        counted = lake.sql("select run_id, target, score_final from counted_targets").rows()
        assert sorted(((run, name), score) for run, name, score in counted) == sorted(
            truth.final_scores.items()
        )
        scores = [score for score in truth.final_scores.values() if score is not None]
        overall = lake.sql("select scored, score_final from score_trend(period := 'all')").row(0)
        assert overall == pytest.approx((len(scores), sum(scores) / len(scores)))
