"""Adds what is new under some roots to a lake."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from datetime import UTC, datetime

from msgspec.structs import replace

from sjanalytics.errors import UsageError
from sjanalytics.ingest.folders import check_root, find_runs, printable
from sjanalytics.ingest.load import Load
from sjanalytics.ingest.settled import Settled
from sjanalytics.ingest.summary import Summary
from sjanalytics.ingest.workers import Workers
from sjanalytics.lake import manifest
from sjanalytics.lake.commit import Writer, writing
from sjanalytics.lake.manifest import Outside, Reject, Settings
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
    given = [manifest.absolute(root) for group in roots for root in _each(group)]
    dropped = [manifest.absolute(root) for root in _each(drop_roots)]
    zone = timezone and zone_named(timezone)
    if source is not None and not (given and source.strip()):
        raise UsageError(
            "--source names the roots given with it, so give a root and a name that is not empty."
        )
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
    waiting: set[str] = set()
    unreadable: list[Reject] = []
    present = list(filter(_is_present, roots))
    for root in present:
        for folder in find_runs(root, unreadable):
            if not folder.closes:
                waiting.add(printable(folder.path))
                continue
            load.offer(folder, settings.roots[root])
            if len(load.folders) == PARALLEL_FROM_RUNS:
                workers.spread()
    load.run(workers, progress)

    gone = tuple(root for root in roots if root not in present)
    found = Outside(tuple(waiting), tuple(load.rejects), tuple(unreadable), gone)
    outside = _updated(before.outside, found, looked_at=present, remembered=list(settings.roots))
    writer.commit(settings=settings, outside=outside, refreshed_at=datetime.now(UTC))
    renamed = [root for root in roots if before.settings.roots.get(root) not in (None, settings.roots[root])]
    return Summary(
        lake=str(writer.lake),
        roots=roots,
        added=load.added,
        regroups_added=load.regroups_added,
        already_there=load.already_there,
        waiting=len(waiting),
        rejected=len(load.rejects),
        new_rejects=sorted(load.rejects - set(before.outside.rejects)),
        warnings=found.warnings()
        + [f"runs found under {root} before now keep their source" for root in renamed],
    )


def _is_present(root: str) -> bool:
    try:
        check_root(root)
    except UsageError:
        return False
    return True


def _updated(old: Outside, found: Outside, looked_at: list[str], remembered: list[str]) -> Outside:
    """What was found, with what is known of the remembered roots that this refresh did not look at."""

    def is_under(path: str, roots: list[str]) -> bool:
        return any(path == root or path.startswith((os.path.join(root, ""), f"{root}/")) for root in roots)

    def stands(path: str) -> bool:
        return is_under(path, remembered) and not is_under(path, looked_at)

    return Outside(
        waiting=tuple(sorted({*found.waiting, *filter(stands, old.waiting)})),
        rejects=tuple(sorted({*found.rejects, *(it for it in old.rejects if stands(it.path))})),
        unreadable=tuple(sorted({*found.unreadable, *(it for it in old.unreadable if stands(it.path))})),
        gone_roots=tuple(
            sorted({*found.gone_roots, *(set(old.gone_roots) & set(remembered)) - set(looked_at)})
        ),
    )


def _changed(
    settings: Settings, given: list[str], dropped: list[str], source: str | None, zone: str | None
) -> Settings:
    roots = dict(settings.roots)
    for root in dropped:
        if roots.pop(root, None) is None:
            raise UsageError(
                f"{root} is not a root of this lake. Its roots: {', '.join(settings.roots) or 'none'}."
            )
    for root in given:
        roots[root] = source or roots.get(root) or os.path.basename(root) or root
    return replace(settings, roots=roots, timezone=zone or settings.timezone)


def _each(locations: Location | Iterable[Location]) -> Iterable[Location]:
    return [locations] if isinstance(locations, str | os.PathLike) else locations
