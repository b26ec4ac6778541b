"""A fault at any step of a write leaves the old commit or the new one."""

import errno
import os
import shutil
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path

import duckdb
import pytest
from lake_probes import LEDGER_ONLY, bare, before_each_step, contents, globbed_state, state

import sjanalytics
from sjanalytics.lake import erasure, manifest, repair
from sjanalytics.lake.commit import writing


def refresh(lake):
    sjanalytics.refresh(lake=lake, progress=False)


def compact(lake):
    with writing(lake):
        pass


def forget(lake):
    erasure.forget(lake, erasure.Request(["c1"]))


@pytest.fixture(params=[refresh, compact, forget])
def write(request, archive, monkeypatch):
    """One of three writes, and a lake of c1 and c2 in which it has work to do."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for conversation in ("c1", "c2"):
        archive.add_run(conversation, **LEDGER_ONLY)
        archive.refresh(timezone="Asia/Tokyo")
    if request.param is refresh:
        archive.add_run("c3", judged_at="2026-11-02T12:00", **LEDGER_ONLY)
    if request.param is compact:
        monkeypatch.setattr("sjanalytics.lake.compaction.MOST_FILES", 1)
        monkeypatch.setattr("sjanalytics.lake.compaction._FILES_AFTER", 1)
    return request.param


def assert_heals(lake, write, old, new):
    found = state(lake)
    assert found in (old, new)
    refresh(lake)
    assert state(lake) == globbed_state(lake) == (found if write is forget else new)
    assert repair.faults(lake) == []
    assert {path.name for path in (lake / ".sjanalytics").iterdir()} <= {"lock", "settled"}
    assert manifest.load(lake).settings.timezone == "Asia/Tokyo"


def test_a_full_disk_at_every_step(archive, write, tmp_path):
    old, done = state(archive.lake_path), shutil.copytree(archive.lake_path, tmp_path / "done")
    write(done)
    new, healed = state(done), set()
    for fatal in count():
        lake, steps = shutil.copytree(archive.lake_path, tmp_path / f"lake{fatal}"), count()

        def fail(*_, steps=steps, fatal=fatal):
            if next(steps) == fatal:
                raise OSError(errno.ENOSPC, "No space left on device")

        with suppress(sjanalytics.LakeError), before_each_step(fail):
            write(lake)
        if next(steps) <= fatal:
            break
        if (left := outline(lake)) not in healed:
            healed.add(left)
            assert_heals(lake, write, old, new)
    assert fatal > 25
    assert len(healed) > 5


def outline(lake):
    """What two interrupted lakes must share to be the same case. Files' random ids are left out."""
    paths = [path.as_posix() for path in contents(lake)]
    kept = sorted(path.rpartition("-")[0] or path for path in paths if "staging" not in path)
    return tuple(kept), len(kept) < len(paths), manifest.load(lake).commit


@pytest.mark.parametrize("loses_manifest", [False, True])
def test_a_kill_at_every_step(archive, write, tmp_path, loses_manifest):
    """A copy of the folder, taken in the middle of a write, is what a kill would leave."""
    old, killed = state(archive.lake_path), {}

    def kill(*_):
        if (left := outline(archive.lake_path)) not in killed:
            killed[left] = shutil.copytree(archive.lake_path, tmp_path / f"killed{len(killed)}")

    with before_each_step(kill):
        write(archive.lake_path)
    new = state(archive.lake_path)
    assert len({run for _, run in new}) == {refresh: 3, compact: 2, forget: 1}[write]
    assert len({commit for *_, commit in killed}) == 2
    for lake in killed.values():
        if loses_manifest:
            before = state(lake)
            (lake / "manifest.json").unlink()
            repair.rebuild(lake)
            assert state(lake) == before
        assert_heals(lake, write, old, new)


def test_all_is_on_disk_before_it_is_published_and_published_before_anything_is_deleted(archive, write):
    lake, flushed, unflushed_folders, seen = archive.lake_path, set(), set(), []

    def check(step, subject, *rest):
        if step == "fsync":
            flushed.add((os.fstat(subject).st_ino, os.fstat(subject).st_size))
            unflushed_folders.discard(os.fstat(subject).st_ino)
        elif step == "mkdir" and "month=" in str(subject):
            unflushed_folders.update(it.stat().st_ino for it in Path(subject).parents[:2] if it.exists())
        elif step == "replace":
            assert (os.stat(subject).st_ino, os.stat(subject).st_size) in flushed
            if rest[0] == lake / "manifest.json":
                assert not unflushed_folders
                seen.append(step)
            unflushed_folders.add(rest[0].parent.stat().st_ino)
        elif step == "unlink" and str(subject).endswith(".parquet"):
            assert seen
            assert lake.stat().st_ino not in unflushed_folders
            unflushed_folders.add(Path(subject).parent.stat().st_ino)

    with before_each_step(check):
        write(lake)
    assert seen
    assert not unflushed_folders


@pytest.mark.catalog
def test_a_bare_client_sees_a_whole_commit_at_every_step_of_a_forget(archive):
    for conversation in ("c1", "c2"):
        archive.add_run(conversation, **LEDGER_ONLY)
    archive.refresh()
    seen = set()

    def look(step, *_):
        if step in ("replace", "unlink"):
            sql = "select count(*), (select count(*) from headers) from sightings"
            seen.update(bare(archive.lake_path, sql))

    with before_each_step(look):
        forget(archive.lake_path)
    assert seen == {(2, 4), (1, 2)}


@pytest.mark.catalog
def test_a_bare_client_that_is_left_behind_fails_rather_than_miscounts(archive):
    archive.add_run("c1", judged_at="2026-10-06T12:00", **LEDGER_ONLY)
    archive.add_run("c2", judged_at="2026-09-06T12:00", **LEDGER_ONLY)
    archive.lake_path = archive.lake_path.with_name("lake[1]")
    archive.refresh()
    with duckdb.connect(archive.lake_path / "sj.duckdb", read_only=True) as client:
        forget(archive.lake_path)
        with pytest.raises(duckdb.IOException):
            client.execute("select count(*) from sightings").fetchall()


class DiesOnItsThirdTask(ThreadPoolExecutor):
    tasks = 0

    def submit(self, work, task):
        def die(_):
            raise BrokenExecutor

        self.tasks += 1
        return super().submit(die if self.tasks > 2 else work, task)


def test_a_dead_worker_keeps_the_batches_that_were_finished(archive, monkeypatch):
    for n in range(4):
        archive.add_run(f"c{n}", **LEDGER_ONLY)
    monkeypatch.setattr("sjanalytics.ingest.shares.SHARD_RUNS", 1)
    with DiesOnItsThirdTask(1) as executor, pytest.raises(sjanalytics.SjError, match="finished is kept"):
        archive.refresh(executor=executor)
    kept = len({run for _, run in state(archive.lake_path)})
    assert kept in (1, 2)
    assert archive.refresh().added == 4 - kept
    assert archive.rows("select count(*), sum(tokens) from spend") == [(4, 400)]


def test_old_work_that_an_interrupted_refresh_let_in_is_erased_by_the_next(archive, monkeypatch):
    archive.add_run("new")
    archive.refresh()
    erasure.forget(archive.lake_path, erasure.Request(before=date(2026, 10, 1)))
    archive.add_run("old", worked_at="2026-09-01T12:00", judged_at="2026-10-06T12:00")
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "erase", lambda *_: os.stat(archive.root / "fails here"))
        with pytest.raises(sjanalytics.LakeError):
            archive.refresh()
    archive.refresh()
    assert archive.rows("select conversation from runs") == [("new",)]
