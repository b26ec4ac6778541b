"""What holds for all views and methods: sums, types, and the shared arguments."""

import inspect
from datetime import UTC, date, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sjanalytics
from sjanalytics import UsageError
from sjanalytics.lake.definitions import definitions
from sjanalytics.lake.questions import Questions
from sjanalytics.simulate import Oddities, Scenario, Size, simulate

METHODS = [
    name
    for name, method in inspect.getmembers(Questions, inspect.isfunction)
    if "period" in inspect.signature(method).parameters
]
ODDITIES = Oddities(
    windowed=0.4, grown=0.3, rejudged=0.3, referenced=0.4, regrouped=0.3, no_calls=0.1, second_currency=0.2,
    failed_stage=0.2, partial_stage=0.2, no_prices=0.15, shared_talks=0.4, unassigned_talks=0.2,
    stray_calls=0.3, unpriced_calls=0.05, unknown_calls=0.05,
)  # fmt: skip
SCENARIO = Scenario(seed=4, conversations=50, days=28, oddities=ODDITIES, size=Size(targets=(1, 4)))


def lake_of(folder, *roots):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sjanalytics.lake.catalog.bring_up_to_date", lambda *_, **__: None)
        sjanalytics.refresh(*roots, lake=folder / "lake", progress=False)
    return sjanalytics.open(folder / "lake")


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Two teams, with every oddity that the simulator knows."""
    folder = tmp_path_factory.mktemp("odd")
    simulate(folder / "web", SCENARIO, range(25))
    simulate(folder / "api", SCENARIO, range(25, 50))
    with lake_of(folder, folder / "web", folder / "api") as lake:
        yield lake


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with lake_of(tmp_path_factory.mktemp("empty"), tmp_path_factory.mktemp("nothing")) as lake:
        yield lake


def test_every_view_has_the_same_plain_types_on_an_empty_lake(odd, empty):
    for view in (name for name, found in definitions().items() if found.is_view):
        types = odd.sql(f"describe {view}")["column_type"]
        assert [kind for kind in types if "HUGEINT" in kind or "DECIMAL" in kind] == [], view
        assert empty.sql(f"from {view}").schema == odd.sql(f"from {view} limit 1").schema, view


def test_comparisons_of_an_empty_lake_are_empty(odd, empty):
    assert_frame_equal(empty.headlines(), odd.headlines().clear())
    spans = "2026-09", "2026-10"
    assert_frame_equal(empty.compare_periods(*spans), odd.compare_periods(*spans).clear())
    groups = "source", "web", "api"
    assert_frame_equal(empty.compare_groups(*groups), odd.compare_groups(*groups).clear())


@pytest.mark.parametrize("name", METHODS)
def test_a_filter_and_a_span_pick_the_rows_of_a_split_and_a_period(odd, empty, name):
    everything = {"limit": None} if "limit" in inspect.signature(getattr(odd, name)).parameters else {}
    whole = getattr(odd, name)(period="month", by="source", **everything)
    part = getattr(odd, name)(period="month", source="web", since="2026-09", until="2026-09", **everything)
    assert part.height > 0
    expected = whole.filter(source="web", period=date(2026, 9, 1))
    assert_frame_equal(part.drop("source", strict=False), expected.drop("source"), check_row_order=False)
    assert_frame_equal(getattr(empty, name)(period="month", by="source"), whole.clear())


@pytest.mark.parametrize("arguments", ["period := 'all'", "period := 'day', \"by\" := 'models'"])
@pytest.mark.parametrize("view", ["spend_trend", "spend_breakdown"])
def test_spend_adds_up_in_each_currency(odd, view, arguments):
    sums = "sum(tokens)::double, sum(money), sum(unknown_calls)::double, sum(unpriced_calls)::double"
    found, expected = (
        odd.sql(f"select currency, {sums} from {rows} group by all order by all")
        for rows in (f"{view}({arguments})", "spend")
    )
    assert found["currency"].to_list() == ["EUR", "USD", None]
    assert_frame_equal(found, expected, rel_tol=1e-9, abs_tol=1e-4)


def test_no_part_of_spend_is_negative(odd):
    assert odd.sql(
        "from spend_parts where least(tokens, money, unknown_calls, unpriced_calls) < -1e-6"
    ).is_empty()


@pytest.mark.parametrize(
    ("breakdown", "total"),
    [
        ("sum(targets) from outcome_mix", "count(*) from counted_targets"),
        ("sum(targets) from verdict_basis", "count(basis) from counted_targets"),
        ("sum(scored) from judge_mix", "sum(scored) from score_trend"),
        ("sum(claims) from claim_accuracy", "count(*) from target_claims"),
        ("sum(targets + targets_left_out) from cost_per_achieved", "count(*) from counted_targets"),
        ("sum(tokens) from avoidable_usage", "sum(tokens) from spend_breakdown where is_avoidable"),
        ("sum(avoidable) from waste_trend", "sum(tokens) from avoidable_usage"),
        ("sum(avoidable_tokens) from costly_conversations", "sum(tokens) from avoidable_usage"),
        ("sum(tokens) from costly_targets", "sum(tokens) from spend_parts where part != 'outside_targets'"),
        ("sum(avoidable_share) from waste_trend", "sum(1 - efficiency) from score_trend"),
        ("sum(rounds) from rework_causes", "sum(len(rework)) from counted_achievements"),
        ("sum(subtasks) from subtask_usage", "count(*) from counted_subtasks"),
        ("sum(findings) from finding_trend", "count(*) from counted_findings"),
        ("sum(tokens) from first_judged_spend", "sum(tokens) from spend"),
        ("sum(reported_usd) from judge_bill", "sum(reported_cost_usd) from headers"),
        ("sum(failed) from judge_health", "count(*) from headers where status = 'failed'"),
    ],
)  # fmt: skip
def test_a_breakdown_adds_up_to_its_total(odd, breakdown, total):
    expected = odd.sql(f"select {total}").item()
    assert expected > 0
    assert odd.sql(f"select {breakdown}").item() == pytest.approx(expected, rel=1e-5)  # outcomes are rounded


def test_as_of_gives_the_answers_of_a_lake_that_stopped_then(odd, tmp_path):
    then = datetime(2026, 9, 24, tzinfo=UTC)
    for path, file in odd.sql(
        "select path, file from headers join runs using (run_id) where headers.judged_at <= ?", [then]
    ).rows():
        copy = tmp_path.joinpath(*path.split("/")[-4:], file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.hardlink_to(f"{path}/{file}")
    with (
        lake_of(tmp_path, tmp_path / "web", tmp_path / "api") as old,
        sjanalytics.open(odd.path, as_of=then) as new,
    ):
        assert 0 < old.status().runs == new.status().runs < odd.status().runs
        for name in [*METHODS, "headlines"]:
            answers = [getattr(lake, name)().drop("path", "file", strict=False) for lake in (old, new)]
            assert_frame_equal(*answers, check_row_order=False)
        assert new.scan("costs").select(pl.len()).collect().item() == old.sql("from costs").height


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"period": "weekly"}, "day, week, month, all"),
        ({"by": "team"}, "source, judge, judge_model, models, runtime, reporter"),
        ({"source": "wbe"}, "api.*web|web.*api"),
        ({"source": []}, "Leave it out"),
        ({"unit": "money"}, "'money'.*tokens, USD, EUR"),
        ({"start": "2026-10"}, "period, unit, since, until, by, source"),
        ({"since": "yesterday"}, "2026-10-31"),
        ({"since": "2026-11", "until": "2026-10"}, "before it begins"),
    ],
)
def test_a_wrong_argument_lists_the_right_ones(odd, arguments, message):
    with pytest.raises(UsageError, match=message):
        odd.score_trend(**arguments)


def test_wrong_comparisons_are_refused(odd):
    with pytest.raises(UsageError, match="overlap"):
        odd.compare_periods("2026-09", "2026-W40")
    with pytest.raises(UsageError, match="two different"):
        odd.compare_groups("source", "web", "web")
    with pytest.raises(UsageError, match="whole number"):
        odd.headlines(0)


def test_scan_is_lazy_and_gives_the_rows_of_sql(odd, empty):
    for name in ("costs", "spend"):
        assert_frame_equal(odd.scan(name).collect(), odd.sql(f"from {name}"), check_row_order=False)
        assert empty.scan(name).collect_schema() == odd.scan(name).collect_schema()
    with pytest.raises(UsageError, match="costs"):
        odd.scan("cost")


def test_an_open_lake_follows_a_change_of_time_zone(archive):
    sunday_night = datetime(2026, 10, 25, 23, 30, tzinfo=UTC)  # Monday in Berlin, whose clocks just went back
    archive.add_run(worked_at=sunday_night)
    lake = archive.lake()
    assert lake.spend_trend()["period"].item() == date(2026, 10, 19)
    archive.refresh(timezone="Europe/Berlin")
    assert lake.spend_trend()["period"].item() == date(2026, 10, 26)
    assert lake.spend_trend(until="2026-W43").is_empty()
    assert lake.spend_trend(since=sunday_night, until=sunday_night).height == 1
