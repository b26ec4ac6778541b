"""Times refreshes and the three main views beside their peers."""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import sjanalytics
from benchmarks import peer
from benchmarks.archives import archive
from benchmarks.clock import command, program, seconds

MAIN_VIEWS = ("runs", "score_trend", "avoidable_usage")
SMALL_REFRESHES = 500


def measure(shape: str, scratch: Path, rounds: int) -> dict[str, float]:
    """The median of each figure. It leaves the archive's lake at `scratch / "lake"`."""
    results = [_round(shape, scratch) for _ in range(rounds)]
    return {name: statistics.median(result[name] for result in results) for name in results[0]}


def _round(shape: str, scratch: Path) -> dict[str, float]:
    root, extra, lake = archive(shape), archive("extra"), scratch / "lake"
    shutil.rmtree(scratch)
    scratch.mkdir()
    for file in root.rglob("*.sj"):  # both sides then read from memory, where the archive fits in it
        file.read_bytes()
    full = command("refresh", root, "--lake", lake)
    # In a process of its own, so that its memory is given back.
    script = (
        "import sys, pathlib; from benchmarks import clock, peer; peer.structures();"
        "print(clock.seconds(peer.ingest, *map(pathlib.Path, sys.argv[1:])))"
    )
    theirs = float(subprocess.check_output([sys.executable, "-c", script, root, scratch]).split()[-1])
    if shape == "trickle":
        _trickle(root, lake)
    find = program("find", root, "-name", "*.sj").seconds
    idle = command("refresh", root, "--lake", lake).seconds
    small = command("refresh", root, extra, "--lake", lake).seconds
    with sjanalytics.open(lake) as opened:
        first, again = (max(seconds(opened.sql, f"from {view}") for view in MAIN_VIEWS) for _ in range(2))
        runs = opened.status().runs
    raw = seconds(peer.trend, root)
    return {
        "runs": runs,
        "full refresh, s": full.seconds,
        "times as fast as DuckDB": theirs / full.seconds,
        "largest process, MiB": full.peak_mib or float("nan"),
        "nothing new, s": idle,
        "nothing new, times find": idle / find,
        "small refresh, s": small,
        "small refresh, times find": small / find,
        "slowest main view, first use, s": first,
        "first use, times as fast as raw files": raw / first,
        "later use, times as fast as raw files": raw / again,
        "raw files, s": raw,
    }


def _trickle(root: Path, lake: Path) -> None:
    """Build the lake again by many small refreshes."""
    shutil.rmtree(lake)
    sessions = sorted(root.iterdir())
    for start in range(SMALL_REFRESHES):
        before = sessions[start - 1 :: SMALL_REFRESHES] if start else []
        sjanalytics.refresh(
            sessions[start::SMALL_REFRESHES], lake=lake, source=root.name, drop_roots=before, progress=False
        )
    sjanalytics.refresh(
        root, lake=lake, drop_roots=sessions[SMALL_REFRESHES - 1 :: SMALL_REFRESHES], progress=False
    )
