"""One function for each stage, which turns a run into that stage's frames."""

from sjanalytics.simulate.stages.achievements import achievement
from sjanalytics.simulate.stages.closing import close
from sjanalytics.simulate.stages.costs import ledger
from sjanalytics.simulate.stages.draft import Draft, Sealed
from sjanalytics.simulate.stages.goals import regroup, targets
from sjanalytics.simulate.stages.references import divergence, reference
from sjanalytics.simulate.stages.work import efficiency, subtasks

__all__ = [
    "Draft",
    "Sealed",
    "achievement",
    "close",
    "divergence",
    "efficiency",
    "ledger",
    "reference",
    "regroup",
    "subtasks",
    "targets",
]
