"""The profile tab: on the demo's real trainings, on real traces of devices, and on broken ones."""

import csv
import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, downloaded, drag
from tests.support.processes import serving
from tests.support.traces import Trace, training

RESNET = "kineto/resnet50-workers0"
ASCEND = "ascend-pt/text-level1-2rank"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def real(shared_data):
    with serving(shared_data) as server:
        yield server


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    training().save(folder / "a" / "trace.json")
    training(product=70).save(folder / "b" / "trace.json")
    (folder / "empty.json").write_text('{"traceEvents": []}')
    odd = Trace().operator(MARKUP, 0, 5).operator("NAME", 6, 1).text().replace(b"NAME", b"\xff")
    (folder / "odd.json").write_bytes(odd)
    with serving(folder) as server:
        yield server


def visit(page, server, name, view="overview", **settings):
    query = {
        f"profile.{key}": value for key, value in {"name": name, "view": view, **settings}.items()
    }
    page.goto(f"{server.url}/#/profile?{urlencode(query)}")


def tile(page, label):
    return page.locator("dl.tiles > div").filter(has_text=label).locator("b")


def row(page, table, place=0):
    return card(page, table).locator("tbody tr").nth(place)


def cells(*texts):
    return re.compile(r"^\s*" + r"\s*".join(map(re.escape, texts)))


def timeline(page):
    return page.get_by_role("img", name="Timeline from")


def expect_window(page, start, end):
    expect(timeline(page)).to_have_attribute("aria-label", f"Timeline from {start} to {end}")


def aside(page):
    return page.get_by_role("complementary")


def test_the_demos_slow_loader_is_named(page, demo):
    page.goto(demo.url)
    page.get_by_role("button", name="Saved views").click()
    page.get_by_role("link", name="Why is this step slow?").click()
    finding = page.get_by_label("Findings").get_by_role("listitem").filter(has_text="Input-bound")
    expect(finding).to_contain_text("The bottleneck is Map 1")
    finding.get_by_role("link", name="Show").click()
    expect(row(page, "Dataset operators", 1)).to_have_text(cells("Map 1", "Bottleneck"))
    queues = downloaded(page, card(page, "Fill of each operator’s queue (%)"), "CSV").decode()
    assert {line["name"] for line in csv.DictReader(queues.splitlines())} == {
        "Batch 0",
        "Map 1",
        "Generator 2",
    }


def test_the_demos_modules_lead_to_the_graph(page, demo):
    visit(page, demo, "profiled/pytorch", "modules")
    card(page, "Flame graph").get_by_role("button", name="blocks.1-TransformerEncoderLayer").click()
    attention = card(page, "Modules").get_by_role("button", name="self_attn-MultiheadAttention")
    was_open = attention.get_attribute("aria-expanded")
    attention.click()
    page.wait_for_url(re.compile("toggled"))
    page.reload()
    expect(attention).not_to_have_attribute("aria-expanded", was_open)
    page.get_by_role("link", name="Show on the graph").click()
    expect(page.locator(".legend")).to_have_text(re.compile(r"Time in a step\s+0\s+[\d.]+ m?s"))


def test_an_overview_and_a_choice_of_steps(page, real):
    visit(page, real, RESNET)
    expect(tile(page, "Mean step")).to_have_text("178 ms")
    expect(tile(page, "SM efficiency")).to_have_text("54.7 %")
    expect(row(page, "Parts of a step", 2)).to_have_text(cells("Input", "59.3 ms", "33.4 %"))
    chart = card(page, "Where each step’s time goes").get_by_role("img")
    drag(page, chart, 0.3, 0.45)
    expect(page.get_by_label("First step")).to_have_value("6")
    expect(page.get_by_label("Last step")).to_have_value("7")
    page.get_by_label("Last step").fill("5")
    page.get_by_label("Last step").press("Enter")
    expect(tile(page, "Mean step")).to_have_text("188 ms")
    chart.click()
    expect(timeline(page)).to_be_visible()


def test_the_step_trace(page, real):
    visit(page, real, "mindspore-profiler/ascend-run1", "steps", steps="2~322")
    expect(tile(page, "Tail")).to_have_text("87.1 ms")
    page.get_by_role("button", name="All steps").click()
    card(page, "Steps").get_by_role("button", name="Duration").click()
    expect(row(page, "Steps")).to_have_text(cells("Step 1", "284 ms"))
    assert len(downloaded(page, card(page, "Step trace"), "CSV").splitlines()) == 1 + 322


def test_from_an_operator_to_its_kernels_and_back(page, real):
    visit(page, real, RESNET, "operators")
    page.get_by_role("searchbox").fill("convolution_backward_weight")
    expect(row(page, "Operators")).to_have_text(
        cells("aten::cudnn_convolution_backward_weight", "318", "142 ms")
    )
    row(page, "Operators").get_by_role("button").click()
    row(page, "Operators", 1).get_by_role("link", name="Kernels").click()
    expect(row(page, "Kernels")).to_contain_text("wgrad_alg0_engine")
    with page.expect_download() as started:
        page.get_by_role("link", name="CSV table").click()
    rows = csv.DictReader(started.value.path().read_text().splitlines())
    assert {one["operators"] for one in rows} == {"aten::cudnn_convolution_backward_weight"}
    row(page, "Kernels").get_by_role("button").click()
    page.get_by_role("link", name="Operator by shape").click()
    card(page, "Time against shape").get_by_role("img").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("aten::cudnn_convolution_backward_weight")


def test_matrix_units_and_counters(page, real):
    visit(page, real, RESNET)
    page.get_by_role("listitem").filter(has_text="Matrix units").get_by_role("link").click()
    expect(page.get_by_role("columnheader", name="Not on Tensor Cores")).to_be_visible()
    visit(page, real, ASCEND, "kernels", kernels="counters", search="Conv2D1")
    expect(row(page, "Kernels")).to_have_text(cells("Conv2D1", "312", "8.99e6", "162", "0.519"))


def test_memory_at_the_peak_and_at_a_click(page, made):
    visit(page, made, "a", "memory", steps="2~2", list="alive")
    expect(tile(page, "Peak allocated")).to_have_text("5.5 kB")
    expect(row(page, "Memory")).to_have_text(cells("aten::mm", "4 kB", "114 µs", "122 µs"))
    chart = card(page, "Memory over time").get_by_role("img")
    chart.click(position={"x": chart.bounding_box()["width"] * 0.9, "y": 50})
    expect(row(page, "Memory")).to_have_text(cells("aten::relu", "500 B"))
    page.get_by_role("button", name="Back to the peak").click()
    expect(card(page, "Memory").locator("tbody tr")).to_have_count(2)


def test_moving_about_the_timeline(page, made):
    visit(page, made, "a", "timeline", window="80000~160000")
    expect_window(page, "80 µs", "160 µs")
    page.keyboard.press("d")
    expect_window(page, "89.6 µs", "169.6 µs")
    page.keyboard.press("a")
    page.get_by_role("button", name="Zoom in").click()
    expect_window(page, "100 µs", "140 µs")
    page.keyboard.press("s")
    expect_window(page, "93 µs", "147 µs")
    page.keyboard.press("w")
    drag(page, timeline(page), 0.75, 0.25)
    expect(timeline(page)).to_have_attribute("aria-label", re.compile(r"from (119\.9|120)"))
    page.mouse.wheel(0, -100)
    expect(page.get_by_text("28.7 µs shown")).to_be_visible()
    page.keyboard.press("0")
    expect_window(page, "0", "240 µs")


def test_a_slice_a_range_the_path_and_the_gaps(page, made):
    visit(page, made, "a", "timeline", window="80000~160000")
    expect(timeline(page)).to_have_attribute("aria-busy", "false")
    timeline(page).click(position={"x": timeline(page).bounding_box()["width"] * 0.55, "y": 74})
    expect(aside(page).get_by_role("heading").first).to_have_text("sgemm")
    aside(page).get_by_role("button", name="aten::mm").click()
    expect(aside(page)).to_contain_text("Net_0/Linear_0")
    page.keyboard.down("Shift")
    drag(page, timeline(page), 0.4, 0.9)
    page.keyboard.up("Shift")
    expect(aside(page).get_by_role("button", name="sgemm")).to_have_text(
        cells("sgemm", "1×", "20 µs")
    )
    page.get_by_role("radio", name="Critical path").click()
    aside(page).get_by_role("combobox").select_option("3")
    expect_window(page, "160 µs", "240 µs")
    expect(aside(page).get_by_role("listitem").filter(has_text="Input")).to_contain_text("37.5 %")
    page.get_by_role("radio", name="Idle").click()
    aside(page).get_by_role("button", name="No batch").click()
    expect(page.get_by_role("status")).to_have_text("1 / 3")


def test_searching_a_real_timeline_and_exporting_it(page, real):
    visit(page, real, ASCEND, "timeline", toggled="HCCL")
    page.get_by_role("searchbox").fill("hcom_allReduce__586_3")
    page.get_by_role("searchbox").press("Enter")
    expect(aside(page).get_by_role("heading").first).to_contain_text("hcom_allReduce__586_3")
    expect(page.get_by_role("button", name="HCCL", exact=True)).to_have_attribute(
        "aria-expanded", "true"
    )
    with page.expect_download() as started:
        page.get_by_role("link", name="Perfetto").click()
    events = json.loads(started.value.path().read_text())["traceEvents"]
    assert sum(one.get("cat") == "kernel" for one in events) == 187


def test_back_leaves_a_findings_link_at_once(page, real):
    visit(page, real, ASCEND)
    page.get_by_role("listitem").filter(has_text="not overlapped").get_by_role("link").click()
    page.wait_for_url(re.compile("profile.slice"))
    page.go_back()
    expect(tile(page, "Mean step")).to_be_visible()


def test_a_difference(page, made):
    visit(page, made, "b", "difference")
    page.get_by_role("button", name="Baseline").click()
    page.get_by_role("radio", name="a", exact=True).click()
    expect(tile(page, "Change")).to_have_text("+50 µs")
    expect(row(page, "Own time in a mean step")).to_have_text(
        cells("aten::mm", "35 µs", "85 µs", "+50 µs")
    )


def test_a_folder_of_profiles_opens_on_them_and_says_what_is_wrong(new_page, made):
    page = new_page(expected=["404"])
    page.goto(made.url)
    expect(tile(page, "Mean step")).to_have_text("80 µs")
    visit(page, made, "empty.json")
    expect(page.get_by_text("empty.json cannot be shown: it holds no events.")).to_be_visible()
    visit(page, made, "gone")
    expect(page.get_by_text("There is no profile gone.")).to_be_visible()
    visit(page, made, "a", steps="7~9")
    expect(page.get_by_text("Its steps are 1 to 3.")).to_be_visible()
    visit(page, made, "odd.json", "operators")
    expect(row(page, "Operators")).to_contain_text(MARKUP)
    page.get_by_role("button", name="1 note").click()
    expect(page.get_by_text("1 event was not valid JSON, and repaired.")).to_be_visible()


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_view_fits_and_has_all_its_words(new_page, real, locale):
    page = new_page(locale=locale)
    visit(page, real, ASCEND, baseline=RESNET)
    links = page.locator(".toolbar nav a")
    expect(links).to_have_count(9)
    for link in links.all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect(page.locator("main canvas, main table").first).to_be_visible()
        assert not re.search(
            r"\b(profile\w*|parts|rules|memory|input)\.[a-z]", page.inner_text("main")
        )
        assert page.evaluate("document.documentElement.scrollWidth") == 1280
