"""The building blocks of a frame declaration.

A field is `Annotated[type, "description"]`. The decoder, the Parquet schema, DuckDB's comments
and the reference page are all derived from it. A trailing underscore only dodges a Python keyword.
"""

from datetime import datetime
from enum import Enum
from typing import Annotated

from msgspec import Meta, Struct

MAX_INTEGER = 2**53


class Trait(Enum):
    """What the lake needs to know of a field beyond its JSON type."""

    WORD = "drawn from a short vocabulary"
    TEXT = "free text, which can quote the conversation"
    MILLIS = "a time in unix milliseconds"
    RFC3339 = "a time that the writer does not promise to spell well"
    ELSEWHERE = "stored in another column or table"


Id = str | None
Ids = tuple[str, ...]
Name = Annotated[str, Meta(min_length=1)]
Word = Annotated[str | None, Trait.WORD]
Text = Annotated[str | None, Trait.TEXT]
Int = Annotated[int, Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Ordinal = Annotated[int, Meta(ge=1, le=MAX_INTEGER)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Time = Annotated[datetime, Meta(tz=True)]
LooseTime = Annotated[str | None, Trait.RFC3339]
Millis = Annotated[  # the years 1 to 9999
    Annotated[int, Meta(ge=-62_135_510_400_000, le=253_402_214_400_000)] | None, Trait.MILLIS
]


class Part(Struct, omit_defaults=True, gc=False, rename=lambda name: name.removesuffix("_")):
    """A JSON object of the format. Keys that it does not declare are passed over."""


class Frame(Part, tag_field="t"):
    """One line of a stage file."""


class Usage(Part):
    """Four disjoint counts of tokens."""

    in_: Annotated[Int, "Input tokens that no cache served."] = 0
    out: Annotated[Int, "Output tokens."] = 0
    cache_read: Annotated[Int, "Input tokens read from a cache."] = 0
    cache_write: Annotated[Int, "Input tokens written to a cache."] = 0


class Amount(Part):
    """What some calls used and cost, in the currency of their run."""

    usage: Annotated[Usage | None, "Tokens, rounded where a call is shared."] = None
    money: Annotated[float | None, "Price of the priced calls."] = None
    unpriced: Annotated[Int, "Calls that have usage but no price."] = 0
    unknown: Annotated[Int, "Calls whose usage is not known."] = 0
    output_unknown: Annotated[Int, "Unfinished calls, whose output is not counted."] = 0


class Ref(Part):
    """The address of a record in the session's transcript."""

    seq: Annotated[Int, "Number of the transcript file."] = 0
    row: Annotated[Int, "Row in that file."] = 0
    block: Annotated[Int | None, "Block in that row."] = None


class Cite(Part):
    """A pointer to evidence in the conversation."""

    node: Annotated[Id, "The step or input cited."] = None
    ref: Annotated[Ref | None, "Its record."] = None


Cites = tuple[Cite, ...]


class GivenCounts(Part):
    """Steps of a scope, by how much of them the judge saw."""

    steps: Annotated[Int, "All steps."] = 0
    opened: Annotated[Int, "Steps that the judge opened."] = 0
    listed: Annotated[Int, "Steps that it saw only in a list."] = 0
    none: Annotated[Int, "Steps that it never saw."] = 0
    unavailable: Annotated[Int, "Steps whose evidence nobody can be shown."] = 0


class Given(Part):
    """How much the judge saw before it said that something did not happen."""

    scope: Annotated[Word, "`window` or `span`."] = None
    reason: Annotated[Text, "Why there are no counts."] = None
    counts: Annotated[GivenCounts | None, "Steps in that scope."] = None
