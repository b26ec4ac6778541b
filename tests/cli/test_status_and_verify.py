import json
import os
import subprocess
import sys

import pytest


def test_status_shows_runs_span_waiting_and_rejects(archive, cli):
    archive.add_run("c1", worked_at="2026-10-05T12:00")
    archive.add_run("c1", worked_at="2026-10-20T23:30")
    archive.add_run("c2", closed=False)
    (broken := archive.add_run("c3").files["ledger"]).write_bytes(b"")
    archive.refresh(timezone="europe/berlin")

    shown = cli("status")
    assert shown.exit_code == 0
    for fact in ("2, of 1 conversation", "2026-10-05 to 2026-10-21 (Europe/Berlin)", "1 run not yet closed"):
        assert fact in shown.stdout
    assert f"{broken}: line 1: the file is empty" in shown.stdout

    status = json.loads(cli("status", "--json").stdout)
    assert (status["runs"], status["waiting"], status["worked_until"]) == (2, 1, "2026-10-21")
    assert [reject["path"] for reject in status["rejects"]] == [str(broken)]
    archive.refresh()
    assert json.loads(cli("status", "--json").stdout)["refreshed_at"] != status["refreshed_at"]


def test_status_of_an_empty_lake(archive, cli):
    archive.refresh()
    assert "none yet" in cli("status").stdout


def test_verify_checks_files_and_folders_without_a_lake(archive, cli):
    run = archive.add_run()
    archive.add_regroup(run)
    archive.add_run(closed=False)
    assert cli("verify", run.files["ledger"]).stdout == "0 runs and 1 file verified, 0 failed, 0 waiting.\n"
    result = cli("verify", archive.root)
    assert (result.exit_code, result.stdout) == (0, "1 run and 10 files verified, 0 failed, 1 waiting.\n")
    assert not archive.lake_path.exists()


def test_verify_lists_every_fault_and_exits_1(archive, cli):
    archive.add_run("good")
    cut, missing = (archive.add_run(name).files["targets"] for name in ("cut", "missing"))
    cut.write_bytes(cut.read_bytes()[:-1])
    missing.unlink()
    result = cli("verify", archive.root)
    first, second, total = result.stdout.splitlines()
    assert first.startswith(f"{cut}: line 4: the last line has no newline")
    assert second.startswith(f"{missing}: the file is missing")
    assert (result.exit_code, total) == (1, "1 run and 5 files verified, 2 failed, 0 waiting.")
    assert cli("verify", cut).exit_code == 1


def test_a_folders_name_cannot_steer_the_terminal(archive, cli):
    archive.add_run(under="\x1b[2J").files["ledger"].unlink()
    for arguments in (["verify", archive.root], ["refresh", archive.root], ["status"]):
        output = cli(*arguments, color=True).output
        assert ("\x1b" in output, r"\x1b[2J" in output) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status"], "sjanalytics refresh ROOT"),
        (["query", "select 1"], "no lake"),
        (["refresh"], "no lake"),
        (["refresh", ""], "empty"),
        (["refresh", "archive", "--timezone", "Berlin"], "Europe/Berlin"),
        (["refresh", "archive", "--source", " "], "--source"),
        (["refresh", "archive", "--lake", "file.txt"], "file.txt"),
        (["refresh", "archive", "--lake", "file.txt/lake"], "file.txt"),
        (["refresh", "archive", "--lake", "~nobody-here/lake"], "nobody-here"),
        (["verify", "nowhere"], "nowhere"),
        (["verify"], "PATH"),
    ],
)
def test_a_mistake_is_exit_2_with_its_cause_and_no_lake(archive, cli, tmp_path, arguments, cause):
    (tmp_path / "file.txt").write_text("mine")
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not archive.lake_path.exists()


@pytest.mark.parametrize("damage", [b"", b"{}", b"\xff"])
def test_a_damaged_manifest_is_named_and_no_data_is_lost(archive, cli, damage):
    archive.add_run()
    archive.refresh()
    files = set(archive.lake_path.rglob("*.parquet"))
    (archive.lake_path / "manifest.json").write_bytes(damage)
    for arguments in (["status"], ["refresh", archive.root]):
        result = cli(*arguments)
        assert (result.exit_code, "manifest.json" in result.stderr) == (2, True)
    assert set(archive.lake_path.rglob("*.parquet")) == files


def test_a_missing_data_file_is_an_error_and_not_a_smaller_number(archive, cli):
    archive.add_run()
    archive.refresh()
    (lost,) = archive.lake_path.glob("costs/*/*.parquet")
    lost.unlink()
    for arguments in (["query", "from spend"], ["refresh"]):
        result = cli(*arguments)
        assert (result.exit_code, lost.name in result.stderr) == (2, True)


def test_output_that_cannot_take_a_letter_spells_it_out(archive):
    archive.add_run(under="巩").files["ledger"].unlink()
    command = [sys.executable, "-m", "sjanalytics", "verify", archive.root]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr, rb"\u5de9" in done.stdout) == (1, b"", True)
