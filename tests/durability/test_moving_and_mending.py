"""Lakes that were moved, locked, damaged or mistaken for something else."""

import errno
import json
import shutil

import duckdb
import pytest
from lake_probes import bare, before_each_step, contents, globbed_state, state

import sjanalytics

TOTAL = "select sum(tokens) from spend"
WRITES = [["refresh"], ["rebuild"], ["forget", "--conversation", "c1", "--yes"]]


@pytest.fixture
def lake(archive):
    """Two runs of 100 tokens, from two refreshes."""
    for conversation in ("c1", "c2"):
        archive.add_run(conversation)
        archive.refresh(timezone="Asia/Tokyo", source="laptop", no_text=True)
    return archive.lake_path


@pytest.mark.catalog
@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_the_next_write_repoints_a_relocated_lake_even_without_its_archive(archive, cli, tmp_path, relocate):
    archive.add_run()
    archive.refresh()
    shutil.rmtree(archive.root)
    elsewhere = tmp_path / "elsewhere"
    relocate(archive.lake_path, elsewhere)
    with pytest.raises(duckdb.Error, match="moved or copied"):
        bare(elsewhere, TOTAL)
    assert cli("refresh", "--lake", elsewhere).exit_code == 0
    shutil.rmtree(archive.lake_path, ignore_errors=True)
    assert bare(elsewhere, TOTAL) == [(100,)]


@pytest.mark.catalog
def test_a_catalog_answers_through_a_link_and_is_made_again_if_damaged(archive, tmp_path):
    archive.add_run()
    archive.refresh()
    (archive.lake_path / "sj.duckdb").write_bytes(b"cut short")
    archive.refresh()
    (tmp_path / "link").symlink_to(archive.lake_path)
    assert bare(tmp_path / "link", TOTAL) == [(100,)]


def test_a_read_only_lake_opens_and_refuses_a_write_in_words(lake, cli):
    shutil.rmtree(lake / ".sjanalytics")
    before = contents(lake)

    def refuse(_, subject, *__):
        if str(lake) in str(subject):
            raise OSError(errno.EROFS, "Read-only file system")

    with before_each_step(refuse):
        assert cli("status", "--verify").exit_code == 0
        assert cli("query", TOTAL, "--format", "csv").stdout.split()[-1] == "200"
        refusal = cli("refresh")
    assert (refusal.exit_code, "Read-only file system" in refusal.stderr) == (2, True)
    assert contents(lake) == before


def test_no_command_touches_a_lake_of_a_newer_format(lake, cli):
    (lake / "manifest.json").write_text('{"format": 2, "files": "elsewhere"}')
    before = contents(lake)
    for command in [*WRITES, ["status"]]:
        assert "Upgrade sjanalytics" in cli(*command).stderr
    assert contents(lake) == before


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json", "costs/month=2026-10/part-0.parquet"])
def test_no_command_touches_a_folder_of_other_things(archive, cli, name):
    theirs = archive.lake_path / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"name": "a web app"}')
    for command in [*WRITES, ["refresh", archive.root]]:
        assert "is not a lake" in cli(*command).stderr
    assert len(list(archive.lake_path.iterdir())) == len(contents(archive.lake_path)) == 1


def test_verify_names_each_changed_missing_and_foreign_file(lake, cli):
    assert "every file matches" in cli("status", "--verify").stdout
    changed, missing = sorted(lake.glob("costs/*/*"))
    data = changed.read_bytes()
    changed.write_bytes(data[:50] + bytes([data[50] ^ 1]) + data[51:])
    foreign = missing.rename(missing.with_name("mine.parquet"))
    result = cli("status", "--verify", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["faults"] == [
        f"{changed}: its content is not what was committed",
        f"{missing}: it is missing",
        f"{foreign}: the manifest does not list it",
    ]
    with sjanalytics.open(lake) as opened, pytest.raises(sjanalytics.LakeError, match="status --verify"):
        opened.sql(TOTAL)


def test_a_damaged_file_is_neither_rewritten_nor_rebuilt_over(lake, cli):
    next(lake.glob("costs/*/*")).write_bytes(b"PAR1")
    before = contents(lake)
    for command in WRITES[1:]:
        assert cli(*command).exit_code == 2
    assert contents(lake) == before


def edited(**changes):
    return lambda old, now: json.dumps(now | {key: new(now) for key, new in changes.items()}).encode()


HARMS = {
    "missing": None,
    "empty": lambda old, now: b"",
    "cut short": lambda old, now: json.dumps(now).encode()[:200],
    "noise": lambda old, now: b"\xff\x00" * 99,
    "stale": lambda old, now: old,
    "without files": edited(files=lambda now: []),
    "with files twice": edited(files=lambda now: now["files"] * 2),
    "with its data marked for deletion": edited(replaced=lambda now: now["files"]),
    "with too low a number": edited(commit=lambda now: 1),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_bad_manifest_costs_no_data_no_setting_and_no_erasure(archive, lake, cli, harm):
    path = lake / "manifest.json"
    old, settings = path.read_bytes(), json.loads(path.read_bytes())["settings"]
    cli(*WRITES[2])
    archive.add_run("c3")
    archive.refresh()
    right, now = state(lake), json.loads(path.read_bytes())
    path.write_bytes(HARMS[harm](old, now)) if HARMS[harm] else path.unlink()

    refusal = cli("refresh")
    assert (refusal.exit_code, "sjanalytics rebuild" in refusal.stderr) == (2, True)
    assert globbed_state(lake) == right
    assert cli("rebuild").exit_code == 0
    assert json.loads(path.read_bytes())["settings"] == settings
    assert archive.refresh().added == 0
    assert state(lake) == globbed_state(lake) == right
