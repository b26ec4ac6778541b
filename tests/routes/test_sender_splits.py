"""What OpenTelemetry says of a sender splits the charts and the report."""

from chart_specs import tooltips

import sjanalytics as sj


def test_runtime_and_reporter_split_a_chart_and_the_report(archive, collector, tmp_path):
    collector.send(*archive.add_run("c1", talks={"a": 100}).files.values(), runtime="r1", reporter="u@one")
    collector.send(*archive.add_run("c2", talks={"a": 30}).files.values(), runtime="r2", reporter="u@two")
    archive.refresh(collector.root)
    with sj.open(archive.lake_path) as lake:
        for by, groups in {"runtime": ["r1", "r2"], "reporter": ["u@one", "u@two"]}.items():
            assert lake.spend_trend(by=by).select(by, "tokens").rows() == [(groups[0], 100), (groups[1], 30)]
            assert [tip[by.title()] for tip in tooltips(sj.charts.score_trend(lake, by=by))] == groups
        page = sj.charts.report(lake, tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("by runtime?" in page, "by reporter?" in page) == (True, True)
