"""The debug tab: on the demo's dump, on planted faults, and on a training that is running."""

import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from mindinsight.debugger import DumpAnalyzer
from tests.support.attached import attached, debugger
from tests.support.browser import card
from tests.support.dumps import write_dump
from tests.support.faults import batches, captured, line_of
from tests.support.processes import serving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    captured(folder / "a-log", "log", "torch", 1, tensors=True)
    captured(folder / "healthy", tensors=True)
    write_dump(folder / "named", {"Add.<img src=x onerror=alert(1)>": np.float32([np.nan])})
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder) as started:
        yield started


def current_line(page):
    return card(page, "Source").locator("[aria-current]")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_the_demos_diverging_run(page, demo):
    page.goto(f"{demo.url}/#/scalars")
    page.get_by_role("link", name="Debug").click()
    expect(card(page, "A non-finite value")).to_contain_text("Values have grown too large")
    expect(current_line(page)).to_contain_text("self.")
    expect(card(page, "Largest magnitudes that grew before it").get_by_role("img")).to_be_visible()


def test_from_a_dump_to_the_line_and_the_element(page, server):
    page.goto(server.url)
    origin = card(page, "A non-finite value")
    expect(origin).to_contain_text("The first Inf is from log")
    expect(current_line(page)).to_have_text(
        re.compile(rf"{line_of('log', 'torch')}\s+h = h \+ torch.log")
    )
    expect(current_line(page)).to_be_in_viewport()
    origin.get_by_role("link", name="Inspect").click()
    expect(card(page, "Graph")).to_contain_text("not finite")
    x = batches(1)[0][0]
    row, column = np.argwhere(x <= 0)[0]
    button(page, "First non-finite").click()
    expect(page.get_by_label("Slice")).to_have_value(f"{row}:, {column}:")
    expect(card(page, "Tensor").locator("tbody td").first).to_have_text("−∞")

    button(card(page, "Call"), "act/relu (2)").click()
    expect(card(page, "Call").get_by_role("heading")).to_have_text("act/relu (2)")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download as .npy").click()
    np.testing.assert_array_equal(np.load(io.BytesIO(started.value.path().read_bytes())), x.clip(0))


def test_from_a_line_to_its_calls_and_back(page, server):
    page.goto(f"{server.url}/#/debug?debug.dump=healthy&debug.view=inspect")
    card(page, "Source").get_by_role("button", name="scores = (h @ h.T)").click()
    calls = card(page, "Calls")
    expect(button(calls, "masked_fill not finite")).to_be_visible()
    expect(calls).not_to_contain_text("linear")
    calls.get_by_role("button", name="From faults.py").click()
    calls.get_by_role("searchbox").fill("last/lin")
    button(calls, "last/linear").click()
    expect(current_line(page)).to_contain_text("return self.last(h)")
    page.wait_for_url(re.compile("debug.call=last"))
    page.reload()
    expect(current_line(page)).to_contain_text("return self.last(h)")


def test_a_tensor_against_the_step_before(page, server, folder):
    page.goto(f"{server.url}/#/debug?debug.dump=healthy&debug.view=inspect&debug.call=last.bias")
    old, new = DumpAnalyzer(folder / "healthy").select_tensors(
        "^last.bias", True, iterations=[3, 4]
    )
    page.get_by_role("radio", name="Table").click()
    button(page, "Difference from the step before").click()
    digits = f"{abs(new.value()[0] - old.value()[0]):.3e}".replace(".", "")[:3]
    expect(card(page, "Tensor").locator("tbody td").first).to_contain_text(
        re.compile(r"\.?".join(digits))
    )
    for name, title in (
        ("Histogram", "Finite elements"),
        ("Over steps", "Finite elements in each step"),
    ):
        page.get_by_role("radio", name=name).click()
        expect(card(page, title).get_by_role("img")).to_be_visible()


def test_a_watchpoint_is_checked_saved_and_colours_the_graph(new_page, server):
    page = new_page(expected=["400"])
    page.goto(f"{server.url}/#/debug?debug.dump=healthy")
    expect(page.get_by_text("recommended watchpoints find nothing")).to_be_visible()
    page.get_by_role("link", name="Ranges").click()
    page.get_by_role("link", name="norm/layer_norm", exact=True).click()
    button(page, "Watch this call").click()
    button(page, "Save and check").click()
    expect(page.get_by_role("alert")).to_contain_text("needs one of")
    page.get_by_label("max >", exact=True).fill("1")
    button(page, "Save and check").click()
    hits = card(page, "Hits")
    expect(hits.locator("tbody tr")).to_have_count(4)
    page.wait_for_url(lambda url: "debug.watch=" not in url)
    page.reload()
    hits.get_by_role("link").first.click()
    expect(card(page, "Graph")).to_contain_text("watchpoint hit")
    page.get_by_role("link", name="Watchpoints").click()
    button(page, "Restore the recommended watchpoints").click()
    expect(hits.locator("tbody tr")).to_have_count(0)


def test_names_stay_text_in_chinese_too(new_page, server):
    page = new_page(locale="zh-CN")
    page.goto(f"{server.url}/#/debug?debug.dump=named")
    expect(page.get_by_role("heading", level=2)).to_have_text(
        "首个 NaN 来自 <img src=x onerror=alert(1)>"
    )


def test_pausing_inspecting_and_resuming_a_training(new_page, tmp_path, workspace):
    page = new_page(expected=["404"])  # A running training lets its tensors go.
    with debugger(tmp_path) as server, attached(server, tmp_path, 10**6) as process:
        page.goto(f"{server.url}/#/debug?debug.view=inspect")
        bar = card(page, "Training")
        state = bar.get_by_role("status")
        expect(state).to_have_text("Paused in step 1", timeout=60_000)
        button(bar, "Step").click()
        expect(state).to_have_text("Paused in step 2")
        button(card(page, "Call"), "Input 0").click()
        page.get_by_role("radio", name="Table").click()
        first = f"{batches(3)[2][0, 0, 0]:.5g}".replace("-", "−")
        expect(card(page, "Tensor").locator("tbody td").first).to_have_text(first)
        button(bar, "Run to call").click()
        expect(state).to_have_text("Paused in step 3")
        expect(bar.get_by_role("link")).to_have_text("After first/linear")

        button(bar, "Continue").click()
        expect(state).to_contain_text("Running")
        button(bar, "Pause").click()
        expect(state).to_contain_text("Paused")
        button(bar, "Threshold").click()
        page.get_by_label("Tag", exact=True).select_option("count")
        page.get_by_label("Value").fill("0")
        button(page, "Set").click()
        button(bar, "Continue").click()
        expect(bar).to_contain_text(re.compile(r"count was \d+ in step"))
        button(bar, "Terminate").click()
        button(page, "End it").click()
        expect(state).to_contain_text("Ended")
        assert process.wait(30) == 1
