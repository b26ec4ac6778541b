"""Believable archives, for the samples, tests and benchmarks.

The agent's model calls are drawn first (`agent`), then the times at which somebody judges them (`schedule`),
then what the judge makes of them (`run`). Every frame is derived from those (`stages`), so the sums hold.

    truth = simulate("archive", Scenario(seed=7, conversations=50))
"""

from sjanalytics.simulate.archive import simulate
from sjanalytics.simulate.scenario import Agent, Campaign, Judge, Oddities, Scenario, Size
from sjanalytics.simulate.truth import Truth

__all__ = ["Agent", "Campaign", "Judge", "Oddities", "Scenario", "Size", "Truth", "simulate"]
