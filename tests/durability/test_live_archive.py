"""An archive that changes, or is partly out of reach, while it is read."""

import errno
import os
import shutil

from sjanalytics.sj import files

CONVERSATIONS = "select conversation from runs order by all"


def test_a_session_that_is_retired_during_a_refresh_is_no_reject(archive, monkeypatch):
    for conversation in ("c1", "c2", "c3"):
        archive.add_run(conversation)
    opened = files._opened

    def retiring(path, *flags):
        if "-ledger-" in path:
            shutil.rmtree(archive.root / "c1", ignore_errors=True)
            shutil.rmtree(archive.root / "c2", ignore_errors=True)
        return opened(path, *flags)

    monkeypatch.setattr(files, "_opened", retiring)
    summary = archive.refresh()
    assert (summary.added, summary.new_rejects) == (1, [])
    summary = archive.refresh()
    assert (summary.waiting, summary.warnings) == (0, [])


def test_a_half_copied_run_fails_one_refresh_and_is_taken_when_whole(archive, cli):
    archive.add_run("c1")
    ledger, unclosed = archive.add_run("c2").files["ledger"], archive.add_run("c3", closed=False)
    whole = ledger.read_bytes()
    ledger.write_bytes(whole[:-40])
    assert cli("refresh", archive.root, "--quiet").exit_code == 1
    again = cli("refresh", "--quiet")
    assert (again.exit_code, again.output) == (0, "")
    ledger.write_bytes(whole)
    unclosed.close()
    assert archive.refresh().added == 2
    assert archive.rows("from rejects") == []


def test_an_unreadable_folder_is_a_warning_and_is_read_later(archive, monkeypatch):
    archive.add_run("c1")
    archive.add_run("c2")
    listdir = os.listdir

    def denying(path):
        if str(path).startswith(str(archive.root / "c1")):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", denying)
        summary = archive.refresh()
    assert summary.added == 1
    assert summary.warnings == [f"cannot read {archive.root / 'c1' / 'judgments'}: Permission denied"]
    assert (archive.refresh().warnings, archive.rows(CONVERSATIONS)) == ([], [("c1",), ("c2",)])


def test_links_that_loop_or_dangle_are_passed_over_in_silence(archive):
    archive.add_run("c1", under="a")
    archive.add_run("c2", under="b")
    for link, target in {"self": "self", "a/b": "b", "b/a": "a", "dangling": "nowhere", "a/up": ".."}.items():
        (archive.root / link).symlink_to(archive.root / target)
    summary = archive.refresh()
    assert (summary.added, summary.warnings, summary.rejected) == (2, [], 0)


def test_an_empty_folder_named_judgments_hides_no_session_of_the_root(archive):
    archive.add_run("c1")
    (archive.root / "judgments").mkdir()
    assert archive.refresh().added == 1
