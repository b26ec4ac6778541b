"""Runs past a limit are rejected, and runs just under it land, in bounded memory and time."""

import json
import os
import subprocess
import sys

import pytest
from builder import Raw, header, seal

from sjanalytics.sj import parse

pytest.importorskip("resource")

MIB = 2**20
CAPPED_REFRESH = """
import resource, sjanalytics.cli, sjanalytics.lake.catalog
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
sjanalytics.lake.catalog.bring_up_to_date = lambda *_: None
sjanalytics.cli.main(["refresh", "archive", "--json"])
"""


def capped_refresh(archive):
    command = [sys.executable, "-c", CAPPED_REFRESH]
    done = subprocess.run(command, cwd=archive.root.parent, capture_output=True, text=True, timeout=600)
    assert done.stderr == ""
    summary = json.loads(done.stdout)
    return summary["added"], [reject["reason"] for reject in summary["new_rejects"]]


def with_empty(key, objects):
    return Raw(b'{"t":"achievement","%s":[%s{}]}\n' % (key, b"{}," * (objects - 1)), "achievement")


def test_past_each_limit_a_run_is_rejected_and_the_rest_land(archive):
    archive.add_run("a good run")
    os.truncate(archive.add_run("b file").files["ledger"], 65 * MIB)
    archive.add_run("c lines").files["ledger"].write_bytes(b"\n" * 1_000_001)
    archive.add_run("d line").files["ledger"].write_bytes(b"x" * (16 * MIB + 2))
    archive.add_run("e values", extra={"achievement": [with_empty(b"cite", 5_000_000)]})
    text = [Raw(b'{"t":"source_text","text":"%s"}\n' % (b"x" * 15 * MIB), "source_text")] * 3
    archive.add_run("f run", extra=dict.fromkeys(["ledger", "targets", "reference"], text))
    added, reasons = capped_refresh(archive)
    assert added == 1
    assert [reason.partition("the limit of ")[2] for reason in reasons] == [
        *("64 MiB", "1,000,000 lines", "16 MiB", "2,000,000 JSON values", "128 MiB")
    ]


def test_files_of_tiny_frames_citations_and_findings_just_under_the_limits_land(archive):
    archive.add_run("citations", extra={"achievement": [with_empty(b"cite", 999_000)]})
    archive.add_run("findings", extra={"achievement": [with_empty(b"findings", 999_000)]})
    archive.add_run("frames", extra={"efficiency": [Raw(b'{"t":"label"}\n', "label")] * 999_000})
    assert capped_refresh(archive) == (3, [])
    assert archive.rows(
        """select (select max(len(cite)) from achievements), (select count(*) from findings),
            (select count(*) from labels where label is null)"""
    ) == [(999_000, 999_000, 999_000)]


def test_commas_and_brackets_in_text_are_not_values():
    text = '\\",{[' * 1_000_000
    assert parse(seal(header(), [{"t": "source_text", "text": text}])[0]).frames[0].text == text
