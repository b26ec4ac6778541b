"""What the judge said, and what saying it cost."""

from datetime import date

import pytest
from builder import target, used

CITE = [{"node": "step/1", "ref": {"seq": 1, "row": 7}}]


def finding(problem, name="t1", **keys):
    return {"t": "finding", "target": name, "problem": problem, **keys}


def billed(tokens, dollars=None):
    return {"usage": {"in": tokens}, "reported_cost_usd": dollars}


def test_findings_come_from_four_places_and_restated_ones_stay_apart(archive):
    for head in (1, 2):  # the first run is superseded
        judged = target("a", work={"repeated": 30}, verdict={"findings": [{"problem": "Skipped a TEST"}]})
        extra = {
            "efficiency": [finding("Read it twice"), finding("Idle chatter", None)],
            "divergence": [finding("Missed the cause", cause="missing_context", improvement="Test 100%")],
            "close": [finding("A test is unmet", source="asz")],
        }
        run = archive.add_run(head=head, targets=[judged], extra=extra)
    lake = archive.lake()
    assert lake.findings().select("found_by", "target", "avoidable_tokens", "file").rows() == [
        ("achievement", "t1", 30, str(run.files["achievement"])),
        ("efficiency", "t1", 30, str(run.files["efficiency"])),
        ("divergence", "t1", 30, str(run.files["divergence"])),
        ("efficiency", None, None, str(run.files["efficiency"])),
    ]
    assert lake.findings("test")["problem"].to_list() == ["Skipped a TEST", "Missed the cause"]
    assert lake.findings("test", restated=True).height == 3
    assert [lake.findings(text).height for text in ("%", "_", "it's")] == [1, 0, 0]  # no wildcards
    assert lake.finding_trend().drop("period", "is_provisional").rows() == [
        ("efficiency", None, False, 2, 1),
        ("achievement", None, False, 1, 1),
        ("divergence", "missing_context", False, 1, 1),
        ("asz", None, True, 1, 1),
    ]


def test_criteria_claims_events_citations_and_rework_are_flat(archive):
    verdict = {
        "criteria": [{"id": "t1.c1", "state": "met", "cite": CITE}, {"id": "t1.c2", "state": "not_met"}],
        "claims": [{"state": state} for state in ("supported", "supported", "no_evidence", "contradicted")],
        "events": [{"id": "t1.e1", "kind": "delivered", "cite": CITE}],
        "rework": [
            {"id": "t1.r1", "trigger": "tool", "cause": "agent_error", "finished": True, "redo": CITE},
            {"id": "t1.r2", "trigger": "tool", "cause": "agent_error"},
            {"id": "t1.r3", "trigger": "person", "cause": "requirement_change", "finished": True},
        ],
    }
    rework = [{"work": work, "cost": {"usage": {"in": n}}} for work, n in [("repeated", 50), ("useful", 10)]]
    for head in (1, 2):
        archive.add_run(head=head, targets=[target("a", verdict=verdict, outcome={"rework": rework})])
    lake = archive.lake()

    def rows(sql):
        return lake.sql(f"{sql} order by all").rows()

    assert rows("select criterion, state from target_criteria") == [("t1.c1", "met"), ("t1.c2", "not_met")]
    assert rows("select event, kind from target_events") == [("t1.e1", "delivered")]
    cited = [("criterion", "t1.c1", 7), ("event", "t1.e1", 7), ("rework", "t1.r1", 7)]
    assert rows("select cited_by, item, ref_row from citations") == cited
    claims = lake.claim_accuracy("all").select("claims", "supported", "contradicted", "contradicted_share")
    assert claims.rows() == [(4, 2, 1, 0.25)]
    assert lake.rework_causes().drop("is_provisional").rows() == [
        ("tool", "agent_error", 2, 1, 1, 40, 0),
        ("person", "requirement_change", 1, 0, 1, 20, 0),
    ]


def test_verdicts_by_basis_and_by_judge(archive):
    hearsay = target("c", 1, outcome={"basis": "agent_claim_only"})
    archive.add_run(talks=dict.fromkeys("abc", 1), targets=[target("a", 0.5), target("b", None), hearsay])
    archive.add_run("c2", targets=[target("a", 0)], judge="judge-2")
    lake = archive.lake()
    basis = lake.verdict_basis().select("basis", "targets", "share", "scored", "score_final")
    assert basis.rows() == [("observed_result", 3, 0.75, 2, 0.25), ("agent_claim_only", 1, 0.25, 1, 1)]
    mix = lake.judge_mix().select("scored_by", "share", "score_final")
    assert mix.rows() == [("judge/judge-1@kit-1", 2 / 3, 0.75), ("judge/judge-2@kit-1", 1 / 3, 0)]


def test_a_goal_rolls_up_its_counted_targets(archive):
    goal = {"t": "goal", "id": "g1", "statement": "Ship", "members": ["t1", "t2", "t3", "t4"], "main": "t1"}
    targets = [target("a"), target("b", 0, "reverted"), target("c", None), target("d", 0, "contradicted")]
    run = archive.add_run(talks={"a": 1, "b": 2, "c": 4, "d": 8}, targets=targets, extra={"targets": [goal]})
    archive.add_regroup(run)
    archive.add_run(head=2, talks={"d": 8}, windowed=True)
    columns = "statement", "members", "targets", "worst_class", "score_final", "score_main", "tokens"
    assert archive.lake().goal_rollups().select(columns).rows() == [("Ship", 4, 3, "reverted", 0.5, 1, 7)]


def test_a_file_counts_once_for_each_target_that_touched_it(archive):
    paths = {"o1": "db.py", "o2": "db.py", "o3": "ui.py"}
    operations = [{"t": "operation", "id": name, "path": path} for name, path in paths.items()]
    failed = target("a", 0, outcome={"operations": [{"id": "o1"}, {"id": "o2"}]})
    fine = target("b", 1, outcome={"operations": [{"id": "o2"}, {"id": "o3"}]})
    archive.add_run(talks={"a": 1, "b": 1}, targets=[failed, fine], extra={"close": operations})
    assert archive.lake().troubled_files().rows() == [("db.py", 1, 2, 0.5, 0.5), ("ui.py", 0, 1, 0, 1)]


def test_divergences_name_their_reference_and_contradictions_come_first(archive):
    reference = [{"t": "source", "id": "R1", "source": "postmortem.md"}]
    reference += [{"t": "conclusion", "id": name, "source": "R1", "statement": name} for name in ("k1", "k2")]
    divergences = [
        {"t": "divergence", "conclusion": "k1", "verdict": "not_observed"},
        {"t": "divergence", "conclusion": "k2", "verdict": "contradicted", "target": "t1"},
    ]
    for head in (1, 2):
        archive.add_run(head=head, extra={"reference": reference, "divergence": divergences})
    found = archive.lake().reference_divergences().select("reference", "conclusion_text", "comparison")
    assert found.rows() == [("postmortem.md", "k2", "contradicted"), ("postmortem.md", "k1", "not_observed")]


def test_every_run_and_regroup_is_billed_when_it_is_judged(archive):
    talks, stages = (
        {"a": used(1000, money=10)},
        {"achievement": billed(100, 1), "efficiency": {"attempts": None}},
    )
    run = archive.add_run(talks=talks, judged_at="2026-10-06", headers=stages)
    archive.add_run(talks=talks, judged_at="2026-10-07", headers=stages)
    archive.add_regroup(run, 1, judged_at="2026-11-02", **billed(30))
    archive.add_regroup(run, 2, judged_at="2026-11-03")
    columns = "period", "stage", "stages", "tokens", "stages_without_usage", "share_of_tokens", "share_of_usd"
    october = [(date(2026, 10, 1), "achievement", 2, 200, 0, 0.2, 0.2)]
    october.append((date(2026, 10, 1), "targets", 2, None, 2, None, None))
    november = (date(2026, 11, 1), "regroup", 2, 30, 1, None, None)
    assert archive.lake().judge_bill("month").select(columns).rows() == [*october, november]
    assert archive.lake(as_of="2026-10").judge_bill("month").select(columns).rows() == october


def test_a_second_judge_does_not_raise_the_first_ones_share(archive):
    for conversation, judge in [("c1", "old"), ("c2", "old"), ("c2", "new"), ("c3", "new")]:
        archive.add_run(conversation, judge=judge, headers={"achievement": billed(10)})
    bill = archive.lake().judge_bill(by="judge_model").filter(stage="achievement")
    assert dict(bill.select("judge_model", "share_of_tokens").rows()) == {"old": 20 / 200, "new": 20 / 100}


def test_the_judges_health_leaves_out_stages_with_nothing_to_judge(archive):
    partial = {
        "status": "partial",
        "coverage": {"targets": 4, "targets_judged": 3},
        "reading": {"refused": 5},
    }
    archive.add_run("c1", headers={"achievement": partial})
    archive.add_run("c2", failed=["achievement"], headers={"achievement": {"coverage": {"targets": 2}}})
    archive.add_run("c3", targets=[], headers={"achievement": {"attempts": None}})
    health = archive.lake().judge_health().filter(stage="achievement").drop("stage", "evaluator")
    assert health.row(0) == pytest.approx((2, 1, 1, 3 / 6, 5, 1, True))
