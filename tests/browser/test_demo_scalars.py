"""The runs and the scalar charts, on the demo's real trainings."""

import csv
import io
import math
import re
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import mindinsight as mi
from tests.support.browser import MAIN_RUNS, act, card, chart_ranges, downloaded, drag
from tests.support.processes import eventually

RUNS = ["adam/cosine", "adam/live", "adam/resumed", "sgd/constant", "sgd/diverges"]


@pytest.fixture
def loss(page, demo):
    page.goto(f"{demo.url}/#/scalars?{MAIN_RUNS}")
    expect(card(page, "loss/auto").get_by_role("listitem")).to_have_count(5)
    return card(page, "loss/auto")


def listed_runs(page):
    return page.get_by_role("complementary").locator("label .name")


def test_one_run_is_still_training_and_one_has_diverged(page, loss):
    live = (
        page.get_by_role("complementary").get_by_role("listitem").filter(has=page.locator(".live"))
    )
    expect(live).to_have_text([re.compile("^adam/live")])
    latest = loss.get_by_role("listitem").filter(has_text="adam/live")
    expect(latest).not_to_have_text(latest.text_content())
    expect(loss.get_by_role("listitem").filter(has_text="sgd/diverges")).to_contain_text("NaN")
    expect(loss.get_by_text(re.compile(r"\d+ non-finite"))).to_be_visible()


def test_a_blow_up_does_not_flatten_the_other_runs_unless_asked(loss):
    assert chart_ranges(loss)[3] < 10
    loss.get_by_role("button", name="is off scale").click()
    eventually(lambda: chart_ranges(loss)[3] > 1000)


def test_searching_sorting_and_selecting_runs(page, loss):
    def colour():
        return (
            loss.get_by_role("listitem")
            .filter(has_text="sgd/constant")
            .locator("circle")
            .get_attribute("fill")
        )

    before = colour()
    expect(listed_runs(page).nth(2)).to_have_text(RUNS[2])
    page.get_by_label("Sort runs").select_option("newest")
    expect(listed_runs(page).first).to_have_text("adam/live")
    page.get_by_label("Sort runs").select_option("name")
    for query, found in [
        ("COS", RUNS[:1]),
        ("adam/*e", RUNS[:3]),
        ("^sgd|live$", [RUNS[1], *RUNS[3:]]),
    ]:
        page.get_by_label("Search runs").fill(query)
        expect(listed_runs(page)).to_have_text(found)
    page.get_by_label("Search runs").press("Enter")
    page.get_by_role("checkbox", name="adam/live").uncheck()
    expect(loss.get_by_role("listitem")).to_have_text([re.compile(run) for run in RUNS[3:]])
    page.reload()
    assert colour() == before
    page.get_by_label("Search runs").fill("")
    page.get_by_role("button", name="Lift the filter").click()
    page.get_by_role("button", name="All", exact=True).click()
    page.get_by_role("checkbox", name="adam/live").uncheck()
    expect(page.get_by_text("40 of 41 runs selected")).to_be_visible()
    page.get_by_role("button", name="None").click()
    expect(page.get_by_text("Select a run on the left.")).to_be_visible()


def test_the_tooltip_is_ranked_and_the_cursor_is_shared(page, loss, demo_folder):
    loss.get_by_role("img").hover(position={"x": 60, "y": 60})
    rows = page.get_by_role("tooltip").locator("tbody tr")
    expect(rows).to_have_count(5)
    shown = [[cell.strip() for cell in row.locator("td").all_text_contents()] for row in rows.all()]
    values = [float(value) for _, value, _, _ in shown]
    assert values == sorted(values, reverse=True)
    runs = mi.open(demo_folder).runs
    for name, value, step, _ in shown:
        points = runs[name].scalars("loss/auto")
        assert float(value) == pytest.approx(points.value[points.step == int(step)][0], rel=1e-4)
    expect(card(page, "learning_rate/auto").locator("line.cursor")).to_have_count(1)


def test_axes_and_zoom_by_pointer_and_keyboard(page, loss):
    drag(page, loss.get_by_role("img"), 0.2, 0.4)
    eventually(lambda: chart_ranges(loss)[0] > 20)
    zoomed = chart_ranges(loss)[:2]
    assert chart_ranges(card(page, "learning_rate/auto"))[:2] == zoomed
    loss.get_by_role("img").press("+")
    eventually(lambda: chart_ranges(loss)[1] < zoomed[1])
    loss.get_by_role("img").press("0")
    eventually(lambda: chart_ranges(loss)[0] == 1)

    page.get_by_role("button", name="Log y").click()
    eventually(lambda: chart_ranges(loss)[2] > 0)
    page.get_by_role("radio", name="Relative").click()
    eventually(lambda: 0 <= chart_ranges(loss)[0] != 1)
    page.get_by_role("radio", name="Wall time").click()
    eventually(lambda: chart_ranges(loss)[0] > 1e9)


def test_back_undoes_a_change(page, loss):
    drag(page, loss.get_by_role("img"), 0.2, 0.4)
    expect(page).to_have_url(re.compile("zoom="))
    page.go_back()
    eventually(lambda: chart_ranges(loss)[0] == 1)
    page.go_forward()
    eventually(lambda: chart_ranges(loss)[0] > 20)


def test_superseded_points_can_be_shown(page, demo):
    page.goto(f"{demo.url}/#/scalars?run=adam/resumed")
    loss = card(page, "loss/auto")
    loss.get_by_role("button", name="50 replaced after resume").click()
    expect(loss.get_by_role("button", name="with 50 replaced after resume")).to_be_visible()
    eventually(lambda: chart_ranges(loss)[:2] == [1, 252])


def test_a_copied_link_restores_the_view(page, new_page, loss):
    page.get_by_role("checkbox", name="adam/live").uncheck()
    page.get_by_label("Smoothing").fill("7")
    drag(page, loss.get_by_role("img"), 0.2, 0.5)
    act(loss, "Logarithmic scale")
    act(loss, "Thresholds")
    page.get_by_role("spinbutton").fill("50")
    page.get_by_role("button", name="Add").click()
    page.keyboard.press("Escape")
    act(loss, "Several tags on one chart")
    page.get_by_role("checkbox", name="eval/loss").check()
    page.get_by_role("button", name="Pin as one chart").click()
    page.get_by_label("Filter tags").first.fill("loss")
    act(card(page, "loss/auto"), "Pin")
    page.get_by_role("button", name="Copy a link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    other = new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(other.get_by_role("alert")).to_have_text("loss/auto > 50 in sgd/diverges")
    expect(other.get_by_role("checkbox", name="adam/live")).not_to_be_checked()
    expect(other.get_by_role("heading", level=2).first).to_have_text("Pinned2")
    combined = card(other, "loss/auto, eval/loss")
    expect(combined).to_have_class(re.compile("flagged"))
    assert chart_ranges(combined) == chart_ranges(card(page, "loss/auto, eval/loss"))
    eventually(lambda: other.locator("main").inner_text() == page.locator("main").inner_text())


def test_full_screen_has_the_figures(page, loss, demo_folder):
    act(loss, "Full screen")
    row = page.get_by_role("dialog").get_by_role("row").filter(has_text="sgd/diverges")
    values = mi.open(demo_folder).runs["sgd/diverges"].scalars("loss/auto").value
    expect(row.get_by_role("cell").nth(6)).to_have_text(
        str(sum(not math.isfinite(v) for v in values))
    )
    assert page.get_by_role("dialog").locator("canvas").bounding_box()["width"] > 1200
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_downloads(page, demo, demo_folder):
    page.goto(f"{demo.url}/#/scalars?run=adam/cosine")
    loss = card(page, "loss/auto")
    expect(loss.get_by_role("img")).to_be_visible()
    rows = list(csv.DictReader(io.StringIO(downloaded(page, loss, "CSV").decode())))
    expected = mi.open(demo_folder).runs["adam/cosine"].scalars("loss/auto").value
    assert [float(row["value"]) for row in rows] == expected.tolist()
    drawing = ElementTree.fromstring(downloaded(page, loss, "SVG"))
    assert {"loss/auto", "adam/cosine"} <= set(drawing.itertext())
    assert len(expected) in {path.get("d", "").count("L") + 1 for path in drawing}
    picture = Image.open(io.BytesIO(downloaded(page, loss, "PNG"))).convert("RGB")
    own = ImageColor.getrgb(loss.get_by_role("listitem").locator("circle").get_attribute("fill"))
    assert own in {colour for _, colour in picture.getcolors(1 << 20)}


def test_run_details(page, loss):
    row = page.get_by_role("complementary").get_by_role("listitem").first
    row.hover()
    row.get_by_role("button", name="Details").click()
    for text in ("MindSpore 2.", "CrossEntropyLoss", "every checksum is right"):
        expect(page.get_by_role("dialog")).to_contain_text(text)


def test_dark_and_chinese(page, new_page, loss, demo):
    def canvas_colour():
        return loss.locator("canvas").evaluate("c => c.toDataURL()")

    light = canvas_colour()
    page.get_by_role("button", name="Dark theme").click()
    eventually(lambda: canvas_colour() != light)
    page.get_by_role("button", name="切换到中文").click()
    page.reload()
    by_default = new_page(color_scheme="dark", locale="zh-CN")
    by_default.goto(demo.url)
    for one in (page, by_default):
        expect(one.get_by_role("link", name="标量")).to_be_visible()
        expect(one.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
