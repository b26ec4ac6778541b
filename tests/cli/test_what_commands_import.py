import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        ("scores --format json", {"tabulate", "wcwidth"}),
        ("compare --format csv", {"tabulate", "wcwidth"}),
        ("status", {"polars", "pyarrow", "tabulate"}),
        ("check --max-score-drop 0.1", {"polars", "pyarrow", "tabulate"}),
    ],
)
def test_a_command_leaves_out_the_libraries_that_it_does_not_need(archive, command, unneeded):
    archive.add_run()
    archive.refresh()
    start = [sys.executable, "-X", "importtime", "-m", "sjanalytics"]
    arguments = [*start, *command.split(), "--lake", archive.lake_path]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"duckdb", *unneeded} == {"duckdb"}
