"""Turns a task's hidden merit into a judge's verdict.

Merit is uniform from 0 to 1, and stays so when the judge's noise is blended in. Tasks below a band fail,
tasks above it are achieved, and those inside are partly achieved with a mean score of a half. With the middle
of the band at 1 - m, the expected final score is exactly m, so a planted shift needs no calibration.
"""

from dataclasses import dataclass

from sjanalytics.simulate.conversation import Task
from sjanalytics.simulate.dice import Dice, blend

_NOISE_WEIGHT = 0.1
_PARTLY_BAND = 0.3


@dataclass(frozen=True)
class Verdict:
    """`downfall` is `reverted` or `contradicted` when a result that looked achieved did not last."""

    level: str
    criteria: int
    met: int = 0
    contradicted_claims: int = 0
    downfall: str | None = None

    @property
    def score_record(self) -> float | None:
        if self.level == "cannot_verify":
            return None
        return round(self.met / (self.criteria + self.contradicted_claims), 4)

    @property
    def score_final(self) -> float | None:
        return 0.0 if self.downfall else self.score_record


def judge_task(task: Task, expected_score: float, dice: Dice) -> Verdict:
    """One judge's verdict, given the mean score that this agent can expect from this judge."""
    seen = blend(task.merit, dice.fraction(), _NOISE_WEIGHT)
    mean = min(1.0, max(0.0, expected_score))
    band = min(_PARTLY_BAND, 2 * mean, 2 * (1 - mean))
    above_failing = seen - (1 - mean - band / 2)
    criteria, untrue = task.criteria, int(task.overclaims)

    if task.ending == "cannot_verify":
        return Verdict("cannot_verify", criteria)
    if above_failing >= band:
        return Verdict("achieved", criteria, met=criteria)
    if above_failing >= 0:
        met = 1 + int(above_failing / band * (criteria + untrue - 1))
        return Verdict("partly", criteria, met, untrue)
    if task.downfall == "not_achieved":
        return Verdict("not_achieved", criteria, 0, untrue)
    return Verdict("achieved", criteria, met=criteria, downfall=task.downfall)
