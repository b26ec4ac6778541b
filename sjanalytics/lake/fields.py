"""Reads a declaration into a tree of fields, from which every schema is derived."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from sjanalytics.sj.frames.base import Trait

_SCALARS = {str: "varchar", int: "bigint", float: "double", bool: "boolean", datetime: "timestamptz"}


@dataclass(frozen=True, eq=False)
class Field:
    """One declared field. `kind` is a scalar DuckDB type, `json`, `map`, `list` or `struct`."""

    attribute: str
    kind: str
    description: str = ""
    traits: frozenset[Trait] = frozenset()
    is_optional: bool = False
    children: tuple["Field", ...] = ()
    declaration: Any = None

    @property
    def name(self) -> str:
        return self.attribute.removesuffix("_")

    @property
    def sql_type(self) -> str:
        if self.kind == "struct":
            members = ", ".join(f'"{child.name}" {child.sql_type}' for child in self.children)
            return f"struct({members})"
        if self.kind == "list":
            return f"{self.children[0].sql_type}[]"
        return {"map": "map(varchar, bigint)", "json": "varchar"}.get(self.kind, self.kind)

    def flattened(self) -> Iterator["Field"]:
        """This field as columns: a struct becomes one column for each member."""
        if self.kind != "struct":
            yield self
            return
        for child in self.children:
            description = f"{self.description.removesuffix('.')}: {_uncapitalized(child.description)}"
            yield from replace(
                child, attribute=f"{self.name}_{child.name}", description=description
            ).flattened()


@cache
def fields_of(declaration: type[msgspec.Struct]) -> tuple[Field, ...]:
    """The fields of a declaration that are stored with it."""
    return tuple(field for field in _all_fields(declaration) if Trait.ELSEWHERE not in field.traits)


@cache
def _all_fields(declaration: type[msgspec.Struct]) -> tuple[Field, ...]:
    annotations: dict[str, Any] = {}
    for base in reversed(declaration.__mro__):
        annotations |= getattr(base, "__annotations__", {})
    return tuple(_resolve(Field(name, ""), annotations[name]) for name in declaration.__struct_fields__)


def _resolve(field: Field, annotation: Any) -> Field:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        traits = field.traits | {note for note in arguments if isinstance(note, Trait)}
        description = next((note for note in arguments if isinstance(note, str)), field.description)
        return _resolve(replace(field, traits=traits, description=description), arguments[0])
    if origin in (Union, UnionType):
        (present,) = set(arguments) - {NoneType}
        return _resolve(replace(field, is_optional=True), present)
    if origin is Literal:
        return replace(field, kind="varchar", traits=field.traits | {Trait.WORD})
    if origin is tuple:
        return replace(field, kind="list", children=(_resolve(Field("element", ""), arguments[0]),))
    if origin is dict:
        return replace(field, kind="json" if arguments[1] is Any else "map")
    if field.traits & {Trait.MILLIS, Trait.RFC3339}:
        return replace(field, kind="timestamptz")
    if annotation in _SCALARS:
        return replace(field, kind=_SCALARS[annotation])
    return replace(field, kind="struct", children=fields_of(annotation), declaration=annotation)


def _uncapitalized(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def without_text(value: Any) -> Any:
    """A frame, or a part of one, with its free text left out."""
    if isinstance(value, tuple):
        return tuple(map(without_text, value))
    if not isinstance(value, msgspec.Struct):
        return value
    changes = {
        field.attribute: (() if field.kind == "list" else None)
        if Trait.TEXT in field.traits
        else without_text(getattr(value, field.attribute))
        for field in _all_fields(type(value))
    }
    return msgspec.structs.replace(value, **changes)
