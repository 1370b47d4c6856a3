"""The palette, and the links from a view to its neighbours."""

import re

from playwright.sync_api import expect

from mindinsight.demo.recipes import DUMP
from tests.support.browser import card

DIVERGED = "sgd/diverges"


def go(page, text, option=None):
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Go to").fill(text)
    if option:
        page.get_by_role("option", name=option).first.click()
    else:
        page.keyboard.press("Enter")
    expect(page.get_by_role("listbox")).to_have_count(0)


def test_the_palette_reaches_a_run_a_tag_a_view_and_an_operator(page, demo):
    page.goto(demo.url)
    card(page, "loss/auto").wait_for()
    go(page, "diverges sgd")
    expect(page.get_by_text(re.compile(r"^1 of \d+ runs selected"))).to_be_visible()
    go(page, "activations/conv2")
    expect(page.get_by_role("dialog", name="activations/conv2")).to_be_visible()
    page.keyboard.press("Escape")
    go(page, "watchp")
    expect(page).to_have_url(re.compile("debug.view=watchpoints"))
    go(page, "head/MatMul", f"Debug · {DIVERGED}/{DUMP}")
    expect(card(page, "Call").get_by_role("heading")).to_have_text("head/MatMul")

    page.get_by_role("button", name="Ctrl+K").click()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", selected=True)).to_have_text("Histograms")
    page.keyboard.type("<no such thing>")
    expect(page.get_by_role("dialog")).to_contain_text("Nothing matches")


def test_a_late_setting_does_not_cancel_the_way_to_a_tab(page, demo):
    held = []
    page.route(re.compile(r"HardwareView.*\.js"), lambda route: held.append(route))
    page.goto(demo.url)
    card(page, "loss/auto").wait_for()
    page.get_by_role("link", name="Hardware").click()
    page.get_by_role("button", name="Log y").click()
    page.wait_for_timeout(500)
    [request] = held
    request.continue_()
    expect(page).to_have_url(re.compile("#/hardware"))


def test_from_a_nan_on_a_chart_to_the_line_and_the_node(page, demo):
    page.goto(f"{demo.url}/#/scalars?run={DIVERGED}")
    chart = card(page, "loss/auto").get_by_role("img")
    for link in ("Images", "Debug"):
        chart.press("End")
        chart.press("Enter")
        menu = page.get_by_role("dialog", name=re.compile("^Step"))
        step = menu.get_attribute("aria-label").split()[1]
        expect(menu.get_by_role("link", name="Debug")).to_contain_text("the nearest step is")
        menu.get_by_role("link", name=link).click()
        if link == "Images":
            expect(page).to_have_url(re.compile(f"/images.*step={step}"))
            page.go_back()
    expect(page.get_by_label("Source").first).to_contain_text("training.py")

    page.goto(
        f"{demo.url}/#/debug?debug.dump={DIVERGED}/{DUMP}&debug.view=inspect&debug.call=conv2/Conv2D"
    )
    page.get_by_role("link", name="Its node").click()
    expect(page.get_by_role("region", name="Details")).to_contain_text("conv2-Conv2d/Conv2D")
    page.get_by_role("link", name="Its tensors and source").click()
    expect(card(page, "Call").get_by_role("heading")).to_have_text("conv2/Conv2D")
