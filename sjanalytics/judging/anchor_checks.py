"""Has a judge judge an agent's anchors, at most once a UTC day."""

from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sjanalytics.errors import UsageError
from sjanalytics.judging.agents import Agent, Anchor
from sjanalytics.judging.calling import Budget, Call, make_calls
from sjanalytics.judging.journal import Journal
from sjanalytics.judging.judges import Answer, Judge, is_same_model, judge_for
from sjanalytics.judging.policy import Policy
from sjanalytics.lake.records import AnchorVerdict
from sjanalytics.lake.session import Session

_ERRORS = {
    "not_asked": "not asked (the day's budget ran out, or the judge was down)",
    "over_budget": "too long for `budget_usd`",
    "unreachable": "could not reach the judge (check its address)",
    "unreadable": "gave a reply that was no verdict",
    "timeout": "timed out (SJANALYTICS_JUDGE_TIMEOUT sets the seconds)",
    "http_401": "got HTTP 401 (check the key)",
    "http_404": "got HTTP 404 (check the model's name and the address)",
}


def anchors_judge(agent: Agent, policy: Policy) -> Judge:
    """The judge that the definition names for its anchors."""
    if not (agent.check and agent.rubric and agent.anchors):
        raise UsageError(f"{agent.path} names no `anchors_file` under `outcome` or `quality.sample`.")
    return judge_for(agent, agent.check.judge, agent.rubric, agent.check.budget_usd, policy)


def is_checked_today(session: Session, agent: Agent) -> bool:
    """A check in which no call was taken on, for want of budget, a key or a server, leaves the day free."""
    sql = """
        select 1 from anchors
        where anchor_set = ? and set_version = ? and make_timestamp(epoch_us(checked_at))::date = ?
            and not coalesce(cost_usd = 0 and error ~ 'not_asked|over_budget|unreachable|http_.*', false)"""
    return bool(session.rows(sql, [agent.name, agent.set_version, datetime.now(UTC).date()]))


def check_anchors(journal: Journal, agent: Agent, judge: Judge) -> str | None:
    """Make and commit today's check, and return its id, unless it has been made."""
    assert agent.check
    with closing(Session(journal.lake)) as session:
        if is_checked_today(session, agent):
            return None
        budget = Budget.today(session, agent.name, agent.check.daily_budget_usd)
    client, now, version = judge.client(), datetime.now(UTC), agent.set_version
    check_id = now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def row(anchor: Anchor, answer: Answer) -> AnchorVerdict:
        return AnchorVerdict(
            anchor_set=agent.name,
            set_version=version,
            check_id=check_id,
            checked_at=now,
            anchor=anchor.name,
            expected="pass" if anchor.pass_ else "fail",
            verdict=answer.verdict,
            judge=judge.name,
            model=answer.model,
            cost_usd=answer.cost_usd,
            error=answer.error,
            is_same_model=is_same_model(agent.model, judge.model, answer.model),
        )

    def record(anchor: Anchor, answer: Answer) -> None:
        journal.write("anchors", row(anchor, answer))

    questions = {anchor: judge.question(anchor.task, anchor.answer) for anchor in agent.anchors}
    # Every anchor gets a row at once, so that a check which is cut short cannot pass for a whole one.
    unasked = (
        Answer("error", 0.0, error="not_asked" if asked else "over_budget") for asked in questions.values()
    )
    journal.write("anchors", *map(row, questions, unasked))
    make_calls(client, [Call(asked, partial(record, it)) for it, asked in questions.items() if asked], budget)
    journal.commit()
    return check_id


def describe_check(lake: Path, agent: Agent, check_id: str | None) -> str:
    """How a check went, in a sentence or two."""
    if check_id is None:
        return f"The anchors of {agent.name} were already checked today (UTC)."
    this = "anchor_set = $1 and set_version = $2 and check_id = $3"
    with closing(Session(lake)) as session:
        key = [agent.name, agent.set_version, check_id]
        ((agreed, baseline, cost),) = session.rows(
            f"select agreed, baseline_agreed, cost_usd from judge_drift where {this}", key
        )
        errors = session.rows(
            f"select error, count(*) from anchors where {this} and verdict = 'error' group by error", key
        )
    then = "no baseline yet" if baseline is None else f"baseline {baseline}"
    said = f"{agent.name}: the judge agrees with {agreed} of {len(agent.anchors)} anchors ({then})"
    said += f", for ${cost:.4f}."
    causes = ", ".join(f"{count} {_ERRORS.get(error, error)}" for error, count in sorted(errors))
    return f"{said} The check is incomplete: {causes}." if errors else said
