"""Checks an agent's definition without calling anything."""

from pathlib import Path

import yaml

from sjanalytics.errors import Refused, UsageError
from sjanalytics.judging.agents import load_agent, load_anchors, set_warnings
from sjanalytics.judging.documents import read_yaml
from sjanalytics.judging.judges import checked_model, is_same_model
from sjanalytics.judging.policy import load_policy
from sjanalytics.judging.rules import under_policy
from sjanalytics.text import counted


def lint(path: Path, policy_path: Path | None) -> tuple[str, list[str]]:
    """A line that sums up a definition, or a bare list of anchors, and the warnings about it."""
    try:
        if isinstance(read_yaml(path), yaml.SequenceNode):
            anchors = load_anchors(path)
            return f"{counted(len(anchors), 'anchor')}, all fine.", set_warnings([it.pass_ for it in anchors])
        return _lint_agent(path, policy_path)
    except UsageError as error:
        raise Refused(str(error)) from None


def _lint_agent(path: Path, policy_path: Path | None) -> tuple[str, list[str]]:
    policy = load_policy(policy_path)
    agent = under_policy(load_agent(path), policy)
    warnings = set_warnings([anchor.pass_ for anchor in agent.anchors])
    if agent.check is None:
        raise UsageError(f"{path} has neither `outcome` nor `quality.sample`.")
    name = agent.check.judge
    if "/" not in name and policy_path is None:
        warnings.append(f"the judge {name!r} is an alias; add --policy to check what it stands for")
    elif is_same_model(agent.model, checked_model(agent, name, policy)):
        warnings.append(f"the judge runs on the agent's own model, {agent.model}, so its verdicts are weaker")
    version = f", version {agent.set_version}" if agent.anchors else ""
    return f"{agent.name}: {counted(len(agent.anchors), 'anchor')}{version}, judged by {name}.", warnings
