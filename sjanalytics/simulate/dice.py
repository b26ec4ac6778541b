"""Random draws that come out the same on every platform.

Python promises a stable sequence only for `Random.random`, and `exp`, `log` and `erf` differ in the last bit
between C libraries. So everything here is plain arithmetic on that one method.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """A stream of draws that depends on nothing but its key."""

    def __init__(self, *key: object) -> None:
        self.fraction = Random(int(digest_of(*key), 16)).random

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability

    def between(self, low: int, high: int) -> int:
        """A whole number, with both ends included."""
        return low + int(self.fraction() * (high - low + 1))

    def skewed(self, low: int, high: int) -> int:
        """Like `between`, but mostly near the low end."""
        return skew(self.fraction(), low, high)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def weighted(self, chances: Mapping[T, float], otherwise: T) -> T:
        """Each key with its own chance, and `otherwise` with what is left."""
        left = self.fraction()
        for option, chance in chances.items():
            left -= chance
            if left < 0:
                return option
        return otherwise

    def hex(self) -> str:
        """Twelve hex digits."""
        return f"{int(self.fraction() * 2**48):012x}"


def digest_of(*parts: object) -> str:
    """A SHA-256 that stands for these values."""
    return sha256("/".join(map(str, parts)).encode()).hexdigest()


def skew(fraction: float, low: int, high: int) -> int:
    """Turn a uniform fraction into a whole number that is mostly near the low end."""
    return low + int(fraction * fraction * (high - low + 1))


def blend(main: float, other: float, weight: float) -> float:
    """Mix two independent uniform fractions into a third, which is uniform too.

    This is the distribution function of their weighted sum. `weight`, that of `other`, is in (0, 0.5].
    """
    mixed = (1 - weight) * main + weight * other
    edge = min(mixed, 1 - mixed)
    if edge >= weight:
        return (mixed - weight / 2) / (1 - weight)
    tail = edge * edge / (2 * weight * (1 - weight))
    return tail if mixed < 0.5 else 1 - tail
