"""Hands new folders out in shards, and commits each shard's result as it arrives."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib import import_module

from sjanalytics.ingest.barred import Barred
from sjanalytics.ingest.folders import RunFolder, printable
from sjanalytics.ingest.progress import progress_bar
from sjanalytics.ingest.settled import Settled
from sjanalytics.ingest.shard import Batch, Found, Later, Shard, ShardResult, ingest_shard
from sjanalytics.ingest.shares import shares_of, sizes_of
from sjanalytics.ingest.workers import Workers
from sjanalytics.lake import catalog
from sjanalytics.lake.commit import Writer
from sjanalytics.lake.manifest import Reject, Settings
from sjanalytics.lake.records import Sighting

PARALLEL_FROM_BYTES = 16 * 2**20  # below this, starting processes takes longer than the work


@dataclass
class Load:
    """One refresh's reading of the folders that may hold something new."""

    writer: Writer
    settings: Settings
    settled: Settled
    barred: Barred
    workers: Workers
    show_progress: bool
    folders: list[RunFolder] = field(default_factory=list)
    root_of: dict[str, str] = field(default_factory=dict)
    added: int = 0
    regroups_added: int = 0
    already_there: int = 0
    rejects: set[Reject] = field(default_factory=set)
    waiting: set[str] = field(default_factory=set)
    unreadable: list[Reject] = field(default_factory=list)
    _known: set[str] = field(default_factory=set)
    _sighted: set[tuple[str, str]] = field(default_factory=set)
    _started_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def offer(self, folder: RunFolder, root: str) -> None:
        """Note a run's folder, to be read if it is closed and holds something new."""
        if not folder.closes:
            self.waiting.add(printable(folder.path))
            return
        settled = self.settled
        folder.regroups = [name for name in folder.regroups if folder.path_of(name) not in settled]
        folder.is_known = all(folder.path_of(name) in settled for name in folder.closes)
        if folder.is_known and not folder.regroups:
            self.already_there += len(folder.closes)
        elif folder.path not in self.root_of:
            self.root_of[folder.path] = root
            self.folders.append(folder)

    def run(self) -> None:
        """Read and commit the folders that were offered since the last call."""
        if not self.folders:
            return
        self._recall()
        sizes = sizes_of(self.folders)
        if sum(sizes.values()) >= PARALLEL_FROM_BYTES:
            self.workers.spread()
        workers, staging = self.workers, self.writer.staging
        shares = shares_of(self.folders, sizes, workers)
        whole = Shard([], frozenset(self._known), self.barred, staging, self.settings.keep_text)
        shards = [replace(whole, batches=share) for share in shares]
        with progress_bar(len(self.folders), staging, self.show_progress):
            for shard, result in workers.run(ingest_shard, shards, self._meanwhile):
                taken = shard.folders[: len(result.folders)]
                new = result.new_keys()
                if copies := new & self._known:  # another shard held them under another name
                    shards.append(replace(shard, batches=[Batch(taken)], known=shard.known | copies))
                else:
                    self._commit(taken, result)
                    self._known |= new
        self.folders, self.root_of = [], {}

    def _meanwhile(self) -> None:
        """While the workers are busy, get ready what the end of the refresh will need."""
        import_module("sjanalytics.lake.parquet")
        catalog.template(self.writer.lake, self.writer.staging)

    def _recall(self) -> None:
        """Ask the lake what it has."""
        if self._known or not self.writer.manifest.files_of("sightings"):
            return
        from sjanalytics.lake.parquet import read_rows

        lake, manifest = self.writer.lake, self.writer.manifest
        self._sighted = set(read_rows(lake, manifest.files_of("sightings"), "run_id", "path"))
        regroups = read_rows(lake, manifest.files_of("headers"), "run_id", "digest", stage="regroup")
        self._known = {run_id for run_id, _ in self._sighted} | set(map("/".join, regroups))
        # A close is named by its digest, so the rest of a run that the lake has need not be read ahead.
        endings = {f"{run_id[:12]}.sj" for run_id in (*self._known, *self.barred.runs)}
        for folder in self.folders:
            folder.is_known |= all(name.rpartition("-")[2] in endings for name in folder.closes)

    def _commit(self, folders: list[RunFolder], result: ShardResult) -> None:
        sightings: list[Sighting] = []
        for folder, results in zip(folders, result.folders, strict=True):
            for found in results:
                if isinstance(found, Reject):
                    self.rejects.add(found)
                    continue
                if isinstance(found, Later):
                    self.waiting.add(folder.path)
                    if found.warning:
                        warning = f"{found.warning}; the runs that were missed are taken next time"
                        self.unreadable.append(Reject(self.root_of[folder.path], warning))
                    continue
                if found.is_named_by_digest:
                    self.settled.add(folder.path_of(found.name))
                if found.key and found.key == found.run_id:
                    sightings += self._sight(folder, found)
                else:
                    self.regroups_added += found.is_new
        if staged := [*result.staged, *self.writer.stage_rows("sightings", sightings)]:
            self.writer.commit(staged, settings=self.settings)

    def _sight(self, folder: RunFolder, run: Found) -> list[Sighting]:
        """Count a run, and record where it is unless the lake knows that."""
        self.added += run.is_new
        self.already_there += not run.is_new
        path = printable(folder.path)
        if (run.run_id, path) in self._sighted:
            return []
        self._sighted.add((run.run_id, path))
        source, sender = self.settings.roots[self.root_of[folder.path]], folder.sender_of(run.name)
        return [Sighting(run.run_id, run.judged_at, source, path, self._started_at, *sender)]
