"""The CPU time of a one-run refresh in the first and the last month of a year: `python -m benchmarks.year`.

A run closes every hour, and its session is retired a month later. Each month's last hours are refreshed one
by one, and those before them at once.
"""

import shutil
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import sjanalytics
from benchmarks.stamped import add_session
from sjanalytics.lake import manifest

HOURS, TIMED, UNTIMED = 28 * 24, 9, 2


def main() -> None:
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        root, lake = Path(folder, "archive"), Path(folder, "lake")
        for month in range(1, 13):
            shutil.rmtree(root, ignore_errors=True)
            singly, seconds = TIMED if month in (1, 12) else UNTIMED, []
            for hour in range(HOURS):
                when = datetime(2026, month, 1, tzinfo=UTC) + timedelta(hours=hour)
                add_session(root, f"c{month}-{hour}", when)
                if hour >= HOURS - singly - 1:
                    began = time.process_time()
                    sjanalytics.refresh(root, lake=lake, progress=False)
                    seconds.append(time.process_time() - began)
            costs[month], now = median(seconds[1:]), manifest.load(lake)
            held = f"{now.rows_of('sightings'):,} runs in {len(now.files):,} files"
            print(f"Month {month}: {costs[month]:.2f} s, with {held}", flush=True)
    print(f"Month twelve costs {costs[12] / costs[1]:.2f} times month one.")


if __name__ == "__main__":
    main()
