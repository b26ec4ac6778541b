"""Writes what a Collector's file exporter would, with the standard library."""

import json
from hashlib import sha256
from pathlib import Path


def attributes(values):
    return [
        {"key": key, "value": {"stringValue": value}} for key, value in values.items() if value is not None
    ]


def record(root, file, **changes):
    """The log record of a stage file. Keywords replace `body`, `path`, `digest` or `format`."""
    content = file.read_bytes()
    it = {"body": content.decode(), "path": file.relative_to(root).as_posix(), "format": "sj"}
    it |= {"digest": sha256(content).hexdigest()} | changes
    named = attributes({"asz.format": it["format"], "asz.file": it["path"], "asz.file.digest": it["digest"]})
    return {
        "timeUnixNano": "1791201600000000000",
        "severityNumber": 9,
        "body": {"stringValue": it["body"]},
        "attributes": [*named, {"key": "size", "value": {"intValue": str(len(content))}}],
        "traceId": "",
    }


def request(records, runtime="claude-code", reporter="ada@laptop"):
    resource = {"attributes": attributes({"service.name": runtime, "service.instance.id": reporter})}
    logs = {"resource": resource, "scopeLogs": [{"scope": {"name": "asz"}, "logRecords": list(records)}]}
    return json.dumps({"resourceLogs": [logs]}, separators=(",", ":")).encode() + b"\n"


class Collector:
    """Exports files of the archive at `archive` to `logs.json` in a folder."""

    def __init__(self, archive, folder):
        folder.mkdir()
        self.archive, self.file, self.root = archive, folder / "logs.json", f"otlp:{folder / 'logs.json'}"
        self.file.touch()

    def write(self, data):
        with self.file.open("ab") as file:
            file.write(data)

    def send(self, *files, **sender):
        self.write(request((record(self.archive, file) for file in files), **sender))

    def send_changed(self, file, /, **changes):
        self.write(request([record(self.archive, file, **changes)]))

    def rotate(self, second=0):
        backup = self.file.rename(self.file.with_name(f"logs-2026-10-05T12-00-{second:02}.000.json"))
        self.file.touch()
        return backup


def holds(lake, marker):
    """Whether any file of a lake holds a text, as it is or inside Parquet's compression."""
    import pyarrow.parquet as pq

    for file in filter(Path.is_file, lake.rglob("*")):
        rows = pq.ParquetFile(file).read().to_pylist() if file.suffix == ".parquet" else ()
        if marker.encode() in file.read_bytes() or marker in repr(rows):
            return True
    return False
