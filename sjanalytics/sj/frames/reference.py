"""Frames that compare a conversation with outside sources, such as a post-mortem."""

from typing import Annotated, Any

from msgspec import field

from sjanalytics.sj.frames.base import Cites, Frame, Given, Id, Ids, Int, LooseTime, Part, Text, Trait, Word


class Extracted(Part):
    """Text that was taken out of a page."""

    bytes: Annotated[Int, "Its size."] = 0
    sha256: Annotated[Id, "Its digest."] = None


class Mcp(Part):
    """The tool call that fetched a source from an MCP server."""

    server: Annotated[Text, "The server."] = None
    era: Annotated[Word, "Generation of the protocol."] = None
    version: Annotated[Word, "Version of the protocol."] = None
    tool: Annotated[Text, "The tool called."] = None
    arguments: Annotated[dict[str, Any] | None, Trait.TEXT, "Its arguments, as JSON."] = None
    blocks_omitted: Annotated[Int, "Blocks dropped for not being text."] = 0
    structured_omitted: Annotated[bool, "Structured content was dropped."] = False
    redactions: Annotated[Int, "Secrets blanked out."] = 0


class Source(Frame, tag="source"):
    """A document that a run was judged against."""

    id: Annotated[Word, "Its id in this run."] = None
    source: Annotated[Text, "Its path, address or command."] = None
    query_removed: Annotated[bool, "The address had a query, which was dropped."] = False
    captured: Annotated[LooseTime, "When it was copied."] = None
    method: Annotated[Word, "`file`, `http`, `command` or `mcp`."] = None
    outcome: Annotated[Word, "`saved` or `failed`."] = None
    error: Annotated[Text, "Why it failed."] = None
    content_type: Annotated[Word, "Its media type."] = None
    bytes: Annotated[Int, "Size of the copy."] = 0
    sha256: Annotated[Id, "Digest of the copy."] = None
    cut: Annotated[bool, "Only its start was kept."] = False
    revision: Annotated[Text, "Its revision, in its own words."] = None
    published: Annotated[Text, "Its date, in its own words."] = None
    author: Annotated[Text, "Its author, in its own words."] = None
    text: Annotated[Extracted | None, "The text taken from it."] = None
    lines: Annotated[Int, "Lines of text."] = 0
    mcp: Annotated[Mcp | None, "How it was fetched over MCP."] = None


class SourceText(Frame, tag="source_text"):
    """A piece of a source's text. The pieces in `line` order are the whole."""

    source: Annotated[Word, "The source."] = None
    from_line: Annotated[Int, "Line at which the piece starts."] = field(default=0, name="from")
    text: Annotated[Text, "The piece."] = None


class SourceLines(Part):
    """A passage of a source."""

    source: Annotated[Word, "The source."] = None
    lines: Annotated[tuple[Int, ...], "First and last line."] = ()
    note: Annotated[Text, "The judge's remark."] = None


class Conclusion(Frame, tag="conclusion"):
    """Something that a source holds to be true."""

    id: Annotated[Word, "Its id in this run."] = None
    source: Annotated[Word, "The source."] = None
    kind: Annotated[Word, "`final` or `intermediate`."] = None
    statement: Annotated[Text, "The conclusion."] = None
    expectation: Annotated[Word, "`required` or `explanatory`."] = None
    scope: Annotated[Ids, "The inputs that it is about."] = ()
    context: Annotated[tuple[SourceLines, ...], "Passages that show it."] = ()
    builds_on: Annotated[Ids, "Conclusions that it follows from."] = ()
    support: Annotated[Word, "`saved`, `linked` or `asserted`."] = None
    author: Annotated[Text, "Who drew it."] = None
    revision: Annotated[Text, "The revision that it holds for."] = None
    environment: Annotated[Text, "The environment that it holds for."] = None
    conflicts: Annotated[Ids, Trait.TEXT, "What it conflicts with."] = ()
    superseded_by: Annotated[Word, "A later conclusion that corrects it."] = None
    ambiguity: Annotated[Text, "What is unclear in it."] = None
    not_covered: Annotated[Text, "What it leaves out."] = None
    unbound: Annotated[Ids, Trait.TEXT, "Inputs that it names but the conversation lacks."] = ()


class Divergence(Frame, tag="divergence"):
    """Whether the conversation arrived at a conclusion."""

    conclusion: Annotated[Word, "The conclusion."] = None
    verdict: Annotated[Word, "`reached`, `contradicted`, `not_observed` and so on."] = None
    target: Annotated[Word, "The target contradicted."] = None
    event: Annotated[Word, "The delivery contradicted."] = None
    criteria: Annotated[Ids, "Criteria shown not to be met."] = ()
    whole: Annotated[bool, "The delivered result as a whole is disproved."] = False
    asserted: Annotated[bool, "The verdict is an absence, on the judge's word."] = False
    given: Annotated[Given | None, "What the judge saw."] = None
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()


class Rollback(Frame, tag="rollback"):
    """A delivery that a source says was later taken back."""

    conclusion: Annotated[Word, "The conclusion that reports it."] = None
    target: Annotated[Word, "The target."] = None
    event: Annotated[Word, "The delivery."] = None
    criteria: Annotated[Ids, "Criteria taken back. None means all."] = ()
    note: Annotated[Text, "The judge's remark."] = None
    cite: Annotated[Cites, "Evidence."] = ()
