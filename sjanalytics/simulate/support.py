"""A support agent that shares the story's judge: its anchors, their daily checks, its jobs and their samples.

The stricter judge fails curt replies, which the rubric allows. Version 2.0 is better than 1.0 throughout.
"""

import csv
import io
import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from sjanalytics.lake.records import AnchorVerdict, Sample, digest_of_id
from sjanalytics.simulate import story
from sjanalytics.simulate import support_texts as texts
from sjanalytics.simulate.dice import Dice
from sjanalytics.simulate.pins import pins

AGENT, SET_VERSION = "support-reply", "simulated"
JOBS, RATE = 450, 0.75
ROLLOUT_START, ROLLOUT_END = story.START + timedelta(weeks=3), story.START + timedelta(weeks=7)
OUTAGE_AT = story.START + timedelta(days=31)

_STYLES = ("good", "curt", "bad")
_REPLIES = {"1.0": {"bad": 0.3, "curt": 0.25}, "2.0": {"bad": 0.07, "curt": 0.3}}
_PASS_CHANCES = {
    story.OLD_JUDGE.model: {"good": 0.995, "curt": 0.985, "bad": 0.015},
    story.NEW_JUDGE.model: {"good": 0.98, "curt": 0.15, "bad": 0.005},
}
_CHECK_COLUMNS = (
    "anchor_set",
    "set_version",
    "check_id",
    "checked_at",
    "anchor",
    "expected",
    "verdict",
    "model",
)


class _Job(NamedTuple):
    id: str
    finished_at: datetime
    version: str
    style: str
    line: dict[str, Any]


def anchors() -> list[dict[str, Any]]:
    return [
        {
            "name": f"{case.name} {style}",
            "task": case.task.format(order=4100 + number),
            "answer": getattr(case, style).format(order=4100 + number),
            "pass": style != "bad",
        }
        for number, case in enumerate(texts.CASES)
        for style in _STYLES
    ]


def anchor_verdicts() -> Iterator[AnchorVerdict]:
    """A check each morning. On the day of the outage some calls get no answer."""
    for day in range((story.END - story.START).days):
        midnight, dice = story.START + timedelta(days=day), Dice(AGENT, "check", day)
        for anchor in anchors():
            is_lost = midnight == OUTAGE_AT and dice.chance(0.4)
            yield AnchorVerdict(
                anchor_set=AGENT,
                set_version=SET_VERSION,
                check_id=str(day + 1),
                checked_at=midnight + timedelta(hours=6),
                anchor=anchor["name"],
                expected="pass" if anchor["pass"] else "fail",
                verdict="error" if is_lost else _verdict(dice, anchor["name"].split()[-1], midnight),
                model=None if is_lost else story.judge_at(midnight).model,
            )


def samples() -> Iterator[Sample]:
    """What the story's judge says of the jobs that the sample policy selects."""
    for job in _jobs():
        digest, dice = digest_of_id(job.id), Dice(AGENT, "sample", job.id)
        is_barred = job.line["status"] != "completed" or job.line.keys() & {"kind", "subjects", "restricted"}
        if int(digest[:16], 16) < RATE * 2**64 and not is_barred:
            judged_at = job.finished_at + timedelta(minutes=dice.between(5, 60))
            yield Sample(
                agent=AGENT,
                job_id=job.id,
                job_digest=digest,
                version=job.version,
                finished_at=job.finished_at,
                judged_at=judged_at,
                verdict=_verdict(dice, job.style, judged_at),
                judge=story.judge_at(judged_at).name,
                model=story.judge_at(judged_at).model,
                rubric_digest=SET_VERSION,
                work_model=story.NEW_AGENT.model,
                cost_usd=dice.between(20, 45) / 10_000,
            )


def write_agent(folder: Path) -> None:
    """Write the files that the `anchors` and `samples` commands take."""
    checks = io.StringIO()
    table = csv.writer(checks, lineterminator="\n")
    table.writerow(_CHECK_COLUMNS)
    for row in anchor_verdicts():
        values = (getattr(row, column) for column in _CHECK_COLUMNS)
        table.writerow(_minute(value) if isinstance(value, datetime) else value for value in values)
    lines = (json.dumps(job.line, separators=(",", ":")) for job in _jobs())
    files = {
        f"{AGENT}.yaml": f"# {texts.MARK}\n{texts.DEFINITION}",
        "policy.yaml": f"# {texts.MARK}\n{texts.POLICY.format(rate=RATE)}",
        "rubric.md": f"<!-- {texts.MARK} -->\n{texts.RUBRIC}",
        "anchors.yaml": f"# {texts.MARK}\n{_yaml(anchors())}",
        "pins.yaml": f"# {texts.MARK}\nname: pinned-reviews\npins:\n{_yaml(list(pins()))}",
        "simulated-verdicts.csv": checks.getvalue(),
        "simulated-jobs.jsonl": "".join(f"{line}\n" for line in lines),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8", newline="\n")


def _jobs() -> Iterator[_Job]:
    for number in range(JOBS):
        dice = Dice(AGENT, "job", number)
        day = story.START + timedelta(days=number * (story.END - story.START).days // JOBS)
        at = day + timedelta(minutes=dice.between(8 * 60, 18 * 60))
        is_new = at >= ROLLOUT_END or (at >= ROLLOUT_START and dice.chance(0.5))
        version, job_id = "2.0" if is_new else "1.0", f"sim-{number + 1:03}"
        case, order = dice.pick(texts.CASES), dice.between(5000, 9999)
        style = dice.weighted(_REPLIES[version], "good")
        line: dict[str, Any] = {"id": job_id, "agent": AGENT, "version": version}
        line |= {"status": "failed" if dice.chance(0.02) else "completed", "finished_at": _minute(at)}
        line |= {"task": case.task.format(order=order), "answer": getattr(case, style).format(order=order)}
        labels = {"kind": "replay", "subjects": [f"customer-{order}"], "restricted": True}
        labels["level"] = "confidential"
        line |= {name: value for name, value in labels.items() if dice.chance(0.015)}
        yield _Job(job_id, at, version, style, line)


def _verdict(dice: Dice, style: str, judged_at: datetime) -> str:
    return "pass" if dice.chance(_PASS_CHANCES[story.judge_at(judged_at).model][style]) else "fail"


def _minute(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M}Z"


def _yaml(entries: list[dict[str, Any]]) -> str:
    """A list of flat mappings. JSON's scalars are YAML's too, and do not change with a library's version."""
    return "".join(
        "- " + "  ".join(f"{key}: {json.dumps(value)}\n" for key, value in entry.items()) for entry in entries
    )
