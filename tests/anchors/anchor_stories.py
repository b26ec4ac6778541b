"""Writes anchor sets and histories of verdicts for the tests beside it."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

import sjanalytics

FIRST_DAY = datetime(2026, 10, 1, 6, tzinfo=UTC)
WORDS = {"p": "pass", "f": "fail", "e": "error"}
ANCHORS = [
    {"name": "complete", "task": "Write the notes", "answer": "1.4.0 (October 1): exports", "pass": True},
    {"name": "no date", "task": "Write the notes", "answer": "1.4.0: exports", "pass": False},
    {"name": "no version", "task": "Write the notes", "answer": "Exports", "pass": False},
]


def write_agent(judge="test/pass", anchors=ANCHORS, rubric="Give the version and the date.", top=(), **check):
    """The agent `notes` in the working folder. `top` holds its other keys."""
    Path("rubric.md").write_text(rubric)
    Path("anchors.yaml").write_text(yaml.safe_dump(anchors))
    outcome = {"judge": judge, "rubric_file": "rubric.md", "anchors_file": "anchors.yaml"} | check
    Path("notes.yaml").write_text(yaml.safe_dump({"outcome": outcome} | dict(top)))
    return Path("notes.yaml")


def history(name, expected, *checks, first_day=0, **columns):
    """A check a day. Each is a letter an anchor: p, f, e, or a space where the row is missing."""
    return [
        {"anchor_set": name, "set_version": "v1", "check_id": f"day-{day:02}"}
        | {"checked_at": (FIRST_DAY + timedelta(days=day)).isoformat(), "anchor": f"a{index}"}
        | {"expected": WORDS[expected[index]], "verdict": WORDS[letter]}
        | columns
        for day, check in enumerate(checks, first_day)
        for index, letter in enumerate(check)
        if letter != " "
    ]


def save(rows, path="verdicts.jsonl"):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path(path)


def rows(sql):
    with sjanalytics.open("lake") as lake:
        return lake.sql(sql).rows()
