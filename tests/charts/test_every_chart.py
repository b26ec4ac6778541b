import inspect
import subprocess
import sys

import altair as alt
import pytest
from builder import Archive
from chart_specs import SLICED, drawn, rows

import sjanalytics as sj
from sjanalytics.charts.blocks import Answer, figure, stacked
from sjanalytics.charts.columns import count

OWN = [name for name in SLICED if "period" in inspect.signature(getattr(sj.charts, name)).parameters]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sjanalytics.lake.catalog.bring_up_to_date", lambda *_, **__: None)
        lake = Archive(folder / "archive", folder / "lake").lake()
    with lake:
        yield lake


@pytest.mark.parametrize("name", OWN)
def test_a_chart_is_valid_asks_a_question_and_has_marks(samples, name):
    chart = getattr(sj.charts, name)
    assert chart(samples).to_dict()["title"]["text"].endswith("?")
    for variant in chart(samples, "all"), chart(samples, "day", by="source", since="2026-11-10"):
        assert drawn(variant).keys() & {"rect", "symbol"}


@pytest.mark.parametrize("name", OWN)
def test_a_chart_has_the_defaults_of_its_method(name):
    own = inspect.signature(getattr(sj.charts, name)).parameters
    for argument in list(inspect.signature(getattr(sj.Lake, name)).parameters.values())[1:]:
        assert own[argument.name].default == argument.default


@pytest.mark.parametrize("name", OWN)
def test_an_empty_lake_says_what_is_missing(empty, name):
    (row,) = rows(getattr(sj.charts, name)(empty))
    assert "the lake has no runs" in row["message"]


def test_an_empty_selection_is_told_from_an_empty_lake(samples, empty):
    (notice,) = drawn(sj.charts.score_trend(samples, since="2030-01"))["text"]
    assert notice["text"] == "No scored targets in this selection."
    assert "no runs" in rows(sj.charts.compare_periods(empty, "2026-10", "2026-11"))[0]["message"]


@pytest.mark.parametrize(
    ("name", "wrong", "right"),
    [
        ("score_trend", {"by": "team"}, "source"),
        ("spend_trend", {"unit": "GBP"}, "USD"),
        ("avoidable_usage", {"parts": "who"}, "caused_by"),
        ("trust", {"sauce": "x"}, "source"),
    ],
)
def test_a_wrong_argument_lists_the_right_ones(samples, name, wrong, right):
    with pytest.raises(sj.UsageError, match=right):
        getattr(sj.charts, name)(samples, **wrong)


def test_more_than_5000_rows_draw_with_altair_as_it_was(samples):
    many = [{"period": step, "n": 1} for step in range(100) for _ in range(51)]
    answer = Answer.of(samples, many, "step")
    chart = figure("How many?", answer, stacked(answer, count("n", "Things"), None), missing="things")
    assert len(drawn(chart)["rect"]) == 5100
    assert (alt.theme.active, alt.renderers.active) == ("default", "default")
    assert (alt.data_transformers.active, alt.data_transformers.options) == ("default", {})


def test_charts_can_be_joined_changed_and_saved(samples, tmp_path):
    joined = sj.charts.waste_trend(samples).properties(width=300) | sj.charts.trust(samples)
    joined.configure(background="ivory").save(tmp_path / "both.svg")
    assert "How much of the work is avoidable?" in (tmp_path / "both.svg").read_text(encoding="utf-8")


def test_importing_and_asking_for_help_load_no_data_library():
    code = """if True:
        import sys, sjanalytics.cli
        sjanalytics.cli.main(["--help"], standalone_mode=False)
        assert not {"altair", "duckdb", "polars", "pyarrow", "vl_convert"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
