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
    value: _Value | None = None


class _Resource(_Message):
    attributes: list[_Attribute] | None = None


class _LogRecord(_Resource):
    body: msgspec.Raw = msgspec.Raw(b"null")  # decoded only if it is one of ours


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
        sender = _attributes(logs.resource)
        for scope in logs.scope_logs or ():
            for record in scope.log_records or ():
                if (found := _attributes(record)).get("asz.format") == "sj":
                    body = _value.decode(record.body)
                    yield Record(
                        (found.get("asz.file") or "").replace("\\", "/"),
                        ((body and body.string_value) or "").encode(),
                        found.get("asz.file.digest"),
                        sender.get("service.name"),
                        sender.get("service.instance.id"),
                    )


def _attributes(holder: _Resource | None) -> dict[str | None, str | None]:
    return {it.key: it.value.string_value for it in (holder and holder.attributes) or () if it.value}
