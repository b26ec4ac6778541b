"""`forget` and `--no-text` leave nothing to find."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from builder import target
from every_field import full_files, paths_in, with_value, write_run
from lake_probes import before_each_step, files_holding

from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AlertEvent, Pin

ID, MARKER = "conversation-of-ada", "the secret recipe"
CONVERSATIONS = "select conversation from runs order by all"


def add_secret_run(archive, **keys):
    return archive.add_run(ID, targets=[target("a", statement=MARKER)], **keys)


def traces(archive):
    return files_holding(archive.lake_path, ID) + files_holding(archive.lake_path, MARKER)


@pytest.mark.catalog
def test_a_conversation_leaves_every_byte_of_the_lake(archive, cli):
    archive.add_run("other")
    archive.add_regroup(add_secret_run(archive), goals={MARKER: ["t1"]}, judged_at="2026-12-01T12:00")
    add_secret_run(archive, closed=False)
    add_secret_run(archive).files["ledger"].unlink()
    write_run(archive.root / ID / "judgments" / "j000009", full_files(ID))
    archive.refresh(archive.root, archive.root / ID)
    (archive.lake_path / "sj.duckdb.wal").write_text(MARKER)
    assert {"manifest.json", "sj.duckdb"} < set(traces(archive))

    result = cli("forget", "--conversation", ID, "--yes")
    assert "This removes 2 runs of 1 conversation" in result.stdout
    assert f"drops the root {archive.root / ID}" in result.stdout
    assert traces(archive) == []
    assert archive.rows("select conversation, tokens from spend") == [("other", 100)]
    assert cli("refresh", "--quiet").output == ""
    assert traces(archive) == []


def test_nothing_brings_a_forgotten_conversation_back(archive, cli):
    archive.add_run("other")
    run = add_secret_run(archive)
    archive.refresh()
    cli("forget", "--conversation", ID, "--yes")
    shutil.copytree(archive.root / ID, archive.root / "copy")
    archive.add_regroup(run, goals={MARKER: ["t1"]})
    add_secret_run(archive, head=2)
    assert archive.refresh().added == 0
    shutil.rmtree(archive.lake_path / ".sjanalytics")
    (archive.lake_path / "manifest.json").unlink()
    assert cli("rebuild").exit_code == 0
    assert archive.refresh().added == 0
    assert (traces(archive), archive.rows(CONVERSATIONS)) == ([], [("other",)])


def test_a_file_that_cannot_be_deleted_is_not_passed_off_as_forgotten(archive, cli):
    add_secret_run(archive)
    archive.refresh()

    def hold_open(step, path, *_):
        if step == "unlink" and str(path).endswith(".parquet"):
            raise PermissionError

    with before_each_step(hold_open):
        assert "could not be deleted" in cli("forget", "--conversation", ID, "--yes").stderr
    assert cli("forget", "--conversation", ID, "--yes").exit_code == 0
    assert traces(archive) == []


def test_an_alert_stays_but_no_longer_names_a_forgotten_anchor(archive, cli):
    add_secret_run(archive)
    archive.refresh()
    now, anchor = datetime.now(UTC), f"{ID}@1 n1"
    with writing(archive.lake_path) as writer:
        pin = Pin("set", "v1", now, anchor, ID, "head-1", "n1", "pass")
        event = AlertEvent(1, 1, now, "opened", "drift", "set", "judge", now, f"flipped: {anchor}, b; so")
        writer.commit(writer.stage_rows("pins", [pin]) + writer.stage_rows("alert_events", [event]))
    cli("forget", "--conversation", ID, "--yes")
    assert traces(archive) == []
    assert archive.rows("select alert_id, detail from alert_events") == [(1, "flipped: (forgotten), b; so")]


def test_a_date_cuts_by_when_the_work_ended_in_the_lakes_zone(archive, cli):
    run = add_secret_run(archive, worked_at="2026-09-30T14:59", judged_at="2026-10-20T12:00")
    archive.add_run("after midnight in Tokyo", worked_at="2026-09-30T15:00")
    archive.refresh(timezone="Asia/Tokyo")
    assert "Forgot 1 run" in cli("forget", "--before", "2026-10-01", "--yes").stdout
    assert traces(archive) == []

    shutil.copytree(archive.root / ID, archive.root / "copy")
    archive.add_regroup(run, goals={MARKER: ["t1"]})
    add_secret_run(archive, worked_at="2026-09-01T12:00", judged_at="2026-11-01T12:00")
    (archive.lake_path / "manifest.json").unlink()
    cli("rebuild")
    assert archive.refresh().added == 0
    assert (traces(archive), archive.rows(CONVERSATIONS)) == ([], [("after midnight in Tokyo",)])


def test_a_date_in_the_future_does_not_keep_out_future_work(archive, cli):
    archive.add_run("c1")
    archive.refresh()
    cli("forget", "--before", "2999-01-01", "--yes")
    archive.add_run("c2", worked_at=datetime.now(UTC) + timedelta(days=1))
    assert archive.rows(CONVERSATIONS) == [("c2",)]


@pytest.mark.parametrize(("answer", "code", "left"), [("y\n", 0, 0), ("\n", 1, 1), ("", 2, 1)])
def test_it_shows_and_asks_first(archive, cli, answer, code, left):
    add_secret_run(archive)
    archive.refresh()
    result = cli("forget", "--conversation", ID, input=answer)
    assert f"This removes 1 run of 1 conversation and 0 samples.\n  {ID}\n" in result.stdout
    assert (result.exit_code, len(archive.rows(CONVERSATIONS))) == (code, left)


def test_only_a_whole_id_is_taken_and_it_can_be_given_twice(archive, cli):
    archive.add_run("c10")
    archive.add_run("c100")
    archive.refresh()
    for mistake in (["--conversation", "c1"], ["--conversation", " "], ["--before", "soon"], []):
        assert cli("forget", *mistake, "--yes").exit_code == 2
    assert cli("forget", "--conversation", "c10", "--yes").exit_code == 0
    assert "forgotten already" in cli("forget", "--conversation", "c10", "--yes").stdout
    assert archive.rows(CONVERSATIONS) == [("c100",)]


# The keys of the format under which people, agents and judges write freely.
FREE = {
    *("statement", "text", "note", "excerpt", "interpretation", "problem", "explanation", "improvement"),
    *("reason", "given_reason", "main_reason", "what", "found", "limits", "request", "summary", "area"),
    *("path", "workspace", "file", "error", "ambiguity", "author", "environment", "not_covered", "tags"),
}


def test_a_lake_without_text_has_the_numbers_and_none_of_the_words(archive, cli, tmp_path):
    def marked(frame):
        for path in list(paths_in(frame)):
            value = frame
            for key in path:
                value = value[key]
            is_free = path[-1] in FREE or path[-2:-1] == ("tags",)
            if isinstance(value, str) and (is_free or (frame["t"], *path) == ("source", "source")):
                frame = with_value(frame, path, f"{MARKER} in {frame['t']} {path}")
        return frame

    files = {stage: list(map(marked, frames)) for stage, frames in full_files().items()}
    write_run(archive.root / "c1" / "judgments" / "j000001", files)
    cli("refresh", archive.root, "--lake", "full")
    cli("refresh", archive.root, "--no-text")
    add_secret_run(archive)
    for lake in ("full", "lake"):
        assert cli("refresh", "--lake", lake).exit_code == 0
    assert len(files_holding(tmp_path / "full", MARKER)) > 15
    assert files_holding(archive.lake_path, MARKER) == []
    for view in ("spend", "score_trend", "avoidable_usage"):
        query = ["query", f"from {view} order by all", "--format", "csv"]
        assert cli(*query).stdout == cli(*query, "--lake", "full").stdout
    assert "already holds text" in cli("refresh", "--lake", "full", "--no-text").stderr
