"""The samples tell the story that their README tells, and its commands run."""

import re
from datetime import date

import pytest

import sjanalytics as sj
from sjanalytics.samples import build_sample_lake
from sjanalytics.shipped import shipped
from sjanalytics.simulate import support

SAMPLES = shipped("data-samples")


def test_the_readmes_commands_run_without_a_key(cli, tmp_path):
    readme = (SAMPLES / "README.md").read_text(encoding="utf-8")
    commands = re.findall("(?m)^sjanalytics (.*)", readme)
    assert len(commands) == 7
    for command in commands:
        result = cli(*(SAMPLES.parent / it if "/" in it else it for it in command.split()))
        assert result.exit_code == 0, result.output
    with sj.open(tmp_path / "trial") as lake:
        assert set(lake.sql("select job_id from samples")["job_id"]) == {
            it.job_id for it in support.samples()
        }
        imported = lake.sql(
            "select verdict from anchors where set_version = 'simulated' order by checked_at, anchor"
        )
        simulated = sorted(support.anchor_verdicts(), key=lambda it: (it.checked_at, it.anchor))
        assert imported["verdict"].to_list() == [it.verdict for it in simulated]
        pinned = lake.judge_drift("pinned-reviews").filter(is_complete=True)
        assert pinned["check_id"].to_list() == ["2026-10-07", "2026-11-10"]


def test_the_sample_lake_finds_the_stricter_judge_and_is_built_once(tmp_path):
    for _ in range(2):
        build_sample_lake(tmp_path / "lake", progress=False)
    with sj.open(tmp_path / "lake") as lake:
        assert lake.sql("select count(*) from anchors").item() == 84 * 24
        checks = lake.judge_drift()
        drift, shift = (checks.filter(flag).row(0, named=True) for flag in ("is_drift", "is_shift"))
        assert drift["checked_at"].date() == shift["shift_began_at"].date() == date(2026, 11, 3)
        assert shift["checked_at"].date() <= date(2026, 11, 5)
        assert (drift["leaning"], len(checks.filter(is_complete=False))) == ("stricter", 1)
        assert sorted(lake.alerts()["kind"]) == ["drift", "sample_failed", "shift"]


@pytest.mark.parametrize(("before", "after", "answer"), [("09", "10", "agent"), ("10", "11", "judge")])
def test_the_rise_is_the_agents_and_the_fall_is_the_judges(samples, before, after, answer):
    assert samples.explain_change(f"2026-{before}", f"2026-{after}")["answer"].item() == answer
