"""A progress bar that appears on a terminal and in a notebook, and nowhere else."""

import secrets
import sys
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import BinaryIO

_TICK_SECONDS = 0.2


def counter(staging: Path) -> BinaryIO:
    """A new file, to which a worker adds a byte for each folder that it finishes."""
    return (staging / f"progress-{secrets.token_hex(4)}").open("wb", buffering=0)


@contextmanager
def progress_bar(total: int, staging: Path, is_wanted: bool) -> Iterator[None]:
    """Show the sum of the counters, from a thread, since this process works too."""
    if not (is_wanted and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield
        return
    with warnings.catch_warnings(action="ignore"):  # it asks for ipywidgets, and works without
        from tqdm.auto import tqdm

    def counted() -> int:
        return sum(file.stat().st_size for file in staging.glob("progress-*"))

    def follow() -> None:
        while not is_done.wait(_TICK_SECONDS):
            bar.update(min(counted() - earlier, total) - bar.n)

    earlier, is_done, follower = counted(), Event(), Thread(target=follow)
    with closing(tqdm(total=total, unit=" runs", desc="Verifying", leave=False)) as bar:
        follower.start()
        try:
            yield
        finally:
            is_done.set()
            follower.join()
