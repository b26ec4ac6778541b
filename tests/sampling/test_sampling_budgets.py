import threading

import pytest
from loopback_judge import Reply
from sampling_desk import MARKER, PRICED, asked, digest, job, jobs

SPENT = "select round(sum(cost_usd), 6) from judging_spend"
IN_ORDER = sorted((row["id"] for row in jobs(10)), key=digest)


def at_full_length(request):
    return Reply(usage=(100, request.body.get("max_tokens") or request.body["max_completion_tokens"]))


def with_anchors(desk, **keys):
    anchors = [{"name": f"a{n}", "task": f"anchor-{n}", "answer": "x", "pass": n > 0} for n in range(3)]
    desk.write("anchors.yaml", anchors)
    desk.define(judge="local/judge", anchors_file="anchors.yaml", **keys)


def test_a_repeat_judges_only_what_is_new(desk, server):
    assert "Judged 3 jobs for $0.0030: 3 passed" in desk.run(jobs(3))
    desk.define({"name": "Support"}, judge="local/judge")
    assert "Judged 1 job for $0.0010" in desk.run(jobs(4))
    assert sorted(asked(server)) == desk.judged() == ["job-0", "job-1", "job-2", "job-3"]


def test_concurrent_calls_keep_both_budgets_and_the_rest_waits_in_the_order_of_hashes(desk, server):
    together = threading.Barrier(3, timeout=60)
    server.default = lambda request: (together.wait(), at_full_length(request))[1]
    desk.define(judge="local/judge", daily_budget_usd=0.17)
    assert "Left for a later run: 7 jobs" in desk.run(jobs(10))
    assert sorted(asked(server), key=digest) == IN_ORDER[:3]
    assert desk.rows("select round(cost_usd, 6) from samples") == [(0.05,)] * 3

    server.default = at_full_length
    desk.define(judge="local/judge", daily_budget_usd=0.21)
    desk.run()
    assert asked(server)[3:] == [IN_ORDER[3]]
    assert desk.rows(SPENT) == [(0.2,)]


def test_a_cheap_job_does_not_jump_the_queue_and_one_that_can_never_fit_does_not_block_it(desk, server):
    desk.policy(prices={"local/judge": {"input": 1, "output": 0}})  # a millionth of a dollar a byte, at worst
    desk.define(judge="local/judge", daily_budget_usd=0.03)
    server.default = Reply(usage=None)
    sizes = [60_000, 40_000, 20_000, 20_000, 1]
    output = desk.run([job(id, answer="x" * size) for id, size in zip(IN_ORDER, sizes, strict=False)])
    assert asked(server) == [IN_ORDER[2]]
    assert desk.rows("select job_id, error from samples where verdict = 'error'") == [
        (IN_ORDER[0], "over_budget")
    ]
    assert "Left for a later run: 3 jobs.\nNo day's budget is sure to cover 1 of them" in output


def test_the_anchor_check_has_first_claim_on_the_day(desk, server):
    server.default = at_full_length
    with_anchors(desk, daily_budget_usd=0.21)
    desk.run(jobs(10))
    desk.run()
    assert sorted(asked(server)[:3]) == ["anchor-0", "anchor-1", "anchor-2"]
    assert asked(server)[3:] == IN_ORDER[:1]
    assert desk.rows("select round(cost_usd, 6), round(anchors_usd, 6) from judging_spend") == [(0.2, 0.15)]


def test_calls_cut_off_by_a_kill_are_charged_and_never_made_again(desk, server):
    arrived = threading.Semaphore(0)
    server.default = lambda _: (arrived.release(), Reply(hangs=True))[1]
    desk.define(judge="local/judge", daily_budget_usd=0.26)
    desk.give(jobs(10))
    with desk.start() as command:
        try:
            assert all(arrived.acquire(timeout=120) for _ in range(4))
        finally:
            command.kill()
    assert not desk.holding(MARKER)
    assert "Would judge 6 jobs for at most $0.0600" in desk.run(None, "--dry-run")

    server.default = at_full_length
    desk.run()
    assert sorted(asked(server), key=digest) == IN_ORDER[:5]
    found = desk.rows("select verdict, error, round(cost_usd, 6) from samples order by job_digest")
    assert found == [("error", "interrupted", 0.05)] * 4 + [("pass", None, 0.05)]


def test_two_commands_at_once_share_the_jobs_and_the_budget(desk, server):
    server.default = at_full_length
    desk.define(judge="local/judge", daily_budget_usd=0.31)
    desk.give(jobs(10))
    with desk.start() as one, desk.start() as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert sorted(asked(server), key=digest) == IN_ORDER[:6]
    assert desk.rows(SPENT) == [(0.3,)]


def test_a_crash_after_the_commit_records_nothing_twice(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sjanalytics.lake.alerts.record_due", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.run(jobs(2))
    (journal,) = desk.lake.rglob("journal-*.jsonl")
    journal.write_bytes(journal.read_bytes() + b'["samples",{"agent":"sup')
    assert "Judged 0 jobs" in desk.run()
    assert desk.judged() == ["job-0", "job-1"]


def test_a_refresh_succeeds_while_a_call_is_in_flight(desk, server, archive):
    archive.add_run()
    server.default = lambda _: (archive.refresh(), "pass")[1]
    desk.run(jobs(1))
    assert desk.rows("select verdict, (select count(*) from runs) from samples") == [("pass", 1)]


def test_a_cloud_model_without_a_price_is_refused_until_the_policy_gives_one(desk, server):
    desk.define(judge="openai/unheard-of")
    assert "No price is known for openai/unheard-of" in desk.run(jobs(1), exit_code=2)
    assert not server.requests
    desk.policy(prices={"openai/unheard-of": {"input": 2, "output": 10}})
    desk.run()
    assert desk.rows(SPENT) == [(0.0003,)]  # 100 tokens at 2 and 10 at 10


def test_a_dry_run_calls_and_writes_nothing(desk, server):
    with_anchors(desk, daily_budget_usd=0.26)
    assert desk.run(jobs(10), "--dry-run").splitlines() == [
        "Today's anchor check comes first, for at most $0.1500.",
        *(f"  {id}  at most $0.0500" for id in IN_ORDER),
        "Would judge 10 jobs for at most $0.2600.",
        "If every call costs its worst, today's budget ends after 2 of them.",
    ]
    assert not server.requests
    assert not desk.lake.exists()

    desk.run(jobs(1))
    before = desk.files()
    desk.policy(**PRICED, four_eyes=True)
    output = desk.run([job("job-0", erased=True), job("new")], "--dry-run")
    assert "Would judge 1 job for at most $0.0500.\nMarked as erased: 1 sample." in output
    assert (desk.files(), len(server.requests)) == (before, 4)


@pytest.mark.parametrize(
    "keys", [{"rate": 1.1}, {"rate": -0.1}, {"budget_usd": 1.5}, {"daily_budget_usd": 101}]
)
def test_the_limits_of_a_definition(desk, keys):
    desk.define(**keys)
    assert next(iter(keys)) in desk.run(jobs(1), exit_code=2)


def test_the_default_budget_is_a_dollar_a_day(desk, server):
    server.default = at_full_length
    assert "Judged 20 jobs for $1.0000" in desk.run(jobs(22))
