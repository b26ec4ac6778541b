"""Decoders for the lines that asz writes today, derived from the declarations."""

from collections.abc import Callable
from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec


@cache
def quick_decoder(kind: type) -> Callable[[bytes], Any]:
    """A faster `lines.decoder` that accepts less. Whatever it refuses must go to that one.

    A line with declared keys alone cannot hide deep nesting or bad text, so it needs no search for them.
    """
    return msgspec.json.Decoder(_closed(kind)).decode


@cache
def _closed(annotation: Any) -> Any:
    """A declaration that takes no unknown key and no free-form value, at any depth."""
    if annotation is Any:
        return str
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        fields = [
            (field.name, _closed(field.type), msgspec.field(default=field.default, name=field.encode_name))
            for field in msgspec.structs.fields(annotation)
            if _closed(field.type) != field.type
        ]
        return msgspec.defstruct(
            annotation.__name__, fields, bases=(annotation,), forbid_unknown_fields=True, kw_only=True
        )
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return Annotated[(_closed(arguments[0]), *arguments[1:])]
    if origin in (Union, UnionType):
        return reduce(or_, map(_closed, arguments))
    return origin[tuple(map(_closed, arguments))] if origin in (tuple, dict) else annotation
