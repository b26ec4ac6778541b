"""Colours that can meet in one chart stay apart, also as Chromium shows them to a colour-blind reader."""

import base64
import shutil
from itertools import combinations
from math import dist

import pytest
from playwright.sync_api import sync_playwright

from sjanalytics.charts import theme
from sjanalytics.charts.blocks.checks import READINGS, STATES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LEAST_DISTANCE = 0.075  # in Oklab, where black and white are 1 apart
PALETTES = {name: list(labels.values()) for name, labels in theme.LABELS.items()}
PALETTES |= {"states": list(STATES.values()), "readings": list(READINGS.values())}
PALETTES |= {"groups": theme.GROUP_COLOURS, "judges": theme.JUDGE_COLOURS}
COLOURS = sorted({"#ffffff", *(colour for palette in PALETTES.values() for colour in palette)})
AS_OKLAB = """async ([png, count]) => {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(png), c => c.charCodeAt(0))]));
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    canvas.drawImage(picture, 0, 0);
    return Array.from({ length: count }, (_, n) => {
        const [r, g, b] = canvas.getImageData(5, 10 * n + 5, 1, 1).data;
        document.body.style.color = `oklab(from rgb(${r} ${g} ${b}) l a b)`;
        return getComputedStyle(document.body).color.slice(6, -1).split(" ").map(Number);
    });
}"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="install chromium to run the browser tests")


@pytest.fixture(scope="module")
def seen():
    """Where each colour lies in Oklab, for each kind of vision."""
    found = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page = browser.new_page()
        swatches = "".join(f'<div style="height: 10px; background: {colour}"></div>' for colour in COLOURS)
        page.set_content(f'<body style="margin: 0">{swatches}')
        session = page.context.new_cdp_session(page)
        for vision in ("none", "protanopia", "deuteranopia", "tritanopia"):
            session.send("Emulation.setEmulatedVisionDeficiency", {"type": vision})
            png = base64.b64encode(page.screenshot()).decode()
            found[vision] = dict(zip(COLOURS, page.evaluate(AS_OKLAB, [png, len(COLOURS)]), strict=True))
    return found


def test_the_simulation_changes_red_and_leaves_white(seen):
    assert seen["deuteranopia"]["#ffffff"] == pytest.approx([1, 0, 0], abs=0.01)
    assert dist(seen["none"][theme.RED], seen["deuteranopia"][theme.RED]) > LEAST_DISTANCE


@pytest.mark.parametrize("name", PALETTES)
def test_a_palettes_colours_differ_from_each_other_and_from_the_page(seen, name):
    close = [
        (vision, one, other, round(distance, 3))
        for vision, places in seen.items()
        for one, other in combinations([*PALETTES[name], "#ffffff"], 2)
        if (distance := dist(places[one], places[other])) < LEAST_DISTANCE
    ]
    assert close == []
