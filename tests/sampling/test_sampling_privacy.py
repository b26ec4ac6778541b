import json
from datetime import date

import pytest
from loopback_judge import Reply
from sampling_desk import ALLOWS_SUBJECTS, MARKER, PRICED, asked, digest, job, jobs, sample

from sjanalytics.judging.journal import Journal, journal_path
from sjanalytics.lake import erasure


@pytest.mark.catalog
def test_nothing_that_was_said_is_kept_or_shown(desk, server, caplog):
    reasons = [json.dumps({"reason": MARKER, "verdict": verdict}) for verdict in ("pass", "fail")]
    server.script = [Reply(text=text) for text in (*reasons, MARKER)]
    server.script += [Reply(status=403, text=MARKER), Reply(body=MARKER.encode())]
    server.script += [Reply(body=json.dumps({"choices": MARKER}).encode()), Reply(model=f"said {MARKER}")]
    output = desk.run([*jobs(7), job("bad", restricted=MARKER), job("worse", subjects={MARKER: 1})])
    assert "2 passed, 1 failed, 4 errors" in output
    assert all(MARKER in request.task for request in server.requests)
    for command in ("samples list", "samples list --format json", "samples scorecard", "alerts list"):
        shown = desk.cli(*command.split()).output
        assert "support" in shown
        assert MARKER not in shown
    assert MARKER not in caplog.text
    assert desk.holding(MARKER) == []
    assert "samples" in desk.holding("job-3")  # the search does see into the files


def test_jobs_about_a_person_take_a_reason_and_with_four_eyes_two_approvers(desk):
    assert "Skipped: 1 about a person" in desk.run([job("a", subjects=["p"])])
    desk.policy(subjects={"allow": True})
    assert "takes a `reason`" in desk.run(exit_code=2)
    allowed = ALLOWS_SUBJECTS["subjects"]
    desk.policy(four_eyes=True, subjects=allowed | {"approvers": ["admin-1", "Admin-1 "]})
    assert "two different `approvers`" in desk.run(exit_code=2)
    assert desk.judged() == []
    desk.policy(four_eyes=True, subjects=allowed | {"approvers": ["admin-1", "admin-2"]})
    desk.run()
    assert desk.judged() == ["a"]


def test_a_judge_that_the_level_does_not_allow_is_not_called(desk, server):
    desk.policy(levels={"Internal": ["local/*"], "secret": ["test/*"], "sealed": []})
    levels = {"a": "internal", "b": "SECRET", "c": "sealed", "d": "unlisted", "e": None}
    assert "Errors: 3 not_allowed" in desk.run([job(id, level=level) for id, level in levels.items()])
    assert sorted(asked(server)) == ["a", "e"]
    found = desk.rows("select job_id, error, cost_usd from samples where verdict = 'error' order by job_id")
    assert found == [(id, "not_allowed", 0) for id in "bcd"]


def test_a_level_left_empty_does_not_allow_every_judge(desk):
    desk.policy(levels={"secret": None})
    assert "levels" in desk.run([job("a", level="secret")], exit_code=2)


def test_local_data_takes_only_a_local_judge(desk, server):
    desk.policy(aliases={"judge": "openai/gpt-4o"})
    desk.define({"data": "local"}, judge="judge")
    assert "must be local/ or test/" in desk.run(jobs(1), exit_code=2)
    assert not server.requests
    desk.policy(aliases={"judge": "local/judge"})
    assert "1 passed" in desk.run()


@pytest.mark.catalog
@pytest.mark.parametrize("how", ["forget", "erased"])
def test_an_erased_sample_leaves_only_its_cost_and_a_hash(desk, server, how):
    desk.policy(**PRICED, **ALLOWS_SUBJECTS)
    server.default = "fail"
    private = job("zz-private", subjects=["person-1", "person-2"], version="v-private", model="m-private")
    rows = [private, job("other", subjects=["person-2"])]
    desk.run(rows)
    assert desk.holding("person-1") == []
    if how == "forget":
        assert desk.cli("forget", "--subject", "person-1", "--yes").exit_code == 0
    else:
        desk.policy(agents={"support": {"rate": 0}})
        assert "Erased: 1 sample" in desk.run([{"id": "zz-private", "erased": True}])
        desk.policy(**PRICED, **ALLOWS_SUBJECTS)
    assert desk.holding("-private") == []
    assert "samples" not in desk.holding(digest("person-1"))
    assert desk.rows("select job_digest, cost_usd from erased_samples") == [(digest("zz-private"), 0.001)]
    assert desk.rows("select cost_usd from judging_spend") == [(0.002,)]
    assert desk.rows("select latest_job, recent_failed from alerts") == [("other", 1)]
    desk.run(rows)
    assert (desk.judged(), len(server.requests)) == (["other"], 2)


def test_neither_another_agents_job_nor_a_malformed_label_erases_a_sample(desk):
    desk.run([job("1")])
    desk.run([job("1", agent="billing", erased=True)])
    assert "1 judged earlier and kept" in desk.run([job("1", erased="pending")])
    assert desk.judged() == ["1"]


def forgetting(desk, request, reply):
    """A reply that the judge gives only after a request to forget has been carried out."""
    return lambda _: (erasure.forget(desk.lake, request), reply)[1]


@pytest.mark.parametrize(
    "wish",
    [erasure.Request(subjects=["p"]), erasure.Request(before=date(2026, 10, 6))],
    ids=["person", "day"],
)
def test_what_is_forgotten_during_a_run_is_neither_kept_nor_sent_again(desk, server, wish):
    desk.policy(**PRICED, **ALLOWS_SUBJECTS)
    desk.define(judge="local/judge", daily_budget_usd=0.09)  # one call at a time
    server.script = [forgetting(desk, wish, "pass")]
    output = desk.run(jobs(6, subjects=["p"]))
    assert (len(server.requests), "Skipped: 5 forgotten" in output, "later run" in output) == (1, True, False)
    assert desk.holding("job-") == []
    assert "forgotten" in desk.run()


@pytest.mark.parametrize("status", [429, 400], ids=["retry", "without the schema"])
def test_a_refused_call_is_not_tried_again_for_someone_forgotten_meanwhile(desk, server, monkeypatch, status):
    monkeypatch.setattr("sjanalytics.judging.model_client.RETRY_WAITS", (0,))
    desk.policy(**PRICED, **ALLOWS_SUBJECTS)
    server.script = [forgetting(desk, erasure.Request(subjects=["p"]), Reply(status=status))]
    output = desk.run(jobs(1, subjects=["p"]))
    assert (len(server.requests), "Judged 0 jobs" in output, "1 forgotten" in output) == (1, True, True)
    assert desk.rows("select cost_usd from erased_samples") == [(0,)]
    assert desk.holding("job-") == []


def test_forget_reaches_what_a_dead_command_left(desk):
    desk.run([])
    left = sample("job-private", "error", cost_usd=0.05, subject_digests=(digest("p"),))
    Journal(desk.lake, journal_path(desk.lake, "support")).write("samples", left)
    desk.cli("forget", "--subject", "p", "--yes")
    assert desk.holding("job-private") == []
    assert desk.rows("select cost_usd from erased_samples") == [(0.05,)]


def test_forget_leaves_another_agents_job_of_the_same_id(desk):
    desk.record(sample("7", "pass", subject_digests=(digest("p"),)), sample("7", "fail", agent="billing"))
    desk.cli("forget", "--subject", "p", "--yes")
    assert desk.rows("select agent, verdict from samples") == [("billing", "fail")]
