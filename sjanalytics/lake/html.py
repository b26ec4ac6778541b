"""Renders pages and notebook cards. Every value is escaped, so judged text stays text."""

from functools import cache
from typing import TYPE_CHECKING, Any

from sjanalytics import text

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    """Fill in a file of sjanalytics/templates."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("sjanalytics"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"compact": text.compact, "money": text.money, "percent": text.percent}
    environment.filters |= {"score": text.score, "words": text.words, "counted": text.counted}
    return environment
