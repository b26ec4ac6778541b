"""Times everything: `python -m benchmarks [--rounds N] [--refresh-only] [SHAPE...]`.

Without shapes it takes them all, which needs about an hour and 10 GB in the temporary folder.
"""

import argparse
import tempfile
from itertools import groupby
from pathlib import Path

from tabulate import tabulate

from benchmarks import interfaces, refreshing
from benchmarks.archives import SCENARIOS, archive

SHAPES = ["samples", *(shape for shape in SCENARIOS if shape != "extra")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rounds", type=int, default=3, help="of refreshing, whose medians are shown")
    parser.add_argument("--refresh-only", action="store_true", help="leave out the other interfaces")
    options = parser.parse_args()
    for shape in options.shapes or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            figures = refreshing.measure(shape, Path(scratch), options.rounds)
            print(
                f"\n# {shape}\n\n{tabulate(figures.items(), floatfmt=',.2f', tablefmt='plain')}\n", flush=True
            )
            if options.refresh_only:
                continue
            timings = interfaces.timings(archive(shape), Path(scratch, "lake"))
            rows = [
                (kind, name, 1000 * seconds, figures["raw files, s"] / seconds)
                for _, alike in groupby(sorted(timings), lambda timing: timing[0])
                for kind, name, seconds in sorted(alike, key=lambda timing: -timing[2])
            ]
            print(
                tabulate(
                    rows,
                    ["interface", "", "ms", "times as fast as raw files"],
                    floatfmt=("", "", ",.0f", ",.1f"),
                )
            )


if __name__ == "__main__":
    main()
