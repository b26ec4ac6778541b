"""Times every way in which a lake is asked something."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import nbclient
import nbformat

import sjanalytics
from benchmarks.clock import command, program, seconds
from sjanalytics import charts
from sjanalytics.lake.definitions import definitions
from sjanalytics.shipped import shipped

Timing = tuple[str, str, float]  # the kind of interface, its name and its seconds

_SPANS = {"before": "2026-09", "after": "2026-10"}
_COMMANDS = """
    status | status --verify | scores | spend | waste | costliest | findings | judging | trust | compare
    | compare 2026-09 2026-10 | explain 2026-09 2026-10 | show {conversation} | judges | rejudge
    | query select(1) | describe | describe score_trend | check
    | anchors lint {agent} | anchors import {verdicts}
    | anchors run {agent} --policy {policy} | anchors list | alerts list | alerts resolve --all
    | samples run {agent} --jobs {jobs} --policy {policy} | samples list | samples scorecard
    | samples compare --agent {name} --installed 1.0 --candidate 2.0 | report -o {scratch}/report.html
    | notebooks {scratch}/notebooks --no-open | forget --conversation {conversation} --yes | rebuild"""


def timings(root: Path, folder: Path) -> Iterator[Timing]:
    """Views, methods and charts are timed on an open lake that has answered them once."""
    yield "start", "import sjanalytics", program(sys.executable, "-c", "import sjanalytics").seconds
    yield "start", "--help", command("--help").seconds
    with sjanalytics.open(folder) as lake:
        conversation = lake.sql("select arg_max(conversation, targets) from runs").item()
        for kind, name, call in _calls(lake, conversation):
            call()
            yield kind, name, seconds(call)
    for notebook in sorted(shipped("notebooks").glob("*.ipynb")):
        yield "notebook", notebook.stem, seconds(_run_notebook, notebook, folder)
    yield "command", "verify", command("verify", root).seconds
    yield "command", "demo", command("demo", "--lake", folder.with_name("demo")).seconds
    agents = shipped("data-samples") / "agents"
    agent = agents / "support-reply.yaml"
    names = {
        "agent": agent,
        "name": agent.stem,
        "policy": agents / "policy.yaml",
        "jobs": agents / "simulated-jobs.jsonl",
        "verdicts": agents / "simulated-verdicts.csv",
    }
    for line in _COMMANDS.split("|"):
        words = [
            word.format(scratch=folder.parent, conversation=conversation, **names) for word in line.split()
        ]
        yield (
            "command",
            " ".join(line.split()[:2]).partition(" {")[0],
            command(*words, "--lake", folder).seconds,
        )


def _calls(lake: sjanalytics.Lake, conversation: str) -> Iterator[tuple[str, str, Callable[[], object]]]:
    sources = lake.sql("select distinct source from runs order by source")["source"]
    needed = {
        "id": conversation,
        "table": "costs",
        "query": "select 1",
        "agent": "a",
        "installed": "1",
        "candidate": "2",
    }

    def bound(function: Callable[..., object], *first: object) -> Callable[[], object]:
        wanted = inspect.signature(function).parameters
        if function.__name__ == "compare_groups":
            return partial(function, *first, "source", sources[0], sources[-1])
        return partial(
            function,
            *first,
            **{
                name: value
                for name, value in (needed | _SPANS).items()
                if name in wanted and wanted[name].default is inspect.Parameter.empty
            },
        )

    for view in (found.name for found in definitions().values() if found.is_view):
        yield "view", view, partial(lake.sql, f"from {view}")
    for name, method in inspect.getmembers(lake, inspect.ismethod):
        if not name.startswith("_") and name != "close":
            yield "method", name, bound(method)
            if name in charts.__all__:
                yield "chart", name, partial(_drawn, bound(getattr(charts, name), lake))


def _drawn(chart: Callable[[], Any]) -> object:
    return chart().to_dict()


def _run_notebook(notebook: Path, lake: Path) -> None:
    os.environ["SJANALYTICS_LAKE"] = str(lake)
    nbclient.NotebookClient(nbformat.read(notebook, as_version=4)).execute()
