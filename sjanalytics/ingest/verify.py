"""Checks files and folders without a lake."""

import glob
import os
from dataclasses import dataclass, field
from itertools import groupby

from sjanalytics.errors import FormatError, SjError
from sjanalytics.ingest.folders import RunFolder, Unavailable
from sjanalytics.ingest.refresh import PARALLEL_FROM_RUNS
from sjanalytics.ingest.roots import Root, root_name, root_named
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
    """Check each closed run under a folder or a URL as a whole, and any other local file by itself."""
    result = Verification()
    folders: list[RunFolder] = []
    unreadable: list[Reject] = []
    for path in paths:
        if os.path.isfile(path):
            _verify_file(path, result)
        else:
            root = root_named(root_name(path))
            root = Root(path) if type(root) is Root else root  # messages name a folder as it was typed
            root.check()
            folders += root.find(unreadable)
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
        for _, part in workers.run(_verify_runs, batches):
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
    for route, alike in groupby(folders, lambda folder: folder.__class__):
        for folder in route.fetched(alike):
            try:
                items = list(verify_folder(folder))
            except Unavailable as error:
                raise SjError(f"Cannot read {folder.path}: {error}.") from None
            for item in items:
                if isinstance(item, FormatError):
                    result.faults.append(str(item))
                else:
                    result.files += len(item.files)
                    result.runs += item.key == item.run_id
    return result
