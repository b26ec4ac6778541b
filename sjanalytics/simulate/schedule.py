"""Decides when each conversation is judged, and how much of it."""

from typing import NamedTuple

from sjanalytics.simulate.agent import converse, start_of
from sjanalytics.simulate.clock import DAY, HOUR, MINUTE, millis
from sjanalytics.simulate.conversation import Conversation
from sjanalytics.simulate.dice import Dice
from sjanalytics.simulate.scenario import Campaign, Scenario

LONGEST_RUN = 20 * MINUTE
_QUIET = 10 * MINUTE


class Visit(NamedTuple):
    """A run to be made at a time, over the first `head` talks, or over a window that ends with them."""

    at: int
    head: int
    window_start: int | None
    closes: bool = True


class Schedule:
    """The visits of a scenario: the everyday ones, and those of its campaigns."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._campaigns = [(campaign, self._draw(campaign)) for campaign in scenario.campaigns]

    def visits(self, conversation: Conversation) -> list[Visit]:
        """In order of time."""
        everyday = self._everyday(conversation)
        visits = everyday.copy()
        for campaign, drawn in self._campaigns:
            if conversation.index in drawn:
                start = millis(campaign.at) + self._dice(conversation.index, "queue").between(0, 40 * MINUTE)
                for turn, visit in enumerate(_standing(everyday, campaign)):
                    visits.append(visit._replace(at=start + turn * LONGEST_RUN))
        return sorted((visit for visit in visits if self.is_over(visit.at)), key=lambda visit: visit.at)

    def is_over(self, started: int) -> bool:
        """Whether judging that starts at this time has ended by the scenario's `now`."""
        return self._scenario.now is None or started + LONGEST_RUN <= millis(self._scenario.now)

    def _everyday(self, conversation: Conversation) -> list[Visit]:
        scenario, odd = self._scenario, self._scenario.oddities
        dice = self._dice(conversation.index, "visits")
        visits: list[Visit] = []
        judged = free_at = 0
        for head in conversation.heads:
            lag = scenario.late_lag if dice.chance(odd.late) else scenario.lag
            at = max(free_at, conversation.talks[head - 1].ended + _QUIET + dice.between(0, millis(lag)))
            # A window takes in up to two talks that were judged before. The first run can be a whole one.
            is_window = conversation.is_windowed and (judged > 0 or dice.chance(0.6))
            window_start = max(0, judged - dice.between(0, 2)) if is_window else None
            visits.append(Visit(at, head, window_start, closes=not dice.chance(odd.unclosed)))
            judged, free_at = head, at + LONGEST_RUN
        if dice.chance(odd.rejudged):
            again = dice.pick(visits)
            visits.append(again._replace(at=free_at + dice.skewed(HOUR, 7 * DAY), closes=True))
        return visits

    def _draw(self, campaign: Campaign) -> set[int]:
        """The indexes of the conversations that a campaign takes."""
        scenario = self._scenario
        since, until = millis(campaign.since), millis(campaign.until)
        tickets = sorted(
            (self._dice(index, "campaign", millis(campaign.at)).fraction(), index)
            for index in range(scenario.conversations)
            if since <= start_of(scenario, index) < until
        )
        candidates = [index for ticket, index in tickets if ticket < campaign.share]
        if campaign.count is None:
            return set(candidates)
        drawn: set[int] = set()
        for index in candidates:
            if len(drawn) < campaign.count and _standing(self._everyday(converse(scenario, index)), campaign):
                drawn.add(index)
        return drawn

    def _dice(self, index: int, *purpose: object) -> Dice:
        return Dice(self._scenario.seed, index, *purpose)


def _standing(visits: list[Visit], campaign: Campaign) -> list[Visit]:
    """What a campaign repeats: the fullest whole run that has closed, and each window after it."""
    closed = {v.head: v for v in visits if v.closes and v.at + LONGEST_RUN <= millis(campaign.at)}
    whole = max((head for head, visit in closed.items() if visit.window_start is None), default=0)
    return [closed[head] for head in sorted(closed) if head >= whole]
