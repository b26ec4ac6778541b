"""Model calls, their prices, and the costs and amounts that they add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sjanalytics.sj import frames as f

SUBAGENT_MODEL = "agent-small-1"
UNPRICED_MODEL = "agent-preview"
ANY_JUDGE = "judge"


class Tokens(NamedTuple):
    """One number for each kind of token."""

    in_: int
    out: int
    cache_read: int
    cache_write: int


# Whole cents for a million tokens, so that money adds up without rounding.
_RATES: dict[tuple[str | None, str], Tokens] = {
    ("USD", "agent-large-1"): Tokens(400, 2000, 40, 500),
    ("USD", "agent-large-2"): Tokens(320, 1600, 32, 400),
    ("USD", SUBAGENT_MODEL): Tokens(80, 400, 8, 100),
    ("USD", ANY_JUDGE): Tokens(200, 1000, 20, 250),
    ("EUR", "agent-large-1"): Tokens(360, 1800, 36, 450),
    ("EUR", "agent-large-2"): Tokens(290, 1440, 29, 360),
    ("EUR", SUBAGENT_MODEL): Tokens(70, 360, 7, 90),
    ("EUR", ANY_JUDGE): Tokens(180, 900, 18, 225),
}
MICROCENTS = 10**8


class Call(NamedTuple):
    """One request to a model. `tokens` is None when its usage was not recorded."""

    at: int
    model: str
    tokens: Tokens | None
    is_child: bool = False
    is_finished: bool = True

    def microcents(self, currency: str | None) -> int | None:
        """Its price, if it has one."""
        used, rate = self.tokens, _RATES.get((currency, self.model))
        if used is None or rate is None:
            return None
        return used[0] * rate[0] + used[1] * rate[1] + used[2] * rate[2] + used[3] * rate[3]


@dataclass(frozen=True)
class Meter:
    """Adds calls up in one run's currency, which is None when the run had no price file."""

    currency: str | None

    def amount(self, portions: Iterable[tuple[Sequence[Call], float]]) -> f.Amount:
        """The total of groups of calls, each group taken at its share."""
        total = f.Amount()
        in_ = out = cache_read = cache_write = money = 0.0
        is_priced = False
        for calls, share in portions:
            for call in calls:
                if call.tokens is None:
                    total.unknown += 1
                    continue
                in_ += share * call.tokens.in_
                out += share * call.tokens.out
                cache_read += share * call.tokens.cache_read
                cache_write += share * call.tokens.cache_write
                total.output_unknown += not call.is_finished
                if (price := call.microcents(self.currency)) is None:
                    total.unpriced += 1
                else:
                    money += share * price
                    is_priced = True
        total.usage = f.Usage(round(in_), round(out), round(cache_read), round(cache_write))
        total.money = round(money) / MICROCENTS if is_priced else None
        return total

    def cost(self, scope: str, calls: Sequence[Call], **keys: Any) -> f.Cost:
        """The cost frame of whole calls. `keys` are the fields that say whose they are."""
        total = self.amount([(calls, 1)])
        times = [call.at for call in calls]
        return f.Cost(
            scope=scope,
            calls=len(calls),
            usage=total.usage,
            unknown=total.unknown,
            output_unknown=total.output_unknown,
            money=total.money,
            currency=None if total.money is None else self.currency,
            unpriced=total.unpriced,
            from_at=min(times, default=None),
            to_at=max(times, default=None),
            children=sum(call.is_child for call in calls),
            **keys,
        )

    def prices(self, calls: Iterable[Call]) -> list[f.Price]:
        """A frame for every rate that applies to these calls."""
        return [
            f.Price(model, model, "2026-01-01", self.currency, f.Rates(*(cents / 100 for cents in rate)))
            for model in sorted({call.model for call in calls if call.tokens})
            if (rate := _RATES.get((self.currency, model)))
        ]
