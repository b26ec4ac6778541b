"""The report and the notebooks in Chromium, which may reach nothing but the test's own server."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from builder import target
from playwright.sync_api import expect, sync_playwright

import sjanalytics as sj

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '</script><img src=x onerror="window.ran=1"><!-- \\" {{7*7}}'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="install chromium to run the browser tests")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a page. An error in its scripts, or a request to anywhere else, fails the test."""
    faults, contexts = [], []

    def visit(url, allowed="file:", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route(lambda to: not to.startswith(allowed), lambda r: (faults.append(r.request.url), r.abort()))
        if allowed == "file:":
            page.on("pageerror", faults.append)
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def test_the_report_draws_the_same_labels_in_any_time_zone(visit, samples, tmp_path):
    url, labels = sj.charts.report(samples, tmp_path / "report.html").as_uri(), []
    for zone in ("Pacific/Pago_Pago", "Pacific/Kiritimati"):
        page = visit(url, timezone_id=zone)
        figures = page.locator("figure").count()
        expect(page.locator("figure:has(.role-mark path)")).to_have_count(figures, timeout=30_000)
        labels.append(page.locator(".role-axis-label text").all_text_contents())
    assert figures > 10
    assert labels[0] == labels[1]
    assert "7 Sep" in labels[0]


def test_judged_text_stays_text_in_tables_charts_and_tooltips(visit, archive, tmp_path):
    archive.add_run(judge=MARKUP, targets=[target("a", work={"repeated": 50}, statement=MARKUP)])
    page = visit(sj.charts.report(archive.lake(), tmp_path / "report.html").as_uri())
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    page.locator("figure .role-mark.mark-rect path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


@pytest.fixture
def jupyterlab(samples, tmp_path):
    """The address and the token of the server that `sjanalytics notebooks` starts."""
    config = {"ServerApp": {"allow_root": True, "open_browser": False, "ip": "127.0.0.1", "port": 0}}
    config["LabApp"] = {"news_url": None, "open_browser": False, "extension_manager": "readonly"}
    config["LabApp"]["check_for_updates_class"] = "jupyterlab.NeverCheckForUpdate"
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(config))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | dict.fromkeys(folders, str(tmp_path)) | {"JUPYTER_TOKEN": secrets.token_hex()}
    command = [sys.executable, "-m", "sjanalytics", "notebooks", "mine", "--lake", samples.path]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not list(tmp_path.glob("jpserver-*-open.html")):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            (announced,) = tmp_path.glob("jpserver-*.json")
            yield json.loads(announced.read_text())["url"], environment["JUPYTER_TOKEN"]
        finally:
            server.terminate()


def test_jupyterlab_draws_the_charts_of_the_tour(jupyterlab, visit):
    address, token = jupyterlab
    page = visit(f"{address}?token={token}", address, viewport={"width": 1300, "height": 4000})
    expect(page.locator(".jp-RenderedImage img")).to_have_count(
        3, timeout=60_000
    )  # saved, and not yet trusted
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).and_(page.locator(".lm-Menu-itemLabel")).click()
    charts = page.locator(".jp-RenderedVegaCommon5 canvas")
    expect(charts).to_have_count(3, timeout=60_000)
    count_blue = """canvas => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return new Uint32Array(data.buffer).filter(pixel => pixel === 0xffb27200).length;
    }"""
    for canvas in charts.element_handles():
        page.wait_for_function(f"canvas => ({count_blue})(canvas) > 200", arg=canvas)
