"""Builds a lake from the simulated samples that ship with the package."""

from pathlib import Path

from sjanalytics.errors import UsageError
from sjanalytics.ingest.refresh import refresh
from sjanalytics.ingest.summary import Summary
from sjanalytics.lake import manifest
from sjanalytics.shipped import shipped


def build_sample_lake(folder: Path) -> Summary:
    """Make the lake, or bring it up to date. A lake of real runs is refused, since the two would mix."""
    lake = manifest.locate(folder)
    roots = sorted((shipped("data-samples") / "archive").iterdir())
    if not manifest.is_vacant(lake):
        found = manifest.load(lake)
        parents = {Path(root).parts[-3:-1] for root in found.settings.roots}
        if found.files and parents != {("data-samples", "archive")}:
            raise UsageError(f"{lake} holds other data, and the samples are simulated. Name another folder.")
    return refresh(roots, lake=lake)
