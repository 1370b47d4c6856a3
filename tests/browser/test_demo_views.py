"""Histograms, images, tensors and text, on the demo's real trainings."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mindinsight as mi
from tests.support.browser import MAIN_RUNS, act, card, downloaded, drag


@pytest.fixture
def cosine(demo, demo_folder):
    return mi.open(demo_folder).runs["adam/cosine"]


def test_histograms(page, demo, cosine):
    page.goto(f"{demo.url}/#/scalars?{MAIN_RUNS}")
    page.get_by_role("link", name="Histograms").click()
    weights = card(page, "conv1.weight/auto · adam/cosine")
    expect(weights).to_contain_text("24 of 201 steps")
    expect(card(page, "conv1.weight/auto · sgd/diverges")).to_contain_text("non-finite at")
    weights.get_by_role("img").hover(position={"x": 150, "y": 175})
    expect(page.get_by_role("tooltip")).to_contain_text("Step 400")

    page.get_by_role("radio", name="Percentiles").click()
    expect(weights).to_contain_text("120 of 201 steps")
    weights.get_by_role("img").press("End")
    *_, last = cosine.histograms("conv1.weight/auto")
    expect(page.get_by_role("tooltip").get_by_role("row").first).to_have_text(
        f"Max{last.value.statistics.max:.4g}"
    )
    drag(page, weights.get_by_role("img"), 0.3, 0.5)
    expect(weights).to_contain_text(re.compile(r"^\D+1\D+\d\d steps"))
    assert downloaded(page, weights, "CSV").startswith(b"step,wall_time,count,non_finite,mean,p0,")


def test_images(page, demo, cosine):
    page.goto(f"{demo.url}/#/images?run=adam/cosine&run=adam/resumed&image.tags=input")
    first, resumed = (
        card(page, f"input_data/auto · adam/{name}") for name in ("cosine", "resumed")
    )
    expect(resumed).to_contain_text(re.compile(r"Step 400\s*2 / 2"))
    resumed.get_by_role("button", name="Earlier entry").click()
    expect(resumed).to_contain_text("replaced after resume")

    page.get_by_role("slider", name="Step").fill("5")
    for one in (first, resumed):
        expect(one).to_contain_text(re.compile(r"Step 10\s*128 × 64"))
    [expected] = next(entry.value for entry in cosine.images("input_data/auto") if entry.step == 10)
    assert page.request.get(first.locator("img").get_attribute("src")).body() == expected.data

    page.get_by_role("slider", name="Brightness").fill("1.5")
    page.get_by_role("slider", name="Contrast").fill("0.5")
    act(first, "Full screen")
    expect(page).to_have_url(re.compile("image.full"))
    page.reload()
    expect(page.get_by_role("dialog").locator("img")).to_have_css(
        "filter", "brightness(1.5) contrast(0.5)"
    )
    expect(page.get_by_role("dialog")).to_contain_text("Step 10")


def test_tensors(new_page, demo, cosine):
    page = new_page(expected=["status of 400"])
    page.goto(f"{demo.url}/#/tensors?run=adam/cosine")
    first, *_, last = cosine.tensors("conv1/output")
    expect(page.get_by_text("float32 [2, 8, 16, 16]")).to_be_visible()
    expect(page.get_by_role("slider", name="Step")).to_have_value("19")
    expect(card(page, "Distribution over steps")).to_contain_text("20 steps")
    page.get_by_role("img", name="Heat map").hover(position={"x": 2, "y": 2})
    expect(page.get_by_role("tooltip")).to_contain_text("[0, 0]")
    shown = page.get_by_role("tooltip").inner_text().split()[-1].replace("−", "-")
    assert float(shown) == pytest.approx(last.value.values[0, 0, 0, 0], rel=1e-6)

    page.get_by_role("radio", name="Table").click()
    page.get_by_role("slider", name="Step").fill("0")
    page.get_by_role("textbox", name="Slice").fill("1, :, 3, 2:5")
    page.get_by_role("textbox", name="Slice").press("Enter")
    cells = card(page, "conv1/output").locator("tbody td")
    expect(cells).to_have_count(24)
    values = [float(title) for title in cells.evaluate_all("cells => cells.map((c) => c.title)")]
    np.testing.assert_array_equal(np.reshape(values, (8, 3)), first.value.values[1, :, 3, 2:5])
    expect(card(page, "Statistics").get_by_role("row", name="Elements")).to_have_text(
        "Elements244,096"
    )

    page.get_by_role("textbox", name="Slice").fill("7")
    page.get_by_role("textbox", name="Slice").press("Enter")
    expect(page.get_by_text("The index 7 is outside dimension 0, of size 2.")).to_be_visible()


def test_text(page, demo, cosine):
    page.goto(f"{demo.url}/#/text")
    texts = [entry.value for entry in cosine.texts("notes")]
    expect(card(page, "notes · adam/cosine").locator("pre")).to_have_text(texts[::-1])


@pytest.mark.parametrize(
    "view",
    [
        "scalars",
        "histograms",
        "images",
        "tensors",
        "text",
        "compare?panel=parallel",
        "tuning",
        "hardware",
    ],
)
def test_each_view_fits_and_loads_nothing_from_elsewhere(page, demo, view):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{demo.url}/#/{view}")
    expect(page.get_by_role("region").first).to_be_visible()
    expect(page.get_by_text("Loading…")).to_have_count(0)
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1280, 720]
    assert page.locator(".toolbar").bounding_box()["height"] < 50
    assert [url for url in requested if not url.startswith(demo.url)] == []
