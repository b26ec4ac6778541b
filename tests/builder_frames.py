"""Derives the frames of a run from its talks and targets, for `builder`."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

AVOIDABLE = {"avoidable_attempt", "repeated", "redundant_delegation", "repair_own_mistake"}
AVOIDABLE |= {"misdirected_delegation", "misled_by_subtask"}


def moment(when):
    """A datetime, from one or from ISO text. Without an offset it is in UTC."""
    time = datetime.fromisoformat(when) if isinstance(when, str) else when
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def present(keys):
    return {key: value for key, value in keys.items() if value is not None}


@dataclass
class Used:
    """What a talk used. Wherever one is wanted, a number stands for that many input tokens."""

    tokens: float = 0
    money: float | None = None
    unpriced: int = 0
    unknown: int = 0
    at: str | datetime | None = None  # when it ended, if not at its run's `worked_at`

    def amount(self):
        keys = {"money": self.money, "unpriced": self.unpriced or None, "unknown": self.unknown or None}
        return present({"usage": {"in": round(self.tokens)} if self.tokens else {}} | keys)

    def times(self, share):
        money = None if self.money is None else self.money * share
        return Used(self.tokens * share, money, self.unpriced, self.unknown)


def as_used(cost):
    return cost if isinstance(cost, Used) else Used(cost)


def total_of(costs):
    costs = list(costs)
    priced = [cost.money for cost in costs if cost.money is not None]
    tokens, unpriced, unknown = (sum(getattr(c, n) for c in costs) for n in ("tokens", "unpriced", "unknown"))
    return Used(tokens, sum(priced) if priced else None, unpriced, unknown)


@dataclass
class Target:
    """A target. A talk that several targets list is shared equally between them.

    `work` maps a label, or a (label, cause) pair, to tokens; the cause of waste is `main` unless given. The
    tokens left over are `useful`. They are those of the whole talks, before any share, and money follows
    them. `outcome` replaces keys of the outcome frame, and `verdict` those of the achievement frame.
    """

    talks: list[str] | str = ()  # or their names in one text: "a b"
    score: float | None = 1
    class_: str | None = None
    work: dict = field(default_factory=dict)
    statement: str = "Fix the failing build"
    outcome: dict = field(default_factory=dict)
    verdict: dict = field(default_factory=dict)

    def __post_init__(self):
        self.talks = self.talks.split() if isinstance(self.talks, str) else list(self.talks)
        self.level = {None: "cannot_verify", 0: "not_achieved", 1: "achieved"}.get(self.score, "partly")
        self.class_ = self.class_ or self.level


@dataclass
class Story:
    """One run. `strays` holds its loose and unattributed costs, and `lost` the stages that gave nothing."""

    talks: dict
    strays: dict
    targets: dict
    currency: str | None
    worked_at: str | datetime | None
    has_calls: bool
    lost: set

    def __post_init__(self):
        self.sharers = Counter(talk for target in self.targets.values() for talk in target.talks)

    def bodies(self, models):
        """The frames of each stage before the close."""
        parts = [self._cost("talk", cost, timed=True, id=name) for name, cost in self.talks.items()]
        parts += [self._cost(scope, cost, timed=True) for scope, cost in self.strays.items()]
        whole = self._cost("conversation", total_of([*self.talks.values(), *self.strays.values()]))
        whole |= present({"to": max((part["to"] for part in parts if "to" in part), default=None)})
        price = {"t": "price", "currency": self.currency or "USD", "per_million": {"in": 3}}
        prices = [price | {"model": model, "key": model} for model in models]
        inputs, targets, verdicts, labels = [], [], [], []
        for name, target in self.targets.items():
            actions = [{"target": name, "action": "create"}]
            talk = next(iter(target.talks), None)
            node = f"input/{talk or name}"
            if same := next((frame for frame in inputs if frame["node"] == node), None):
                same["actions"] += actions
            else:
                keys = {"node": node, "talk": talk, "actions": actions, "relations": [{"kind": "new"}]}
                inputs.append(present({"t": "input", **keys}))
            keys = {"statement": target.statement, "status": "closed", "talks": target.talks}
            targets.append({"t": "target", "id": name, **keys})
            verdicts.append({"t": "achievement", "target": name, "level": target.level} | target.verdict)
            for work, _, _ in self._work(target):
                labels.append(present({"t": "label", "target": name, "talk": talk, "label": work}))
        bodies = {"ledger": [*prices, whole, *parts], "targets": [*inputs, *targets]}
        return bodies | ({} if "targets" in self.lost else {"achievement": verdicts, "efficiency": labels})

    def closing(self):
        """The close's outcomes and costs."""
        frames = []
        for name, target in self.targets.items():
            own = [self.talks[talk] for talk in target.talks if self.sharers[talk] == 1]
            frames += [self._outcome(name, target), self._cost("target", total_of(own), id=name, target=name)]
            for talk in target.talks:
                if (sharers := self.sharers[talk]) > 1:
                    frames.append(
                        self._cost("shared", self.talks[talk], id=talk, target=name, share=1 / sharers)
                    )
            share = self._share(target)
            for work, cause, cost in self._work(target):
                keys = {"work": work, "cause": cause, "share": None if share == 1 else share}
                frames.append(self._cost("work", cost, target=name, **keys))
        unassigned = [cost for talk, cost in self.talks.items() if not self.sharers[talk]]
        frames.append(self._cost("unassigned", total_of([*unassigned, self.strays.get("loose", Used())])))
        return [*frames, self._cost("unattributed", self.strays.get("unattributed", Used()))]

    def summary(self, total):
        judged = [] if "achievement" in self.lost else list(self.targets.values())
        scores = [target.score for target in judged if target.score is not None]
        mean = round(sum(scores) / len(scores), 4) if scores else None
        score = present({"final": mean, "achievement": mean, "judged": len(scores)})
        keys = {"targets": len(self.targets), "currency": self.currency, "score": score}
        return present(keys) | self._amount(total) | Counter(target.level for target in judged)

    def _amount(self, cost):
        return cost.amount() if self.has_calls else {"usage": {}}

    def _cost(self, scope, cost, timed=False, **keys):
        calls = cost.unknown + max(cost.unpriced + (cost.money is not None), bool(cost.tokens))
        keys |= {"calls": calls if calls and self.has_calls else None, "currency": self.currency}
        if timed and (when := cost.at or self.worked_at):
            end = round(moment(when).timestamp() * 1000)
            keys |= {"from": end - 60_000, "to": end}
        return present({"t": "cost", "scope": scope, **keys}) | self._amount(cost)

    def _paid_by(self, target):
        return total_of(self.talks[talk].times(1 / self.sharers[talk]) for talk in target.talks)

    def _share(self, target):
        whole = sum(self.talks[talk].tokens for talk in target.talks)
        return self._paid_by(target).tokens / whole if whole else 1

    def _work(self, target):
        """Each label with its cause and cost. Unpriced and unknown calls go to the last one."""
        whole = total_of(self.talks[talk] for talk in target.talks)
        if "efficiency" in self.lost or not target.talks:
            return []
        split = list(target.work.items())
        if (rest := whole.tokens - sum(target.work.values())) or not split:
            split.append(("useful", rest))
        assert rest >= 0, "a target's work cannot use more tokens than its talks"
        parts = []
        for key, tokens in split:
            work, cause = key if isinstance(key, tuple) else (key, "main" if key in AVOIDABLE else None)
            money = None if whole.money is None else whole.money * tokens / (whole.tokens or 1)
            parts.append((work, cause, Used(tokens, money)))
        parts[-1][2].unpriced, parts[-1][2].unknown = whole.unpriced, whole.unknown
        return parts

    def _outcome(self, name, target):
        frame = {"t": "outcome", "target": name, "statement": target.statement, "status": "closed"}
        frame["cost"] = self._amount(self._paid_by(target))
        if "achievement" not in self.lost:
            frame |= {"level": target.level, "class": target.class_, "basis": "observed_result"}
            frame |= {"score_record": target.score, "score_final": target.score}
        if "efficiency" not in self.lost:
            parts = [
                (work, cause, cost.times(self._share(target))) for work, cause, cost in self._work(target)
            ]
            waste = [(cause, cost) for work, cause, cost in parts if work in AVOIDABLE]
            costs = {
                "avoidable": [cost for _, cost in waste],
                "avoidable_by_subtasks": [cost for cause, cost in waste if cause not in ("main", "unknown")],
                "avoidable_cause_unknown": [cost for cause, cost in waste if cause == "unknown"],
                "not_reviewed": [cost for work, _, cost in parts if work == "not_reviewed"],
            }
            frame |= {key: self._amount(total_of(each)) for key, each in costs.items()}
        return present(frame | target.outcome)
