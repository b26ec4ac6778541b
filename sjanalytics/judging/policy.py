"""The policy file: what an organisation allows, over what an agent's definition asks for."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from msgspec import Meta, field
from msgspec.structs import replace

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings
from sjanalytics.judging.agents import Rate, Words, beside, read_rubric
from sjanalytics.judging.documents import Section, convert, read_yaml
from sjanalytics.judging.spellings import folded

Dollars = Annotated[float, Meta(ge=0, le=1e6)]


class Price(Section, frozen=True):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars


class Rule(Section, frozen=True):
    """How one agent is sampled, whatever its definition says."""

    rate: Rate
    judge: str | None = None
    rubric_file: str | None = None
    reason: str = ""


class Subjects(Section, frozen=True):
    """Whether jobs about a person may be sent to a judge."""

    allow: bool = False
    reason: str = ""
    approvers: list[Words] = field(default_factory=list)


class Policy(Section, frozen=True):
    aliases: dict[str, Words] = field(default_factory=dict)
    prices: dict[str, Price] = field(default_factory=dict)
    agents: dict[str, Rule] = field(default_factory=dict)
    default_rubric_file: str | None = None
    levels: dict[str, list[Words]] = field(default_factory=dict)
    subjects: Subjects = Subjects()
    four_eyes: bool = False

    def model_of(self, judge: str) -> str:
        """The `<provider>/<model>` that a judge's name stands for."""
        provider, _, model = (self.aliases.get(judge.strip()) or judge).strip().partition("/")
        if not (provider and model):
            aliases = ", ".join(self.aliases) or "none, so give one with --policy"
            raise UsageError(
                f"The judge {judge!r} is neither <provider>/<model> nor an alias. "
                f"The policy's aliases: {aliases}."
            )
        return f"{provider.lower()}/{model}"

    def rules_for(self, agent: str) -> dict[str, Rule]:
        """The agent's rule, if it has one, by the name that the policy gives."""
        return {name: rule for name, rule in self.agents.items() if folded(name) == folded(agent)}

    def allows(self, model: str, level: str | None) -> bool:
        """Once the policy names any level, a job's level allows only the models listed for it."""
        if level is None or not self.levels:
            return True
        patterns = [
            it for name, allowed in self.levels.items() if folded(name) == folded(level) for it in allowed
        ]
        return any(fnmatchcase(model, self.aliases.get(pattern, pattern)) for pattern in patterns)


def load_policy(path: Path | None) -> Policy:
    """Read a policy, with the paths of its rubrics made whole. Without a file, every key has its default."""
    if path is None:
        return Policy()
    document = read_yaml(path)
    policy = convert(document, Policy, path)
    if len(set(map(folded, policy.agents))) < len(policy.agents):
        raise UsageError(f"{path}: two rules under `agents` are for the same agent. Keep one.")
    for key, node in document.value:  # an empty value counts as left out, which here would allow every judge
        if (
            spellings.key(key.value) == "levels"
            and node.id == "mapping"
            and len(node.value) > len(policy.levels)
        ):
            raise UsageError(
                f"{path}: each of the `levels` needs its list of judges. To allow none, write []."
            )
    subjects = policy.subjects
    if subjects.allow and not subjects.reason.strip():
        raise UsageError(f"{path}: allowing jobs with subjects takes a `reason`.")
    if (
        subjects.allow
        and policy.four_eyes
        and len({folded(name).casefold() for name in subjects.approvers}) < 2
    ):
        raise UsageError(
            f"{path}: with `four_eyes`, allowing jobs with subjects takes two different `approvers`."
        )

    def found(name: str | None) -> str | None:
        if name:
            read_rubric(beside(path, name))
        return name and str(beside(path, name))

    rules = {
        agent: replace(rule, rubric_file=found(rule.rubric_file)) for agent, rule in policy.agents.items()
    }
    return replace(policy, agents=rules, default_rubric_file=found(policy.default_rubric_file))
