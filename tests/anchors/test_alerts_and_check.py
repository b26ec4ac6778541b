import json
import shutil
from datetime import datetime, timedelta

from anchor_stories import history, rows, save
from builder import target


def problems(cli, *options):
    result = cli("check", "--json", *options)
    found = json.loads(result.stdout)
    assert (result.exit_code, found["ok"]) == ((1, False) if found["problems"] else (0, True))
    return {problem["kind"]: problem["detail"] for problem in found["problems"]}


def record(cli, first_day, *checks):
    return cli("anchors", "import", save(history("notes", "ppf", *checks, first_day=first_day))).stdout


def test_a_stretch_of_drift_is_one_alert_and_only_a_quiet_check_ends_it(cli):
    assert "Opened alert 1, drift of notes" in record(cli, 0, "ppf", "fff")
    assert "Opened" not in record(cli, 2, "ffp")
    assert cli("check").stdout.startswith("drift: notes (alert 1): The judge agrees with 0 of 3 anchors")
    assert "no open alert 7. The open ones: 1" in cli("alerts", "resolve", 7).stderr
    assert cli("alerts", "resolve", 1, "--note", "known").stdout == "Resolved 1 alert.\n"

    assert "Opened" not in record(cli, 3, "fff", "ppe", "fff")  # an incomplete check is not a quiet one
    result = cli("check", "--as-of", "2026-10-01")
    assert (result.exit_code, result.output, problems(cli)) == (0, "", {})
    assert "Opened alert 2" in record(cli, 6, "ppf", "fff", "ppf")
    assert list(problems(cli)) == ["drift"]  # it stays open although the judge has recovered
    assert rows("select alert_id, is_open, note from alerts") == [(1, False, "known"), (2, True, None)]
    assert [it["alert_id"] for it in json.loads(cli("alerts", "list", "--format", "json").stdout)] == [2]
    assert "known" in cli("alerts", "list", "--all").stdout

    listed = json.loads(cli("anchors", "list", "notes", "--format", "json").stdout)
    assert [(it["agreed"], it["baseline_agreed"]) for it in listed[:2]] == [(3, 3), (1, 3)]


def test_a_resolved_alert_stays_shut_while_a_judge_keeps_mixing_models(cli):
    def record_mixed(day):
        verdicts = history("notes", "ppf", "ppf", first_day=day, model="m")
        verdicts[0]["is_same_model"] = True
        return cli("anchors", "import", save(verdicts)).stdout

    assert "judge_same_model" in record_mixed(0)
    cli("alerts", "resolve", "--all")
    assert "Opened" not in record_mixed(1)


def test_three_incomplete_checks_in_a_row_fail_the_check(cli):
    record(cli, 0, "ppf", "ppe", "eee")
    assert problems(cli) == {}
    record(cli, 3, "pp ")
    assert "no complete check among the last 3" in problems(cli)["incomplete_checks"]
    assert problems(cli, "--retired", "notes") == {}


def test_a_stale_lake_and_a_root_that_has_gone_fail_the_check(archive, cli, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, tz):
            return datetime.now(tz) + timedelta(hours=50)

    archive.add_run()
    archive.refresh()
    assert problems(cli) == {}
    monkeypatch.setattr("sjanalytics.lake.watch.datetime", Later)
    assert problems(cli) == {"stale": "the last refresh was 50 hours ago, and the limit is 48 hours"}
    assert problems(cli, "--max-age", 51) == {}
    shutil.rmtree(archive.root)
    cli("refresh")
    assert list(problems(cli, "--max-age", 0)) == ["root_gone"]


def test_the_limits_on_score_and_waste_fail_the_check_only_when_passed(archive, cli):
    # One conversation in each span, so the drop from 1 to 0.5 has no interval.
    archive.add_run("before", worked_at="2026-10-01T12:00")
    archive.add_run("after", worked_at="2026-10-12T12:00", targets=[target("a", 0.5, work={"repeated": 30})])
    archive.refresh()
    assert problems(cli, "--days", 7, "--max-score-drop", 0.5, "--max-avoidable", 0.3) == {}
    found = problems(cli, "--days", 7, "--max-score-drop", 0.49, "--max-avoidable", 0.29)
    assert found["score_drop"].startswith("the score fell from 1.00 to 0.50 in the last 7 days")
    assert found["avoidable_share"] == "30.0% of reviewed tokens were avoidable in the last 7 days"


def warnings(cli, *options):
    found = json.loads(cli("check", "--json", *options).stdout)["warnings"]
    return [warning["detail"] for warning in found]


def test_a_limit_without_data_is_a_warning_and_fails_only_a_strict_check(archive, cli):
    archive.add_run(worked_at="2026-10-12T12:00")
    archive.refresh()
    options = ["--max-score-drop", 0.1, "--as-of", "2026-10-13"]
    said = "not_evaluated: --max-score-drop was not applied, since there is no earlier score to compare"
    said += " the last 28 days with\n"
    result = cli("check", *options)
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", f"Warning: {said}")
    result = cli("check", *options, "--strict")
    assert (result.exit_code, result.stdout, result.stderr) == (1, said, "")
    assert problems(cli, *options) == {}


def test_no_limit_is_passed_over_in_silence_in_a_lake_of_anchors_alone(cli):
    record(cli, 0, "ppf")
    assert warnings(cli, "--as-of", "2026-10-02") == []
    assert warnings(
        cli, "--as-of", "2026-10-02", "--max-age", 3, "--max-score-drop", 0, "--max-avoidable", 0
    ) == [
        "--max-age was not applied, since the lake has no root to refresh",
        "--max-score-drop was not applied, since no target was scored in the last 28 days",
        "--max-avoidable was not applied, since no tokens were reviewed in the last 28 days",
    ]


def test_limits_that_see_only_old_work_say_so(archive, cli):
    archive.add_run(worked_at="2026-10-12T12:00", targets=[target("a", 0.5, work={"repeated": 30})])
    archive.refresh()
    options = ["--max-avoidable", 0.5, "--days", 7, "--as-of"]
    assert warnings(cli, *options, "2026-10-18") == []
    assert warnings(cli, *options, "2026-10-19") == [
        "no work of the last 7 days has been judged, so the limits looked at the days up to 2026-10-12"
    ]


def test_a_set_is_idle_after_a_week_and_twice_its_own_gap(cli):
    record(cli, 0, "ppf", "ppf")  # daily, until 06:00 on 2 October
    monthly = history("monthly", "ppf", "ppf", first_day=-30) + history("monthly", "ppf", "ppf")
    cli("anchors", "import", save(monthly))  # 30 days apart, until 06:00 on 1 October
    assert warnings(cli, "--as-of", "2026-10-09T06:00") == []
    assert warnings(cli, "--as-of", "2026-10-10") == [
        'notes: not checked for 8 days; check it again, or add --retired "notes"'
    ]
    assert warnings(cli, "--as-of", "2026-11-30T06:00", "--retired", "notes") == []
    (late,) = warnings(cli, "--as-of", "2026-11-30T07:00", "--retired", "notes")
    assert late.startswith("monthly: not checked for 60 days")


def test_a_limit_that_is_not_a_number_is_refused(cli):
    record(cli, 0, "ppf")
    assert "A limit is nan" in cli("check", "--max-avoidable", "nan").stderr


def test_a_check_without_a_lake_could_not_run(cli):
    assert cli("check").exit_code == 2
