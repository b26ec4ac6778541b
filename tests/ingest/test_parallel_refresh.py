"""Worker processes give the same lake as one process, however the caller was started."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from builder import Archive

SCRIPT = """
import loky, polars, sjanalytics, sjanalytics.ingest.refresh, sjanalytics.lake.catalog
print("started")
loky.cpu_count = lambda: 2
sjanalytics.ingest.refresh.PARALLEL_FROM_RUNS = 2
sjanalytics.lake.catalog.bring_up_to_date = lambda *_: None
polars.DataFrame({"n": range(100_000)}).group_by(polars.col("n") % 7).len()
print(sjanalytics.refresh("archive", lake="lake").added)
"""


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("sjanalytics.ingest.shares.SHARD_RUNS", 2)


def python(folder, *arguments, **options):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=120, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def add_runs_with_copies(archive):
    """Six runs of 1 to 6 tokens in two months, a copy of the first under another name, and a bad run."""
    for n in range(1, 7):
        archive.add_regroup(archive.add_run(f"c{n}", talks={"a": n}, worked_at=f"2026-1{n % 2}-05T12:00"))
    copy = archive.add_run("c1", talks={"a": 1}, worked_at="2026-11-05T12:00", under="z-backup")
    archive.add_regroup(copy)
    copy.files["close"].rename(copy.folder / "s9-close-copy.sj")
    archive.add_run("bad").files["ledger"].unlink()


def assert_each_landed_once(archive, summary):
    assert (summary.added, summary.regroups_added, summary.already_there, summary.rejected) == (6, 6, 1, 1)
    assert archive.rows("select sum(tokens), count(*) from spend") == [(21, 6)]
    assert archive.rows("select count(*) from headers") == [(36,)]
    assert archive.rows("select count(*) from sightings") == [(7,)]
    globbed = f"select count(*) from '{archive.lake_path}/headers/*/*.parquet'"
    assert archive.rows(globbed) == [(36,)]


def test_copies_in_different_shards_land_once(archive, small_shards):
    add_runs_with_copies(archive)
    assert_each_landed_once(archive, archive.refresh())


def test_a_callers_executor_does_the_work(archive, small_shards):
    add_runs_with_copies(archive)
    with ThreadPoolExecutor(2) as executor:
        assert_each_landed_once(archive, archive.refresh(executor=executor))


def test_worker_processes_write_the_same_rows_as_one_process(archive, small_shards, monkeypatch, tmp_path):
    add_runs_with_copies(archive)
    alone = Archive(archive.root, tmp_path / "alone")
    alone.refresh()
    monkeypatch.setattr("sjanalytics.ingest.refresh.PARALLEL_FROM_RUNS", 2)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    before = os.times().children_user
    assert_each_landed_once(archive, archive.refresh())
    assert os.times().children_user > before, "no worker process ran"
    for table in ("costs", "outcomes", "person_goals", "rejects"):
        assert archive.rows(f"from {table} order by all") == alone.rows(f"from {table} order by all")


def test_two_refreshes_at_once_add_each_run_once(archive):
    for n in range(4):
        archive.add_run(f"c{n}")
    with ThreadPoolExecutor(2) as executor:
        added = executor.map(lambda _: archive.refresh().added, range(2))
        assert sorted(added) == [0, 4]
    assert archive.rows("select sum(tokens) from spend") == [(400,)]


@pytest.mark.parametrize("started_from", ["script.py", "-"])
def test_a_caller_that_used_polars_and_has_no_main_guard_runs_once(archive, tmp_path, started_from):
    for n in range(4):
        archive.add_run(f"c{n}")
    (tmp_path / "script.py").write_text(SCRIPT)
    assert python(tmp_path, started_from, input=SCRIPT) == ["started", "4"]


def test_refresh_imports_neither_polars_nor_altair(archive, tmp_path):
    archive.add_run("c1")
    archive.refresh()
    archive.add_run("c2")
    script = (
        "import sys, sjanalytics.cli\n"
        "try: sjanalytics.cli.main(['refresh'])\n"
        "except SystemExit: print(sorted({'polars', 'altair'} & sys.modules.keys()))"
    )
    printed = python(tmp_path, "-c", script)
    assert (printed[:2], printed[-1]) == (["Added", "1"], "[]")
