"""Writers take turns, and readers never notice them."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from lake_probes import LEDGER_ONLY, before_each_step, globbed_state, state

import sjanalytics
from sjanalytics.lake import erasure, manifest

HOLDS_THE_LOCK = """
import pathlib, sys
from sjanalytics.lake.commit import writing
with writing(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_second_writer_gives_up_in_words_and_a_killed_one_leaves_no_lock(archive, cli, monkeypatch):
    archive.add_run("c1")
    archive.refresh()
    archive.add_run("c2")
    monkeypatch.setattr("sjanalytics.lake.commit.LOCK_WAIT_SECONDS", 0.1)
    command = [sys.executable, "-c", HOLDS_THE_LOCK, archive.lake_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"held"
        second = cli("refresh")
        assert (second.exit_code, "Another process has been writing" in second.stderr) == (2, True)
        assert cli("query", "select count(*) as n from runs", "--format", "csv").stdout.split() == ["n", "1"]
        first.kill()
    assert archive.refresh().added == 1


def test_writers_that_start_together_wait_for_each_other(archive):
    archive.refresh()
    roots = [archive.add_run(f"c{n}", **LEDGER_ONLY).folder for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert [summary.added for summary in threads.map(archive.refresh, roots)] == [1, 1, 1, 1]
    assert state(archive.lake_path) == globbed_state(archive.lake_path)
    assert archive.rows("select sum(tokens) from spend") == [(400,)]


def test_a_query_whose_files_vanish_under_it_is_run_again(archive):
    archive.lake_path = archive.lake_path.with_name("it's a lake[1]")
    archive.add_run("c1")
    archive.add_run("c2")
    requests = [erasure.Request(["c1"])]

    def fetch(result):
        if requests:
            erasure.forget(archive.lake_path, requests.pop())
        return result.fetchall()

    with archive.lake() as lake:
        assert lake.session.run("select distinct conversation from headers", None, fetch) == [("c2",)]


def test_200_refreshes_under_a_looping_reader_keep_files_few_and_rewrite_little(archive, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    archive.refresh()
    done, refreshed, rows_written, most_files = Event(), Event(), {}, 0

    def read():
        sql = """select (select count(*) from sightings), (select count(*) from headers), sum(usage_in)
            from costs where stage = 'ledger' and scope = 'talk'"""
        seen = []
        with sjanalytics.open(archive.lake_path) as lake:
            while not done.is_set():
                refreshed.wait()
                refreshed.clear()
                seen.append(lake.sql(sql).row(0))
        return seen

    def wake_the_reader(step, *paths):
        if step == "unlink" or (step == "replace" and paths[1].name == "manifest.json"):
            refreshed.set()

    with ThreadPoolExecutor(1) as threads, before_each_step(wake_the_reader):
        reader = threads.submit(read)
        try:
            for n in range(200):
                archive.add_run(f"c{n}", **LEDGER_ONLY)
                archive.refresh()
                shutil.rmtree(archive.root / f"c{n}")
                files = manifest.load(archive.lake_path).files
                rows_written |= {file.path: file.rows for file in files if file.table == "headers"}
                most_files = max(most_files, *Counter(file.partition for file in files).values())
        finally:
            done.set()
            refreshed.set()
    seen = reader.result()
    assert all((headers, tokens or 0) == (2 * runs, 100 * runs) for runs, headers, tokens in seen)
    assert [runs for runs, *_ in seen] == sorted(runs for runs, *_ in seen)
    assert len(set(seen)) > 10
    assert most_files <= 32
    assert sum(rows_written.values()) <= 5 * 400
    assert state(archive.lake_path) == globbed_state(archive.lake_path)
    assert archive.rows("select count(*), sum(tokens) from spend") == [(200, 20_000)]
