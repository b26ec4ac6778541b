"""A progress bar that appears on a terminal and in a notebook, and nowhere else."""

import sys
import warnings
from pathlib import Path
from typing import Any


class Progress:
    """Adds up the files in which workers count the folders that they have finished."""

    def __init__(self, total: int, counters: Path, is_wanted: bool) -> None:
        self._counters = counters
        self._bar: Any = None
        if is_wanted and total and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            with warnings.catch_warnings(action="ignore"):  # it asks for ipywidgets, and works without
                from tqdm.auto import tqdm

            self._bar = tqdm(total=total, unit=" runs", desc="Verifying", leave=False)

    def update(self) -> None:
        if self._bar is not None:
            done = sum(counter.stat().st_size for counter in self._counters.glob("progress-*"))
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            for counter in self._counters.glob("progress-*"):
                counter.write_bytes(b"")
