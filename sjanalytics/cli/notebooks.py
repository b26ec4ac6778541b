"""The command that hands out the notebooks."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from sjanalytics.errors import UsageError
from sjanalytics.shipped import shipped

_LAKE = "SJANALYTICS_LAKE"


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    type=click.Path(file_okay=False, path_type=Path),
    default="sjanalytics-notebooks",
)
@click.option(
    "--lake", metavar="DIR", help=f"The lake to open. Default: ${_LAKE}, else ./lake, else the samples."
)
@click.option("--no-open", is_flag=True, help="Only copy them.")
def notebooks(folder: Path, lake: str | None, no_open: bool) -> None:
    """Copy the notebooks into DIR, and open them in JupyterLab.

    DIR is sjanalytics-notebooks unless given. A file that is already there is kept.

    Example: sjanalytics notebooks analysis --lake ~/lake
    """
    chosen = _chosen_lake(lake)
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    originals = sorted(shipped("notebooks").glob("*.ipynb"))
    for original in originals:
        copy = folder / original.name
        if os.path.lexists(copy):
            click.echo(f"Kept {copy}")
        else:
            shutil.copyfile(original, copy)
            click.echo(f"Wrote {copy}")
    if no_open:
        click.echo(f"They open the samples unless {_LAKE} is set" + (f" to {chosen}" if chosen else "."))
        return
    if find_spec("jupyterlab") is None:
        raise UsageError(
            'JupyterLab is not installed. In the clone of sjanalytics, run: pip install ".[notebooks]"'
        )
    click.echo(f"Opening JupyterLab on {chosen or 'the simulated samples'}. Run all cells to draw its data.")
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command.append(f"--LabApp.default_url=/lab/tree/{originals[0].name}")
    _hand_over(command, os.environ | ({_LAKE: str(chosen)} if chosen else {}))


def _chosen_lake(given: str | None) -> Path | None:
    """The lake as an absolute path, since the kernels run in another folder."""
    from sjanalytics.lake import manifest

    lake = manifest.locate(given)
    if not (given or os.environ.get(_LAKE) or (lake / manifest.MANIFEST).exists()):
        return None
    manifest.load(lake)
    return lake


def _hand_over(command: list[str], environment: dict[str, str]) -> None:
    """Become JupyterLab where that is possible, so that it alone answers Ctrl-C."""
    if os.name == "posix":
        os.execve(command[0], command, environment)
    raise SystemExit(subprocess.call(command, env=environment))


COMMANDS = [notebooks]
