"""Runs the notebooks on the samples and saves their outputs, then the README's picture: `make notebooks`."""

import base64
import os
import struct
import tempfile
import zlib
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import sjanalytics as sj
from sjanalytics.samples import build_sample_lake

HERE = Path(__file__).resolve().parent


def packed(png: bytes) -> bytes:
    """The same picture at the best compression, where the renderer chose the fastest."""
    chunks, at = [], 8
    while at < len(png):
        end = at + 12 + int.from_bytes(png[at : at + 4])
        chunks.append(png[at:end])
        at = end
    pixels = zlib.decompress(b"".join(chunk[8:-4] for chunk in chunks if chunk[4:8] == b"IDAT"))
    data = b"IDAT" + zlib.compress(pixels, 9)
    *before, last = (chunk for chunk in chunks if chunk[4:8] != b"IDAT")
    return b"".join(
        [png[:8], *before, struct.pack(">I", len(data) - 4), data, struct.pack(">I", zlib.crc32(data)), last]
    )


def rerun(path: Path, local_paths: dict[str, str]) -> None:
    """Run a notebook in place. Paths of this machine in its outputs become relative ones."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, record_timing=False).execute()
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if png := output.get("data", {}).get("image/png"):
            output.data["image/png"] = base64.b64encode(packed(base64.b64decode(png))).decode()
    notebook.metadata.language_info = {"name": "python"}
    text = nbformat.writes(notebook)
    for local, relative in local_paths.items():
        text = text.replace(local, relative)
    path.write_text(f"{text}\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        lake = Path(temporary, "lake").resolve()
        build_sample_lake(lake)
        os.environ["SJANALYTICS_LAKE"] = str(lake)
        for path in sorted(HERE.glob("*.ipynb")):
            rerun(path, {str(lake): "lake", f"{HERE.parent}/": ""})
            print(f"Ran {path.name}")
        picture = HERE.parent / "docs/images/score-trend.png"
        sj.charts.score_trend(sj.open(lake)).save(picture, scale_factor=2)
        picture.write_bytes(packed(picture.read_bytes()))
