"""Pins for the sample archive: the targets that both of the story's campaigns judged at one head."""

from collections.abc import Iterator
from typing import Any

from sjanalytics.simulate import story
from sjanalytics.simulate.agent import converse
from sjanalytics.simulate.clock import HOUR, millis
from sjanalytics.simulate.run import Run
from sjanalytics.simulate.scenario import Scenario
from sjanalytics.simulate.schedule import Schedule


def pins() -> Iterator[dict[str, Any]]:
    """Entries for `anchors pin`. The first campaign's verdict stands in for a person's."""
    for scenario in story.TEAMS.values():
        for first, second in _judged_in_both(scenario):
            scored_again = {target.task for target in second.targets if target.scored}
            openings = [target.talks[0] for target in first.targets]
            for target, talk in zip(first.targets, openings, strict=True):
                if target.scored and target.task in scored_again and openings.count(talk) == 1:
                    place = {"conversation": first.conversation.id, "head": first.visit.head}
                    yield place | {"input": talk.input.node, "pass": target.class_ == "achieved"}


def _judged_in_both(scenario: Scenario) -> Iterator[list[Run]]:
    schedule = Schedule(scenario)
    for index in range(scenario.conversations):
        conversation = converse(scenario, index)
        runs = [
            Run(scenario, conversation, visit, number)
            for number, visit in enumerate(schedule.visits(conversation), 1)
            if visit.window_start is None
            and any(0 <= visit.at - millis(it.at) <= HOUR for it in scenario.campaigns)
        ]
        if len(runs) == 2 and runs[0].visit.head == runs[1].visit.head:
            yield runs
