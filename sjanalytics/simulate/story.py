"""The story that the sample archive tells, over twelve weeks and two teams.

The agent improves as a newer model takes over. Then it repeats itself for two weeks. Then the judge turns
stricter, so that scores fall though the work is as good as before. After the rise and after the fall, some
earlier work is judged again.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sjanalytics.simulate.archive import simulate
from sjanalytics.simulate.scenario import Agent, Campaign, Judge, Oddities, Scenario, Size
from sjanalytics.simulate.truth import Truth

START = datetime(2026, 9, 7, tzinfo=UTC)
IMPROVEMENT_START = datetime(2026, 9, 21, tzinfo=UTC)
NEW_AGENT_AT = datetime(2026, 9, 28, tzinfo=UTC)
IMPROVEMENT_END = datetime(2026, 10, 5, tzinfo=UTC)
FIRST_CAMPAIGN_AT = datetime(2026, 10, 7, 9, tzinfo=UTC)
SPIKE_START = datetime(2026, 10, 12, tzinfo=UTC)
SPIKE_END = datetime(2026, 10, 26, tzinfo=UTC)
STRICTER_JUDGE_AT = datetime(2026, 11, 3, tzinfo=UTC)
CAMPAIGN_AT = datetime(2026, 11, 10, 9, tzinfo=UTC)
END = START + timedelta(weeks=12)

OLD_AGENT = Agent("agent-large-1", quality=0.6)
NEW_AGENT = Agent("agent-large-2", quality=0.82)
SPIKE = {"repeated": 0.3}
OLD_JUDGE = Judge(model="judge-4")
NEW_JUDGE = Judge(model="judge-5", offset=-0.15)


def agent_at(worked_at: datetime) -> Agent:
    progress = min(1, max(0, (worked_at - IMPROVEMENT_START) / (IMPROVEMENT_END - IMPROVEMENT_START)))
    return Agent(
        model=(NEW_AGENT if worked_at >= NEW_AGENT_AT else OLD_AGENT).model,
        quality=OLD_AGENT.quality + progress * (NEW_AGENT.quality - OLD_AGENT.quality),
        waste=SPIKE if SPIKE_START <= worked_at < SPIKE_END else {},
    )


def judge_at(judged_at: datetime) -> Judge:
    return NEW_JUDGE if judged_at >= STRICTER_JUDGE_AT else OLD_JUDGE


def _team(seed: int, conversations: int, rejudged: tuple[int, int]) -> Scenario:
    return Scenario(
        seed=seed,
        conversations=conversations,
        start=START,
        days=(END - START).days,
        size=Size((1, 4), (1, 2), (1, 2), subtasks_per_talk=0.2, is_terse=True),
        oddities=Oddities(windowed=0.05, grown=0.03, rejudged=0.02, referenced=0.05, regrouped=0.05),
        late_lag=timedelta(days=6),
        now=END,
        agent=agent_at,
        judge=judge_at,
        campaigns=(
            Campaign(
                FIRST_CAMPAIGN_AT,
                since=START,
                until=FIRST_CAMPAIGN_AT.replace(day=1, hour=0),
                count=rejudged[0],
            ),
            Campaign(CAMPAIGN_AT, since=START, until=STRICTER_JUDGE_AT, count=rejudged[1]),
        ),
    )


TEAMS = {
    "platform": _team(seed=1, conversations=185, rejudged=(14, 22)),
    "product": _team(seed=2, conversations=145, rejudged=(11, 18)),
}


def write_samples(folder: str | os.PathLike[str]) -> dict[str, Truth]:
    """Write one storage root for each team, and return what is true of each."""
    return {team: simulate(Path(folder, team), scenario) for team, scenario in TEAMS.items()}
