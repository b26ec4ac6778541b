"""Builds a lake from the simulated samples that ship with the package."""

import atexit
import hashlib
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

from sjanalytics import __version__
from sjanalytics.errors import LakeError, UsageError
from sjanalytics.ingest.refresh import refresh
from sjanalytics.ingest.summary import Summary
from sjanalytics.lake import alerts, manifest
from sjanalytics.lake.commit import writing
from sjanalytics.lake.lake import Lake
from sjanalytics.lake.session import Session
from sjanalytics.shipped import shipped
from sjanalytics.simulate import support


def open_samples() -> Lake:
    """Open a lake of the simulated samples. It is built in the user's cache, else in a temporary folder."""
    samples = shipped("data-samples")
    names = sorted(path.name for path in samples.rglob("*.sj"))  # each holds a digest of its file
    agents = [path.read_bytes() for path in sorted((samples / "agents").glob("simulated-*"))]
    edition = hashlib.sha256(repr((__version__, samples, names, agents)).encode()).hexdigest()[:8]
    folder = user_cache_path("sjanalytics") / f"samples-{edition}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        build_sample_lake(folder, progress=False)
    except (OSError, LakeError):
        folder = Path(tempfile.mkdtemp(prefix="sjanalytics-samples-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        build_sample_lake(folder, progress=False)
    return Lake(folder)


def build_sample_lake(folder: Path, *, progress: bool = True) -> Summary:
    """Make the lake, or bring it up to date. A lake of real runs is refused, since the two would mix."""
    lake = manifest.locate(folder)
    roots = sorted((shipped("data-samples") / "archive").iterdir())
    if not manifest.is_vacant(lake):
        found = manifest.load(lake)
        parents = {Path(root).parts[-3:-1] for root in found.settings.roots}
        if found.files and parents != {("data-samples", "archive")}:
            raise UsageError(f"{lake} holds other data, and the samples are simulated. Name another folder.")
    summary = refresh(roots, lake=lake, progress=progress)
    _add_verdicts(lake)
    return summary


def _add_verdicts(lake: Path) -> None:
    """The support agent's anchor checks and samples. They go in one commit, so the checks stand for both."""
    if _has_verdicts(lake):
        return
    with writing(lake) as writer:
        if not _has_verdicts(lake):  # another process may have had the lock first
            checks = writer.stage_rows("anchors", list(support.anchor_verdicts()))
            writer.commit([*checks, *writer.stage_rows("samples", list(support.samples()))])
            alerts.record_due(writer)


def _has_verdicts(lake: Path) -> bool:
    with closing(Session(lake)) as session:
        return bool(
            session.rows("select 1 from anchors where set_version = ? limit 1", [support.SET_VERSION])
        )
