"""Writes the sample archive: `python -m sjanalytics.simulate data-samples/archive`."""

from argparse import ArgumentParser
from pathlib import Path

from sjanalytics.simulate.story import TEAMS, write_samples


def main() -> None:
    parser = ArgumentParser(
        "python -m sjanalytics.simulate", description="Write the simulated sample archive."
    )
    parser.add_argument("folder", type=Path, help="where to put one storage root for each team")
    folder = parser.parse_args().folder
    # Files are named by their digests, so an older story's would stay beside the new ones.
    if taken := [str(folder / team) for team in TEAMS if (folder / team).exists()]:
        parser.error(f"remove {' and '.join(taken)} first, or name another folder")
    try:
        truths = write_samples(folder)
    except OSError as error:
        parser.error(f"cannot write under {folder}: {error.strerror}")
    for team, truth in truths.items():
        print(f"{folder / team}: {truth.closed_runs} closed runs of {len(truth.tokens)} conversations")


if __name__ == "__main__":
    main()
