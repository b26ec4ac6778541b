"""Which folders a refresh reads, and which roots it remembers."""

import json
import os
import shutil
import sys

import pytest

import sjanalytics


def conversations(archive):
    return [name for (name,) in archive.rows("select conversation from runs order by all")]


@pytest.mark.parametrize(
    ("root", "runs"), [("", 3), ("c1", 2), ("c1/judgments", 2), ("c1/judgments/j000002", 1), ("..", 3)]
)
def test_a_root_is_a_storage_root_a_session_or_a_run(archive, root, runs):
    for conversation in ("c1", "c1", "c2"):
        archive.add_run(conversation)
    assert archive.refresh(archive.root / root).added == runs
    assert archive.refresh(archive.root / root).already_there == runs


def test_a_pulled_copy_with_the_same_run_number_is_another_run(archive):
    local = archive.add_run(talks={"a": 100})
    pulled = archive.add_run(talks={"a": 100, "b": 5}, head=2, under="_remote/build-host/c1/latest")
    assert set(archive.rows("select run_id, run from runs")) == {(local.id, 1), (pulled.id, 1)}
    assert archive.rows("select sum(tokens) from spend") == [(105,)]


@pytest.mark.parametrize("root", ["", "kept/judgments/j000001"])
def test_scratch_folders_are_passed_over(archive, root):
    kept = archive.add_run("kept")
    for folder in ("_removed", "_building", "_removing", "_remote/host/_removing", ".tmp-pull"):
        archive.add_run("scratch", under=folder)
    archive.add_run("scratch", under="kept/judgments/j000001/work")
    archive.add_run("beside", under="kept/streams")
    (kept.folder / ".tmp-s9-close-000000000000.sj").write_text("half written")
    summary = archive.refresh(archive.root / root)
    assert (summary.added, summary.waiting, summary.rejected) == (1, 0, 0)
    assert conversations(archive) == ["kept"]


def test_stray_files_hide_no_run(archive):
    run = archive.add_run()
    for folder in (archive.root, *run.folder.parents[:2], run.folder):
        (folder / "notes.txt").write_text("mine")
        (folder / ".DS_Store").write_text("")
    summary = archive.refresh()
    assert (summary.added, summary.waiting, summary.rejected) == (1, 0, 0)


def test_a_link_back_to_the_root_does_not_loop(archive):
    archive.add_run()
    (archive.root / "again").symlink_to(archive.root)
    summary = archive.refresh()
    assert (summary.added, summary.already_there) == (1, 0)


def test_the_archive_is_only_read(archive):
    archive.add_regroup(archive.add_run())

    def listing():
        return {path: path.stat().st_mtime_ns for path in archive.root.rglob("*")}

    before = listing()
    archive.refresh()
    assert listing() == before


def test_a_source_is_the_roots_name_unless_one_is_given(archive):
    archive.add_run("c1", under="web")
    archive.add_run("c2", under="api")
    archive.refresh(f"{archive.root}/web/")
    archive.refresh(archive.root / "api", source="backend")
    archive.add_run("c3", under="api")
    assert sjanalytics.refresh(lake=archive.lake_path).added == 1
    with sjanalytics.open(archive.lake_path) as lake:
        assert lake.sql("select source from runs order by conversation")["source"].to_list() == [
            "web", "backend", "backend",
        ]  # fmt: skip


def test_a_relative_root_is_remembered_from_another_folder(archive, cli, monkeypatch):
    cli("refresh", "archive")
    archive.add_run()
    monkeypatch.chdir(archive.root)
    assert "Added 1 run" in cli("refresh", "--lake", "../lake").stdout


def test_a_root_inside_another_counts_its_runs_once(archive):
    archive.add_run()
    archive.add_run(closed=False)
    summary = archive.refresh(archive.root, archive.root / "c1")
    assert (summary.added, summary.waiting, archive.lake().status().waiting) == (1, 1, 1)


def test_an_empty_root_is_fine_and_says_so(archive, cli):
    result = cli("refresh", archive.root)
    assert (result.exit_code, result.stdout) == (0, f"Found no runs under {archive.root}.\n")


@pytest.mark.parametrize("fault", ["missing", "file", "link to itself", "no permission"])
def test_a_root_that_cannot_be_read_is_exit_2_and_makes_no_lake(archive, cli, tmp_path, fault):
    archive.add_run()
    root = tmp_path / "other"
    if fault == "file":
        root.write_text("")
    elif fault == "link to itself":
        root.symlink_to(root)
    elif fault == "no permission":
        root.mkdir(mode=0)
        if os.access(root, os.R_OK):
            pytest.skip("this user can read anything")
    result = cli("refresh", archive.root, root)
    assert (result.exit_code, result.stdout) == (2, "")
    assert str(root) in result.stderr
    assert not archive.lake_path.exists()


def test_a_remembered_root_that_has_gone_warns_until_it_is_dropped(archive, cli):
    archive.add_run()
    archive.refresh()
    shutil.rmtree(archive.root)
    gone = cli("refresh")
    assert gone.exit_code == 0
    assert f"{archive.root} has gone" in gone.stderr
    assert cli("refresh", "--drop-root", archive.root).exit_code == 0
    assert cli("refresh").stderr == ""
    assert conversations(archive) == ["c1"]


def test_the_json_summary_counts_each_kind_of_run(archive, cli):
    archive.add_run("old")
    archive.refresh()
    archive.add_regroup(archive.add_run("new"))
    archive.add_run("open", closed=False)
    (broken := archive.add_run("broken").files["ledger"]).write_bytes(b"")
    result = cli("refresh", archive.root, "--json")
    summary = json.loads(result.stdout)
    counts = [summary[key] for key in ("added", "regroups_added", "already_there", "waiting", "rejected")]
    assert (result.exit_code, counts, result.stderr) == (1, [1, 1, 1, 1, 1], "")
    assert summary["new_rejects"] == [{"path": str(broken), "reason": "line 1: the file is empty"}]


def test_progress_shows_on_a_terminal_only(archive, capsys, monkeypatch):
    archive.add_run("c1")
    sjanalytics.refresh(archive.root, lake=archive.lake_path)
    assert capsys.readouterr() == ("", "")
    archive.add_run("c2")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    sjanalytics.refresh(archive.root, lake=archive.lake_path)
    shown = capsys.readouterr()
    assert (shown.out, "0/1" in shown.err) == ("", True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
class TestNamesThatAreNotUtf8:
    def test_a_session_lands(self, archive):
        archive.add_run(under=os.fsdecode(b"caf\xe9"))
        assert conversations(archive) == ["c1"]
        assert archive.refresh().already_there == 1

    def test_a_root_lands_or_is_refused_in_words(self, archive, cli):
        archive.add_run(under=os.fsdecode(b"caf\xe9"))
        assert cli("refresh", archive.root / os.fsdecode(b"caf\xe9")).exit_code in (0, 2)

    def test_a_renamed_close_does_not_stop_the_others(self, archive):
        close = archive.add_run("odd").files["close"]
        close.rename(close.with_name(os.fsdecode(b"s9-close-\xe9.sj")))
        archive.add_run("plain")
        archive.refresh()
        assert "plain" in conversations(archive)
