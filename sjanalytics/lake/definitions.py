"""Loads the views and macros under sql/.

A file holds one `select`. Its first comment is its description, and may end in these lines:

    -- arguments: ...   a table macro, and a view too if every argument has a default
    -- function of: ... a macro that gives one value
    -- cached           a view that an open `Lake` computes once for each commit
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from sjanalytics.shipped import shipped

_DIRECTIVE = re.compile(r"-- (arguments|function of|cached)(?::(.*))?$")
_REFERENCE = re.compile(r"(?:from|join)\s+(\w+)\b(?!\()|(\w+)\(|(?<=\()\s*'(\w+)'")
_COMMENT = re.compile(r"--.*")


@dataclass(frozen=True)
class Definition:
    """One file of sql/."""

    name: str
    subject: str
    description: str
    body: str
    arguments: str | None = None
    is_function: bool = False
    is_cached: bool = False

    @property
    def is_view(self) -> bool:
        return self.arguments is None or (
            not self.is_function and bool(re.match(r'"?\w+"? :=', self.arguments))
        )

    @cached_property
    def mentions(self) -> set[str]:
        """The words of its SQL that stand where the name of a table, a view or a macro can."""
        return {"".join(groups) for groups in _REFERENCE.findall(_COMMENT.sub("", self.body))} - {self.name}

    @property
    def create_macro(self) -> str | None:
        if self.arguments is None:
            return None
        body = f"({self.body.removeprefix('select')}\n)" if self.is_function else f"table {self.body}"
        return f"create or replace macro {self.name}({self.arguments}) as {body}"

    @property
    def select(self) -> str:
        """The query behind the view."""
        return self.body if self.arguments is None else f"from {self.name}()"


def words_in(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))


@cache
def definitions() -> dict[str, Definition]:
    return {path.stem: _parse(path) for path in sorted(shipped("sql").glob("*/*.sql"))}


def in_order(names: Iterable[str]) -> list[Definition]:
    """The definitions among `names` and all that they build on, each after what it needs."""
    known = definitions()
    seen: set[str] = set()
    ordered = []

    def visit(name: str) -> None:
        if name in known and name not in seen:
            seen.add(name)
            for needed in sorted(known[name].mentions & known.keys()):
                visit(needed)
            ordered.append(known[name])

    for name in sorted(names):
        visit(name)
    return ordered


def describe_column(view: str, column: str) -> str | None:
    """What a view's column means. A name means the same in every view unless the glossary says otherwise."""
    glossary = _glossary()
    return glossary.get(view, {}).get(column) or glossary["everywhere"].get(column)


@cache
def _glossary() -> dict[str, dict[str, str]]:
    return tomllib.loads((shipped("sql") / "columns.toml").read_text(encoding="utf-8"))


def _parse(path: Path) -> Definition:
    lines = path.read_text(encoding="utf-8").splitlines()
    start = next(number for number, line in enumerate(lines) if not line.startswith("--"))
    directives = {
        match[1]: (match[2] or "").strip() for match in map(_DIRECTIVE.match, lines[:start]) if match
    }
    return Definition(
        name=path.stem,
        subject=path.parent.name,
        description=" ".join(line[2:].strip() for line in lines[:start] if not _DIRECTIVE.match(line)),
        body="\n".join(lines[start:]).strip(),
        arguments=directives.get("arguments", directives.get("function of")),
        is_function="function of" in directives,
        is_cached="cached" in directives,
    )
