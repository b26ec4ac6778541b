"""An agent's definition: its judge, rubric and anchors, and how its jobs are sampled."""

import hashlib
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from sjanalytics.errors import UsageError
from sjanalytics.judging import spellings
from sjanalytics.judging.documents import Section, convert, read_text, read_yaml

FEWEST_ANCHORS, MOST_ANCHORS = 3, 30
MAX_ANCHOR_BYTES = 8 * 1024

Words = Annotated[str, Meta(pattern=r"\S")]
Rate = Annotated[float, Meta(ge=0, le=1)]


class Anchor(Section, frozen=True):
    name: Words
    task: Words
    answer: str
    pass_: bool


class Check(Section, frozen=True, kw_only=True):
    """`outcome`: a judge that sees every job. Only its anchors are run here."""

    judge: Words
    rubric_file: Words
    anchors_file: str | None = None
    daily_budget_usd: Annotated[float, Meta(ge=0, le=100)] = 1.0
    budget_usd: Annotated[float, Meta(gt=0, le=1)] = 1.0


class Sample(Check, frozen=True, kw_only=True):
    """`quality.sample`: a judge that sees a share of the finished jobs."""

    rate: Rate
    budget_usd: Annotated[float, Meta(gt=0, le=1)] = 0.05


class _Quality(Section, frozen=True):
    sample: Sample | None = None


class _Definition(msgspec.Struct):
    """Other keys belong to whatever runs the agent."""

    name: str = ""
    model: str | None = None
    data: str = ""
    outcome: Check | None = None
    quality: _Quality = _Quality()


@dataclass(frozen=True)
class Agent:
    """A definition with the files that it names read in. `check` is its `outcome` or its `quality.sample`."""

    path: Path
    name: str
    model: str | None
    is_local: bool
    check: Check | None
    rubric: str | None
    anchors: list[Anchor]

    @property
    def rubric_digest(self) -> str:
        return short_digest(_plain(self.rubric or ""))

    @property
    def set_version(self) -> str:
        """A digest of the anchors, the rubric and the judge's name, whatever their layout and order."""
        anchors = sorted((it.name, _plain(it.task), _plain(it.answer), it.pass_) for it in self.anchors)
        return short_digest([anchors, self.rubric_digest, self.check and self.check.judge.strip()])


def load_agent(path: Path) -> Agent:
    """Read and lint a definition."""
    found = convert(read_yaml(path), _Definition, path)
    if found.outcome and found.quality.sample:
        raise UsageError(
            f"{path}: `quality.sample` cannot stand beside `outcome`, which judges every job already."
        )
    if (data := found.data.strip().lower()) != "local" and "local" in data:
        raise UsageError(
            f"{path}: `data` is {found.data!r}. For data that must stay here, write `data: local`."
        )
    check = found.outcome or found.quality.sample
    return Agent(
        path=path,
        name=spellings.name(found.name) or path.stem,
        model=found.model,
        is_local=data == "local",
        check=check,
        rubric=read_rubric(beside(path, check.rubric_file)) if check else None,
        anchors=load_anchors(beside(path, check.anchors_file)) if check and check.anchors_file else [],
    )


def load_anchors(path: Path) -> list[Anchor]:
    """Read and lint a list of anchors."""
    anchors = [
        msgspec.structs.replace(it, name=spellings.name(it.name))
        for it in convert(read_yaml(path), list[Anchor], path)
    ]
    check_members(path, [anchor.name for anchor in anchors])
    for anchor in anchors:
        for part, text in (("task", anchor.task), ("answer", anchor.answer)):
            if (size := len(text.encode())) > MAX_ANCHOR_BYTES:
                raise UsageError(
                    f"{path}: the {part} of {anchor.name!r} has {size:,} bytes. The most is 8 KB (8,192)."
                )
    return anchors


def check_members(path: Path, names: list[str]) -> None:
    """The rules for any set of anchors."""
    if not FEWEST_ANCHORS <= len(names) <= MOST_ANCHORS:
        raise UsageError(
            f"{path}: a set needs {FEWEST_ANCHORS} to {MOST_ANCHORS} anchors, and this has {len(names)}."
        )
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise UsageError(f"{path}: {times} anchors have the name {name!r}. Names must be unique.")


def set_warnings(verdicts: list[bool]) -> list[str]:
    """What is weak about a set whose anchors have these verdicts."""
    if len(set(verdicts)) != 1:
        return []
    word = "pass" if verdicts[0] else "fail"
    return [f"only one verdict is given, so a judge that says {word} to everything agrees with every anchor"]


def read_rubric(path: Path) -> str:
    if not (rubric := read_text(path).strip()):
        raise UsageError(f"The rubric {path} is empty.")
    return rubric


def beside(path: Path, name: str) -> Path:
    """A file that another names, on whichever system it was written."""
    return path.parent / name.strip().replace("\\", "/")


def short_digest(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in text.strip().splitlines()))
