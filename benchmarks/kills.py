"""Kills writers at random moments and checks the lake after each: `python -m benchmarks.kills [KILLS]`.

Sessions are retired as soon as the lake has them, so a lost row could not be read again.
"""

import multiprocessing
import shutil
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

import sjanalytics
from benchmarks.stamped import add_session
from sjanalytics.lake import compaction, erasure, manifest, repair
from sjanalytics.lake.commit import PENDING

START = datetime(2026, 1, 1, tzinfo=UTC)


def write(lake: Path, forgotten: str | None, started: Connection) -> None:
    compaction.MOST_FILES, compaction._FILES_AFTER = 3, 2  # so that kills often meet a compaction
    started.send(True)
    if forgotten:
        erasure.forget(lake, erasure.Request([forgotten]))
    else:
        sjanalytics.refresh(lake=lake, progress=False)


def conversations(lake: Path, rows_of_a_run: dict[str, int]) -> set[str]:
    """The lake's conversations, having checked that each one's run is in every table exactly once."""
    current, names = manifest.load(lake), {}
    rows: dict[str, Counter[str]] = {table: Counter() for table in rows_of_a_run}
    for file in current.files:
        if file.table in rows:
            with pq.ParquetFile(lake / file.path) as source:
                columns = source.read(["run_id", "conversation"], use_threads=False).to_pydict()
            rows[file.table].update(columns["run_id"])
            if file.table == "headers":
                names |= dict(zip(columns["run_id"], columns["conversation"], strict=True))
    assert rows == {table: dict.fromkeys(names, count) for table, count in rows_of_a_run.items()}
    return set(names.values())


def main(kills: int = 200) -> None:
    context, dice = multiprocessing.get_context("forkserver"), Random(0)
    modules = ["ingest.refresh", "ingest.flatten", "lake.erasure", "lake.repair"]
    context.set_forkserver_preload(["pandas", *(f"sjanalytics.{name}" for name in modules)])
    with tempfile.TemporaryDirectory() as folder:
        root, lake = Path(folder, "archive"), Path(folder, "lake")
        add_session(root, "c0", START)
        sjanalytics.refresh(root, lake=lake, progress=False)
        shape = {file.table: file.rows for file in manifest.load(lake).files}
        del shape["settings_changes"]
        held, gone, made, seconds, tally = {"c0"}, set[str](), 1, 1.0, Counter[str]()
        while tally["killed"] < kills:
            doomed = dice.choice(sorted(held)) if held and dice.random() < 0.2 else None
            if not doomed:
                add_session(root, f"c{made}", START + timedelta(hours=5 * made))
                made += 1
            hears, says = context.Pipe(duplex=False)
            writer = context.Process(target=write, args=(lake, doomed, says))
            writer.start()
            hears.recv()
            began = time.perf_counter()
            writer.join(dice.uniform(0, seconds))
            writer.kill()
            writer.join()
            assert writer.exitcode in (0, -9)
            seconds = seconds * 1.02 if writer.exitcode else time.perf_counter() - began
            tally["killed" if writer.exitcode else "finished first"] += 1
            tally["left a commit half made"] += (lake / PENDING).exists()
            now = conversations(lake, shape)
            assert held - {doomed} <= now
            assert not now & gone
            tally["killed after a commit"] += bool(writer.exitcode) and now != held
            held, gone = now, gone | (held - now)
            for name in held:
                shutil.rmtree(root / name, ignore_errors=True)
            print(dict(tally), end="\r", file=sys.stderr)
        sjanalytics.refresh(lake=lake, progress=False)
        assert conversations(lake, shape) == {f"c{n}" for n in range(made)} - gone
        assert repair.faults(lake) == []
    print(f"\n{dict(tally)}\nOf {made} runs, {len(gone)} were forgotten, and none was lost or doubled.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
