"""Adds what is new under some roots to a lake."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from datetime import UTC, datetime

from sjanalytics.errors import UsageError
from sjanalytics.ingest.barred import Barred
from sjanalytics.ingest.load import Load
from sjanalytics.ingest.roots import OTLP, Root, root_name, root_named
from sjanalytics.ingest.settled import Settled
from sjanalytics.ingest.summary import Summary
from sjanalytics.ingest.workers import Workers
from sjanalytics.lake import manifest
from sjanalytics.lake.commit import writing
from sjanalytics.lake.manifest import Outside, Settings
from sjanalytics.lake.times import zone_named

Location = str | os.PathLike[str]

PARALLEL_FROM_RUNS = 400  # below this, starting processes takes longer than the work


def refresh(
    *roots: Location | Iterable[Location],
    lake: Location | None = None,
    source: str | None = None,
    timezone: str | None = None,
    no_text: bool = False,
    drop_roots: Iterable[Location] = (),
    progress: bool = True,
    executor: Executor | None = None,
) -> Summary:
    """Verify the new runs under `roots`, or under the roots given before, and add them to a lake.

    A root is a folder, a URL such as `s3://bucket/prefix`, or `otlp:PATH`. A run that fails is listed in the
    summary and in the view `rejects`, and the others land. `executor` can be a Dask client's.

    >>> refresh("~/asz-data", lake="lake", source="laptop")  # doctest: +SKIP
    """
    started = time.perf_counter()
    folder = manifest.locate(lake)
    given = [
        root_named(name) for name in dict.fromkeys(root_name(it) for group in roots for it in _each(group))
    ]
    dropped = [root_name(root) for root in _each(drop_roots)]
    zone = timezone and zone_named(timezone)
    if source is not None and not (given and source.strip()):
        raise UsageError(
            "--source names the roots given with it, so give a root and a name that is not empty."
        )
    for root in given:
        root.check()
    if executor and hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)

    with writing(folder, create=bool(given)) as writer, Workers(executor) as workers:
        before = writer.manifest
        if (
            no_text
            and before.settings.keep_text
            and (before.rows_of("headers") or before.rows_of("waiting_files"))
        ):
            raise UsageError(f"{folder} already holds text. Make a new lake with --no-text.")
        settings = _changed(before.settings, given, dropped, source, zone, no_text)
        load = Load(writer, settings, Settled(folder, before), Barred.of(writer), workers, progress)
        wanted = given or [root_named(name) for name in settings.roots]
        exports_last = sorted(wanted, key=lambda root: root.name.startswith(OTLP))
        present = [root for root in exports_last if _offer(root, load, is_given=bool(given))]
        load.run()
        found = _finish(load, present, gone=[root.name for root in wanted if root not in present])

    renamed = [root for root, name in before.settings.roots.items() if settings.roots.get(root, name) != name]
    return Summary(
        lake=str(folder),
        roots=[root.name for root in wanted],
        added=load.added,
        regroups_added=load.regroups_added,
        already_there=load.already_there,
        waiting=len(found.waiting),
        rejected=len(found.rejects),
        new_rejects=sorted({*found.rejects} - {*before.outside.rejects}),
        warnings=found.warnings()
        + [f"runs found under {root} until now keep their source" for root in renamed],
        seconds=round(time.perf_counter() - started, 3),
    )


def _offer(root: Root, load: Load, is_given: bool) -> bool:
    """Hand a root's folders to the load. A root that is only remembered may have gone."""
    try:
        if not is_given:
            root.check()
        for folder in root.folders(load):
            load.offer(folder, root.name)
            if len(load.folders) >= (folder.parallel_from or PARALLEL_FROM_RUNS):
                load.workers.spread()
    except UsageError:
        if is_given:
            raise
        return False
    return True


def _finish(load: Load, present: list[Root], gone: list[str]) -> Outside:
    """Record the refresh. Returns what it found and did not add."""
    writer, settings = load.writer, load.settings
    if load.added:
        load.added -= load.barred.erase_old_runs(writer)

    def is_under(path: str, roots: Iterable[str]) -> bool:
        return any(path == root or path.startswith((os.path.join(root, ""), f"{root}/")) for root in roots)

    found = Outside() | Outside(tuple(load.waiting), tuple(load.rejects), tuple(load.unreadable), tuple(gone))
    found = found.only(lambda path: not load.barred.is_named_in(path))
    looked_at = [root.name for root in present]
    elsewhere = writer.manifest.outside.only(
        lambda path: is_under(path, settings.roots) and not is_under(path, looked_at)
    )
    writer.commit(settings=settings, outside=found | elsewhere, refreshed_at=datetime.now(UTC))
    load.settled.save(writer.manifest)
    if load.added and writer.manifest.files_of("pins"):  # new runs can be checks of pinned anchors
        from sjanalytics.lake.alerts import record_due

        record_due(writer)
    return found


def _changed(
    settings: Settings,
    given: list[Root],
    dropped: list[str],
    source: str | None,
    zone: str | None,
    no_text: bool,
) -> Settings:
    roots = dict(settings.roots)
    for name in dropped:
        if roots.pop(name, None) is None:
            raise UsageError(
                f"{name} is not a root of this lake. Its roots: {', '.join(settings.roots) or 'none'}."
            )
    for root in given:
        roots[root.name] = source or roots.get(root.name) or root.default_source
    return Settings(zone or settings.timezone, settings.keep_text and not no_text, roots)


def _each(locations: Location | Iterable[Location]) -> Iterable[Location]:
    return [locations] if isinstance(locations, str | os.PathLike) else locations
