"""A run enters whole or not at all, once, and whenever it turns up."""

import os
import shutil

import pytest
from builder import header, seal


def tokens(archive):
    return archive.rows("select sum(tokens) from spend")[0][0]


def close_naming(run, file):
    """Close a run whose first `stage` frame names `file`."""
    run.closing[1][0]["file"] = file
    return run.close()


def test_a_run_is_known_by_its_closes_digest(archive):
    run = archive.add_run()
    assert archive.rows("select run_id from runs") == [(run.digests["close"][:16],)]


def test_a_run_waits_until_its_late_close(archive):
    run = archive.add_run(closed=False)
    assert (archive.refresh().waiting, archive.rows("from headers")) == (1, [])
    run.close()
    summary = archive.refresh()
    assert (summary.added, summary.waiting, tokens(archive)) == (1, 0, 100)


def test_a_run_with_old_modification_times_is_taken(archive):
    archive.add_run("new")
    archive.refresh()
    archive.add_run("old", worked_at="2020-01-06T12:00")
    for path in [archive.root, *archive.root.rglob("*")]:
        os.utime(path, (0, 0))
    assert (archive.refresh().added, tokens(archive)) == (1, 200)


def test_a_refresh_with_nothing_new_writes_no_data(archive):
    archive.add_regroup(archive.add_run())
    archive.refresh()
    before = set(archive.lake_path.rglob("*.parquet"))
    for path in archive.root.rglob("*"):
        os.utime(path)
    summary = archive.refresh()
    assert (summary.added, summary.regroups_added, summary.already_there) == (0, 0, 1)
    assert set(archive.lake_path.rglob("*.parquet")) == before


def test_another_run_in_a_reused_folder_is_taken(archive):
    first = archive.add_run(talks={"a": 100})
    archive.refresh()
    shutil.rmtree(first.folder)
    assert archive.add_run(talks={"b": 5}, run=1).folder == first.folder
    assert tokens(archive) == 105


def test_rows_outlive_their_session(archive):
    archive.add_run("retired")
    archive.refresh()
    shutil.rmtree(archive.root / "retired")
    archive.add_run("live")
    assert tokens(archive) == 200


@pytest.mark.parametrize("stage", ["ledger", "efficiency", "close"])
def test_a_bad_run_is_rejected_whole_and_taken_once_repaired(archive, cli, stage):
    archive.add_run("good", talks={"a": 5})
    bad = archive.add_run("bad")
    archive.add_regroup(bad)
    path = bad.files[stage]
    data, status = path.read_bytes(), path.stat()
    path.write_bytes(data.replace(b'"session":"bad"', b'"session":"BAD"'))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    first = cli("refresh", archive.root)
    assert (first.exit_code, f"{path}: line" in first.stdout) == (1, True)
    assert cli("refresh").exit_code == 0  # it is no longer news
    assert archive.refresh().rejected == 1
    assert archive.rows("select path from rejects") == [(str(path),)]
    assert archive.rows("select distinct conversation from headers") == [("good",)]
    assert archive.rows("select count(distinct run_id) from costs") == [(1,)]

    path.write_bytes(data)  # the same size and the same time as the damaged file
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    summary = archive.refresh()
    assert (summary.added, summary.regroups_added, tokens(archive)) == (1, 1, 105)
    assert archive.rows("from rejects") == []


@pytest.mark.parametrize("stage", ["ledger", "efficiency", "close"])
def test_one_bad_line_under_a_right_seal_keeps_out_its_run_its_copy_and_its_regroup(archive, stage):
    good = archive.add_run("good")
    copies = [archive.add_run(under=name, extra={stage: [{"t": "cost", "calls": "many"}]}) for name in "ab"]
    archive.add_regroup(copies[1], judged_at="2027-02-01")
    for added in (1, 0):
        summary = archive.refresh()
        assert (summary.added, summary.regroups_added, summary.rejected) == (added, 0, 2)
    assert archive.rows("select path from rejects order by all") == [
        (str(run.files[stage]),) for run in copies
    ]
    for table in ("headers", "costs", "outcomes", "labels", "sightings"):
        assert archive.rows(f"select distinct run_id from {table}") == [(good.id,)]
    assert archive.rows("from agreements") == []


def test_one_bad_line_in_a_regroup_keeps_out_only_that_regroup(archive):
    run = archive.add_run()
    bad = archive.add_regroup(run, 1, frames=[{"t": "agreement"}, {"t": "placement", "unknown": 1}])
    archive.add_regroup(run, 2)
    summary = archive.refresh()
    assert (summary.added, summary.regroups_added, archive.refresh().rejected) == (1, 1, 1)
    assert archive.rows("select path from rejects") == [(str(bad),)]
    assert archive.rows("select version from agreements") == [(2,)]


def test_a_half_copied_run_is_taken_when_its_last_file_arrives(archive, tmp_path):
    ledger = archive.add_run().files["ledger"]
    ledger.rename(tmp_path / "on its way")
    (reject,) = archive.refresh().new_rejects
    assert (reject.path, "missing" in reject.reason) == (str(ledger), True)
    (tmp_path / "on its way").rename(ledger)
    assert archive.refresh().added == 1


def test_a_reject_ends_when_its_run_is_deleted(archive):
    run = archive.add_run()
    run.files["ledger"].unlink()
    archive.refresh()
    shutil.rmtree(run.folder)
    assert (archive.refresh().rejected, archive.rows("from rejects")) == (0, [])


def test_a_reject_stays_while_another_root_is_refreshed(archive):
    archive.add_run(under="web").files["ledger"].unlink()
    archive.add_run(under="api", head=2)
    archive.refresh(archive.root / "web")
    assert archive.refresh(archive.root / "api").rejected == 0
    assert archive.rows("select count(*) from rejects") == [(1,)]


def test_a_reject_ends_when_the_repaired_run_is_refreshed_by_its_own_folder(archive):
    run = archive.add_run()
    data = run.files["ledger"].read_bytes()
    run.files["ledger"].write_bytes(data[:-1])
    archive.refresh()
    run.files["ledger"].write_bytes(data)
    assert archive.refresh(run.folder).added == 1
    assert archive.rows("from rejects") == []


def test_a_valid_file_that_the_close_did_not_seal_is_refused(archive):
    ledger = archive.add_run().files["ledger"]
    ledger.write_bytes(seal(header())[0])
    (reject,) = archive.refresh().new_rejects
    assert (reject.path, "digest" in reject.reason) == (str(ledger), True)


def test_a_stage_file_of_another_conversation_is_refused(archive):
    run = archive.add_run(headers={"targets": {"conversation": "other"}})
    assert [reject.path for reject in archive.refresh().new_rejects] == [str(run.files["targets"])]


def test_a_ledger_named_twice_is_not_counted_twice(archive):
    run = archive.add_run(closed=False)
    run.closing[1].append(run.closing[1][0])
    run.close()
    assert archive.refresh().rejected == 1


def test_a_file_that_the_close_does_not_name_is_left_out(archive):
    run = archive.add_run()
    run.write(header(), [{"t": "cost", "scope": "talk", "id": "z", "calls": 1, "usage": {"in": 9}}])
    assert tokens(archive) == 100


def test_the_header_says_what_stage_a_file_holds(archive):
    run = archive.add_run(closed=False)
    close_naming(run, run.files["ledger"].rename(run.folder / "s4-efficiency-0.sj").name)
    assert tokens(archive) == 100


@pytest.mark.parametrize(
    "name", ["../ledger.sj", "{outside}", "..\\ledger.sj", "..", "", None, "a\0b", "x" * 5000]
)
def test_a_stage_frame_cannot_name_a_file_outside_its_folder(archive, name):
    run = archive.add_run(closed=False)
    outside = run.files["ledger"].rename(run.folder.parent / "ledger.sj")
    close_naming(run, name and name.format(outside=outside))
    summary = archive.refresh()
    assert (summary.added, summary.rejected) == (0, 1)


@pytest.mark.parametrize("stage", ["ledger", "close"])
def test_a_link_cannot_lead_outside_the_folder(archive, tmp_path, stage):
    path = archive.add_run().files[stage]
    path.symlink_to(path.rename(tmp_path / "outside.sj"))
    summary = archive.refresh()
    assert (summary.added, [reject.path for reject in summary.new_rejects]) == (0, [str(path)])


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_folder_or_a_pipe_in_place_of_a_file_is_refused(archive, make):
    path = archive.add_run().files["ledger"]
    path.unlink()
    make(path)
    assert [reject.path for reject in archive.refresh().new_rejects] == [str(path)]


def test_a_late_regroup_joins_its_run_in_the_month_that_it_was_made(archive):
    run = archive.add_run()
    archive.refresh()
    archive.add_regroup(run, 2, judged_at="2027-02-01T09:00")
    summary = archive.refresh()
    assert (summary.added, summary.regroups_added, archive.refresh().regroups_added) == (0, 1, 0)
    assert archive.rows("select run_id, version from agreements") == [(run.id, 2)]
    assert [path.name for path in (archive.lake_path / "agreements").iterdir()] == ["month=2027-02"]


def test_a_bad_regroup_does_not_hold_its_run_back(archive):
    path = archive.add_regroup(archive.add_run())
    data = path.read_bytes()
    path.write_bytes(data[:-20])
    summary = archive.refresh()
    assert (summary.added, [reject.path for reject in summary.new_rejects]) == (1, [str(path)])
    assert archive.refresh().rejected == 1
    path.write_bytes(data)
    summary = archive.refresh()
    assert (summary.regroups_added, summary.rejected) == (1, 0)


def test_a_regroup_of_another_run_is_refused(archive):
    first, second = archive.add_run(), archive.add_run()
    stray = shutil.move(archive.add_regroup(first), second.folder)
    assert [reject.path for reject in archive.refresh().new_rejects] == [stray]


@pytest.mark.parametrize("is_together", [True, False])
def test_a_copy_under_another_root_and_name_changes_nothing(archive, tmp_path, is_together):
    archive.add_regroup(archive.add_run())
    if not is_together:
        archive.refresh()
    copy = shutil.copytree(archive.root, tmp_path / "backup")
    for path in [*copy.rglob("s9-*"), *copy.rglob("g1-*")]:
        path.rename(path.with_stem(f"{path.stem} (copy)"))
    archive.refresh(archive.root, copy)
    archive.refresh(archive.root, copy)
    assert archive.rows("select source from runs") == [("archive",)]
    assert archive.rows("select source from sightings order by all") == [("archive",), ("backup",)]
    assert archive.rows("select count(*) from headers") == [(6,)]
    assert tokens(archive) == 100


@pytest.mark.parametrize("damaged", ["a", "b"])
def test_a_good_copy_lands_beside_a_damaged_one(archive, damaged):
    runs = {folder: archive.add_run(under=folder) for folder in "ab"}
    runs[damaged].files["ledger"].write_bytes(b"")
    assert (archive.refresh().added, tokens(archive)) == (1, 100)


def test_a_regroup_that_only_the_copy_has_is_taken(archive):
    archive.add_run(under="a")
    archive.refresh()
    archive.add_regroup(archive.add_run(under="b"))
    summary = archive.refresh()
    assert (summary.added, summary.regroups_added) == (0, 1)
