import pytest
from builder import target, used
from chart_specs import drawn, panels, rows, subtitle, tooltips

import sjanalytics as sj


def test_the_score_trend_has_the_methods_numbers_on_a_full_axis(samples):
    chart, frame = sj.charts.score_trend(samples), samples.score_trend()
    for column in ("score_final", "score_final_low", "score_final_high"):
        assert [row[column] for row in rows(chart)] == pytest.approx(frame[column].to_list())
    assert [tip["Scored targets (n)"] for tip in tooltips(chart)] == [str(n) for n in frame["scored"]]
    assert all(layer.encoding.y["scale"]["domain"] == [0, 1] for layer in panels(chart)[0].layer)


def test_the_strip_shows_each_periods_judges(archive):
    for number, judge in enumerate(["old", "new", "new", "new"]):
        archive.add_run(f"c{number}", judge=judge)
    strip = tooltips(sj.charts.score_trend(archive.lake()), panel=1)
    assert {tip["Judge"].split("@")[0]: tip["Share of verdicts"] for tip in strip} == {
        "judge/new": "75.0%",
        "judge/old": "25.0%",
    }


def test_a_week_without_work_is_a_gap_and_the_last_is_provisional(archive):
    for day in ("09-07", "09-14", "09-28", "10-08"):
        archive.add_run(day, worked_at=f"2026-{day}T12:00")
    chart = sj.charts.score_trend(archive.lake())
    marks = drawn(chart)
    solid = [len(line) for line in marks["line"] if "strokeDash" not in line[0]]
    dashed = [len(line) for line in marks["line"] if "strokeDash" in line[0]]
    assert (sorted(solid), dashed) == ([1, 2], [2, 2])
    assert [dot["fill"] == "white" for dot in marks["symbol"]] == [False, False, False, True]
    assert [bar["opacity"] < 1 for bar in marks["rect"]] == [False, False, False, True]
    assert "21 Sep" in [label["text"] for label in drawn(chart, "axis-label")["text"]]
    assert "provisional" in subtitle(chart)


def test_unpriced_spend_is_counted_and_never_drawn_as_zero(archive):
    archive.add_run("priced", talks={"a": used(100, money=2.5)}, worked_at="2026-10-05T12:00")
    archive.add_run("euros", talks={"a": used(100, money=9)}, currency="EUR", worked_at="2026-10-05T12:00")
    archive.add_run("unpriced", talks={"a": used(100, unpriced=3)}, worked_at="2026-10-12T12:00")
    chart = sj.charts.spend_trend(archive.lake(), unit="usd")
    assert [(tip["Spend"], tip["Calls left out"]) for tip in tooltips(chart)] == [
        ("2.50 USD", "0"),
        ("unpriced", "3"),
    ]
    marks = drawn(chart)
    assert (len(marks["rect"]), [mark["text"] for mark in marks["text"]]) == (1, ["?"])
    assert "Leaves out 3 unpriced calls. Runs priced in another currency are not shown." in subtitle(chart)
    assert "Calls of runs that have no currency are left out of each." in subtitle(chart)
    ranking = drawn(sj.charts.spend_breakdown(archive.lake(), unit="USD", since="2026-10-12"))
    assert ("rect" in ranking, {mark["text"] for mark in ranking["text"]}) == (False, {"unpriced"})


@pytest.mark.parametrize("name", ["spend_trend", "spend_breakdown"])
@pytest.mark.parametrize(
    ("unit", "total"), [("tokens", "sum(tokens)"), ("USD", "sum(money) filter (currency = 'USD')")]
)
def test_the_bars_add_up_to_spend(samples, name, unit, total):
    chart = getattr(sj.charts, name)(samples, unit=unit)
    expected = samples.sql(f"select {total} from spend").item()
    assert sum(row["amount"] or 0 for row in rows(chart)) == pytest.approx(expected)


def test_avoidable_usage_by_label_and_by_cause(archive):
    work = {"repeated": 30, ("repeated", "unknown"): 5, "repair_own_mistake": 10}
    archive.add_run(targets=[target("a", work=work)])
    for parts, expected in {
        "work": {"repeated": 35, "repair_own_mistake": 10},
        "caused_by": {"main": 40, "unknown": 5},
    }.items():
        chart = sj.charts.avoidable_usage(archive.lake(), parts=parts)
        assert {row["part"]: row["amount"] for row in rows(chart)} == expected


def test_a_label_and_a_group_keep_their_colour(samples):
    def colour(chart, channel, name):
        encodings = (layer.encoding.to_dict(validate=False) for layer in panels(chart)[0].layer)
        scale = next(encoding[channel]["scale"] for encoding in encodings if channel in encoding)
        return scale["range"][scale["domain"].index(name)]

    assert colour(sj.charts.avoidable_usage(samples), "fill", "repeated") == colour(
        sj.charts.spend_breakdown(samples), "fill", "repeated"
    )
    assert colour(sj.charts.score_trend(samples, by="source"), "color", "product") == colour(
        sj.charts.waste_trend(samples, by="source", source="product"), "color", "product"
    )


def test_targets_with_the_same_words_keep_their_own_bars(archive):
    for name, wasted in {"c1": 10, "c2": 40}.items():
        archive.add_run(name, targets=[target("a", work={"repeated": wasted}, statement="Fix it")])
    chart = sj.charts.costly_targets(archive.lake())
    longer, shorter = sorted(drawn(chart)["rect"], key=lambda bar: bar["y"])
    assert longer["width"] == pytest.approx(4 * shorter["width"])
    assert [label["text"] for label in drawn(chart, "axis-label")["text"]].count("Fix it") == 2


def test_a_comparison_draws_the_methods_differences(samples):
    for name, sides in {
        "compare_periods": ("2026-10", "2026-11"),
        "compare_groups": ("source", "platform", "product"),
    }.items():
        chart, frame = getattr(sj.charts, name)(samples, *sides), getattr(samples, name)(*sides)
        chart.to_dict()
        assert [row["difference"] for row in rows(chart)] == pytest.approx(frame["difference"].to_list())
        assert [mark["text"] for mark in drawn(chart)["text"]] == frame["direction"].to_list()


def test_restated_findings_are_left_out_unless_asked_for(samples):
    for restated in (False, True):
        chart = sj.charts.finding_trend(samples, restated=restated)
        assert sum(row["findings"] for row in rows(chart)) == len(samples.findings(restated=restated))


def test_trust_outlines_the_weeks_whose_work_is_still_being_judged(archive):
    for day in ("09-28", "10-08"):
        archive.add_run(day, worked_at=f"2026-{day}T12:00")
    chart = sj.charts.trust(archive.lake(), "week")
    assert {(row["period"], row["is_provisional"]) for row in rows(chart)} == {
        ("2026-09-28", False),
        ("2026-10-05", True),
    }
    assert sum(bool(cell.get("stroke")) for cell in drawn(chart)["rect"]) == 10  # one for each caveat
    assert "Outlined cells are provisional" in subtitle(chart)


@pytest.mark.parametrize("name", ["judge_bill", "judge_health"])
def test_only_the_period_of_the_latest_close_is_provisional_in_judging_time(archive, name):
    archive.add_run("first", worked_at="2026-09-01T12:00")
    for day in (2, 5):  # a wait of 20 days makes all of October's work provisional, but not its judging
        archive.add_run(f"c{day}", worked_at="2026-09-15T12:00", judged_at=f"2026-10-0{day}T12:00")
    chart = getattr(sj.charts, name)(archive.lake(), "week")
    assert {row["period"] for row in rows(chart) if row["is_provisional"]} == {"2026-10-05"}
    assert "provisional: the period is not over" in subtitle(chart)


def test_a_split_by_judge_needs_no_strip_of_judges(samples):
    assert len(panels(sj.charts.score_trend(samples, by="judge"))) == 1


def test_a_partly_priced_targets_waste_is_a_floor(archive):
    for name, unpriced, wasted in ("whole", 0, 50), ("partly", 1, 25):
        talks = {"a": used(100, money=2, unpriced=unpriced)}
        archive.add_run(name, talks=talks, targets=[target("a", work={"repeated": wasted})])
    tips = tooltips(sj.charts.costly_targets(archive.lake()))
    assert [tip["Avoidable money"] for tip in tips] == ["1.00 USD", "at least 0.50 USD"]
