import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mindinsight as mi
from mindinsight.demo.recipes import EXPLAINED
from tests.support.browser import card, downloaded, drag
from tests.support.explanation_logs import write_many
from tests.support.processes import ROOT, eventually, serving

LOADED = "images => images.length && images.every((one) => one.naturalWidth)"


def test_the_demos_gallery_and_scores(page, demo, demo_folder):
    log = mi.open(demo_folder / EXPLAINED[0]).runs["."].explanations()
    page.goto(f"{demo.url}/#/scalars")
    page.get_by_role("link", name="Explain").click()
    first = page.locator("tbody").first
    eventually(lambda: first.locator("img").evaluate_all(LOADED))
    expect(page.get_by_role("columnheader", name="GradCAM")).to_be_visible()
    page.get_by_role("slider", name="Overlay").fill("0.3")
    expect(first.locator("img.map").first).to_have_css("opacity", "0.3")
    page.get_by_role("radio", name="Uncertainty").click()
    most = log.select(order="uncertainty", descending=True)[0]
    first.get_by_role("button", name=f"Enlarge sample {most}").click()
    expect(page.get_by_role("dialog")).to_contain_text("Occlusion")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Scores").click()
    weights = {"ClassSensitivity": 3, "Localization/IoSR": 0}
    for name, weight in weights.items():
        page.get_by_role("slider", name=f"Weight of {name}").fill(str(weight))
    ranking = log.ranking(weights)
    rows = card(page, "Methods").locator("tbody tr")
    expect(rows.locator("td:nth-child(2)")).to_have_text([f"{one:.3f}" for one in ranking.values()])
    expect(rows.nth(list(ranking).index("Random"))).to_contain_text("A random map")

    page.get_by_role("link", name="Counterfactuals").click()
    [sample] = log.samples(log.select(with_counterfactuals=True)[:1])
    layers = card(page, f"Sample {sample.id}").get_by_role("img", name=re.compile("Layer"))
    expect(layers).to_have_count(sum(len(one.layers) for one in sample.counterfactuals))


def test_the_matrix_leads_to_its_samples_among_many(page, tmp_path):
    write_many(tmp_path, 3000, classes=100)
    with serving(tmp_path) as server:
        page.goto(server.url)
        expect(page.get_by_text("3,000 found")).to_be_visible()
        page.get_by_role("textbox", name="Page").fill("150")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Enlarge sample 2999")).to_be_attached()
        page.get_by_role("button", name="False negative").click()
        expect(page.get_by_role("button", name="Enlarge sample 10", exact=True)).to_be_attached()
        page.get_by_role("link", name="Confusion").click()
        expect(page.get_by_text("The 24 most confused of 100 classes")).to_be_visible()
        page.get_by_title("class 2 taken for class 3").click()
        expect(page.locator("tbody tr:first-child td:first-child")).to_have_text(
            ["20", "1,020", "2,020"]
        )


def test_a_log_of_mindspore_xai(page):
    with serving(ROOT / "tests/formats/stored/explanations-xai") as server:
        page.goto(f"{server.url}/#/explain?explain.label=1&explain.outcome=TN")
        expect(page.locator("tbody tr:first-child td:first-child")).to_have_text(["0", "3"])
        eventually(lambda: page.locator("tbody img").evaluate_all(LOADED))
        page.get_by_role("link", name="Counterfactuals").click()
        expect(page.locator("figcaption")).to_have_text(["25 % area 75.0 %", "13 % area 62.5 %"])


def test_the_demos_landscapes(page, demo, demo_folder):
    found = mi.open(demo_folder / EXPLAINED[0]).runs["."].landscapes["1-8"]
    page.goto(f"{demo.url}/#/landscape")
    own = card(page, f"Path 1–8 · {EXPLAINED[0]}")
    expect(card(page, f"Path 1–8 · {EXPLAINED[1]}")).to_be_visible()
    expect(own).to_contain_text(f"{100 * sum(found.explained):.1f} % of the variance")
    rows = list(csv.DictReader(io.StringIO(downloaded(page, own, "CSV").decode())))
    np.testing.assert_array_equal([float(row["loss"]) for row in rows], found.surface.z.ravel())
    page.get_by_role("button", name="Play the path").click()
    for epoch in (1, 8):
        expect(own).to_contain_text(f"Epoch {epoch}")
    pictures = set()
    for mode in ("Contours", "Heat map", "3-D"):
        page.get_by_role("radio", name=mode).click()
        pictures.add(downloaded(page, own, "SVG"))
    drag(page, own.get_by_role("img"), 0.3, 0.6)
    expect(page).to_have_url(re.compile("landscape.turn="))
    assert len({*pictures, downloaded(page, own, "SVG")}) == 4


def test_mindspores_own_landscape(page, shared_data):
    folder = shared_data / "mindspore-summary" / "landscape"
    losses = mi.open(folder).runs["."].landscapes["final"].surface.z
    with serving(folder) as server:
        page.goto(f"{server.url}/#/landscape")
        page.get_by_role("combobox").select_option("final")
        chart = card(page, "Around the end · .").get_by_role("img")
        chart.press("Home")
        shown = float(page.get_by_role("tooltip").locator("b").inner_text())
        assert shown in [pytest.approx(loss, rel=1e-4) for loss in losses[2:4, 0]]
