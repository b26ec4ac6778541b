"""An agent's definition, a policy and a file of simulated jobs, with the commands that read them."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from hashlib import sha256

import pyarrow.parquet as pq
import yaml

import sjanalytics
from sjanalytics.judging.journal import judging
from sjanalytics.lake.records import Sample

MARKER = "zq7marker"
# Only replies cost: a dollar for 10,000 tokens. A call of the default budget may use 500, and so cost $0.05.
PRICED = {"prices": {"local/judge": {"input": 0, "output": 100}}}
ALLOWS_SUBJECTS = {"subjects": {"allow": True, "reason": "Quality review"}}


def digest(text):
    return sha256(text.encode()).hexdigest()


def job(id, **keys):
    row = {"id": id, "agent": "support", "status": "completed", "finished_at": "2026-10-05T12:00:00Z"}
    return row | {"task": f"{id} {MARKER}", "answer": f"Done. {MARKER}"} | keys


def jobs(count, **keys):
    return [job(f"job-{n}", **keys) for n in range(count)]


def asked(server):
    """The ids of the jobs that reached the judge."""
    return [request.task.split()[0] for request in server.requests]


def sample(id, verdict, day=5, **keys):
    when = datetime(2026, 10, day, 12, tzinfo=UTC)
    usual = {"agent": "support", "judge": "local/judge", "model": "judge", "rubric_digest": "r1"}
    times = {"finished_at": when, "judged_at": when}
    return Sample(job_id=id, job_digest=digest(id), verdict=verdict, **usual | times | keys)


class Desk:
    def __init__(self, folder, cli):
        self.folder, self.cli, self.lake = folder, cli, folder / "lake"
        self.options = ["--jobs", "jobs.jsonl"]
        (folder / "rubric.md").write_text("The reply settles the request.")
        self.define()

    def write(self, name, document):
        (self.folder / name).write_text(yaml.safe_dump(document))

    def define(self, top=None, **keys):
        keys = {"rate": 1, "judge": "test/pass", "rubric_file": "rubric.md"} | keys
        self.write("agent.yaml", {"name": "support", "quality": {"sample": keys}} | (top or {}))

    def policy(self, **keys):
        self.write("policy.yaml", keys)
        self.options[2:] = ["--policy", "policy.yaml"]

    def give(self, rows):
        (self.folder / "jobs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def run(self, rows=None, *options, exit_code=0):
        """What `samples run` printed, on either stream."""
        if rows is not None:
            self.give(rows)
        result = self.cli("samples", "run", "agent.yaml", *self.options, *options)
        assert result.exit_code == exit_code, result.output
        assert MARKER not in result.output
        return result.output

    def start(self):
        command = [sys.executable, "-m", "sjanalytics", "samples", "run", "agent.yaml", *self.options]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def record(self, *rows, table="samples"):
        """Put verdicts of earlier days in the lake."""
        with judging(self.lake, "support") as journal:
            journal.write(table, *rows)

    def rows(self, sql):
        with sjanalytics.open(self.lake) as lake:
            return lake.sql(sql).rows()

    def judged(self):
        return sorted(id for (id,) in self.rows("select job_id from samples"))

    def files(self):
        return {path: path.read_bytes() for path in self.lake.rglob("*") if path.is_file()}

    def holding(self, text):
        """The lake's files that hold some text, in their bytes or once decompressed."""
        return [
            path.relative_to(self.lake).parts[0]
            for path, data in self.files().items()
            if text.encode() in data
            or (data.startswith(b"PAR1") and text in str(pq.ParquetFile(path).read().to_pydict()))
        ]
