"""Small helpers for words that people read."""

import re

UNKNOWN = "unknown"

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(n: int, noun: str) -> str:
    """`1 run`, `2,000 runs`."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def compact(amount: float | None) -> str:
    """`950`, `12.3k`, `4.56M`."""
    if amount is None:
        return UNKNOWN
    rounded = float(f"{amount:.3g}")
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(rounded) >= size:
            return f"{rounded / size:g}{letter}"
    return f"{amount:.0f}"


def money(amount: float | None, currency: str | None) -> str:
    """An amount with its currency. An unknown one never reads as zero, nor does a small one."""
    if amount is None:
        return "unpriced"
    figure = f"{amount:.2g}" if 0 < abs(amount) < 0.01 else f"{amount:,.2f}"
    return f"{figure} {currency or ''}".strip()


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def score(value: float | None) -> str:
    return "not scored" if value is None else f"{value:.2f}"


def words(label: str | None) -> str:
    """`repair own mistake` for `repair_own_mistake`."""
    return UNKNOWN if label is None else label.replace("_", " ")
