"""The graph tab, on real models and on broken ones."""

import io
import re
import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.graphs import chain, irregular, saved, write_hard_cases
from tests.support.processes import serving


@pytest.fixture(scope="module")
def models(recorded_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for form in ("torch-traced", "mindir"):
        (folder / form).symlink_to(recorded_models / form)
    write_hard_cases(folder / "hard")
    saved(folder / "hard" / "flat.onnx", irregular(20_000, has_scopes=False))
    saved(folder / "hard" / "over.onnx", irregular(20_001))
    with serving(folder, "--max-graph-node-size", 20_000) as server:
        yield server


def canvas(page):
    return page.get_by_role("application")


def expect_items(page, count):
    expect(canvas(page)).to_have_attribute("aria-label", re.compile(f"with {count} items"))


def selection(page):
    return canvas(page).get_by_role("status")


def details(page):
    return page.get_by_role("region", name="Details")


def reveal(page, query, name):
    page.get_by_role("searchbox").fill(query)
    page.get_by_role("region", name="Search nodes").get_by_title(name, exact=True).click()
    expect(details(page)).to_contain_text(name)


def download(page, kind):
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name=kind).click()
    return started.value.path().read_bytes()


def texts(page):
    drawing = ElementTree.fromstring(download(page, "SVG"))
    return [element.text for element in drawing.iterfind("{*}text")]


def open_resnet(page, models, query=""):
    page.goto(f"{models.url}/#/graph?graph.run=torch-traced/resnet{query}")
    expect_items(page, 13)


def press(page, *keys):
    for key in keys:
        canvas(page).press(key)


def test_a_box_opens_under_the_pointer_and_a_link_restores_it(page, new_page, models):
    open_resnet(page, models)
    expect(details(page)).to_contain_text("25.6 M")
    press(page, *["ArrowDown"] * 7)
    expect(selection(page)).to_have_text("layer2 Sequential · 42 nodes")
    before = selection(page).bounding_box()
    page.mouse.dblclick(before["x"] + 60, before["y"] + 12)
    expect_items(page, 15)
    after = selection(page).bounding_box()
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=0.5)
    assert after["height"] > 2 * before["height"]

    press(page, "ArrowDown", "ArrowDown")
    expect(selection(page)).to_have_text("Bottleneck 1 … 3 · 30 nodes")
    press(page, "Enter")
    expect_items(page, 18)
    page.get_by_role("button", name="Copy a link").click()
    other = new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect_items(other, 18)
    expect(selection(other)).to_have_text("Bottleneck 1 … 3 · 30 nodes")
    press(other, "Backspace")
    expect_items(other, 13)


def test_pan_zoom_fit_and_the_minimap(page, models):
    open_resnet(page, models)
    press(page, "ArrowDown", "0")
    fitted, minimap = selection(page).bounding_box(), page.get_by_role("img", name="Minimap")
    expect(minimap).to_have_count(0)
    page.mouse.move(200, 300)
    page.mouse.down()
    page.mouse.move(250, 330, steps=3)
    page.mouse.up()
    moved = selection(page).bounding_box()
    assert (moved["x"] - fitted["x"], moved["y"] - fitted["y"]) == pytest.approx((50, 30), abs=0.5)
    press(page, "+", "+", "+")
    assert selection(page).bounding_box()["width"] > 2 * fitted["width"]
    expect(selection(page)).not_to_be_in_viewport()
    minimap.click(position={"x": 22, "y": 4})
    expect(selection(page)).to_be_in_viewport()
    page.get_by_role("button", name="Fit").click()
    assert selection(page).bounding_box() == pytest.approx(fitted, abs=0.5)


def test_search_details_tracing_and_a_neighbourhood(page, models):
    open_resnet(page, models)
    reveal(page, "source:self.bn3(self.conv3(y))", "layer3/4/conv3/conv2d")
    expect(selection(page)).to_have_text("Conv2d conv3 · 1024×256×1×1")
    expect(selection(page)).to_be_in_viewport()
    for fact in ("float32[1, 1024, 14, 14]", "layer3.4.conv3.weight", "torch_models.py:", "262 k"):
        expect(details(page)).to_contain_text(fact)
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Trace outputs").click()
    expect(page.get_by_text("is fed by it")).to_be_visible()
    page.get_by_role("button", name="Only neighbours").click()
    expect_items(page, 5)
    details(page).get_by_title("layer3/4/bn3/batch_norm").click()
    expect(selection(page)).to_have_text("BatchNorm2d bn3 · 1024")
    page.get_by_role("button", name="Show the whole graph").click()
    expect_items(page, 30)


def test_an_overlay_and_downloads(page, models):
    open_resnet(page, models)
    page.get_by_label("Colour").select_option("parameters")
    expect(page.get_by_role("listitem").filter(has_text="Parameters")).to_contain_text("15 M")
    assert {"layer4", "15 M", "Parameters: 15 M", "1×2048×7×7"} <= set(texts(page))
    picture = Image.open(io.BytesIO(download(page, "PNG"))).convert("RGB")
    assert (241, 136, 73) in {color for _, color in picture.getcolors(1 << 20)}


def test_bookkeeping_precision_and_a_difference(page, models):
    page.goto(f"{models.url}/#/graph?graph.run=mindir/transformer-float16")
    page.get_by_role("button", name="Precision").click()
    listed = page.get_by_role("region", name="Precision")
    expect(listed).to_contain_text("24 operators compute in a lower precision")
    listed.get_by_role("button").first.click()
    expect(selection(page)).to_have_text("MatMul 256×64")
    expect(listed).to_contain_text("cast → float16")
    assert "Load" not in texts(page)
    page.get_by_role("button", name="Bookkeeping").click()
    expect(selection(page)).to_have_text("MatMul")
    assert "Load" in texts(page)

    page.goto(f"{models.url}/#/graph?graph.run=mindir/transformer")
    page.get_by_role("button", name="Compare with").click()
    page.get_by_label("mindir/transformer-float16/model.mindir").click()
    listed = page.get_by_role("region", name="Compare with")
    expect(listed).to_contain_text("12 removed")
    listed.get_by_role("button", name="Cast").first.click()
    expect(page.get_by_role("radio", name="The other")).to_be_checked()
    expect(selection(page)).to_have_text("Cast")
    expect(page.get_by_role("listitem").filter(has_text="removed")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("cycle", "Relu"),
        ("self-loop", "Add"),
        ("dangling", "Not defined"),
        ("nameless", "Neg"),
        ("duplicates", "same"),
        ("markup", "<b>Op</b>"),
    ],
)
def test_broken_graphs_give_a_picture(page, models, name, said):
    page.goto(
        f"{models.url}/#/graph?graph.run=hard&graph.name={name}.onnx&graph.open=x&graph.hops=1.5"
    )
    assert said in texts(page)


@pytest.mark.parametrize(
    ("name", "query", "node"),
    [
        ("deep", "name:^(s/){1000}n", "s/" * 1000 + "n"),
        ("tangle", "n2500", "n2500"),
        ("flat", "b1500_sum", "b1500_sum"),
    ],
    ids=["deep", "tangle", "flat"],
)
def test_any_node_of_a_hard_graph_can_be_revealed(page, models, name, query, node):
    page.goto(f"{models.url}/#/graph?graph.run=hard&graph.name={name}.onnx")
    reveal(page, query, node)
    expect(selection(page)).to_have_text(re.compile("^(Relu|Add) "))
    expect(selection(page)).to_be_in_viewport()


def test_graphs_that_cannot_be_shown_say_why(new_page, models):
    page = new_page(expected=["400"])
    page.goto(f"{models.url}/#/graph?graph.run=hard&graph.name=cut-off.onnx")
    expect(page.get_by_text("cut-off.onnx cannot be shown: it is cut off")).to_be_visible()
    page.get_by_role("button", name="Model").click()
    page.get_by_label("hard/over.onnx").click()
    expect(page.get_by_text("20,001 nodes, and the limit is 20,000")).to_be_visible()


def test_a_folder_of_models_opens_on_them_and_follows_them(page, tmp_path):
    saved(tmp_path / "runs" / "a.onnx", chain(["Relu"]))
    with serving(tmp_path / "runs") as server:
        page.goto(server.url)
        expect_items(page, 3)
        shutil.move(
            saved(tmp_path / "a.onnx", chain(["Relu", "Neg"])), tmp_path / "runs" / "a.onnx"
        )
        expect_items(page, 4)
        page.close()


def test_the_demos_graphs(page, demo):
    page.goto(demo.url)
    page.get_by_role("link", name="Graph").click()
    expect(details(page)).to_contain_text("MindSpore graph")
    page.get_by_role("button", name="Saved views").click()
    page.get_by_text("ResNet-50").click()
    expect_items(page, 12)
    assert {"layer1", "layer4", "conv1 · 64×3×7×7"} <= set(texts(page))
