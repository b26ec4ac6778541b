from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
from anchor_stories import history, rows, save

from sjanalytics.errors import UsageError
from sjanalytics.judging.anchor_import import REQUIRED, _verdicts_in
from sjanalytics.judging.spellings import Clock
from sjanalytics.judging.tabular import read_rows

HEADER = ",".join(REQUIRED)
ROW = "notes,007,c1,2026-10-14T06:30:00Z,no date,fail,pass"
OBJECT = (
    '{"anchorSet": "notes", "set_version": "007", "check_id": "c1", "checked_at": 1791959400,'
    ' "anchor": "no date", "expected": false, "verdict": true, "note": [1]}'
)
WHEN = datetime(2026, 10, 14, 6, 30, tzinfo=UTC)


def test_importing_again_in_any_format_changes_nothing(cli):
    verdicts = history("notes", "ppf", "ppf", "pef", model="m1")
    assert cli("anchors", "import", save(verdicts)).stdout == "Imported 6 verdicts (0 already there).\n"
    pl.DataFrame(verdicts).write_csv("verdicts.csv")
    typed = pl.col("checked_at").str.to_datetime(time_zone="UTC")
    pl.DataFrame(verdicts).with_columns(typed).write_parquet("verdicts [1].parquet")
    again = cli("anchors", "import", "verdicts.jsonl", "verdicts.csv", "verdicts [1].parquet")
    assert again.stdout == "Imported 0 verdicts (18 already there).\n"

    for row, cause in (
        (
            verdicts[0] | {"verdict": "fail"},
            "check day-00, anchor a0) contradicts what is recorded: `verdict`",
        ),
        (verdicts[0] | {"check_id": "new", "expected": "fail"}, "`expected` is fail, not pass"),
    ):
        result = cli("anchors", "import", save([*history("other", "p", "p"), row]))
        assert result.exit_code == 1
        assert "verdicts.jsonl, row 2 (set notes" in result.stderr
        assert cause in result.stderr
    assert rows("select count(*) from anchors") == [(6,)]


@pytest.mark.parametrize(
    "data",
    [
        f"{HEADER}\r\n{ROW}\n   \n,,,,,,\r\n{HEADER}\n{ROW}".encode("utf-8-sig"),
        f"[Export]\n\n{HEADER.upper()};\n{ROW};\n{ROW};\n".replace(",", ";").encode(),
        f"{HEADER}\r\n{ROW}\r\n{ROW}\r\n".replace(",", "\t").encode("utf-16"),
        f'{HEADER}\n{ROW}\nnotes,007,c1,14/10/2026 06:30, "no\N{NO-BREAK SPACE}date",NO, Passed'.encode(),
        f"{OBJECT}\r\n\r\n{OBJECT}".encode("utf-8-sig"),
        f"[{OBJECT},\n{OBJECT}]".encode(),
        f"[{OBJECT},\n{OBJECT}]".encode("utf-16"),
        f"{OBJECT}\n{OBJECT}".replace("{", "{\n").encode(),
    ],
    ids=["appended", "titled", "tabs", "typed", "lines", "array", "wide array", "indented"],
)
def test_files_are_read_as_people_save_them(tmp_path, data):
    (path := tmp_path / "verdicts.txt").write_bytes(data)
    found = [tuple(getattr(row, name) for name in REQUIRED) for row in _verdicts_in(path)]
    assert found == [("notes", "007", "c1", WHEN, "no date", "fail", "pass")] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER.removesuffix(',verdict')}\n", "has no column verdict"),
        (f"{HEADER},Verdict\n", "has the column verdict twice"),
        (f"{HEADER}\n{ROW}\n{ROW},more", "line 3: the row has 8 cells, but the header has 7"),
        (f'{HEADER}\n"{ROW}\n', "an open quote"),
        (f"{HEADER}\n{ROW.replace('pass', 'maybe')}", "row 1: `verdict` is 'maybe'"),
        (f"{HEADER}\n{ROW.replace('pass', '')}", "`verdict` is empty"),
        (f"{HEADER}\n{ROW.replace('fail', 'error')}", "is not pass or fail"),
        (f"{HEADER}\n{ROW.replace('2026-10-14T06:30:00Z', '03/04/2026')}", "day first or month first"),
        (f'{HEADER},cost_usd\n{ROW},"1,234"', "decimal comma or a thousands separator"),
        (f"{HEADER}\n{ROW}é", "not UTF-8"),
        (f"{OBJECT}\n{OBJECT[:30]}", "line 2: a row is not a JSON object"),
        ("PK\x03\x04", "is a workbook"),
        ("PAR1 and no more", "not well-formed"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(cli, text, cause):
    Path("verdicts.csv").write_bytes(text.encode("latin-1"))
    result = cli("anchors", "import", "verdicts.csv")
    assert (result.exit_code, Path("lake").exists()) == (2, False)
    assert cause in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-14 08:30+02:00",
        "2026-10-14 06:30",
        "Oct 14 2026 08:30 GMT+2",
        "46309.2708333",
        "1791959400000",
    ],
)
def test_a_time_is_the_same_instant_however_it_is_written(text):
    assert Clock([text]).read(text) == WHEN


def test_a_slip_in_a_sets_name_is_pointed_out(cli):
    assert cli("anchors", "import", save(history("notes", "p", "p"))).stderr == ""
    result = cli("anchors", "import", save(history("Notes.", "p", "p")))
    assert (result.exit_code, "'Notes.' and 'notes' are spelt almost the same" in result.stderr) == (0, True)


def test_other_rows_settle_the_order_of_day_and_month():
    assert Clock(["10/14/2026"]).read("03/04/2026").month == 3
    assert Clock(["14/10/2026"]).read("03/04/2026").month == 4


@pytest.mark.parametrize(
    "text", ["Id,text\na,1\nb,2\n", '{"Id": "a", "text": "1"}\n{"Id": "b", "text": "2"}\n']
)
def test_a_condition_passes_over_rows_and_a_fault_quotes_none(tmp_path, text):
    (path := tmp_path / "rows").write_text(text)
    assert list(read_rows(path, ["id", "text"], lambda id: f"{id} = 'b'")) == [{"id": "b", "text": "2"}]
    path.write_text(text + '{"private,words,here\n')
    with pytest.raises(UsageError) as error:
        list(read_rows(path, ["id", "text"], lambda _: "true"))
    assert "private" not in str(error.value)
