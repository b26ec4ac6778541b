import json

import pytest


def described(cli, *name):
    return json.loads(cli("describe", *name, "--format", "json").stdout)


def test_it_lists_what_a_lake_has_without_needing_one(archive, cli):
    listed = described(cli)
    meaning = "One row per run or regroup that is refused at present."
    assert {"name": "rejects", "kind": "view", "meaning": meaning} in listed
    assert {row["name"]: row["kind"] for row in listed}["anchors"] == "table"
    archive.refresh()
    assert sorted(row["name"] for row in listed) == sorted(archive.lake().sql("show tables")["name"])


def test_a_name_gives_its_columns_with_types_and_meanings(cli):
    assert described(cli, "Stalled_Sets") == [
        {"name": "anchor_set", "type": "varchar", "meaning": "The set of anchors."},
        {"name": "checks", "type": "bigint", "meaning": "How many recent checks were looked at."},
        {"name": "checked_at", "type": "timestamptz", "meaning": "When the last was made."},
    ]
    lines = cli("describe", "anchors", "--format", "csv", "--lake", "nowhere").stdout.splitlines()
    assert (lines[0], lines[4]) == ("name,type,meaning", "checked_at,timestamptz,When the check was made.")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("spnd", "Did you mean spend"),
        ("compare_versions", "compare_versions(of_agent, installed, candidate)"),
    ],
)
def test_a_wrong_name_is_explained(cli, name, advice):
    result = cli("describe", name)
    assert (result.exit_code, advice in result.stderr) == (2, True)


def test_a_query_of_a_misspelt_view_names_the_command(archive, cli):
    archive.refresh()
    assert "`sjanalytics describe`" in cli("query", "from spnd").stderr
