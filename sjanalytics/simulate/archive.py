"""Writes a scenario out as a storage root."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sjanalytics.simulate import stages
from sjanalytics.simulate.agent import converse
from sjanalytics.simulate.clock import DAY, HOUR
from sjanalytics.simulate.folder import RunFolder
from sjanalytics.simulate.run import Run
from sjanalytics.simulate.scenario import Scenario
from sjanalytics.simulate.schedule import Schedule
from sjanalytics.simulate.truth import ClosedRun, Truth


def simulate(root: str | os.PathLike[str], scenario: Scenario, only: range | None = None) -> Truth:
    """Write the scenario's runs under `root`, and return what a lake of them should say.

    `only` picks conversations by index, so that several processes can each write a slice of one archive.
    """
    storage = Path(root).expanduser()
    storage.mkdir(parents=True, exist_ok=True)
    schedule, truth = Schedule(scenario), Truth()
    for index in range(scenario.conversations):
        if only is not None and index not in only:
            continue
        conversation = converse(scenario, index)
        closed = []
        for number, visit in enumerate(schedule.visits(conversation), 1):
            run = Run(scenario, conversation, visit, number)
            folder = RunFolder(storage, run)
            if visit.closes:
                closed.append(_write_closed(folder, run))
                _write_regroups(folder, run, scenario, schedule)
            else:
                _write_unclosed(folder, run)
                truth.unclosed_runs += 1
        truth.add_conversation(closed)
    return truth


def _drafts(run: Run) -> Iterator[stages.Draft]:
    """The stages before the close."""
    yield stages.ledger(run)
    yield stages.targets(run)
    if run.failed == "targets":
        return
    yield stages.achievement(run)
    yield stages.subtasks(run)
    yield stages.efficiency(run)
    if run.reviewed:
        yield stages.reference(run, run.reviewed)
        yield stages.divergence(run, run.reviewed)


def _write_unclosed(folder: RunFolder, run: Run) -> None:
    for draft in islice(_drafts(run), run.dice.between(1, 4)):
        folder.write(draft)


def _write_closed(folder: RunFolder, run: Run) -> ClosedRun:
    for draft in _drafts(run):
        folder.write(draft)
    close = folder.write(stages.close(run, folder.files))
    return ClosedRun(close.digest[:16], folder.now, run)


def _write_regroups(folder: RunFolder, run: Run, scenario: Scenario, schedule: Schedule) -> None:
    if not (run.conversation.is_regrouped and run.targets):
        return
    version = 0
    for _ in range(run.dice.skewed(1, 2)):
        version += run.dice.skewed(1, 2)
        folder.wait(run.dice.skewed(HOUR, 10 * DAY), scenario)
        if schedule.is_over(folder.now):
            folder.write(stages.regroup(run, version))
