"""A stage before and after it is written."""

from collections.abc import Sequence
from typing import NamedTuple

from sjanalytics.simulate.calls import Call
from sjanalytics.sj import frames as f
from sjanalytics.sj.frames.header import StageName


class Draft(NamedTuple):
    """A stage's frames, and what its header must say of them."""

    stage: StageName
    frames: Sequence[f.Frame]
    coverage: f.Coverage | None = None
    shortfall: str | None = None  # why the stage is partial
    is_idle: bool = False  # there was nothing to judge
    summary: f.Summary | None = None
    goals_file: f.GoalsFile | None = None


class Sealed(NamedTuple):
    """A written file. `call` is what the judge spent on it, if the judge ran."""

    header: f.Header
    name: str
    digest: str
    call: Call | None
