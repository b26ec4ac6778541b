"""Where tokens, money and time went."""

import pytest
from builder import target, used


def parts(lake):
    return lake.spend_breakdown().select("part", "tokens", "money").sort("part").rows()


def test_the_breakdown_accounts_for_overlaps_strays_and_failed_stages(archive):
    talks = {"a": used(100, money=1), "b": used(200, money=2), "c": used(400, money=4)}
    targets = [target("a", work={"repeated": 25}), target("b c")]
    archive.add_run(talks=talks, targets=targets, loose=used(1000, money=10))
    archive.add_run(head=2, talks={"c": used(500, money=5)}, windowed=True, failed=["efficiency"])
    archive.add_run("c2", talks={"a": used(2000, money=20)}, failed=["targets"])
    lake = archive.lake()
    assert parts(lake) == [
        ("not_reviewed", 500, 5),
        ("outside_targets", 200 + 1000 + 2000, 32),
        ("repeated", 25, 0.25),
        ("useful", 75, 0.75),
    ]
    assert lake.spend_trend().select("conversations", "tokens", "money").rows() == [(2, 3800, 38)]
    assert lake.trust().drop("is_provisional").rows()[3:] == [
        ("tokens not reviewed", 500, 3800, 500 / 3800),
        ("tokens outside counted targets", 3200, 3800, 3200 / 3800),
        ("counted targets without a score", 0, 2, 0),
        ("targets superseded by another run", 0, 3, 0),
        ("targets partly superseded, and so lost", 1, 3, 1 / 3),
        ("runs that record no model calls", 0, 3, 0),
        ("runs without usable verdicts", 1, 3, 1 / 3),
    ]


def test_an_unlabelled_shared_talk_leaves_no_negative_remainder(archive):
    archive.add_run(talks={"a": used(200, unknown=1)}, targets=[target("a")] * 3, failed=["efficiency"])
    breakdown = archive.lake().spend_breakdown()
    assert breakdown["part"].to_list() == ["not_reviewed"]
    assert breakdown.select("tokens", "unknown_calls").row(0) == pytest.approx((200, 1))  # not 3 * 67


def test_each_currency_has_its_row_and_what_is_left_out_is_counted(archive):
    archive.add_run("dollars", talks={"a": used(10, money=2, unpriced=1, unknown=3)})
    archive.add_run("euros", talks={"a": used(20, money=5)}, currency="EUR")
    archive.add_run("no price file", talks={"a": 40})  # its ledger does not say `unpriced`
    archive.add_run("no calls", has_calls=False)
    lake = archive.lake()
    spend = lake.spend_trend().select("currency", "tokens", "money", "unpriced_calls", "unknown_calls")
    assert spend.rows() == [("EUR", 20, 5, 0, 0), ("USD", 10, 2, 1, 3), (None, 40, None, 1, 0)]
    affected = dict(lake.trust().select("caveat", "affected").rows())
    assert (affected["calls of unknown usage"], affected["calls without a price"]) == (3, 2)
    assert affected["runs that record no model calls"] == 1
    columns = "cost_per_achieved", "targets", "targets_left_out", "calls_left_out"
    assert lake.cost_per_achieved(unit="usd").select(columns).rows() == [(2, 1, 3, 4)]
    assert lake.cost_per_achieved().select(columns).rows() == [(70 / 3, 3, 1, 3)]


def test_a_period_of_unknown_usage_has_no_tokens_of_any_kind(archive):
    archive.add_run(talks={"a": used(unknown=2), "b": used()})
    spend = archive.lake().spend_trend().select("tokens", "tokens_in", "cache_read_share", "unknown_calls")
    assert spend.rows() == [(None, None, None, 2)]


def test_the_cache_read_share_is_of_input_tokens(archive):
    usage = {"out": 5000, "cache_read": 600, "cache_write": 300}
    archive.add_run(extra={"ledger": [{"t": "cost", "scope": "talk", "id": "b", "calls": 1, "usage": usage}]})
    assert archive.lake().spend_trend()["cache_read_share"].item() == 600 / (100 + 600 + 300)


def test_failures_raise_the_cost_of_an_achieved_target_but_a_failed_judge_does_not(archive):
    archive.add_run(talks={"a": 100, "b": 300}, targets=[target("a"), target("b", 0)])
    archive.add_run("unjudged", talks={"a": 9000}, failed=["achievement"])
    lake = archive.lake()
    assert lake.cost_per_achieved().select("cost_per_achieved", "targets_left_out").rows() == [(400, 1)]
    assert lake.score_trend()["delivered"].item() == 0.25
    mix = lake.outcome_mix().select("class", "share").rows()
    assert mix == [("not_achieved", 1 / 3), ("achieved", 1 / 3), ("not_judged", 1 / 3)]


def test_work_that_nobody_reviewed_is_not_free_of_waste(archive):
    wasteful = target("a", work={"repeated": 30}, outcome={"span_ms": 1000, "avoidable_span_ms": 400})
    clean = target("b", outcome={"span_ms": 3000})  # a zero can be left out
    unseen = target("c", work={"not_reviewed": 800}, outcome={"span_ms": 50_000, "avoidable_span_ms": 0})
    archive.add_run(talks={"a": 100, "b": 200, "c": 800}, targets=[wasteful, clean, unseen])
    lake = archive.lake()
    columns = "avoidable", "reviewed_cost", "avoidable_share", "avoidable_span_ms", "avoidable_time_share"
    assert lake.waste_trend().select(columns).row(0) == pytest.approx((30, 300, 0.1, 400, 0.1))
    costliest = lake.costly_targets().select("target", "avoidable_tokens").rows()
    assert costliest == [("t1", 30), ("t2", 0), ("t3", None)]
    assert lake.costly_conversations().select("targets", "tokens", "avoidable_tokens").rows() == [
        (3, 1100, 30)
    ]


def test_waste_without_a_price_is_not_a_share_of_zero(archive):
    unpriced = {"avoidable": {"usage": {"in": 30}, "unpriced": 1}}
    archive.add_run(talks={"a": used(100, money=1, unpriced=1)}, targets=[target("a", outcome=unpriced)])
    waste = archive.lake().waste_trend(unit="USD").select("avoidable", "avoidable_share", "calls_left_out")
    assert waste.rows() == [(None, None, 1)]


def test_nested_subtasks_count_with_their_talk_and_are_paid_for_once(archive):
    def subtask(name, parent, use="used"):
        return {"t": "subtask", "id": name, "parent": parent, "dispatch": "reasonable", "use": use}

    frames = [subtask("s1", "a"), subtask("s2", "s1"), subtask("s3", "s2", "unused")]
    frames += [subtask("gone", "b"), subtask("gone too", "gone")]
    costs = [
        {"t": "cost", "scope": "subtask", "id": s, "calls": 1, "usage": {"in": 40}} for s in ("s1", "gone")
    ]
    archive.add_run(talks={"a": 100, "b": 100}, extra={"subtasks": frames, "close": costs})
    archive.add_run(head=2, talks={"b": 100}, windowed=True)
    usage = archive.lake().subtask_usage().select("use", "subtasks", "tokens", "without_cost")
    assert usage.rows() == [("used", 2, 40, 1), ("unused", 1, None, 1)]
