"""Puts questions to a judge, a few at a time, without ever passing the day's budget."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

from sjanalytics.judging.judges import Answer, Client, Question
from sjanalytics.lake.session import Session

CALLS_AT_ONCE = 4
FAILURES_IN_A_ROW = 8  # then the judge is taken to be down, and the rest is not spent on it
_ROUNDING_USD = 1e-12


class Call(NamedTuple):
    """A question, and how to journal its answer."""

    question: Question
    record: Callable[[Answer], None]


@dataclass
class Budget:
    """What an agent may still spend on one UTC day."""

    day: date
    left_usd: float
    anchors_usd: float  # of what is spent

    @classmethod
    def today(cls, session: Session, agent: str, daily_usd: float) -> "Budget":
        day = datetime.now(UTC).date()
        sql = "select coalesce(sum(cost_usd), 0), coalesce(sum(anchors_usd), 0) from judging_spend"
        sql += " where lower(agent) = lower(?) and utc_day = ?"
        ((spent, anchors_usd),) = session.rows(sql, [agent, day])
        return cls(day, daily_usd - spent, anchors_usd)

    def covers(self, usd: float) -> bool:
        return (usd == 0 or usd <= self.left_usd + _ROUNDING_USD) and datetime.now(UTC).date() == self.day


def make_calls(client: Client, calls: Iterable[Call], budget: Budget) -> None:
    """Make calls in order until one does not fit, or the judge is down. Forgotten ones are passed over.

    A cheaper call never jumps the queue, since that would favour short answers.
    """
    asyncio.run(_make_calls(client, calls, budget))


async def _make_calls(client: Client, calls: Iterable[Call], budget: Budget) -> None:
    running: set[asyncio.Task[None]] = set()
    failures = 0

    async def make(call: Call) -> None:
        nonlocal failures
        answer = await client.ask(call.question)
        call.record(answer)
        budget.left_usd += call.question.worst_usd - answer.cost_usd
        failures = failures + 1 if answer.error not in (None, "unreadable", "forgotten") else 0

    async def wait_for_one() -> None:
        done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        running.difference_update(done)
        await asyncio.gather(*done)

    try:
        for call in calls:
            worst = call.question.worst_usd
            while running and (len(running) >= CALLS_AT_ONCE or not budget.covers(worst)):
                await wait_for_one()
            if call.question.is_forgotten():
                continue
            if not budget.covers(worst) or failures >= FAILURES_IN_A_ROW:
                break
            budget.left_usd -= worst
            call.record(Answer("error", worst, error="interrupted"))
            running.add(asyncio.create_task(make(call)))
        while running:
            await wait_for_one()
    finally:
        for task in running:
            task.cancel()
        await client.close()
