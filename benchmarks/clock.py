"""Times calls and commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    seconds: float
    peak_mib: float | None  # of its largest process, where the system tells


def seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def program(*words: object) -> Finished:
    """Run a program to its end. Exit 1, which says that it found something, is fine."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    peak = None
    if hasattr(os, "wait4"):
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    if process.wait() not in (0, 1):
        raise SystemExit(f"{' '.join(map(str, words))} exited {process.returncode}")
    return Finished(time.perf_counter() - started, peak)


def command(*words: object) -> Finished:
    return program(Path(sys.executable).with_name("sjanalytics"), *words)
