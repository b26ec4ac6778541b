import csv
import io
import json

import polars as pl
import pytest
from builder import target, used

import sjanalytics
from sjanalytics.cli.tables import table

SPEND = "select talk, tokens, money from spend order by talk"


@pytest.fixture
def query(archive, cli):
    talks = {"a": used(1200, money=0.5), "b": used(30, unpriced=1)}
    archive.add_run(talks=talks, targets=[target("a b", statement='=1+1, "café"\n\x1b[2J')])
    archive.refresh()
    return lambda *arguments, **options: cli("query", *arguments, **options)


def test_each_format_gives_the_same_rows_and_keeps_unknown_apart_from_zero(query):
    header, _, *rows = query(SPEND).stdout.splitlines()
    assert [line.split() for line in [header, *rows]] == [
        ["talk", "tokens", "money"], ["a", "1200", "0.500"], ["b", "30", "-"],
    ]  # fmt: skip
    assert query(SPEND, "--format", "csv").stdout == "talk,tokens,money\na,1200,0.5\nb,30,\n"
    objects = [{"talk": "a", "tokens": 1200, "money": 0.5}, {"talk": "b", "tokens": 30, "money": None}]
    assert json.loads(query(SPEND, "--format", "json").stdout) == objects
    assert pl.read_parquet(io.BytesIO(query(SPEND, "--format", "parquet").stdout_bytes)).to_dicts() == objects


def test_a_sum_is_a_whole_number_in_json(query):
    assert query("select sum(tokens) as n from spend", "--format", "json").stdout == '[{"n":1230}]\n'


def test_no_rows_is_still_valid_output(query):
    nothing = "select talk from spend where false"
    assert query(nothing, "--format", "json").stdout == "[]\n"
    assert query(nothing, "--format", "csv").stdout == "talk\n"
    assert "No rows" in query(nothing).stdout


def test_sql_can_come_from_standard_input_and_rows_can_go_to_a_file(query, tmp_path):
    assert query("-", "--output", "spend.csv", input=SPEND).stdout == ""
    assert (tmp_path / "spend.csv").read_text() == "talk,tokens,money\na,1200,0.5\nb,30,\n"


def test_judged_text_stays_text(query):
    sql = "select statement from counted_targets"
    assert "\x1b" not in query(sql, color=True).stdout
    assert list(csv.reader(io.StringIO(query(sql, "--format", "csv").stdout)))[1][0].startswith("'=1+1")
    assert json.loads(query(sql, "--format", "json").stdout) == [{"statement": '=1+1, "café"\n\x1b[2J'}]


def test_a_long_table_says_that_it_is_cut(query):
    assert "of 1,000 rows" in query("from range(1000)").stdout
    assert len(query("from range(1000)", "--format", "csv").stdout.splitlines()) == 1001


def test_the_lake_comes_from_the_option_then_the_environment(query, archive):
    moved = str(archive.lake_path.rename(archive.lake_path.with_name("moved")))
    assert query("select 1").exit_code == 2
    assert query("select 1", env={"SJANALYTICS_LAKE": moved}).exit_code == 0
    assert query("select 1", "--lake", moved, env={"SJANALYTICS_LAKE": "nowhere"}).exit_code == 0


def test_as_of_hides_later_runs(query):
    for day, runs in [("2026-10-04", 0), ("2026-10-05", 1)]:
        assert (
            query("select count(*) as n from runs", "--as-of", day, "--format", "csv").stdout
            == f"n\n{runs}\n"
        )


def test_the_lakes_own_types_print_in_every_format(query):
    for sql in ("from headers", "from score_trend", "select judged_at - worked_at from runs", "show tables"):
        for style in ("table", "csv", "json", "parquet"):
            assert query(sql, "--format", style).exit_code == 0, (sql, style)


@pytest.mark.parametrize(
    "values",
    [
        "null, 'nan'::double, 'inf'::double, 1.5, 2::hugeint << 100",
        "'a'::blob, uuid(), time '12:00', 1 as a, 2 as a",
        "[interval 1 day]",
        "'infinity'::date",
        "timestamptz '10000-01-01 00:00:00+00'",
        "union_value(n := 1)",
    ],
)
def test_any_value_prints_or_is_refused_in_words(archive, cli, values):
    archive.refresh()
    for style in ("table", "csv", "json", "parquet"):
        try:
            assert cli("query", f"select {values}", "--format", style).exit_code in (0, 2)
        except pl.exceptions.PanicException as panic:
            pytest.fail(f"--format {style} panicked: {panic}")


def test_a_mistake_is_exit_2_and_names_its_cause(query):
    for arguments, cause in [
        (["selec 1"], "syntax error"),
        (["from spnd"], "spend"),
        (["select tokns from spend"], "tokens"),
        ([""], "empty"),
        (["from score_trend(period := 'year')"], "day, week, month"),
        (["from score_trend(\"by\" := 'team')"], "source, judge"),
        (["select 1", "--as-of", "yesterday"], "2026-10-31"),
        (["select 1", "--format", "xml"], "csv"),
        (["select 1", "--output", "nowhere/out.csv"], "nowhere"),
    ]:
        result = query(*arguments)
        assert (result.exit_code, result.stdout, cause in result.stderr) == (2, "", True), arguments


def test_a_query_cannot_change_what_an_open_lake_answers(archive):
    archive.add_run()
    with archive.lake() as lake:
        for change in ("delete from runs", "update runs set source = 'x'", "insert into runs from runs"):
            with pytest.raises(sjanalytics.UsageError, match="cannot change the lake"):
                lake.sql(change)
        assert lake.sql("select source from runs").rows() == [("archive",)]


def test_an_ending_that_names_no_format_is_refused(archive, cli):
    archive.refresh()
    result = cli("query", "select 1", "-o", "scores.xlsx")
    assert (result.exit_code, "no format for .xlsx" in result.output) == (2, True)
    assert not (archive.root.parent / "scores.xlsx").exists()


@pytest.mark.parametrize(("width", "lines"), [(200, 3), (50, 4), (20, 2)])
def test_a_table_fits_the_terminal(monkeypatch, width, lines):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", str(width))
    frame = pl.DataFrame({"n": [1], "text": ["twelve short words " * 3 + "end"]})
    assert len(table(frame).splitlines()) == lines  # one row, wrapped in two, or a line a column
