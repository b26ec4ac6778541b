"""The lake as other tools see it: its files, their schemas, and `sj.duckdb`."""

import json
import shutil
from datetime import date

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
from builder import Archive, header, target
from every_field import BODIES, full_files, write_run

import sjanalytics

VIEWS = ["runs", "spend", "counted_targets", "work_costs", "score_trend", "avoidable_usage"]
TOTAL = "select sum(tokens) from spend"


def bare(lake, sql):
    with duckdb.connect(lake / "sj.duckdb", read_only=True) as client:
        return client.execute(sql).fetchall()


def test_tables_are_zstd_parquet_by_the_utc_month_of_judging(archive):
    archive.add_run("c1", worked_at="2026-08-03T12:00", judged_at="2026-10-31T23:59:59")
    archive.add_run("c2", headers={"close": {"finished": "2026-10-31T23:30:00-01:00"}})
    archive.refresh(timezone="Asia/Tokyo")
    files = sorted((archive.lake_path / "costs").glob("*/*.parquet"))
    assert [file.parent.name for file in files] == ["month=2026-10", "month=2026-11"]
    assert pq.read_metadata(files[0]).row_group(0).column(0).compression == "ZSTD"


def test_the_smallest_and_the_fullest_batch_write_the_same_schema(archive):
    smallest = {
        stage: [header(stage), *({"t": tag} for tag in tags.split())] for stage, tags in BODIES.items()
    }
    write_run(archive.root / "c1" / "judgments" / "j000001", smallest)
    archive.refresh()
    write_run(archive.root / "c2" / "judgments" / "j000001", full_files("c2"))
    archive.refresh()
    empty = Archive(archive.root.with_name("nothing"), archive.root.with_name("empty"))
    with archive.lake() as lake, empty.lake() as empty_lake:
        for table in {folder.parent for folder in archive.lake_path.glob("*/month=*")}:
            schemas = [pq.read_schema(file) for file in table.glob("*/*.parquet")]
            assert all(schema == schemas[0] for schema in schemas), table.name
            assert lake.sql(f"from {table.name}").schema == empty_lake.sql(f"from {table.name}").schema


def test_a_plain_glob_gives_exactly_a_tables_rows(archive):
    for month in (9, 10, 11):
        archive.add_run(f"c{month}", worked_at=f"2026-{month:02}-07T12:00")
        archive.refresh()
    pattern = f"{archive.lake_path}/outcomes/**/*.parquet"
    ids = sorted(archive.rows("select run_id from outcomes"))
    assert len(ids) == 3
    with duckdb.connect() as client:
        assert sorted(client.execute(f"select run_id from '{pattern}'").fetchall()) == ids
    assert sorted(pl.read_parquet(pattern).select("run_id").rows()) == ids
    assert pq.read_table(archive.lake_path / "outcomes").num_rows == 3


@pytest.mark.catalog
def test_odd_folder_names_change_no_value(tmp_path):
    folder = tmp_path / "run=prod" / "it's a, b"
    archive = Archive(folder / "data[1]*", folder / "lake[1]*")
    for conversation in ("7722", "0012"):
        archive.add_run(conversation)
    archive.refresh()
    shutil.copytree(archive.lake_path, folder / "lake1-sibling")
    shutil.copytree(archive.lake_path, folder / "lake[1]-sibling")
    for query in (archive.rows, lambda sql: bare(archive.lake_path, sql)):
        assert query("select conversation, run from runs order by all") == [("0012", 1), ("7722", 1)]
        assert query(TOTAL) == [(200,)]


@pytest.mark.catalog
def test_an_empty_lake_answers_every_view(archive):
    archive.refresh()
    for view in [*VIEWS, "rejects", "headers"]:
        assert archive.rows(f"from {view}") == []
        assert bare(archive.lake_path, f"select count(*) from {view}") == [(0,)]


@pytest.mark.catalog
def test_a_bare_client_gives_the_same_numbers_from_any_folder_and_zone(archive, monkeypatch):
    archive.add_run(worked_at="2026-10-04T23:30", targets=[target("a", 0.5, work={"repeated": 30})])
    archive.add_run("bad").files["ledger"].unlink()
    archive.refresh(timezone="Europe/Berlin")
    monkeypatch.chdir(archive.root)
    with duckdb.connect("../lake/sj.duckdb", read_only=True) as client:
        client.execute("set timezone = 'America/Los_Angeles'")
        for sql, expected in {
            "select period, score_final from score_trend": [(date(2026, 10, 5), 0.5)],
            "select period, tokens from avoidable_usage(period := 'month')": [(date(2026, 10, 1), 30)],
            "select count(*) from rejects": [(1,)],
        }.items():
            assert client.execute(sql).fetchall() == archive.rows(sql) == expected
        types = client.execute(
            "select distinct data_type from duckdb_columns() where not internal"
        ).fetchall()
        assert [kind for (kind,) in types if "HUGEINT" in kind or "DECIMAL" in kind] == []


@pytest.mark.catalog
def test_every_column_has_a_description(archive):
    archive.refresh()
    columns = (
        "select table_name, column_name from duckdb_columns() where schema_name = 'main' and not internal"
    )
    assert bare(archive.lake_path, f"{columns} and coalesce(comment, '') = ''") == []


@pytest.mark.catalog
@pytest.mark.parametrize("read_only", [True, False])
def test_a_refresh_succeeds_while_clients_are_open(archive, read_only):
    archive.add_run("c1")
    with archive.lake() as lake:
        with duckdb.connect(archive.lake_path / "sj.duckdb", read_only=read_only) as client:
            assert lake.sql(TOTAL).item() == 100
            archive.add_run("c2")
            assert archive.refresh().added == 1
            assert client.execute(TOTAL).fetchall() == [(100,)]  # the commit that it opened
        assert lake.sql(TOTAL).item() == 200
    assert bare(archive.lake_path, TOTAL) == [(200,)]


@pytest.mark.catalog
@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_lake_tells_a_bare_client_what_to_run(archive, tmp_path, relocate):
    archive.add_run()
    archive.refresh()
    elsewhere = tmp_path / "elsewhere"
    relocate(archive.lake_path, elsewhere)
    assert sjanalytics.open(elsewhere).sql(TOTAL).item() == 100
    for sql in (TOTAL, "select count(*) from costs", "from rejects"):
        with pytest.raises(duckdb.Error, match="sjanalytics refresh"):
            bare(elsewhere, sql)
    sjanalytics.refresh(lake=elsewhere)
    shutil.rmtree(archive.lake_path, ignore_errors=True)
    assert bare(elsewhere, TOTAL) == [(100,)]


@pytest.mark.catalog
def test_a_deleted_catalog_comes_back_with_the_next_refresh(archive):
    archive.add_run()
    archive.refresh()
    (archive.lake_path / "sj.duckdb").unlink()
    archive.refresh()
    assert bare(archive.lake_path, TOTAL) == [(100,)]


def test_an_open_lake_stays_put_when_the_working_folder_changes(archive, tmp_path, monkeypatch):
    archive.add_run()
    archive.refresh()
    monkeypatch.chdir(tmp_path)
    with sjanalytics.open() as lake:
        monkeypatch.chdir(archive.root)
        assert lake.sql(TOTAL).item() == 100


def test_a_lake_of_a_later_format_is_neither_read_nor_written(archive):
    archive.refresh()
    manifest = archive.lake_path / "manifest.json"
    later = json.dumps(json.loads(manifest.read_text()) | {"format": 99})
    manifest.write_text(later)
    for use in (archive.lake, archive.refresh):
        with pytest.raises(sjanalytics.LakeError, match="Upgrade"):
            use()
    assert manifest.read_text() == later


def test_a_folder_of_other_things_is_not_made_a_lake(archive):
    archive.lake_path.mkdir()
    (archive.lake_path / "thesis.txt").write_text("mine")
    with pytest.raises(sjanalytics.LakeError, match="not a lake"):
        archive.refresh()
    assert [path.name for path in archive.lake_path.iterdir()] == ["thesis.txt"]


def test_a_file_is_not_made_a_lake(archive):
    archive.lake_path.write_text("mine")
    with pytest.raises(sjanalytics.LakeError, match="is a file"):
        archive.refresh()
    assert archive.lake_path.read_text() == "mine"
