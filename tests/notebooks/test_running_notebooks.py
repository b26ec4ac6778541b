import base64
import json
import os

import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

import sjanalytics as sj
from sjanalytics.shipped import shipped

NOTEBOOKS = sorted(shipped("notebooks").glob("*.ipynb"))
VEGA_LITE = "application/vnd.vegalite.v5+json"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs cells and gives their outputs. One kernel, cleared each time, pays for the imports once."""
    folder = tmp_path_factory.mktemp("kernel")
    manager = KernelManager(client_class="jupyter_client.asynchronous.AsyncKernelClient")
    manager.start_kernel(cwd=folder, env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")})

    def run(cells, lake=""):
        reset = f"%reset -f\n__import__('os').environ['SJANALYTICS_LAKE'] = {str(lake)!r}"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(reset), *cells])
        client = NotebookClient(notebook, km=manager, timeout=120)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        return outputs_of(notebook)

    yield run
    manager.shutdown_kernel(now=True)


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def charts_in(outputs):
    return [output.data for output in outputs if VEGA_LITE in output.get("data", {})]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_samples_and_on_an_empty_lake(run, archive, path):
    saved = charts_in(outputs_of(nbformat.read(path, 4)))
    archive.refresh()
    for lake in ("", archive.lake_path):
        outputs = run(nbformat.read(path, 4).cells, lake)
        assert [output for output in outputs if output.output_type == "stream"] == []
        charts = charts_in(outputs)
        assert len(charts) == len(saved) > 0, "run `make notebooks`"
        for chart in charts:
            assert base64.b64decode(chart["image/png"]).startswith(b"\x89PNG")
            if "layer" in chart[VEGA_LITE]:
                assert ('"message"' in json.dumps(chart[VEGA_LITE])) == bool(lake)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_saved_notebook_is_small_and_names_no_machine(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 600_000
    assert not any(place in text for place in (f"{path.parent.parent}/", '"/tmp/', ">/tmp/", "/home/"))
    assert all(chart["image/png"] for chart in charts_in(outputs_of(nbformat.read(path, 4))))


def test_a_refresh_in_a_kernel_uses_workers_and_shows_progress(run):
    code = f"""
import os, loky, polars, sjanalytics as sj
from unittest import mock
polars.DataFrame({{"a": range(100_000)}}).sort("a")
with mock.patch("loky.cpu_count", return_value=2):
    with mock.patch("loky.ProcessPoolExecutor", wraps=loky.ProcessPoolExecutor) as pool:
        sj.refresh({str(shipped("data-samples") / "archive")!r}, lake="fresh")
pool.call_count, sj.open("fresh").status().runs > 400"""
    outputs = run([nbformat.v4.new_code_cell(code)])
    assert outputs[-1].data["text/plain"] == "(1, True)"
    assert "Verifying" in json.dumps(outputs)


def test_the_samples_open_without_a_writable_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr("sjanalytics.samples.user_cache_path", lambda name: tmp_path / "file" / name)
    with sj.open_samples() as lake:
        assert set(lake.sql("select source from runs")["source"]) == {"platform", "product"}
