"""Checks files and folders without a lake."""

import glob
import os
from dataclasses import dataclass, field

from sjanalytics.errors import FormatError
from sjanalytics.ingest.folders import RunFolder, check_root, find_runs
from sjanalytics.ingest.refresh import PARALLEL_FROM_RUNS
from sjanalytics.ingest.runs import verify_folder
from sjanalytics.ingest.workers import Workers
from sjanalytics.lake.manifest import Reject
from sjanalytics.sj import read


@dataclass
class Verification:
    files: int = 0
    runs: int = 0
    waiting: int = 0
    faults: list[str] = field(default_factory=list)


def verify(paths: list[str]) -> Verification:
    """Check each closed run under a folder as a whole, and any other file by itself."""
    result = Verification()
    folders: list[RunFolder] = []
    unreadable: list[Reject] = []
    for path in paths:
        if os.path.isfile(path):
            _verify_file(path, result)
        else:
            check_root(path)
            folders += find_runs(path, unreadable)
    closed = [folder for folder in folders if folder.closes]
    result.waiting = len(folders) - len(closed)
    result.faults += [f"{folder.path}: {folder.reason}" for folder in unreadable]
    for path in {*filter(os.path.isdir, paths), *(folder.path for folder in folders)} - {
        run.path for run in closed
    }:
        for file in glob.glob(os.path.join(glob.escape(path), "*.sj")):
            _verify_file(file, result)
    with Workers() as workers:
        if len(closed) >= PARALLEL_FROM_RUNS:
            workers.spread()
        batches = [closed[start : start + 200] for start in range(0, len(closed), 200)]
        for _, part in workers.run(_verify_runs, batches, lambda: None):
            result.files += part.files
            result.runs += part.runs
            result.faults += part.faults
    result.faults.sort()
    return result


def _verify_file(path: str, result: Verification) -> None:
    try:
        read(path)
    except FormatError as error:
        result.faults.append(str(error))
    except OSError as error:
        result.faults.append(f"{path}: the file cannot be read: {error.strerror}")
    else:
        result.files += 1


def _verify_runs(folders: list[RunFolder]) -> Verification:
    result = Verification()
    for folder in folders:
        for item in verify_folder(folder):
            if isinstance(item, FormatError):
                result.faults.append(str(item))
            else:
                result.files += len(item.files)
                result.runs += item.key == item.run_id
    return result
