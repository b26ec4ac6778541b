"""Makes anchors of targets that asz has judged."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import yaml
from msgspec import Meta

from sjanalytics.errors import UsageError
from sjanalytics.judging.agents import Words, check_members, set_warnings, short_digest
from sjanalytics.judging.documents import Section, convert, read_yaml
from sjanalytics.lake import alerts
from sjanalytics.lake.commit import writing
from sjanalytics.lake.conversation import conversation_id
from sjanalytics.lake.records import AlertEvent, Pin
from sjanalytics.lake.session import Session

_BEST_RUN_OF_EACH_HEAD = """
    select head_digest, arg_min(run_id, rank) from runs
    where conversation = ? and head_round = ? and starts_with(head_digest, ?)
        and is_usable and not is_windowed
    group by head_digest order by head_digest"""


class _Entry(Section, frozen=True):
    conversation: Words
    head: Annotated[int, Meta(ge=0, lt=2**31)]
    input: Words
    pass_: bool
    name: str = ""
    head_digest: str = ""


class _Named(Section, frozen=True):
    pins: list[_Entry]
    name: str = ""


class Pinned(NamedTuple):
    anchor_set: str
    pins: int
    is_new: bool
    warnings: list[str]
    opened: list[AlertEvent]


def pin(lake: Path, path: Path) -> Pinned:
    """Store the pins of a file, which is a list of them or a mapping with `name` and `pins`."""
    node = read_yaml(path)
    is_list = isinstance(node, yaml.SequenceNode)
    document = _Named(convert(node, list[_Entry], path)) if is_list else convert(node, _Named, path)
    name, entries = document.name.strip() or path.stem, document.pins
    with writing(lake) as writer, closing(Session(lake)) as session:
        found = [_located(session, entry, f"{path}, pin {number}") for number, entry in enumerate(entries, 1)]
        check_members(path, [anchor for anchor, *_ in found])
        if len({place[1:4] for place in found}) < len(found):
            raise UsageError(f"{path}: two pins name the same input of the same head.")
        version, now = short_digest(sorted(found)), datetime.now(UTC)
        latest = "select arg_max(pins_version, pinned_at) from pins where anchor_set = ?"
        is_new = session.rows(latest, [name]) != [(version,)]
        opened = []
        if is_new:
            writer.commit(writer.stage_rows("pins", [Pin(name, version, now, *place) for place in found]))
            opened = alerts.record_due(writer)
    return Pinned(name, len(found), is_new, set_warnings([entry.pass_ for entry in entries]), opened)


def _located(session: Session, entry: _Entry, where: str) -> tuple[str, str, str, str, str]:
    """The anchor's name, conversation, head digest, input and expected verdict."""
    try:
        conversation = conversation_id(session, entry.conversation)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    heads = session.rows(_BEST_RUN_OF_EACH_HEAD, [conversation, entry.head, entry.head_digest])
    if not heads:
        raise UsageError(
            f"{where}: no usable run judged all of {conversation} at round {entry.head}. See `runs`."
        )
    if len(heads) > 1:
        digests = ", ".join(digest[:12] for digest, _ in heads)
        raise UsageError(
            f"{where}: {conversation} has had several rounds {entry.head}. Add `head_digest`: {digests}."
        )
    ((digest, run_id),), node = heads, entry.input.strip()
    made = dict(
        session.rows("select input, count(*) from created_targets where run_id = ? group by input", [run_id])
    )
    if made.get(node) != 1:
        fitting = ", ".join(sorted(other for other, targets in made.items() if targets == 1)) or "none"
        raise UsageError(
            f"{where}: {node} created {made.get(node, 0)} targets, not one. Inputs that would do: {fitting}."
        )
    anchor = entry.name.strip() or f"{conversation}@{entry.head} {node}"
    return anchor, conversation, digest, node, "pass" if entry.pass_ else "fail"
