"""Reads `.sj` files out of the OTLP/JSON lines that a Collector's file exporter writes."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

MAX_REQUEST_BYTES = 256 * 2**20


class _Message(msgspec.Struct, rename="camel", gc=False):
    """OTLP/JSON spells its keys in lower camel case. Unknown keys are passed over, and null is absent."""


class _Value(_Message):
    string_value: str | None = None


class _Attribute(_Message):
    key: str | None = None
    value: msgspec.Raw = msgspec.Raw(b"null")  # decoded only if it is needed, as a body is


class _Resource(_Message):
    attributes: list[_Attribute] | None = None


class _LogRecord(_Resource):
    body: msgspec.Raw = msgspec.Raw(b"null")


class _ScopeLogs(_Message):
    log_records: list[_LogRecord] | None = None


class _ResourceLogs(_Message):
    resource: _Resource | None = None
    scope_logs: list[_ScopeLogs] | None = None


class _Request(_Message):
    resource_logs: list[_ResourceLogs] | None = None


_request, _value = msgspec.json.Decoder(_Request), msgspec.json.Decoder(_Value | None)


class Record(NamedTuple):
    """One stage file as it was sent. `sha256` is of all its bytes."""

    path: str
    content: bytes
    sha256: str | None
    runtime: str | None
    reporter: str | None


def records_in(line: bytes) -> Iterator[Record]:
    """The records of the format `sj` in one request."""
    for logs in _request.decode(line).resource_logs or ():
        for scope in logs.scope_logs or ():
            for record in scope.log_records or ():
                if _attribute(record, "asz.format") == "sj":
                    yield Record(
                        (_attribute(record, "asz.file") or "").replace("\\", "/"),
                        (_text(record.body) or "").encode(),
                        _attribute(record, "asz.file.digest"),
                        _attribute(logs.resource, "service.name"),
                        _attribute(logs.resource, "service.instance.id"),
                    )


def _attribute(holder: _Resource | None, key: str) -> str | None:
    return next((_text(it.value) for it in (holder and holder.attributes) or () if it.key == key), None)


def _text(value: msgspec.Raw) -> str | None:
    """The string in an `AnyValue`. An empty one says nothing."""
    decoded = _value.decode(value)
    return (decoded and decoded.string_value) or None
