"""Refreshing from what a Collector's file exporter wrote."""

import tracemalloc

import pytest
from builder import target
from collector import holds, record, request

import sjanalytics
from sjanalytics.lake import manifest

MARKER = "zebra-crossing-7f3a"


def counts(summary):
    return summary.added, summary.already_there, summary.waiting, summary.rejected


def parts(run):
    """A run's stage files, and its close."""
    *stages, close = run.files.values()
    return stages, close


def rows(archive, table):
    return manifest.load(archive.lake_path).rows_of(table)


def marked_run(archive, name="c1", **options):
    return archive.add_run(name, targets=[target(["a"], statement=MARKER)], **options)


def test_a_run_waits_in_the_lake_while_its_export_is_rotated_away(archive, collector, cli):
    stages, close = parts(archive.add_run(talks={"a": 7}))
    collector.send(close, stages[0], stages[0])
    result = cli("refresh", collector.root)
    assert (result.exit_code, "1 waiting, 0 rejected" in result.stdout) == (0, True)
    collector.rotate().unlink()
    collector.send(stages[1])
    assert counts(archive.refresh([])) == (0, 0, 1, 0)
    backup = collector.rotate()
    collector.send(*stages[2:])
    assert counts(archive.refresh([])) == (1, 0, 0, 0)
    assert archive.rows("select tokens, source, runtime from spend join runs using (run_id)") == [
        (7, "logs", "claude-code")
    ]
    assert rows(archive, "waiting_files") == 0

    backup.unlink()
    collector.send(stages[0])
    assert counts(archive.refresh([])) == (0, 1, 0, 0)
    assert (rows(archive, "waiting_files"), rows(archive, "headers")) == (0, 5)


def test_a_half_written_last_line_is_read_when_it_is_whole(archive, collector):
    stages, close = parts(archive.add_run())
    collector.send(*stages)
    line = request([record(archive.root, close)])
    collector.write(line[:200])
    assert counts(archive.refresh(collector.root)) == (0, 0, 1, 0)
    collector.write(line[200:])
    assert counts(archive.refresh(collector.root)) == (1, 0, 0, 0)


def test_other_formats_and_signals_are_passed_over(archive, collector):
    run = archive.add_run()
    collector.write(b'{"resourceSpans":[{"scopeSpans":[]}]}\n{"resourceMetrics":[]}\n\n{}\r\n')
    collector.write(request([{"body": {"kvlistValue": {"values": []}}}, {"attributes": None}, {}]))
    collector.send_changed(run.files["ledger"], format="sd", body="other", path="c1/a.sd")
    other = {"attributes": [{"key": "note", "value": {"stringValue": "NO TEXT"}}]}
    ours = [record(archive.root, file) for file in run.files.values()]
    collector.write(request([other, *ours]).replace(b"NO TEXT", b"\xff"))
    assert counts(archive.refresh(f"otlp:{collector.file.parent}")) == (1, 0, 0, 0)


def test_a_broken_line_is_rejected_once_and_the_rest_is_taken(archive, collector, cli):
    collector.write(b'{"resourceLogs":[{"reso\n')
    collector.send(*archive.add_run().files.values())
    first, second = cli("refresh", collector.root), cli("refresh")
    assert (first.exit_code, second.exit_code) == (1, 0)
    assert "logs.json: line 1: this is no OTLP/JSON request" in first.stdout
    assert "1 already there, 0 waiting, 1 rejected" in second.stdout


@pytest.mark.parametrize("damage", [{"digest": "0" * 64}, {"body": "{}\n", "digest": None}])
def test_a_damaged_record_is_rejected_until_a_good_copy_comes(archive, collector, damage):
    stages, close = parts(archive.add_run())
    collector.send_changed(stages[0], **damage)
    collector.send(*stages[1:], close)
    assert archive.refresh(collector.root).new_rejects[0].path.endswith(stages[0].name)
    assert archive.refresh(collector.root).rejected == 1
    collector.send(stages[0])
    assert counts(archive.refresh(collector.root)) == (1, 0, 0, 0)
    assert counts(archive.refresh(collector.root)) == (0, 1, 0, 0)


def test_a_path_is_only_a_name(archive, collector, tmp_path):
    for n, folder in enumerate(["../../out/", f"{tmp_path}/out/", "c\\judgments\\j000001\\", ""]):
        for file in archive.add_run(f"c{n}").files.values():
            collector.send_changed(file, path=folder + file.name)
    for path in (None, "notes.txt", "a\n/s1-ledger-1.sj", "x" * 5000 + "/s1-ledger-1.sj"):
        collector.send_changed(file, path=path)
    assert counts(archive.refresh(collector.root)) == (4, 0, 0, 4)
    assert not list(tmp_path.rglob("out"))


def test_a_run_that_never_completes_does_not_hold_back_another_at_its_path(archive, collector):
    runs = [archive.add_run(talks={"a": n}, run=1) for n in (1, 2)]
    never, whole = sorted(runs, key=lambda run: run.id)
    collector.send(never.files["close"], *whole.files.values())
    assert counts(archive.refresh(collector.root)) == (1, 0, 1, 0)


@pytest.mark.parametrize("order", ["folder first", "otlp first", "together"])
def test_a_run_gains_its_sender_whichever_route_came_first(archive, collector, order):
    run = archive.add_run("sent", talks={"a": 7})
    archive.add_run("unsent", talks={"a": 1})
    collector.send(*run.files.values() if order == "otlp first" else [run.files["close"]], runtime="codex")
    steps = {"folder first": [archive.root, collector.root], "otlp first": [collector.root, archive.root]}
    for roots in steps.get(order, [[collector.root, archive.root]]):
        archive.refresh(roots)
    assert archive.rows(
        "select runtime, reporter, tokens from spend join runs using (run_id) order by all"
    ) == [
        ("codex", "ada@laptop", 7),
        ("unknown", "unknown", 1),
    ]
    with archive.lake() as lake:
        assert sorted(lake.score_trend(by="runtime").select("scored").to_series()) == [1, 1]


def test_without_text_a_waiting_file_holds_none(archive, collector):
    stages, close = parts(marked_run(archive))
    collector.send(*stages)
    archive.refresh(collector.root, no_text=True)
    assert (rows(archive, "waiting_files"), holds(archive.lake_path, MARKER)) == (4, False)
    collector.rotate().unlink()
    collector.send(close)
    assert (archive.refresh([]).added, holds(archive.lake_path, MARKER)) == (1, False)


@pytest.mark.parametrize("what", [("--conversation", "private-7f3a"), ("--before", "2026-10-06")])
def test_forget_reaches_waiting_files_and_what_comes_later(archive, collector, cli, what):
    stages, close = parts(marked_run(archive, "private-7f3a"))
    collector.send(*stages)
    archive.refresh(collector.root)
    assert holds(archive.lake_path, MARKER)
    assert cli("forget", *what, "--yes").exit_code == 0
    assert not holds(archive.lake_path, MARKER)
    collector.send(close, stages[1])
    assert counts(archive.refresh([])) == (0, 0, 0, 0)
    assert not holds(archive.lake_path, MARKER)
    assert not holds(archive.lake_path, "private-7f3a")


def test_old_work_that_was_judged_late_does_not_come_back_as_waiting_files(archive, collector, cli):
    stages, close = parts(marked_run(archive, judged_at="2026-10-20T12:00"))
    collector.send(*stages)
    backup = collector.rotate()
    collector.send(close)
    archive.refresh(collector.root)
    cli("forget", "--before", "2026-10-10", "--yes")
    backup.unlink()
    assert counts(archive.refresh([])) == (0, 0, 0, 0)
    collector.send(*stages)
    assert counts(archive.refresh([])) == (0, 0, 0, 0)
    assert not holds(archive.lake_path, MARKER)


def test_nor_does_it_when_its_close_never_comes_this_way(archive, collector, cli):
    stages, _ = parts(marked_run(archive, judged_at="2026-10-20T12:00"))
    archive.refresh()
    cli("forget", "--before", "2026-10-10", "--yes")
    collector.send(*stages)
    archive.refresh(collector.root)
    assert not holds(archive.lake_path, MARKER)


def test_waiting_files_outlast_compaction_and_a_rebuild(archive, collector, cli, monkeypatch):
    monkeypatch.setattr("sjanalytics.lake.compaction.MOST_FILES", 2)
    monkeypatch.setattr("sjanalytics.lake.compaction._FILES_AFTER", 1)
    runs = [parts(archive.add_run(f"c{n}")) for n in range(3)]
    for stages, _ in runs:
        collector.send(*stages)
        archive.refresh(collector.root)
        collector.rotate().unlink()
    assert len(manifest.load(archive.lake_path).files_of("waiting_files")) < 3
    (archive.lake_path / manifest.MANIFEST).unlink()
    assert cli("rebuild").exit_code == 0
    collector.send(*(close for _, close in runs[1:]))
    assert (counts(archive.refresh([])), rows(archive, "waiting_files")) == ((2, 0, 1, 0), 4)


def test_a_lake_inside_the_exports_folder_is_not_read_as_an_export(archive, collector):
    collector.send(*archive.add_run().files.values())
    for expected in (1, 0, 0, 0), (0, 1, 0, 0):
        folder = collector.file.parent
        assert counts(sjanalytics.refresh(f"otlp:{folder}", lake=folder / "lake")) == expected


def test_memory_does_not_grow_with_the_export(archive, collector, monkeypatch):
    monkeypatch.setattr("sjanalytics.ingest.otlp.ROUND_FILES", 20)
    monkeypatch.setattr("sjanalytics.ingest.spool._STAGED_BYTES", 2**20)

    def peak(numbers):
        for n in numbers:
            run = archive.add_run(f"c{n}", targets=[target(["a"], statement="x" * 200_000)], closed=n % 2)
            collector.send(*run.files.values())
        tracemalloc.start()
        archive.refresh(collector.root)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, small, large = peak(range(2)), peak(range(2, 14)), peak(range(14, 50))
    assert large < 1.5 * small
