"""Declares the rows and columns that the lake adds to what `.sj` files hold."""

from typing import Annotated

from sjanalytics.sj.frames.base import Id, Int, Part, Time, Word


class Origin(Part):
    """Where a frame came from. Each frame table starts with some of these columns."""

    run_id: Annotated[Word, "The run: the first 16 hex digits of its close's digest."]
    judged_at: Annotated[Time, "When the run closed, or for a regroup, when that finished."]
    stage: Annotated[Word, "Stage of the file that holds the frame."]
    version: Annotated[Int | None, "Version of the regroup within its run."]
    file: Annotated[Id, "Name of the file in the run's folder."]
    digest: Annotated[Id, "The digest that seals the file."]
    line: Annotated[Int, "Line of the frame in its file."] = 0


class Sighting(Part):
    """A place where a run was found. A run that was copied has several."""

    run_id: Annotated[Id, "The run."]
    judged_at: Annotated[Time, "When the run closed."]
    source: Annotated[Word, "Name of the root that held it."]
    path: Annotated[Id, "The run's folder."]
    seen_at: Annotated[Time, "When a refresh found it there."]
    runtime: Annotated[Word, "The agent's runtime, where OpenTelemetry gave it."] = None
    reporter: Annotated[Word, "The user@host that sent it, where OpenTelemetry gave it."] = None


class SettingsChange(Part):
    """The lake's settings after a change, from which a lost manifest is rebuilt."""

    changed_at: Annotated[Time, "When they changed."]
    commit_number: Annotated[Int, "The commit that changed them."]
    settings: Annotated[Id, "All settings, as JSON."]
