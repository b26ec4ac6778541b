from datetime import UTC, datetime, timedelta

import pytest
from builder import target
from chart_specs import drawn, panels, rows, subtitle, tooltips

import sjanalytics as sj
from sjanalytics.charts.page.sections import SECTIONS
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AnchorVerdict, Sample

FIRST = datetime(2026, 10, 5, 23, tzinfo=UTC)
VERDICTS = {"p": "pass", "f": "fail", "e": "error"}


def checks(*days, expected="pppf", name="notes", version="v1", start=0):
    """A check a day, with a letter for each anchor's verdict."""
    return [
        AnchorVerdict(
            name, version, str(day), FIRST + timedelta(day), f"a{n}", VERDICTS[should], VERDICTS[got]
        )
        for day, letters in enumerate(days, start)
        for n, (should, got) in enumerate(zip(expected, letters, strict=True))
    ]


def jobs(day, version, letters, agent="notes"):
    at = FIRST + timedelta(day, minutes=1)
    ids = (f"{agent}-{day}-{version}-{n}" for n in range(len(letters)))
    same = {"agent": agent, "version": version, "finished_at": at, "judged_at": at}
    same |= {"judge": "test/pass", "rubric_digest": "r"}
    return [
        Sample(job_id=it, job_digest=it, verdict=VERDICTS[got], **same)
        for it, got in zip(ids, letters, strict=True)
    ]


def lake_of(archive, anchors=(), samples=(), **options):
    archive.refresh(**options)
    with writing(archive.lake_path) as writer:
        writer.commit([*writer.stage_rows("anchors", anchors), *writer.stage_rows("samples", samples)])
    return archive.lake()


def test_checks_are_flagged_beside_their_baseline_on_the_lakes_days(archive):
    lake = lake_of(archive, checks("eeee", "pppf", "ppff", "pfff"), timezone="Asia/Tokyo")
    chart = sj.charts.judge_drift(lake)
    assert [(tip["Day"], tip["Check"], tip["Agreement with the anchors"]) for tip in tooltips(chart)] == [
        ("2026-10-06", "incomplete", "unknown"),
        ("2026-10-07", "no flag", "100.0%"),
        ("2026-10-08", "no flag", "75.0%"),
        ("2026-10-09", "drift", "50.0%"),
    ]
    marks = drawn(chart)
    assert len(marks["symbol"]) == 4
    assert [rule["y"] for rule in marks["rule"]] == pytest.approx([0, 30])  # 100% and 85% of 200 pixels
    assert [label["text"] for label in drawn(chart, "axis-label")["text"]][:2] == ["6 Oct", "7 Oct"]
    assert "too few anchors" in panels(chart)[0].title["text"]
    assert rows(sj.charts.judge_drift(lake, min_flips=1))[2]["state"] == "drift"


def test_sets_have_panels_and_versions_have_their_own_lines(archive):
    later = checks("ppff", "ppff", version="v2", start=2)
    lake = lake_of(archive, checks("pppf", "pppf") + later + checks("pppf", name="other"))
    assert len(panels(sj.charts.judge_drift(lake))) == 2
    chart = sj.charts.judge_drift(lake, "notes")
    assert [row["baseline_agreement"] for row in rows(chart)] == [1, 1, 0.75, 0.75]
    assert [len(line) for line in drawn(chart)["line"]] == [2, 2]
    titles = [panel.title["text"] for panel in panels(sj.charts.anchor_verdicts(lake))]
    assert titles == ["notes, version v1", "notes, version v2", "other, version v1"]
    with pytest.raises(sj.UsageError, match="notes, other"):
        sj.charts.anchor_verdicts(lake, "nope")


def test_the_grid_joins_like_verdicts_and_tells_stricter_from_laxer(archive):
    chart = sj.charts.anchor_verdicts(lake_of(archive, checks("ppf", "fpf", "fep", expected="ppf")))
    assert [(row["name"], row["reading"].split()[0], row["end"] - row["start"]) for row in rows(chart)] == [
        ("a0 (pass)", "agrees", 1), ("a0 (pass)", "fails", 2), ("a1 (pass)", "agrees", 2),
        ("a1 (pass)", "no", 1), ("a2 (fail)", "agrees", 2), ("a2 (fail)", "passes", 1),
    ]  # fmt: skip
    assert tooltips(chart)[1]["Checks"] == "2026-10-06 to 2026-10-07"


def test_a_year_of_daily_checks_draws_with_few_labels(archive):
    lake = lake_of(archive, checks(*["p" * 30] * 300, *["f" * 6 + "p" * 24] * 65, expected="p" * 30))
    line, grid = sj.charts.judge_drift(lake), sj.charts.anchor_verdicts(lake)
    assert len(drawn(line)["symbol"]) == 365
    assert len(drawn(grid)["rect"]) == 36
    assert len(drawn(line, "axis-label")["text"]) < 16


def test_the_scorecard_has_counts_and_shades_the_drifted_week(archive):
    samples = jobs(0, "1", "ppfe") + jobs(0, "2", "pp") + jobs(7, "2", "pfff") + jobs(0, None, "p", "other")
    chart = sj.charts.scorecard(lake_of(archive, checks("pppf") + checks("ffff", start=7), samples))
    assert [(row["period"], row["split"], row["pass_rate"], row["is_shaded"]) for row in rows(chart)] == [
        ("2026-10-05", "1", pytest.approx(2 / 3), False),
        ("2026-10-05", "2", 1, False),
        ("2026-10-12", "2", 0.25, True),
    ]
    assert tooltips(chart)[2]["95% interval"] == "4.6% to 69.9%"  # Wilson's, for 1 of 4
    marks = drawn(chart)
    assert ([count["text"] for count in marks["text"]], len(marks["rect"])) == (["3", "2", "4", "1"], 1)
    assert "Leaves out 1 job without a verdict" in subtitle(chart)


def test_a_stricter_judge_is_left_of_zero(archive):
    for n in range(4):
        archive.add_run(f"c{n}", targets=[target(["a"], score=1.0)])
        archive.add_run(f"c{n}", targets=[target(["a"], score=0.5)], judge="judge-2")
    (row,) = rows(sj.charts.judge_offsets(archive.lake()))
    assert row["difference"] == -0.5
    assert row["name"].endswith("(n = 4): 1.00 → 0.50")


def test_the_parts_of_a_change_add_up_under_its_answer(samples):
    chart = sj.charts.explain_change(samples, "2026-10", "2026-11")
    whole, judge, agent = rows(chart)
    assert whole["difference"] == pytest.approx(judge["difference"] + agent["difference"])
    assert [row["direction"] for row in rows(chart)] == ["down", "moved", "steady"]
    assert subtitle(chart).startswith("Answer: judge.")
    assert len(drawn(chart)["symbol"]) == 3


def test_on_an_empty_lake_each_names_the_command_that_fills_it(archive):
    lake, charts = archive.lake(), sj.charts
    for chart, command in [
        (charts.judge_drift(lake), "anchors run"),
        (charts.anchor_verdicts(lake), "anchors run"),
        (charts.judge_offsets(lake), "rejudge"),
        (charts.explain_change(lake, "2026-10", "2026-11"), "refresh"),
        (charts.scorecard(lake), "samples run"),
    ]:
        assert f"`sjanalytics {command}" in rows(chart)[0]["message"]


def test_the_report_has_the_judges_sections_only_with_something_to_say(archive, tmp_path, monkeypatch):
    monkeypatch.setattr("sjanalytics.charts.page.SECTIONS", SECTIONS[2:4])

    def page(lake, **span):
        return sj.charts.report(lake, tmp_path / "r.html", **span).read_text(encoding="utf-8")

    empty = page(archive.lake())
    assert ("<h2>The judge" in empty, "<h2>Sampled jobs" in empty) == (False, False)
    lake = lake_of(archive, checks("pppf", name="</script><b>"), jobs(0, "1", "pppf"))
    full = page(lake)
    assert "Has the judge drifted?" in full
    assert '<td class="number">75.0%</td>' in full
    assert "</script><b>" not in full
    assert "<h2>Sampled jobs" not in page(lake, since="2026-11")
