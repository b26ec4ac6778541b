"""However runs, regroups, retirements, refreshes and compactions interleave, the views are the same."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from builder import Archive, target
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from lake_probes import globbed_state, state

from sjanalytics.lake.commit import writing

VIEWS = ["runs", "spend", "counted_targets", "work_costs", "score_trend", "placements", "headers"]
RUNS = {
    "conversation": st.sampled_from(["c1", "c2"]),
    "talks": st.dictionaries(st.sampled_from("abc"), st.integers(1, 99), min_size=1),
    "head": st.integers(1, 3),
    "windowed": st.booleans(),
    "worked_at": st.sampled_from(["2026-09-30T23:00", "2026-10-05T12:00"]),
    "score": st.sampled_from([0, 0.5, 1]),
}


class Schedule(RuleBasedStateMachine):
    """Everything is also written to a second archive, which is refreshed once, at the end."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.live, self.whole = (
            Archive(self.folder / name / "archive", self.folder / name / "lake") for name in ("live", "whole")
        )
        self.runs, self.regroups = [], 0

    @initialize(**RUNS)
    def start(self, **keys):
        self.add_run(**keys)
        self.refresh()

    @rule(**RUNS)
    def add_run(self, score, **keys):
        keys["targets"] = [target(talk, score) for talk in keys["talks"]]
        self.runs.append(self.live.add_run(**keys))
        self._mirror(self.runs[-1].folder, self.live, self.whole)

    @rule(pick=st.integers(0, 9))
    def add_late_regroup(self, pick):
        """A retired run comes back with it."""
        run = self.runs[pick % len(self.runs)]
        self._mirror(self.whole.root / run.folder.relative_to(self.live.root), self.whole, self.live)
        self.regroups += 1
        self.live.add_regroup(run, self.regroups)
        self._mirror(run.folder, self.live, self.whole)

    @rule()
    def refresh(self):
        assert not self.live.refresh().rejected

    @rule(conversation=RUNS["conversation"])
    def retire_a_session_that_was_read(self, conversation):
        self.refresh()
        shutil.rmtree(self.live.root / conversation, ignore_errors=True)

    @rule(files_after=st.integers(1, 2))
    def compact(self, files_after):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("sjanalytics.lake.compaction.MOST_FILES", files_after)
            patch.setattr("sjanalytics.lake.compaction._FILES_AFTER", files_after)
            with writing(self.live.lake_path):
                pass

    def teardown(self):
        try:
            self.refresh()
            with self.live.lake() as live, self.whole.lake() as whole:
                for view in VIEWS:
                    sql = f"from {view} order by all"
                    assert comparable(live.sql(sql)) == comparable(whole.sql(sql)), view
            assert globbed_state(self.live.lake_path) == state(self.whole.lake_path)
        finally:
            shutil.rmtree(self.folder)

    def _mirror(self, folder, source, other):
        shutil.copytree(folder, other.root / folder.relative_to(source.root), dirs_exist_ok=True)


def comparable(frame):
    """Sums of floats depend on their order in the last digits."""
    rows = frame.drop("path", "seen_at", strict=False).rows()
    return [[round(value, 9) if isinstance(value, float) else value for value in row] for row in rows]


def test_any_schedule_gives_the_views_of_one_refresh_of_everything(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    few = settings(
        max_examples=5, stateful_step_count=15, deadline=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Schedule, settings=few)
