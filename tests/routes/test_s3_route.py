"""Refreshing from an S3 server on loopback, and from other URLs."""

import shutil

import fsspec
import pytest
from bucket import KEY_ID, SECRET
from collector import holds

from sjanalytics.ingest import stores
from sjanalytics.ingest.roots import root_named


def counts(summary):
    return summary.added, summary.already_there, summary.waiting, summary.rejected


def test_a_paged_listing_finds_what_a_walk_of_the_folder_does(archive, bucket, monkeypatch):
    monkeypatch.setattr(stores, "PAGE_KEYS", 10)
    run = archive.add_run("c1")
    archive.add_run("c 2+é", under="_remote/ada@laptop/c2/tag")
    archive.add_run("open", closed=False)
    for under in (
        "_removed",
        "_building",
        "x/_removing",
        ".tmp-1",
        "c1/streams",
        "c1/judgments/j000001/work",
    ):
        archive.add_run("hidden", under=under)
    (archive.root / "begun/judgments/j000001/work").mkdir(parents=True)
    (archive.root / "begun/judgments/j000001/work/notes").touch()
    shutil.copy(run.files["close"], run.folder / ".tmp-s9-close-1.sj")
    bucket.upload(archive.root)

    def found(root):
        return {(it.path[len(root) :].replace("\\", "/"), *it.closes) for it in root_named(root).find([])}

    assert found(bucket.url) == found(str(archive.root))
    assert bucket.pages == 5
    assert counts(archive.refresh(bucket.url + "/")) == (2, 0, 2, 0)
    assert archive.rows("select distinct source from runs") == [("asz",)]
    for inner in ("c1", "c1/judgments", "c1/judgments/j000001"):
        assert [it.path for it in root_named(f"{bucket.url}/{inner}").find([])] == [
            f"{bucket.url}/c1/judgments/j000001"
        ]


def test_only_what_is_new_is_fetched(archive, bucket):
    run = archive.add_run("c1")
    bucket.upload(archive.root)
    archive.refresh(bucket.url)
    assert sorted(bucket.fetched) == sorted(file.name for file in run.files.values())
    bucket.fetched.clear()
    assert (counts(archive.refresh(bucket.url)), bucket.fetched) == ((0, 1, 0, 0), [])

    regroup = archive.add_regroup(run)
    bucket.upload(archive.root)
    assert archive.refresh(bucket.url).regroups_added == 1
    assert sorted(bucket.fetched) == [regroup.name, run.files["close"].name]


def test_of_a_run_that_came_from_a_folder_only_the_close_is_fetched(archive, bucket):
    run = archive.add_run("c1")
    archive.refresh()
    bucket.upload(archive.root)
    assert (counts(archive.refresh(bucket.url)), bucket.fetched) == ((0, 1, 0, 0), [run.files["close"].name])


def test_a_missing_file_is_a_reject_and_a_failed_read_is_not(archive, bucket, cli):
    archive.add_run("whole")
    archive.add_run("holed").files["ledger"].unlink()
    unlucky = archive.add_run("unlucky").files["ledger"].name
    bucket.upload(archive.root)
    bucket.fault = lambda path: path.endswith(unlucky) and "drop"
    first = archive.refresh(bucket.url)
    assert counts(first) == (1, 0, 1, 1)
    assert "holed" in first.new_rejects[0].path
    assert "taken next time" in first.warnings[0]
    assert bucket.fetched.count(unlucky) in (3, 6), "aiohttp may repeat each try once on a dropped connection"

    bucket.fault = lambda path: None
    second = archive.refresh(bucket.url)
    assert (counts(second), second.warnings) == ((1, 1, 0, 1), [])
    verified = cli("verify", bucket.url)
    assert verified.exit_code == 1
    assert "2 runs and 10 files verified, 1 failed" in verified.stdout


def test_a_server_that_dies_midway_is_soon_asked_no_more(archive, bucket, monkeypatch):
    monkeypatch.setattr(stores, "READS_AT_ONCE", 2)
    monkeypatch.setattr(stores, "_GIVE_UP_AFTER", 4)
    monkeypatch.setitem(stores.S3_CONFIG, "retries", {"mode": "standard", "total_max_attempts": 1})
    for n in range(10):
        archive.add_run(f"c{n}")
    bucket.upload(archive.root)
    bucket.fault = lambda path: path.endswith(".sj") and not path.startswith("/team/asz/c0") and "drop"
    first = archive.refresh(bucket.url)
    assert (counts(first), len(first.warnings)) == ((1, 0, 9, 0), 1)
    assert len(bucket.fetched) <= 5 + 2 * (4 + 2), "one run; four failures and those under way, each twice"

    bucket.fault = lambda path: "drop"
    assert "cannot be read" in archive.refresh([]).warnings[0]
    bucket.fault = lambda path: None
    assert counts(archive.refresh([])) == (9, 1, 0, 0)


def test_a_server_that_quotes_the_keys_is_not_quoted(archive, bucket, cli):
    archive.add_run()
    bucket.upload(archive.root)
    bucket.fault = lambda path: path.endswith(".sj") and "403 Forbidden"
    results = [cli("refresh", bucket.url), cli("verify", bucket.url)]
    bucket.fault = lambda path: "403 Forbidden"
    results.append(cli("refresh", bucket.url))
    assert [result.exit_code for result in results] == [0, 2, 2]
    for result in results:
        assert "access is denied" in result.stderr
        assert KEY_ID not in result.output
        assert SECRET not in result.output
    assert not holds(archive.lake_path, SECRET)
    assert not holds(archive.lake_path, KEY_ID)


@pytest.mark.parametrize("command", ["refresh", "verify"])
@pytest.mark.parametrize(
    "url",
    [
        "s3://id:{}@team/asz",
        "s3://id:1a/{}@team",
        "s3://{}@team",
        "s3://team/asz?sig={}",
        "otlp:s3://id:{}@team",
    ],
)
def test_a_url_that_holds_a_credential_is_refused_unquoted(archive, bucket, cli, command, url):
    result = cli(command, url.format(SECRET))
    assert (result.exit_code, SECRET in result.output, bucket.pages) == (2, False, 0)
    assert not archive.lake_path.exists()


@pytest.mark.parametrize(
    ("url", "cause"),
    [("s3://other", "no folder"), ("s3://team/typo", "no folder"), ("s4://team", "scheme")],
)
def test_a_wrong_url_is_explained(bucket, cli, url, cause):
    result = cli("refresh", url)
    assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("scheme", ["memory", "zip", "file"])
def test_other_schemes_are_read(archive, tmp_path, scheme):
    archive.add_regroup(archive.add_run("c1", talks={"a": 7}))
    if scheme == "memory":
        fsspec.filesystem("memory").put(str(archive.root), url := f"memory://{tmp_path.name}", recursive=True)
    elif scheme == "zip":
        url = f"zip://archive::{shutil.make_archive(tmp_path / 'all', 'zip', tmp_path, 'archive')}"
    else:
        url = archive.root.as_uri()
    summary = archive.refresh(url)
    assert (summary.added, summary.regroups_added) == (1, 1)
    assert archive.rows("select sum(tokens) from spend") == [(7,)]
