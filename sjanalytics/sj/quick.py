"""Decoders for the lines that asz writes today, derived from the declarations."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec

from sjanalytics.sj.lines import DECODE_ERRORS, decoder


def decode_all(kind: type, lines: list[bytes]) -> tuple[list[Any], list[int]]:
    """The frames of the good lines, which may be of a subclass of `kind`, and the indexes of the bad ones."""
    frames: list[Any] = []
    bad: list[int] = []
    rest = iter(lines)
    while True:
        with suppress(*DECODE_ERRORS):
            frames.extend(map(quick_decoder(kind), rest))  # it keeps those before an error
            return frames, bad
        index = len(frames) + len(bad)
        try:
            frames.append(decoder(kind)(lines[index]))
        except DECODE_ERRORS:
            bad.append(index)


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
