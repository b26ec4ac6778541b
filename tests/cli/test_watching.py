"""What a scheduled check must not sleep through."""

from builder import target

from sjanalytics.lake.commit import writing


def falling(archive):
    for month, score in ((9, 1), (10, 0.5)):
        for day in range(5, 28, 3):
            archive.add_run(
                f"{month}-{day}", targets=[target("a", score)], worked_at=f"2026-{month:02}-{day:02}T12:00"
            )


def test_a_late_or_misdated_close_does_not_hide_a_drop(archive, cli):
    falling(archive)
    archive.add_run("late", worked_at="2026-06-01T12:00", judged_at="2026-12-24T12:00")
    archive.add_run("wrong-clock", worked_at="2926-10-01T12:00")
    archive.refresh()
    result = cli("check", "--max-score-drop", 0.2)
    assert (result.exit_code, result.stdout[:44]) == (1, "score_drop: the score fell from 1.00 to 0.50")
    assert "28 days to 2026-10-26" in cli("compare").stdout


def test_a_lake_whose_first_refresh_never_finished_is_stale(archive, cli):
    with writing(archive.lake_path, create=True):
        pass
    result = cli("check")
    assert (result.exit_code, result.stdout.startswith("stale: the last refresh never finished")) == (1, True)


def test_show_leads_to_the_file_and_line_of_a_finding(archive, cli):
    finding = {"t": "finding", "target": "t1", "problem": "Ran the suite twice."}
    run = archive.add_run("7722-abc", targets=[target("a", 0.5)], extra={"efficiency": [finding]})
    archive.refresh()
    line = next(
        n for n, text in enumerate(run.files["efficiency"].read_text().splitlines(), 1) if "twice" in text
    )
    assert (
        f"- Ran the suite twice.\n      {run.files['efficiency']}, line {line}" in cli("show", "7722").stdout
    )
