import json

import pytest
from sampling_desk import digest, jobs

from sjanalytics.judging.rules import DEFAULT_RUBRIC

OUTCOME = {"outcome": {"judge": "test/pass", "rubric_file": "rubric.md"}}


def test_the_policys_rate_and_judge_win(desk):
    desk.policy(agents={"support": {"rate": 0}})
    assert "Sampling is off" in desk.run(jobs(20))
    assert desk.judged() == []
    desk.policy(agents={"Support": {"rate": 0.25, "judge": "test/fail"}, "billing": {"rate": 1}})
    desk.run()
    assert desk.judged() == sorted(row["id"] for row in jobs(20) if digest(row["id"])[0] in "0123")
    assert desk.rows("select distinct verdict, judge from samples") == [("fail", "test/fail")]


def test_the_rubric_is_the_rules_then_the_definitions_then_the_default(desk, server):
    for name in ("rule", "default"):
        (desk.folder / f"{name}.md").write_text(f"The {name} rubric.")
    rule = {"rate": 1, "judge": "local/judge"}
    desk.policy(agents={"support": rule | {"rubric_file": "rule.md"}}, default_rubric_file="default.md")
    desk.run(jobs(1))
    desk.policy(agents={"support": rule}, default_rubric_file="default.md")
    desk.run(jobs(2))
    desk.write("agent.yaml", {"name": "support"})
    desk.run(jobs(3))
    desk.policy(agents={"support": rule})
    desk.run(jobs(4))
    rubrics = ["The rule rubric.", "The reply settles the request.", "The default rubric.", DEFAULT_RUBRIC]
    assert all(text in request.instructions for text, request in zip(rubrics, server.requests, strict=True))


@pytest.mark.parametrize(
    ("definition", "judge", "cause"),
    [
        (OUTCOME, "test/pass", "`outcome` check judges every job"),
        ({}, None, "needs a `judge`"),
        ({"data": "local"}, "openai/gpt-4o", "must be local/ or test/"),
    ],
)
def test_a_rule_that_would_sample_nothing_is_refused(desk, definition, judge, cause):
    desk.write("agent.yaml", {"name": "support"} | definition)
    desk.policy(agents={"support": {"rate": 0.5, "judge": judge}})
    assert cause in desk.run(jobs(1), exit_code=2)
    assert not desk.lake.exists()


def test_two_rules_for_one_agent_are_refused(desk):
    desk.policy(agents={"Support": {"rate": 1}, "support": {"rate": 0}})
    assert "the same agent" in desk.run(jobs(1), exit_code=2)


def test_lint_refuses_sampling_beside_an_outcome_and_warns_of_the_agents_own_model(desk):
    desk.define(OUTCOME)
    refused = desk.cli("anchors", "lint", "agent.yaml")
    assert (refused.exit_code, "beside `outcome`" in refused.output) == (1, True)
    desk.define({"model": "local/worker"}, judge="local/worker")
    warned = desk.cli("anchors", "lint", "agent.yaml")
    assert (warned.exit_code, "own model" in warned.output) == (0, True)


def test_each_change_of_policy_is_audited_once(desk):
    desk.run([])
    for rate, others in ((0.5, 1), (0.5, 0), (0.25, 0)):
        desk.policy(agents={"support": {"rate": rate, "reason": "Launch"}, "billing": {"rate": others}})
        desk.run()
    del desk.options[2:]
    desk.run()
    *rules, last = (detail for (detail,) in desk.rows("select detail from audit order by happened_at"))
    rules = [json.loads(detail)["agents"]["support"] for detail in rules]
    assert [(rule["rate"], rule["reason"]) for rule in rules] == [(0.5, "Launch"), (0.25, "Launch")]
    assert last == "none"


def test_a_judge_on_the_works_model_counts_and_is_audited(desk, server):
    desk.define({"model": "local/judge"}, judge="local/judge")
    rows = jobs(3)
    rows[0]["model"] = "local/another"
    assert "own model" in desk.run(rows)
    assert desk.rows("select detail from audit where action = 'judge_same_model'") == [
        ("2 verdicts by judge",)
    ]
    assert desk.rows("select kind from alerts where is_open") == [("judge_same_model",)]
    assert desk.rows("select judged, passed from scorecard") == [(3, 3)]
