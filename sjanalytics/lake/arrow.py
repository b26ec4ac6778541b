"""Turns declared rows into Arrow, a column at a time."""

import struct
from collections.abc import Callable, Sequence
from datetime import MAXYEAR, MINYEAR
from functools import cache, partial
from itertools import accumulate, chain, count
from typing import Any

import msgspec
import pyarrow as pa

from sjanalytics.lake.fields import Field, fields_of
from sjanalytics.lake.tables import Table
from sjanalytics.sj.frames.base import Time, Trait

Builder = Callable[[Sequence[Any]], pa.Array]

_TYPES = {
    "varchar": pa.string(),
    "json": pa.string(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "timestamptz": pa.timestamp("us", "UTC"),
    "map": pa.map_(pa.string(), pa.int64()),
}


@cache
def schema_of(table: Table) -> pa.Schema:
    """The one schema that every file of a table has."""
    return pa.schema((column.name, _arrow_type(column)) for column in table.columns)


def to_structs(declaration: type[msgspec.Struct], rows: Sequence[Any], keep_text: bool = True) -> pa.Array:
    """Rows of one declaration as an array of structs."""
    return _row_builder(declaration, keep_text)(rows)


def flattened(array: pa.Array) -> list[pa.Array]:
    """An array of structs as flat columns."""
    if not pa.types.is_struct(array.type):
        return [array]
    return [column for member in array.flatten() for column in flattened(member)]


def _arrow_type(field: Field) -> pa.DataType:
    if field.kind == "struct":
        return pa.struct((child.name, _arrow_type(child)) for child in field.children)
    if field.kind == "list":
        return pa.list_(pa.field("element", _arrow_type(field.children[0])))
    return _TYPES[field.kind]


@cache
def _row_builder(declaration: type[msgspec.Struct], keep_text: bool) -> Builder:
    return _builder(Field("row", "struct", children=fields_of(declaration), declaration=declaration), keep_text)


def _builder(field: Field, keep_text: bool) -> Builder:
    kind = _arrow_type(field)
    if Trait.TEXT in field.traits and not keep_text:
        return lambda values: pa.nulls(len(values), kind)
    if field.kind == "struct":
        return _struct_builder(field, kind, keep_text)
    if field.kind == "list":
        return _list_builder(kind, _builder(field.children[0], keep_text))
    if field.kind == "bigint" and not field.is_optional:
        return lambda values: pa.Array.from_buffers(kind, len(values), [None, _packed("q", values)])
    if Trait.MILLIS in field.traits:  # asz writes 0 for a time that it does not know
        return lambda values: pa.array([ms * 1000 if ms else None for ms in values], kind)
    if Trait.RFC3339 in field.traits:
        return lambda values: pa.array([_microseconds(text) if text else None for text in values], kind)
    if field.kind == "timestamptz":  # four times as fast as handing Arrow the datetimes
        return lambda values: pa.array([time and round(time.timestamp() * 1e6) for time in values], kind)
    if field.kind == "json":
        return lambda values: pa.array([None if v is None else msgspec.json.encode(v) for v in values], kind)
    return partial(pa.array, type=kind, from_pandas=False)


def _struct_builder(field: Field, kind: pa.DataType, keep_text: bool) -> Builder:
    # A compiled comprehension reads a slot in half the time that `attrgetter` takes.
    members = [
        (eval(f"lambda parts: [part.{child.attribute} for part in parts]"), _builder(child, keep_text))
        for child in field.children
    ]
    blank = field.declaration() if field.is_optional else None

    def build_all(parts: Sequence[Any], validity: pa.Buffer | None = None) -> pa.Array:
        children = [build_member(get(parts)) for get, build_member in members]
        return pa.Array.from_buffers(kind, len(parts), [validity], children=children)

    def build_optional(parts: Sequence[Any]) -> pa.Array:
        present = list(filter(None, parts))
        if len(present) == len(parts):
            return build_all(parts)
        if not present:
            return pa.nulls(len(parts), kind)
        if len(present) < len(parts) // 2:  # few: build those, then spread them out
            counter = count()
            return build_all(present).take(pa.array([part and next(counter) for part in parts], pa.int32()))
        is_present = pa.array([part is not None for part in parts], _TYPES["boolean"])
        return build_all([part or blank for part in parts], is_present.buffers()[1])

    return build_optional if field.is_optional else build_all


def _list_builder(kind: pa.DataType, build_items: Builder) -> Builder:
    no_items = pa.nulls(0, kind.value_type)

    def build(lists: Sequence[Any]) -> pa.Array:
        if any(lists):
            offsets = _packed("i", list(accumulate(map(len, lists), initial=0)))
            items = build_items(list(chain.from_iterable(lists)))
        else:
            offsets, items = pa.py_buffer(bytes(4 * len(lists) + 4)), no_items
        return pa.Array.from_buffers(kind, len(lists), [None, offsets], children=[items])

    return build


def _packed(code: str, integers: Sequence[int]) -> pa.Buffer:
    """Three times as fast as `pa.array`, for integers that cannot be null."""
    return pa.py_buffer(struct.Struct(f"{len(integers)}{code}").pack(*integers))


def _microseconds(text: str) -> int | None:
    try:
        time = msgspec.convert(text, Time)
    except msgspec.ValidationError:
        return None
    return round(time.timestamp() * 1e6) if MINYEAR < time.year < MAXYEAR else None
