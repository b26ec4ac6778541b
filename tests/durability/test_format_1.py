"""A lake of format 1, of simulated rows in every table. Never write it again: every release must open it."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

import sjanalytics

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def old_lake(archive):
    return shutil.copytree(FIXTURE / "lake", archive.lake_path)


def test_every_table_has_the_rows_that_it_had(old_lake):
    with sjanalytics.open(old_lake) as lake:
        for table, rows in json.loads((FIXTURE / "rows.json").read_bytes()).items():
            columns = ", ".join(f'"{name}"' for name in rows[0])
            assert json.loads(lake.sql(f"select {columns} from {table} order by all").write_json()) == rows


def test_the_views_give_the_answers_that_they_gave(old_lake):
    """c1 was judged over talks of 100 and 50 tokens, then over the second, grown to 70, and one of 5."""
    with sjanalytics.open(old_lake) as lake:
        assert lake.sql("select sum(tokens) from spend where conversation = 'c1'").item() == 175
        week = "where period = '2026-10-12'"
        assert lake.sql(f"select period, scored, score_final from score_trend {week}").rows() == [
            (date(2026, 10, 12), 1, 0.5)
        ]
        assert lake.sql(f"select work, tokens from avoidable_usage {week}").rows() == [("repeated", 30)]
        status = lake.status()
    assert (status.runs, status.waiting, len(status.rejects), status.timezone) == (3, 1, 1, "Europe/Berlin")


def test_it_can_still_be_verified_rebuilt_added_to_and_erased_from(old_lake, archive, cli):
    archive.add_run("new")
    archive.add_run("gone")  # which that lake has forgotten
    for command in (["rebuild"], ["refresh", archive.root], ["forget", "--conversation", "full", "--yes"]):
        assert cli(*command).exit_code == cli("status", "--verify").exit_code == 0
    assert archive.rows("select distinct conversation from runs order by all") == [("c1",), ("new",)]
