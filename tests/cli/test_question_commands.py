import csv
import io
import json
import re

import polars as pl
import pytest
from builder import target, used
from polars.testing import assert_frame_equal

SLICE = "period := 'month', \"by\" := 'judge_model', since := '2026-10-01', filters := ['source=product']"


def cells(table):
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines() if not line.startswith("--")]


@pytest.mark.parametrize(
    ("command", "method", "macro"),
    [
        ("scores", "score_trend", "score_trend"),
        ("spend", "spend_trend", "spend_trend"),
        ("waste", "avoidable_usage", "avoidable_usage"),
        ("costliest", "costly_targets", "costly_targets"),
        ("findings", "findings", "search_findings"),
        ("judging", "judge_bill", "judge_bill"),
        ("trust", "trust", "trust"),
    ],
)
def test_command_method_and_sql_agree(samples, cli, command, method, macro):
    options = ["--period=month", "--by=judge-model", "--since=2026-10", "--source=product"]
    options.append("--format=parquet")
    printed = pl.read_parquet(io.BytesIO(cli(command, *options, "--lake", samples.path).stdout_bytes))
    asked = getattr(samples, method)(period="month", by="judge_model", since="2026-10", source="product")
    queried = samples.sql(f"from {macro}({SLICE})").rename({"split": "judge_model"})
    rows = 20 if command in ("costliest", "findings") else queried.height
    assert printed.height == rows > 0
    for frame in (asked, queried):
        assert_frame_equal(printed, frame.head(rows))


def test_every_command_answers_on_an_empty_lake(archive, cli):
    archive.refresh()
    for command in ("scores", "spend", "waste", "costliest", "findings", "judging", "trust"):
        assert cli(command).stdout.startswith("No rows"), command
    assert cli("compare").stdout.startswith("Nothing to compare")


def test_compare_shows_each_measure_in_its_unit_and_no_empty_row(archive, cli):
    for day, tokens, score in [(1, 1, 1), (2, 2000, 0.5), (3, 3000, 1)]:
        judged = target("a", score, work={"repeated": 600} if day > 1 else {})
        archive.add_run(f"c{day}", talks={"a": tokens}, targets=[judged], worked_at=f"2026-10-0{day}T12:00")
    archive.refresh()
    table, notes = cli("compare", "--days", 1).stdout.split("\n\n")
    assert cells(table)[0] == [
        "before",
        "1 day to 2026-10-03",
        "change",
        "95% interval",
        "reading",
        "conversations",
    ]
    assert [row[:4] for row in cells(table)[1:]] == [
        ["final score", "0.500", "1.000", "+0.500"],
        ["avoidable share", "30.0%", "20.0%", "-10.0 pts"],
        ["delivered share", "0.0%", "100.0%", "+100.0 pts"],
        ["tokens", "2k", "3k", "+1k"],
    ]
    assert notes == "Left out of money: 1 call without a price before, and 1 after.\n"
    assert cells(cli("compare", "2026-10-02", "2026-10-03").stdout)[0][:2] == ["2026-10-02", "2026-10-03"]
    rows = json.loads(cli("compare", "2026-10-02", "2026-10-03", "--format", "json").stdout)
    assert rows == archive.lake().compare_periods("2026-10-02", "2026-10-03").to_dicts()


def test_unpriced_money_is_a_dash_and_as_of_hides_later_runs(archive, cli):
    archive.add_run(talks={"a": used(100, unpriced=2)})
    archive.add_run("later", judged_at="2026-11-01")
    archive.refresh()
    shown = dict(zip(*cells(cli("spend", "--as-of", "2026-10-31").stdout), strict=True))
    assert (shown["tokens"], shown["money"], shown["unpriced"]) == ("100", "-", "2")


def test_judged_text_can_steer_neither_a_terminal_nor_a_spreadsheet(archive, cli):
    hostile = "=cmd()\x1b[2J\r\n\u202e"
    archive.add_run(targets=[target("a", statement=hostile, verdict={"findings": [{"problem": hostile}]})])
    archive.refresh()
    for command, column in [("costliest", "statement"), ("findings", "problem")]:
        assert r"=cmd()\x1b[2J\r\n\u202e" in cli(command).stdout
        text = cli(command, "--format", "csv").stdout_bytes.decode()
        assert next(csv.DictReader(io.StringIO(text, newline="")))[column] == f"'{hostile}"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("scores --by team", "judge_model"),
        ("scores --period year", "month"),
        ("spend --source nobody", "platform"),
        ("spend --as-of soon", "2026-10-31"),
        ("compare 2026-10", "two sides"),
        ("compare --since 2026-10", "--by"),
        ("compare 2026-09 2026-10 --days 7", "either"),
        ("compare --by source platform nobody", "product"),
    ],
)
def test_a_mistake_names_its_fix(samples, cli, arguments, advice):
    result = cli(*arguments.split(), "--lake", samples.path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert advice in result.stderr
