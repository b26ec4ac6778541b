"""Shares out run folders among workers, so that they write few files and finish together."""

import os
import secrets
from collections import defaultdict
from contextlib import suppress
from itertools import accumulate, islice
from math import ceil

from sjanalytics.ingest.folders import RunFolder
from sjanalytics.ingest.shard import Batch
from sjanalytics.ingest.workers import Workers
from sjanalytics.sj.files import read_starts

SHARD_RUNS = 7_500
MANY_RUNS = 400  # so many even out without being weighed, and are worth sorting by month
_BATCHES_IN_A_PAIR = 200
_GLANCES = 500


def sizes_of(folders: list[RunFolder]) -> dict[str, int]:
    """The bytes in each new local folder, if there are few. Reading will report any fault."""
    sizes = {}
    for folder in folders if 1 < len(folders) < MANY_RUNS else ():
        with suppress(OSError):
            sizes[folder.path] = sum(os.lstat(folder.path_of(name)).st_size for name in folder.needed())
    return sizes


def shares_of(folders: list[RunFolder], sizes: dict[str, int], workers: Workers) -> list[list[Batch]]:
    """Equal shares, the same number for each worker.

    On this machine two workers get the same batches, start from opposite ends, and stop where they meet.
    """
    runs, at_once = _copies_together(folders), workers.count_for(len(folders))
    if len(runs) >= MANY_RUNS:
        _sort_by_month(runs)
    count = at_once * ceil(len(runs) / (at_once * SHARD_RUNS))
    weights = [sizes.get(copies[0].path) or 1 for copies in runs]
    total, cut = sum(weights), defaultdict[int, list[list[RunFolder]]](list)
    for copies, weight, end in zip(runs, weights, accumulate(weights), strict=True):
        cut[int((end - weight / 2) * count / total)].append(copies)
    rest, shares = list(cut.values()), []
    while workers.are_ours and at_once > 1 and len(rest) > 1:
        shares += _from_both_ends(rest.pop(0) + rest.pop(0))
    return shares + [[Batch(_flat(share))] for share in rest]


def _copies_together(folders: list[RunFolder]) -> list[list[RunFolder]]:
    by_close = defaultdict(list)
    for folder in folders:
        by_close[folder.closes[0]].append(folder)
    return list(by_close.values())


def _sort_by_month(runs: list[list[RunFolder]]) -> None:
    """Then a month is written by few workers, and leaves memory when it is done.

    The month is guessed from a glance at a local close. It only orders the work, so it need not be right.
    """
    local = (copies for copies in runs if type(copies[0]) is RunFolder)
    while some := list(islice(local, _GLANCES)):
        starts = read_starts([copies[0].path_of(copies[0].closes[0]) for copies in some], 2048)
        for copies, start in zip(some, starts, strict=True):
            for folder in copies:
                folder.month = start.partition(b'"finished":"')[2][:7]
    runs.sort(key=lambda copies: copies[0].month)


def _from_both_ends(runs: list[list[RunFolder]]) -> list[list[Batch]]:
    name, step = secrets.token_hex(4), ceil(len(runs) / _BATCHES_IN_A_PAIR)
    parts = [(runs[at : at + step], f"claim-{name}-{at}") for at in range(0, len(runs), step)]
    return [[Batch(_flat(part[::way]), claim) for part, claim in parts[::way]] for way in (1, -1)]


def _flat(runs: list[list[RunFolder]]) -> list[RunFolder]:
    return [folder for copies in runs for folder in copies]
