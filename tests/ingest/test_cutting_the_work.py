"""However a refresh cuts up its work, the same rows land, each with the line that it stood on."""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from sjanalytics.ingest.barred import Barred
from sjanalytics.ingest.folders import find_runs
from sjanalytics.ingest.shard import Shard
from sjanalytics.ingest.shares import shares_of
from sjanalytics.ingest.workers import Workers
from sjanalytics.sj import files


def add_marked_run(archive, name, dice):
    """A run whose findings say where they stand. Returns their rows, or None if it has a bad line."""
    frames, rows = [], []
    for line in range(3, 3 + dice.randrange(6)):  # after the header and the run's one achievement
        mark = {"problem": f"{name}:{line}", **dice.choice([{}, {"a_later_key": 1}, {"note": None}])}
        copies = dice.choice([None, 0, 1, 3])
        in_achievement = {"t": "achievement", "target": "t9", "findings": [mark] * (copies or 0)}
        frames.append({"t": "finding", "target": "t9", **mark} if copies is None else in_achievement)
        rows += [(name, line, mark["problem"], "t9", "achievement")] * (1 if copies is None else copies)
    if is_bad := dice.random() < 0.3:
        for _ in range(dice.randint(1, 3)):
            bad = {"t": dice.choice(["finding", "achievement"]), "target": 7}
            frames.insert(dice.randint(0, len(frames)), bad)
    archive.add_run(name, worked_at=f"2026-{dice.randint(10, 12)}-05T12:00", extra={"achievement": frames})
    return None if is_bad else rows


@pytest.mark.parametrize("seed", range(4))
def test_rows_keep_their_lines_whatever_the_sizes_and_beside_bad_runs(archive, monkeypatch, seed):
    dice = random.Random(seed)
    monkeypatch.setattr("sjanalytics.ingest.decoding._PIECE_BYTES", dice.choice([1, 300, 2_000]))
    monkeypatch.setattr("sjanalytics.ingest.flatten._FRESH_BYTES", dice.choice([1, 5_000, 10**9]))
    monkeypatch.setattr("sjanalytics.ingest.flatten._UNWRITTEN_BYTES", dice.choice([30_000, 10**9]))
    monkeypatch.setattr("sjanalytics.ingest.shares.MANY_RUNS", dice.choice([2, 400]))
    runs = [add_marked_run(archive, f"c{n}", dice) for n in range(25)]

    summary = archive.refresh()
    landed = archive.rows(
        "select conversation, line, problem, target, findings.source from findings join runs using (run_id)"
    )
    assert (summary.added, summary.rejected) == (25 - runs.count(None), runs.count(None))
    assert Counter(landed) == Counter(row for rows in runs for row in rows or ())
    assert archive.rows("select count(distinct run_id) from costs") == [(summary.added,)]


def two_shards(archive, monkeypatch, staging):
    monkeypatch.setattr(Workers, "count_for", lambda *_: 2)
    shares = shares_of(list(find_runs(str(archive.root), [])), {}, Workers())
    staging.mkdir()
    return [Shard(share, frozenset(), Barred(), staging, True) for share in shares]


def sessions_of(folders):
    return "".join(folder.path.split(os.sep)[-3] for folder in folders)


def test_a_worker_that_starts_late_takes_only_what_the_other_has_left(archive, monkeypatch, tmp_path):
    for name in "abcde":
        archive.add_run(name)
    early, late = (shard.claimed() for shard in two_shards(archive, monkeypatch, tmp_path / "staging"))
    assert sessions_of(next(early) for _ in range(3)) == "abc"
    assert (sessions_of(late), sessions_of(early)) == ("ed", "")


def test_two_workers_that_race_take_each_run_once(archive, monkeypatch, tmp_path):
    for name in "abcdefghij":
        archive.add_run(name)
    for attempt in range(20):
        with ThreadPoolExecutor(2) as threads:
            shards = two_shards(archive, monkeypatch, tmp_path / str(attempt))
            first, second = threads.map(lambda shard: sessions_of(shard.claimed()), shards)
        assert first + second[::-1] == "abcdefghij"


def test_many_runs_are_taken_month_by_month(archive, monkeypatch, tmp_path):
    monkeypatch.setattr("sjanalytics.ingest.shares.MANY_RUNS", 4)
    for name, month in zip("abcd", (12, 10, 11, 10), strict=True):
        archive.add_run(name, worked_at=f"2026-{month}-05T12:00")
    assert sessions_of(two_shards(archive, monkeypatch, tmp_path / "staging")[0].folders) == "bdca"


@pytest.mark.skipif(not hasattr(os, "posix_fadvise"), reason="only some systems take advice")
def test_files_on_a_slow_disk_are_asked_for_before_they_are_read(tmp_path, monkeypatch):
    advised = []
    monkeypatch.setattr(files, "_DISK_SECONDS", -1)
    monkeypatch.setattr(os, "posix_fadvise", lambda *call: advised.append(call[2]))
    for n in range(11):
        (tmp_path / str(n)).write_bytes(b"%d and more" % n)
    starts = files.read_starts([str(tmp_path / str(n)) for n in range(12)], 2)
    assert (starts[:2], starts[-3:], advised) == ([b"0 ", b"1 "], [b"9 ", b"10", b""], [2, 2, 2])
