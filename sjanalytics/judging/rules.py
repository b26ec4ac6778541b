"""Applies a policy's rule to an agent's definition, and keeps the record of policies."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from sjanalytics.errors import UsageError
from sjanalytics.judging.agents import Agent, Sample, read_rubric, short_digest
from sjanalytics.judging.judges import checked_model
from sjanalytics.judging.policy import Policy
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AuditEntry
from sjanalytics.lake.session import Session

DEFAULT_RUBRIC = (
    "The answer passes if it does all that the task asks, is correct as far as you can tell, "
    "and claims nothing that it does not support."
)


def under_policy(agent: Agent, policy: Policy) -> Agent:
    """The agent as it is to be judged. A rule that could sample nothing is refused."""
    rule = next(iter(policy.rules_for(agent.name).values()), None)
    if rule is None:
        return agent
    own = agent.check
    if own and not isinstance(own, Sample):
        if rule.rate:
            raise UsageError(
                f"The policy samples {agent.name}, whose `outcome` check judges every job already. "
                "Remove the rule."
            )
        return agent
    if not (judge := rule.judge or (own.judge if own else None)):
        if rule.rate:
            raise UsageError(
                f"The policy's rule for {agent.name} needs a `judge`: its definition has none to take."
            )
        judge = "test/pass"  # never called, at the rate 0
    if rule.rate:
        checked_model(agent, judge, policy)
    rubric_file = rule.rubric_file or (None if own else policy.default_rubric_file)
    check = msgspec.structs.replace(
        own or Sample(judge=judge, rubric_file="", rate=0), judge=judge, rate=rule.rate
    )
    return replace(
        agent,
        check=check,
        rubric=read_rubric(Path(rubric_file)) if rubric_file else agent.rubric or DEFAULT_RUBRIC,
    )


def audit_policy(lake: Path, agent: Agent, policy: Policy) -> None:
    """Record the policy if it is not the one that this agent was last judged under."""
    seen = msgspec.to_builtins(msgspec.structs.replace(policy, agents=policy.rules_for(agent.name)))
    for part in (seen, *seen["agents"].values()):  # a rubric is known by its content, wherever it lies
        for key in {"rubric_file", "default_rubric_file"} & part.keys():
            part[key] = part[key] and short_digest(read_rubric(Path(part[key])))
    detail = "none" if policy == Policy() else msgspec.json.encode(seen, order="sorted").decode()
    sql = "select arg_max(detail, happened_at) from audit where action = 'policy_changed' and agent = ?"
    with closing(Session(lake)) as session:
        ((last,),) = session.rows(sql, [agent.name])
    if detail != (last or "none"):
        entry = AuditEntry(datetime.now(UTC), "policy_changed", agent.name, detail)
        with writing(lake) as writer:
            writer.commit(writer.stage_rows("audit", [entry]))
