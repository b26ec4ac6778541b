from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from sjanalytics import sj
from sjanalytics.simulate import Campaign, Oddities, Scenario, simulate
from sjanalytics.sj import frames as f

ODD_SCENARIO = Scenario(
    seed=5,
    conversations=90,
    days=21,
    oddities=Oddities(
        windowed=0.3,
        grown=0.2,
        rejudged=0.2,
        referenced=0.4,
        regrouped=0.2,
        no_calls=0.06,
        second_currency=0.1,
        unclosed=0.05,
        failed_stage=0.12,
        partial_stage=0.12,
        shared_talks=0.3,
    ),
    campaigns=(
        Campaign(
            at=datetime(2026, 10, 1, tzinfo=UTC),
            since=datetime(2026, 9, 7, tzinfo=UTC),
            until=datetime(2026, 9, 14, tzinfo=UTC),
            count=5,
        ),
    ),
)


@dataclass
class WrittenRun:
    """The verified files of one run's folder."""

    stages: dict
    regroups: list

    @property
    def header(self):
        return self.stages["close"].header

    def of(self, stage, kind):
        return self.stages[stage].of(kind) if stage in self.stages else []

    def costs(self, stage, *scopes):
        return [cost for cost in self.of(stage, f.Cost) if cost.scope in scopes]


def _read_runs(root):
    runs = []
    for folder in sorted(root.glob("*/judgments/j*")):
        stages = {file.header.stage: file for file in map(sj.read, folder.glob("s*.sj"))}
        runs.append(WrittenRun(stages, [sj.read(path) for path in folder.glob("g*.sj")]))
    return runs


@pytest.fixture
def simulated(tmp_path_factory):
    """Simulates a scenario of the given knobs, and reads its runs back."""

    def simulate_and_read(**knobs):
        root = tmp_path_factory.mktemp("simulated")
        simulate(root, Scenario(**knobs))
        return _read_runs(root)

    return simulate_and_read


@pytest.fixture(scope="session")
def odd_scenario():
    return ODD_SCENARIO


@pytest.fixture(scope="session")
def odd_root(tmp_path_factory):
    return tmp_path_factory.mktemp("odd")


@pytest.fixture(scope="session")
def odd_truth(odd_root):
    return simulate(odd_root, ODD_SCENARIO)


@pytest.fixture(scope="session")
def odd_runs(odd_root, odd_truth):
    """Every run of an archive that is rich in oddities. Reading them verifies every file."""
    return _read_runs(odd_root)


@pytest.fixture(scope="session")
def closed_runs(odd_runs):
    return [run for run in odd_runs if "close" in run.stages]
