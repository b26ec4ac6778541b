"""Times the selection from a million simulated jobs: `python -m benchmarks.jobs [--jobs N] [--keep DIR]`.

`samples run --dry-run` is set against a Python process in which DuckDB reads every column of the same file.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import duckdb
import psutil
from tabulate import tabulate

from sjanalytics.lake.relations import literal

FORMATS = {"jsonl": "json", "csv": "csv", "parquet": "parquet"}
MOST_TIMES_THE_SCAN = 3
SCAN = "import duckdb, sys; duckdb.execute(f'select max(hash(columns(*))) from {sys.argv[1]}').fetchall()"
AGENT = "name: support\nquality: {{sample: {{rate: {rate}, judge: test/pass, rubric_file: rubric.md}}}}\n"

# Tasks have 100 to 500 characters and answers 200 to 1,400, cut from prose with quotes and line ends.
JOBS = """
    select
        md5(i::varchar)::uuid::varchar as id,
        'support' as agent,
        case when i % 20 = 0 then 'failed' else 'completed' end as status,
        timestamp '2026-10-01' + to_seconds(i) as finished_at,
        prose[1 + i % 997][1 + i % 89:100 + i % 89 + i % 401] as task,
        prose[1 + i % 991][1 + i % 83:200 + i % 83 + i % 1201] as answer,
        case when i % 50 = 1 then 'replay' end as kind,
        '1.' || i % 3 as version,
        'acme/worker' as model,
        'internal' as level,
        case when i % 25 = 2 then ['person-' || i] else [] end as subjects,
        i % 200 = 3 as restricted,
        false as erased
    from range({count}) as numbers(i), texts"""


def write_jobs(folder: Path, count: int) -> None:
    dice = Random(1)
    words = ["".join(dice.choices("etaoinshrdlucmfw", k=dice.randint(2, 9))) for _ in range(5000)]
    words[10:13] = ['"so",', "done.\n", "it's"]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    prose = [" ".join(dice.choices(words, weights, k=320)) for _ in range(1000)]
    with duckdb.connect() as db:
        db.execute("create table texts as select ? as prose", [prose])
        source = JOBS.format(count=count)
        for suffix, kind in reversed(FORMATS.items()):
            path = folder / f"jobs.{suffix}"
            if not path.exists():
                db.execute(f"copy ({source}) to {literal(str(path))} (format {kind})")
            source = f"from {literal(str(folder / 'jobs.parquet'))}"


def measure(*arguments: object) -> tuple[float, float, float]:
    """A Python process's seconds on the clock, its CPU seconds and its peak MiB, polled every 10 ms."""
    start, cpu, peak = time.perf_counter(), 0.0, 0
    child = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.Error):
            cpu, peak = sum(child.cpu_times()[:2]), max(peak, child.memory_info().rss)
        time.sleep(0.01)
    if child.returncode:
        raise SystemExit(f"This failed: {arguments}")
    return time.perf_counter() - start, cpu, peak / 2**20


def compare(folder: Path, suffix: str) -> list[list[object]]:
    path, agent = folder / f"jobs.{suffix}", folder / "support.yaml"
    scan = measure("-c", SCAN, literal(str(path)))
    rows: list[list[object]] = []
    for rate in (0.1, 0.01):
        agent.write_text(AGENT.format(rate=rate))
        options = ["--jobs", path, "--lake", folder / "lake", "--dry-run"]
        ours = measure("-m", "sjanalytics", "samples", "run", agent, *options)
        size = path.stat().st_size >> 20
        rows.append([suffix, size, str(rate), *scan[1:], *ours[1:], ours[0] / scan[0], ours[1] / scan[1]])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="A folder in which to keep the files for the next time.")
    parser.add_argument("--format", choices=FORMATS, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        (folder / "rubric.md").write_text("The answer settles the request.")
        write_jobs(folder, options.jobs)
        rows = [row for suffix in options.format or FORMATS for row in compare(folder, suffix)]
    headers = ["format", "MiB", "rate", "scan CPU s", "scan MiB", "CPU s", "peak MiB", "clock x", "CPU x"]
    print(tabulate(rows, headers, floatfmt=".2f"))
    raise SystemExit(any(row[-1] > MOST_TIMES_THE_SCAN for row in rows))


if __name__ == "__main__":
    main()
