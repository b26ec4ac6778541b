"""Writes the samples: `python -m sjanalytics.simulate data-samples`."""

from argparse import ArgumentParser
from pathlib import Path

from sjanalytics.simulate.story import TEAMS, write_samples
from sjanalytics.simulate.support import write_agent


def main() -> None:
    parser = ArgumentParser("python -m sjanalytics.simulate", description="Write the simulated samples.")
    parser.add_argument("folder", type=Path, help="where to put archive/ and agents/")
    samples = parser.parse_args().folder
    folder = samples / "archive"
    # Files are named by their digests, so an older story's would stay beside the new ones.
    if taken := [str(folder / team) for team in TEAMS if (folder / team).exists()]:
        parser.error(f"remove {' and '.join(taken)} first, or name another folder")
    try:
        truths = write_samples(folder)
        write_agent(samples / "agents")
    except OSError as error:
        parser.error(f"cannot write under {samples}: {error.strerror}")
    for team, truth in truths.items():
        print(f"{folder / team}: {truth.closed_runs} closed runs of {len(truth.tokens)} conversations")


if __name__ == "__main__":
    main()
