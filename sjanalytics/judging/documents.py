"""Reads the YAML and text files that people write, into declared structs."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings

MAX_DOCUMENT_BYTES = 2**20
MAX_DOCUMENT_NESTING = 20
NOT_UTF8 = "this is not UTF-8 text. Save it as UTF-8."

T = TypeVar("T")


class Section(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename=lambda name: name.removesuffix("_")
):
    """A mapping in a file. A misspelt key is refused, since a default would take its place unnoticed."""


def read_text(path: Path) -> str:
    """A small file's text, with plain line ends."""
    try:
        return "\n".join(_read_bytes(path).decode("utf-8-sig").splitlines())
    except UnicodeError:
        raise UsageError(f"{path}: {NOT_UTF8}") from None


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_DOCUMENT_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB.")
    return data


def read_yaml(path: Path) -> yaml.Node:
    """A file's one document. Scalars stay text until a declaration gives their type: `1.40` is no number."""
    data = _read_bytes(path)
    try:
        depth = 0
        for event in yaml.parse(data, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DOCUMENT_NESTING:
                raise UsageError(f"{path} is nested deeper than the limit of {MAX_DOCUMENT_NESTING} levels.")
        documents: list[yaml.Node] = [node for node in yaml.compose_all(data, yaml.BaseLoader) if node.value]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Use plain spaces, not tabs or no-break spaces, and put text that holds `: ` in quotes."
        raise UsageError(f"{path}, line {line}: this is not valid YAML ({error.problem}). {advice}") from None
    except yaml.reader.ReaderError as error:
        control = f"character {error.position + 1} is a control character. Remove it."
        raise UsageError(f"{path}: {control if error.encoding == 'unicode' else NOT_UTF8}") from None
    if len(documents) != 1:
        raise UsageError(f"{path} {'holds several YAML documents' if documents else 'is empty'}.")
    return documents[0]


def convert(node: yaml.Node, declaration: type[T], path: Path) -> T:
    """Check a document against a declaration."""
    try:
        return msgspec.convert(
            _plain(node, msgspec.inspect.type_info(declaration), path), declaration, strict=False
        )
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {str(error).replace('`$.', '`').replace('`$', '`')}.") from None


def _plain(node: yaml.Node, kind: Any, path: Path) -> Any:
    """A node as Python values, read as the type `kind` wants it. What does not fit is left for msgspec."""
    inspect = msgspec.inspect
    where = f"{path}, line {node.start_mark.line + 1}"
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    if isinstance(node, yaml.ScalarNode):
        if isinstance(kind, inspect.BoolType):
            try:
                return {"pass": True, "fail": False}[spellings.verdict(node.value)]
            except (ValueError, KeyError):
                raise UsageError(f"{where}: {node.value[:40]!r} is neither true nor false.") from None
        if isinstance(kind, inspect.FloatType):
            return _number(node.value, where)
        # JSON, which is YAML too, escapes an emoji as two halves.
        text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return [text] if isinstance(kind, inspect.ListType) else text
    if isinstance(node, yaml.SequenceNode) and isinstance(kind, inspect.ListType):
        return [_plain(item, kind.item_type, path) for item in node.value if item.value]
    if isinstance(node, yaml.MappingNode) and isinstance(kind, inspect.StructType | inspect.DictType):
        return _mapping(node, kind, path)
    raise UsageError(
        f"{where}: a list or a mapping cannot stand here. If it is meant as text, put it in quotes."
    )


def _mapping(node: yaml.MappingNode, kind: Any, path: Path) -> dict[str, Any]:
    is_struct = isinstance(kind, msgspec.inspect.StructType)
    fields = {field.encode_name: field.type for field in kind.fields} if is_struct else {}
    values: dict[str, Any] = {}
    seen = set()
    for key_node, value in node.value:
        where = f"{path}, line {key_node.start_mark.line + 1}"
        if key_node.value == "<<":
            raise UsageError(f"{where}: write out the keys that `<<` merges.")
        name = str(key_node.value)[:200] if isinstance(key_node, yaml.ScalarNode) else "?"
        name = spellings.key(name) or name if is_struct else name
        if name in seen:
            raise UsageError(f"{where}: `{name}` is given twice.")
        seen.add(name)
        if is_struct and name not in fields:
            if kind.forbid_unknown_fields:
                raise UsageError(
                    f"{where}: there is no key `{name}` here. The keys are: {', '.join(fields)}."
                )
        elif not (
            isinstance(value, yaml.ScalarNode) and value.style is None and value.value in ("", "~", "null")
        ):
            values[name] = _plain(value, fields[name] if is_struct else kind.value_type, path)
    return values


def _number(text: str, where: str) -> float:
    match = re.fullmatch(r"\$?\s*(-?(?:\d+(?:\.\d*|,\d\d?)?|\.\d+)(?:[eE][+-]?\d+)?)\s*(%?)", text.strip())
    if not match:
        raise UsageError(f"{where}: {text[:40]!r} is not a number. Write it as 0.25.")
    return float(match[1].replace(",", ".")) / (100 if match[2] else 1)
