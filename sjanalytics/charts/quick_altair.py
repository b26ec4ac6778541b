"""Imports Altair without waiting for a grammar that it never uses.

Altair imports jsonschema, which imports rfc3987_syntax wherever JupyterLab is installed. That package builds
its parsers as it loads, for over a second. jsonschema is handed a stand-in, which loads it on first use.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

__all__ = ["alt"]

_GRAMMAR = "rfc3987_syntax"


def _is_valid_syntax(*arguments: Any, **options: Any) -> Any:
    return import_module(_GRAMMAR).is_valid_syntax(*arguments, **options)


@contextmanager
def _grammar_put_off() -> Iterator[None]:
    if _GRAMMAR in sys.modules or not find_spec(_GRAMMAR):
        yield
        return
    sys.modules[_GRAMMAR] = stand_in = ModuleType(_GRAMMAR)
    vars(stand_in)["is_valid_syntax"] = _is_valid_syntax
    try:
        yield
    finally:
        del sys.modules[_GRAMMAR]


with _grammar_put_off():
    import altair as alt
