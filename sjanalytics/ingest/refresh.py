"""Adds what is new under some roots to a lake."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from datetime import UTC, datetime

from msgspec.structs import replace

from sjanalytics.errors import UsageError
from sjanalytics.ingest.folders import check_root, find_runs
from sjanalytics.ingest.load import Load
from sjanalytics.ingest.settled import Settled
from sjanalytics.ingest.summary import Summary
from sjanalytics.ingest.workers import Workers
from sjanalytics.lake import manifest
from sjanalytics.lake.commit import Writer, writing
from sjanalytics.lake.manifest import Scan, Settings
from sjanalytics.lake.times import zone_named

Location = str | os.PathLike[str]

PARALLEL_FROM_RUNS = 400  # below this, starting processes takes longer than the work


def refresh(
    *roots: Location | Iterable[Location],
    lake: Location | None = None,
    source: str | None = None,
    timezone: str | None = None,
    drop_roots: Iterable[Location] = (),
    progress: bool = True,
    executor: Executor | None = None,
) -> Summary:
    """Verify the new runs under `roots`, or under the roots given before, and add them to a lake.

    A run that fails is listed in the summary and in the view `rejects`, and the others land.

    >>> refresh("~/asz-data", lake="lake", source="laptop")  # doctest: +SKIP
    """
    started = time.perf_counter()
    folder = manifest.locate(lake)
    given = [_absolute(root) for group in roots for root in _each(group)]
    dropped = [_absolute(root) for root in _each(drop_roots)]
    zone = timezone and zone_named(timezone)
    if source is not None and not (given and source.strip()):
        raise UsageError("--source names the roots given with it, so give a root and a name that is not empty.")
    for root in given:
        check_root(root)

    with writing(folder, create=bool(given)) as writer, Workers(executor) as workers:
        settings = _changed(writer.manifest.settings, given, dropped, source, zone)
        summary = _read(writer, settings, list(dict.fromkeys(given or settings.roots)), workers, progress)
    summary.seconds = round(time.perf_counter() - started, 3)
    return summary


def _read(writer: Writer, settings: Settings, roots: list[str], workers: Workers, progress: bool) -> Summary:
    before = writer.manifest
    load = Load(writer, settings, Settled(writer.lake, before))
    scans = {root: _scan(root, load, workers) for root in roots}
    load.run(workers, progress)
    scans = {root: replace(scan, rejects=scan.rejects or tuple(load.rejects[root])) for root, scan in scans.items()}
    kept = {root: scan for root, scan in before.scans.items() if root in settings.roots}
    writer.commit(settings=settings, scans=kept | scans, refreshed_at=datetime.now(UTC))

    rejects = {reject for scan in scans.values() for reject in scan.rejects}
    return Summary(
        lake=str(writer.lake),
        roots=roots,
        added=load.added,
        regroups_added=load.regroups_added,
        already_there=load.already_there,
        waiting=sum(scan.waiting for scan in scans.values()),
        rejected=len(rejects),
        new_rejects=sorted(rejects - set(before.rejects)),
        warnings=[warning for scan in scans.values() for warning in scan.warnings],
    )


def _scan(root: str, load: Load, workers: Workers) -> Scan:
    try:
        check_root(root)
    except UsageError:
        warning = f"the root {root} has gone; bring it back, or run `sjanalytics refresh --drop-root` with its path"
        return replace(load.writer.manifest.scans.get(root, Scan()), warnings=(warning,), is_gone=True)
    waiting = 0
    warnings: list[str] = []
    for folder in find_runs(root, warnings):
        if not folder.closes:
            waiting += 1
            continue
        load.offer(folder, root)
        if len(load.folders) == PARALLEL_FROM_RUNS:
            workers.spread()
    return Scan(waiting, warnings=tuple(warnings))


def _changed(
    settings: Settings, given: list[str], dropped: list[str], source: str | None, zone: str | None
) -> Settings:
    roots = dict(settings.roots)
    for root in dropped:
        if roots.pop(root, None) is None:
            raise UsageError(f"{root} is not a root of this lake. Its roots: {', '.join(settings.roots) or 'none'}.")
    for root in given:
        roots[root] = source or roots.get(root) or os.path.basename(root) or root
    return replace(settings, roots=roots, timezone=zone or settings.timezone)


def _each(locations: Location | Iterable[Location]) -> Iterable[Location]:
    return [locations] if isinstance(locations, str | os.PathLike) else locations


def _absolute(root: Location) -> str:
    if not os.fspath(root):
        raise UsageError("A root is empty text. Is a variable not set?")
    return os.path.abspath(os.path.expanduser(root))
