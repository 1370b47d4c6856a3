"""The doctor in the page, and the report as a file."""

import math
import re

import pytest
from playwright.sync_api import expect

import mindinsight as mi
from tests.support.browser import card, chart_ranges, drag
from tests.support.curves import blown_up, falling, spiked, write
from tests.support.events import TENSORBOARD
from tests.support.processes import checked, eventually, serving

MARKUP = ["<img src=x onerror=alert(1)>", "<!--<script>", "a</script><script>alert(1)<b>"]
RECORD_NOTIFICATIONS = """
    window.told = []
    window.Notification = class {
        static permission = 'granted'
        static requestPermission = async () => 'granted'
        constructor(title) { told.push(title) }
    }"""


def test_the_home_page_tells_the_demos_story(page, demo):
    page.goto(demo.url)
    claims = card(page, "Findings").get_by_role("listitem")
    expect(claims.filter(has_text="made by")).to_be_visible(timeout=60_000)
    expect(card(page, "Findings")).to_contain_text("sgd/diverges")
    expect(claims.first).to_contain_text("A rising learning rate")

    def follow(words):
        claims.filter(has_text=words).first.get_by_role("link").click()

    follow("A rising learning rate")
    expect(page.get_by_role("dialog")).to_contain_text("learning_rate")
    page.go_back()
    follow("Growing weights")
    page.wait_for_url("**/histograms?**")
    expect(page.get_by_role("dialog")).to_contain_text("weight")
    page.go_back()
    follow("loss/auto becomes")
    expect(page.get_by_role("dialog")).to_contain_text("loss/auto")
    page.go_back()
    follow("made by")
    expect(page.get_by_label("Source").first).to_contain_text("self.")


@pytest.fixture
def runs(tmp_path, workspace):
    write(tmp_path / "runs/blown", **blown_up())
    write(tmp_path / "runs/spike", loss=spiked())
    write(tmp_path / "runs/sound", loss=falling())
    return tmp_path / "runs"


def test_dismissing_and_tuning(page, runs):
    with serving(runs) as server:
        page.goto(server.url)
        card(page, "loss").get_by_role("button", name="2 findings").click()
        expect(page.get_by_role("dialog")).to_contain_text("to 50 at step 300")
        page.keyboard.press("Escape")
        page.get_by_role("link", name="All findings").click()
        card(page, "blown").get_by_text("What would tell more").click()
        expect(card(page, "blown")).to_contain_text("mi.capture(")

        card(page, "spike").get_by_role("button", name="Dismiss").click()
        card(page, "spike").get_by_text("Dismissed: 1").click()
        assert mi.diagnose(runs, "spike").findings == []
        card(page, "spike").get_by_role("button", name="Show again").click()
        expect(card(page, "spike").get_by_role("button", name="Dismiss")).to_be_visible()

        page.get_by_role("button", name="Rules").click()
        limit = page.get_by_role("group", name="loss-spike").get_by_label("share")
        limit.fill("100")
        limit.press("Enter")
        page.keyboard.press("Escape")
        expect(card(page, "spike")).to_have_count(0)
        expect(card(page, "blown")).to_be_visible()


def test_a_new_finding_is_notified_once(page, runs):
    page.add_init_script(RECORD_NOTIFICATIONS)
    with serving(runs) as server:
        page.goto(f"{server.url}/#/doctor")
        expect(page.get_by_text("Runs examined: 3")).to_be_visible()
        page.get_by_role("button", name="Notify me").click()
        eventually(lambda: "mindinsight.told" in page.evaluate("Object.keys(localStorage).join()"))
        for name in ("sound", "spike"):
            TENSORBOARD.append(TENSORBOARD.path(runs / name), [(601, math.nan)])
            expect(card(page, name)).to_contain_text("NaN at step 601")
        told = eventually(lambda: len(own := page.evaluate("told")) > 1 and own)
        assert [title.partition(":")[0] for title in told] == ["sound", "spike"]


def opened(new_page, path):
    """With the list of all that it asks for."""
    page, requests = new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda _: pytest.fail("A name was run as a script."))
    page.goto(path.as_uri())
    return page, requests


def test_the_report_as_a_file(new_page, tmp_path):
    for name in MARKUP:
        write(tmp_path / "runs" / name, {"note": name}, loss=spiked())
    path = tmp_path / "report.html"
    checked("report", tmp_path / "runs", "-o", path, "--title", MARKUP[2])
    page, requests = opened(new_page, path)
    expect(page).to_have_title(f"{MARKUP[2]} · MindInsight")
    for name in MARKUP:
        expect(card(page, name)).to_contain_text("to 50 at step 300")
        expect(page.get_by_role("cell", name=name, exact=True)).to_have_count(2)

    card(page, MARKUP[0]).get_by_role("link").click()
    chart = card(page, "loss")
    expect(chart).to_be_in_viewport()
    assert chart_ranges(chart)[:2] == [1, 600]
    drag(page, chart.get_by_role("img"), 0.6, 0.9)
    low, high, _, top = chart_ranges(chart)
    assert (300 < low < high < 600, top < 1) == (True, True)
    assert requests == [path.as_uri()]


def test_a_report_of_the_current_view(page, new_page, runs, tmp_path):
    with serving(runs) as server:
        page.goto(f"{server.url}/#/scalars?run=blown&tags=lr&zoom=350~450")
        expect(card(page, "lr")).to_be_visible()
        with page.expect_download() as started:
            page.get_by_role("button", name="Report").click()
        started.value.save_as(tmp_path / "saved.html")
    report, _ = opened(new_page, tmp_path / "saved.html")
    expect(report.get_by_role("region")).to_have_text([re.compile("blown"), re.compile("^lr")])
    assert chart_ranges(card(report, "lr"))[:2] == [350, 450]
