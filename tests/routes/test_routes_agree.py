"""The same simulated runs give the same views, whichever way they came."""

from random import Random

import polars as pl
from collector import Collector
from distributed import Client
from polars.testing import assert_frame_equal

import sjanalytics
from sjanalytics.lake.tables import FRAME_TABLES
from sjanalytics.simulate import Oddities, Scenario, simulate

VIEWS = ["runs", "spend", "counted_targets", "work_costs", "score_trend", "avoidable_usage"]
SCENARIO = Scenario(
    seed=7, conversations=10, days=10, oddities=Oddities(windowed=0.4, referenced=0.5, regrouped=0.5)
)


def contents(folder, *roots, **options):
    summary = sjanalytics.refresh(*roots, lake=folder, source="team", progress=False, **options)
    assert (summary.rejected, summary.warnings) == (0, [])
    with sjanalytics.open(folder) as lake:
        names = [*VIEWS, *(table.name for table in FRAME_TABLES)]
        return {name: lake.sql(f"from {name} order by all").select(pl.exclude("path")) for name in names}


def exported(root, folder):
    """Every stage file twice, shuffled, over rotated files. Regroups are never sent, so they are deleted."""
    for regroup in root.rglob("g*-regroup-*.sj"):
        regroup.unlink()
    files, collector = sorted(root.rglob("s*.sj")) * 2, Collector(root, folder)
    Random(1).shuffle(files)
    for n, start in enumerate(range(0, len(files), 7)):
        collector.send(*files[start : start + 7], runtime=None, reporter=None)
        if n % 5 == 4:
            collector.rotate(n)
    return collector.root


def assert_same(one, other):
    for name, frame in one.items():
        assert_frame_equal(frame, other[name], rel_tol=1e-12)


def test_folder_s3_dask_and_otlp_give_the_same_views(tmp_path, bucket, cluster, monkeypatch):
    simulate(root := tmp_path / "archive", SCENARIO)
    local = contents(tmp_path / "local", root)
    assert local["runs"].height >= 10
    assert local["placements"].height > 0
    bucket.upload(root)
    assert_same(local, contents(tmp_path / "s3", bucket.url))
    with Client(cluster, set_as_default=False) as client:
        assert_same(local, contents(tmp_path / "dask", root, executor=client))

    monkeypatch.setattr("sjanalytics.ingest.otlp.ROUND_FILES", 30)
    otlp = contents(tmp_path / "otlp", exported(root, tmp_path / "otel"))
    assert_same(contents(tmp_path / "without-regroups", root), otlp)
    assert_same({name: local[name] for name in VIEWS}, otlp)


def test_without_text_otlp_gives_what_a_folder_does(tmp_path):
    simulate(root := tmp_path / "archive", SCENARIO)
    otlp = contents(tmp_path / "otlp", exported(root, tmp_path / "otel"), no_text=True)
    assert_same(contents(tmp_path / "local", root, no_text=True), otlp)
