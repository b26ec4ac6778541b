from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from anchor_stories import rows, write_agent
from loopback_judge import LoopbackJudge, Reply


@pytest.fixture
def server(monkeypatch):
    with LoopbackJudge(monkeypatch, default=right) as server:
        yield server


@pytest.fixture
def run(cli, monkeypatch):
    """Runs the anchors of `notes` so many minutes after one minute to midnight, UTC."""

    def run_at(minutes=0, *options):
        class Clock(datetime):
            @classmethod
            def now(cls, tz):
                return datetime(2026, 10, 1, 23, 59, tzinfo=UTC) + timedelta(minutes=minutes)

        for module in ("anchor_checks", "calling"):
            monkeypatch.setattr(f"sjanalytics.judging.{module}.datetime", Clock)
        result = cli("anchors", "run", "notes.yaml", *options)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_at


def right(request):
    return Reply("pass" if "October" in request.answer else "fail", model="small-v1")


def turned_around(request):
    return Reply("fail" if "October" in request.answer else "pass", model="small-v2")


def test_a_judge_that_turns_around_is_named_and_an_unchanged_one_is_not(cli, run, server):
    write_agent("local/small")
    assert "agrees with 3 of 3" in run()
    assert "already checked today" in run()
    assert "Opened" not in run(2)  # two minutes later is another UTC day
    assert (len(server.requests), cli("check").exit_code) == (6, 0)
    server.default = turned_around
    assert "Opened alert 1, drift of notes" in run(2 + 24 * 60)
    assert rows("select kind, cause, detail from alerts") == [
        (
            "drift",
            "judge",
            "The judge agrees with 0 of 3 anchors, against 3 at the baseline; "
            "flipped (laxer): complete, no date, no version; model then small-v1, now small-v2",
        )
    ]
    assert cli("check").exit_code == 1


def test_an_alias_keeps_its_history_when_the_model_behind_it_changes(run):
    write_agent("judge")
    for minutes, model in ((0, "test/fail"), (2, "test/pass")):
        Path("policy.yaml").write_text(f"aliases: {{judge: {model}}}")
        run(minutes, "--policy", "policy.yaml")
    write_agent("judge", rubric="A new rubric starts a new history, on the same day too.")
    run(3, "--policy", "policy.yaml")
    assert rows("select model, agreed, baseline_agreed, is_drift from judge_drift order by checked_at") == [
        ("test/fail", 2, 2, False),
        ("test/pass", 1, 2, True),
        ("test/pass", 1, 1, False),
    ]


def test_a_refused_key_leaves_the_day_free_and_nonsense_does_not(run, server):
    write_agent("local/small")
    server.default = Reply(status=401)
    assert "incomplete: 3 got HTTP 401 (check the key)" in run(-3)
    server.default, server.script = "pass", [Reply(text="Lovely notes")]
    assert "incomplete: 1 gave a reply that was no verdict" in run(-2)
    assert "already checked today" in run(-1)
    assert rows("select verdict, count(*) from anchors group by all order by all") == [
        ("error", 4),
        ("pass", 2),
    ]


def test_the_default_budget_of_a_dollar_stops_the_calls(run, server):
    # Each call may cost 2,000 tokens at $200 a million, and does: $0.40, so two fit.
    write_agent("local/small")
    Path("policy.yaml").write_text("prices: {local/small: {input: 0, output: 200}}")
    server.default = Reply(usage=(100, 2000))
    assert "for $0.8000. The check is incomplete: 1 not asked" in run(-1, "--policy", "policy.yaml")
    write_agent("local/small", rubric="Another version draws on the same budget.")
    assert "for $0.0000. The check is incomplete: 3 not asked" in run(0, "--policy", "policy.yaml")
    assert len(server.requests) == 2


def test_a_judge_on_the_model_of_the_work_opens_one_alert(run, server):
    write_agent("local/alias", top={"model": "acme/small-v1"})
    assert "Opened alert 1, judge_same_model of notes" in run()
    assert "Opened" not in run(2)
    assert rows("select agreed, is_complete from judge_drift") == [(3, True)] * 2
