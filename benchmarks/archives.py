"""The simulated archives that the benchmarks read. Each is made once, and kept in the temporary folder."""

import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from sjanalytics.shipped import shipped
from sjanalytics.simulate import Oddities, Scenario, Size, simulate

HOME = Path(tempfile.gettempdir(), "sjanalytics-benchmarks")

_HUGE = Size((300, 300), (3, 3), subtasks_per_talk=2 / 3)  # 900 talks and 600 sub-tasks
SCENARIOS = {
    "usual": Scenario(seed=5, conversations=7_200),
    "tiny": Scenario(
        seed=6, conversations=9_200, days=365, size=Size((1, 1), (1, 1), (1, 1), 0, is_terse=True)
    ),
    "one-huge": Scenario(seed=7, conversations=1, size=_HUGE, oddities=Oddities.only()),
    "huge": Scenario(seed=8, conversations=60, size=_HUGE, oddities=Oddities.only()),
    "bad": Scenario(seed=9, conversations=7_200),
    "trickle": Scenario(seed=10, conversations=7_200),
    "large": Scenario(seed=11, conversations=72_000),
    "extra": Scenario(seed=12, conversations=55),  # what a small refresh adds
}
_SLICE = 200


def archive(shape: str) -> Path:
    """The root of an archive of this shape."""
    if shape == "samples":
        return shipped("data-samples") / "archive" / "platform"
    root, scenario = HOME / shape, SCENARIOS[shape]
    if not root.exists():
        unfinished = root.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        everyone = range(scenario.conversations)
        with ProcessPoolExecutor() as pool:
            slices = [everyone[start : start + _SLICE] for start in everyone[::_SLICE]]
            list(pool.map(partial(_write, unfinished, shape), slices))
        if shape == "bad":
            for ledger in sorted(unfinished.glob("*/judgments/*/s1-*.sj"))[::100]:
                ledger.write_bytes(ledger.read_bytes().replace(b'"scope"', b'"Scope"', 1))
        unfinished.rename(root)
    return root


def _write(root: Path, shape: str, conversations: range) -> None:
    simulate(root, SCENARIOS[shape], conversations)
