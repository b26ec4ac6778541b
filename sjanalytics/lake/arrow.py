"""Turns declared rows into Arrow.

A declaration becomes a tree of columns. Rows are added in batches, and no Python object is kept.
"""

import struct
from collections.abc import Callable, Sequence
from datetime import MAXYEAR, MINYEAR
from functools import cache, reduce
from operator import iadd
from typing import Any, Protocol

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from sjanalytics.lake.fields import Field, fields_of
from sjanalytics.lake.tables import Table
from sjanalytics.sj.frames.base import Time, Trait

_TYPES = {
    "varchar": pa.string(),
    "json": pa.string(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "timestamptz": pa.timestamp("us", "UTC"),
    "map": pa.map_(pa.string(), pa.int64()),
}


class _Column(Protocol):
    def extend(self, values: Sequence[Any]) -> None: ...

    def finish(self) -> pa.Array: ...


class Columns:
    """Collects rows of one declaration. Without `keep_text`, free text becomes null."""

    def __init__(self, declaration: type[msgspec.Struct], keep_text: bool = True) -> None:
        self._rows = _Structs(_row_of(declaration), keep_text)

    def extend(self, rows: Sequence[Any]) -> "Columns":
        self._rows.extend(rows)
        return self

    def finish(self) -> list[pa.Array]:
        """The flat columns."""
        return _flattened(self._rows.finish())


class _Integers:
    """Integers that cannot be null, packed three times as fast as `pa.array` would."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def extend(self, values: Sequence[int]) -> None:
        self._bytes += struct.Struct(f"{len(values)}q").pack(*values)

    def finish(self) -> pa.Array:
        return pa.Array.from_buffers(pa.int64(), len(self._bytes) // 8, [None, pa.py_buffer(self._bytes)])


class _Flags:
    def __init__(self) -> None:
        self.bytes = bytearray()

    def extend(self, values: Sequence[bool]) -> None:
        self.bytes += bytes(values)

    def finish(self) -> pa.Array:
        flags = pa.Array.from_buffers(pa.uint8(), len(self.bytes), [None, pa.py_buffer(self.bytes)])
        return flags.cast(pa.bool_())


class _Values:
    """Any other scalars, after `prepare`. A stretch of nulls costs nothing until it ends."""

    def __init__(self, kind: pa.DataType, prepare: Callable[[Sequence[Any]], Sequence[Any]] | None) -> None:
        self._kind, self._prepare = kind, prepare
        self._chunks: list[pa.Array] = []
        self._nulls = 0

    def extend(self, values: Sequence[Any]) -> None:
        values = self._prepare(values) if self._prepare else values
        if values[0] is None and values[-1] is None and values.count(None) == len(values):
            self._nulls += len(values)
            return
        if self._nulls:
            self._end_nulls()
        self._chunks.append(pa.array(values, self._kind, from_pandas=False))

    def finish(self) -> pa.Array:
        if self._nulls or not self._chunks:
            self._end_nulls()
        chunks, self._chunks = self._chunks, []
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)

    def _end_nulls(self) -> None:
        self._chunks.append(pa.nulls(self._nulls, self._kind))
        self._nulls = 0


class _Millis(_Values):
    """asz writes 0 for a time that it does not know."""

    def __init__(self) -> None:
        super().__init__(pa.int64(), None)

    def finish(self) -> pa.Array:
        micros = pc.multiply(super().finish(), 1000)
        return pc.if_else(pc.equal(micros, 0), None, micros).view(_TYPES["timestamptz"])


class _Lists:
    def __init__(self, field: Field, keep_text: bool) -> None:
        self._kind = _arrow_type(field)
        self._items = _column(field.children[0], keep_text)
        self._lengths = _Integers()
        self._lengths.extend([0])

    def extend(self, values: Sequence[Any]) -> None:
        if any(values):
            self._lengths.extend([*map(len, values)])
            self._items.extend(reduce(iadd, values, []))  # twice as fast as `chain`
        else:
            self._lengths.extend([0] * len(values))

    def finish(self) -> pa.Array:
        offsets = pc.cumulative_sum(self._lengths.finish()).cast(pa.int32())
        return pa.ListArray.from_arrays(offsets, self._items.finish(), self._kind)


class _Structs:
    """Members are collected for the structs that are present, and spread out at the end."""

    def __init__(self, field: Field, keep_text: bool) -> None:
        self._kind, self._is_optional = _arrow_type(field), field.is_optional
        self._members = [
            (_getter(field.declaration, child.attribute), _column(child, keep_text))
            for child in field.children
        ]
        self._is_present = _Flags()

    def extend(self, values: Sequence[Any]) -> None:
        if self._is_optional:
            if all(values):
                self._is_present.bytes += b"\1" * len(values)
            else:
                self._is_present.extend([value is not None for value in values])
                values = list(filter(None, values))
        for get, column in self._members if values else ():
            column.extend(get(values))

    def finish(self) -> pa.Array:
        if self._is_optional and 1 not in self._is_present.bytes:
            return pa.nulls(len(self._is_present.bytes), self._kind)
        structs = pa.StructArray.from_arrays(
            [column.finish() for _, column in self._members], type=self._kind
        )
        if 0 not in self._is_present.bytes:
            return structs
        is_present = self._is_present.finish()
        positions = pc.cumulative_sum(is_present.cast(pa.int32()), start=pa.scalar(-1, pa.int32()))
        return structs.take(pc.if_else(is_present, positions, pa.scalar(None, pa.int32())))


@cache
def schema_of(table: Table) -> pa.Schema:
    """The one schema that every file of a table has."""
    return pa.schema((column.name, _arrow_type(column)) for column in table.columns)


@cache
def _row_of(declaration: type[msgspec.Struct]) -> Field:
    return Field("row", "struct", children=fields_of(declaration), declaration=declaration)


def _column(field: Field, keep_text: bool) -> _Column:
    if Trait.TEXT in field.traits and not keep_text:
        return _Values(_arrow_type(field), lambda values: [None] * len(values))
    if field.kind == "struct":
        return _Structs(field, keep_text)
    if field.kind == "list":
        return _Lists(field, keep_text)
    if field.kind in ("bigint", "boolean") and not field.is_optional:
        return _Integers() if field.kind == "bigint" else _Flags()
    return _Millis() if Trait.MILLIS in field.traits else _Values(_TYPES[field.kind], _preparation(field))


def _preparation(field: Field) -> Callable[[Sequence[Any]], Sequence[Any]] | None:
    if Trait.RFC3339 in field.traits:
        return lambda values: [_microseconds(text) if text else None for text in values]
    if field.kind == "timestamptz":
        return lambda values: [time and round(time.timestamp() * 1e6) for time in values]
    if field.kind == "json":
        return lambda values: [None if value is None else msgspec.json.encode(value) for value in values]
    return None


def _microseconds(text: str) -> int | None:
    try:
        time = msgspec.convert(text, Time)
    except msgspec.ValidationError:
        return None
    return round(time.timestamp() * 1e6) if MINYEAR < time.year < MAXYEAR else None


@cache
def _getter(_owner: type, attribute: str) -> Any:
    """A compiled comprehension reads a slot in half the time that `attrgetter` takes, if it sees one type."""
    return eval(f"lambda parts: [part.{attribute} for part in parts]")


@cache
def _arrow_type(field: Field) -> pa.DataType:
    if field.kind == "struct":
        return pa.struct((child.name, _arrow_type(child)) for child in field.children)
    if field.kind == "list":
        return pa.list_(pa.field("element", _arrow_type(field.children[0])))
    return _TYPES[field.kind]


def _flattened(array: pa.Array) -> list[pa.Array]:
    if not pa.types.is_struct(array.type):
        return [array]
    return [column for member in array.flatten() for column in _flattened(member)]
