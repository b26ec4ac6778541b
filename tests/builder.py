"""Writes small sealed archives whose numbers can be checked by hand.

Frames are plain dicts, sealed with the standard library, so a fault in the product's writer cannot hide
one in its reader.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from hashlib import sha256
from pathlib import Path

from builder_frames import Story, Target, Used, as_used, moment, present, total_of

import sjanalytics

target, used = Target, Used

MONDAY = "2026-10-05T12:00"
STAGES = {"ledger": 1, "targets": 2, "achievement": 3, "subtasks": 4, "efficiency": 5}
STAGES |= {"reference": 6, "divergence": 7, "close": 9}


class Raw(bytes):
    """Lines to write as they are, which a commit counts as one frame of the type `tag`."""

    def __new__(cls, data, tag):
        raw = super().__new__(cls, data)
        raw.tag = tag
        return raw


def line_of(frame):
    """A frame as one line. Bytes are taken as they are, which is how to write a broken line."""
    return frame if isinstance(frame, bytes) else json.dumps(frame, separators=(",", ":")).encode() + b"\n"


def seal(head, frames=(), **commit):
    """The bytes of a stage file, and its digest. Keywords replace the commit's keys."""
    lines = b"".join(map(line_of, [head, *frames]))
    digest = sha256(lines).hexdigest()
    counts = Counter(f.tag if isinstance(f, Raw) else f["t"] for f in frames if isinstance(f, Raw | dict))
    return lines + line_of({"t": "commit", "digest": digest, "counts": counts} | commit), digest


def header(stage="ledger", when=MONDAY, **keys):
    """The smallest valid header. A keyword adds or replaces a key, and None removes it."""
    time = moment(when).astimezone(UTC).isoformat().replace("+00:00", "Z")
    least = {"t": "header", "schema": "sj/1", "conversation": "c1", "session": "c1", "run": 1, "stage": stage}
    least |= {"head": {"round": 1, "digest": "head-1"}, "evaluator": {"name": "asz", "kind": "computed"}}
    return present(least | {"started": time, "finished": time, "status": "complete"} | keys)


@dataclass
class Run:
    """A run on disk. `files` and `digests` are by stage."""

    folder: Path
    header: dict
    files: dict = field(default_factory=dict)
    digests: dict = field(default_factory=dict)
    closing: tuple = ()

    @property
    def id(self):
        return self.digests["close"][:16]

    def write(self, head, frames, prefix=None, stage=None):
        stage = stage or head["stage"]
        data, self.digests[stage] = seal(head, frames)
        name = f"{prefix or f's{STAGES[stage]}'}-{stage}-{self.digests[stage][:12]}.sj"
        self.files[stage] = self.folder / name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.files[stage].write_bytes(data)
        return self.files[stage]

    def close(self):
        """Write the close of a run that was added with `closed=False`."""
        return self.write(*self.closing)


class Archive:
    """A storage root at `root`, and the lake at `lake_path` that it is read into."""

    def __init__(self, root, lake_path):
        self.root, self.lake_path = Path(root), Path(lake_path)
        self.root.mkdir(parents=True, exist_ok=True)
        self._numbers = Counter()
        self._is_stale = True

    def refresh(self, *roots, **options):
        self._is_stale = False
        return sjanalytics.refresh(*roots or [self.root], lake=self.lake_path, progress=False, **options)

    def lake(self, as_of=None):
        """The open lake, refreshed first if something was added since the last refresh."""
        if self._is_stale:
            summary = self.refresh()
            assert not summary.new_rejects, summary
        return sjanalytics.open(self.lake_path, as_of=as_of)

    def rows(self, sql):
        with self.lake() as lake:
            return lake.sql(sql).rows()

    def add_run(
        self, conversation="c1", *, head=1, head_digest=None, talks=None, targets=None, windowed=False,
        worked_at=MONDAY, judged_at=None, judge="judge-1", kit="kit-1", currency=None, models=(), loose=None,
        unattributed=None, has_calls=True, failed=(), without=(), closed=True, run=None, under="",
        extra=None, headers=None,
    ):  # fmt: skip
        """Write a run and return it.

        By default it has one talk of 100 tokens and one achieved target over all its talks, and closes as
        many hours after `worked_at` as its run number. `worked_at=None` leaves the ledger without times.
        `failed` and `without` name stages. `extra` maps a stage to more frames, and `headers` maps a stage,
        or "*" for all, to header keys. `under` is a folder between the root and the session.
        """
        self._is_stale = True
        self._numbers[under, conversation] += 1
        number = run or self._numbers[under, conversation]
        talks = {name: as_used(cost) for name, cost in ({"a": 100} if talks is None else talks).items()}
        strays = present({"loose": loose, "unattributed": unattributed})
        strays = {scope: as_used(cost) for scope, cost in strays.items()}
        total = total_of([*talks.values(), *strays.values()])
        currency = currency or ("USD" if total.money is not None else None)
        targets = [Target(list(talks))] if targets is None else targets
        lost = {*failed, *without}
        named = {} if "targets" in lost else {f"t{n}": each for n, each in enumerate(targets, 1)}
        story = Story(talks, strays, named, currency, worked_at, has_calls, lost)

        shared = {"conversation": conversation, "session": conversation, "run": number}
        shared["head"] = {"round": head, "digest": head_digest or f"head-{head}"}
        shared["window"] = {"talks": list(talks)} if windowed else None
        when = judged_at or moment(worked_at or MONDAY) + timedelta(hours=number)
        judged = {"evaluator": {"name": "judge", "kind": "api", "model": judge}, "attempts": 1}
        judged["kit"] = {"version": kit, "prompt": f"{kit}-prompt"}
        extra, headers = extra or {}, headers or {}

        def header_of(stage, **keys):
            keys = shared | ({} if stage in ("ledger", "close") else judged) | keys
            return present(header(stage, when, **keys) | headers.get("*", {}) | headers.get(stage, {}))

        made = Run(self.root / under / conversation / "judgments" / f"j{number:06d}", header_of("close"))
        bodies, listed = story.bodies(models), []
        for stage in STAGES:
            if stage != "close" and stage not in without and stage in bodies | extra:
                first = header_of(stage, status="failed" if stage in failed else "complete")
                frames = [] if stage in failed else bodies.get(stage, [])
                path = made.write(first, [*frames, *extra.get(stage, ())])
                keys = {"file": path.name, "digest": made.digests[stage], "status": first["status"]}
                listed.append({"t": "stage", "stage": stage, **keys})
        last = header_of("close", status="partial" if failed else "complete", summary=story.summary(total))
        made.closing = last, [*listed, *story.closing(), *extra.get("close", ())]
        if closed:
            made.close()
        return made

    def add_regroup(self, run, version=1, *, goals=None, judged_at=None, earlier=False, frames=None, **keys):
        """Write a regroup over a run and return its path.

        `goals` maps a person's words to target ids. `earlier` picks the earlier spelling, `frames` replaces
        the body, and other keywords are header keys.
        """
        self._is_stale = True
        goals = goals or {"Get the build green": ["t1"]}
        body = [{"t": "label_text" if earlier else "goals_text", "from": 1, "text": "\n".join(goals)}]
        for n, (words, members) in enumerate(goals.items(), 1):
            goal = {"id": f"P{n}", "statement": words, "members": members, "class": "agree"}
            body.append({"t": "label_goal" if earlier else "goal", **goal})
        for n, members in enumerate(goals.values(), 1):
            body += [{"t": "placement", "target": member, "goal": f"P{n}"} for member in members]
        body.append({"t": "agreement", "goals": len(goals), "classes": {"agree": len(goals)}})
        own = {key: run.header[key] for key in ("conversation", "session", "run", "head")}
        own["labels" if earlier else "goals"] = {"file": "goals.txt", "version": version}
        own["builds_on"] = [{"stage": "targets", "digest": run.digests["targets"]}]
        own["evaluator"] = {"name": "judge", "kind": "api", "model": "judge-1"}
        when = judged_at or moment(run.header["finished"]) + timedelta(days=version)
        return run.write(
            header("regroup", when, **own | keys), body if frames is None else frames, f"g{version}"
        )
