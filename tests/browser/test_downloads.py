"""A download holds what its name says, and not only what is on the screen."""

import codecs
import csv
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import mindinsight as mi
from tests.server.test_downloads import SQUARE
from tests.server.test_dump_routes import LARGE
from tests.support.browser import card, downloaded
from tests.support.dumps import write_dump
from tests.support.events import write_run
from tests.support.gradients import write_norms
from tests.support.processes import serving
from tests.support.traces import Trace


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    with mi.SummaryRecord(folder / "run") as record:
        record.add_value("tensor", "weight", SQUARE)
        record.record(1)
        for step in range(200):
            record.add_value("histogram", "bias", np.float32([step]))
            record.record(step + 2)
    for name in ("target", "golden"):
        write_run(folder / name, loss=list(range(8000, 0, -1)))
    write_dump(folder / "square", {"Add.add": SQUARE})
    write_dump(folder / "hits", {f"Add.层{number}": np.float32([2]) for number in range(640)})
    write_norms(folder / "norms", {name: list(range(1, 1001)) for name in "ab"})
    trace = Trace()
    trace.range("outer", 0, 25_000)
    for number in range(2500):
        trace.operator(f"aten::算子{number}", 10 * number, 5, shapes=[[number + 1]])
        trace.memory(10 * number + 1, 8, 8 * number + 8, 8 * number + 8, 1 << 20)
    trace.save(folder / "profile/trace.json")
    with serving(folder, "--workspace", tmp_path_factory.mktemp("workspace")) as started:
        yield started


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:]


def table_of(page, region):
    with page.expect_download() as started:
        region.get_by_label("CSV table").click()
    return started.value.path().read_bytes()


def test_a_tensor_of_which_the_table_has_a_corner(page, server):
    page.goto(f"{server.url}/#/tensors?display=table")
    rows = rows_of(downloaded(page, card(page, "weight"), "CSV"))
    np.testing.assert_array_equal(np.array(rows, float)[:, 1:], SQUARE)
    width, height = Image.open(io.BytesIO(downloaded(page, card(page, "weight"), "PNG"))).size
    assert width == height


def test_a_slice_in_the_debugger(page, server):
    page.goto(f"{server.url}/#/debug?debug.dump=square&debug.view=inspect&debug.call=add")
    page.get_by_role("radio", name="Table").click()
    page.get_by_label("Slice").fill("1:, :")
    page.get_by_label("Slice").press("Enter")
    rows = rows_of(table_of(page, card(page, "Tensor")))
    np.testing.assert_array_equal(np.array(rows, float)[:, 1:], SQUARE[1:])


def test_all_hits_with_chinese_names(page, server):
    server.json("/api/watchpoints/save", {"watchpoints": [LARGE]})
    page.goto(f"{server.url}/#/debug?debug.dump=hits&debug.view=watchpoints")
    expect(card(page, "Hits")).to_contain_text("500 of 640")
    content = table_of(page, card(page, "Hits"))
    assert content.startswith(codecs.BOM_UTF8 + b"name,")
    assert [row[0] for row in rows_of(content)] == [f"层{number}" for number in range(640)]


def test_a_histogram_and_a_difference(page, server):
    page.goto(f"{server.url}/#/histograms")
    expect(card(page, "bias · run").get_by_role("img")).to_be_visible()
    assert len(rows_of(downloaded(page, card(page, "bias · run"), "CSV"))) == 200
    sides = "accuracy.targetRun=target&accuracy.goldenRun=golden"
    page.goto(f"{server.url}/#/accuracy?accuracy.view=diff&{sides}")
    assert len(rows_of(downloaded(page, card(page, "loss"), "CSV"))) == 8000


def test_gradients(page, server):
    page.goto(f"{server.url}/#/accuracy?accuracy.view=gradients&accuracy.parameter=a")
    for title, count in (("Gradient norm", 2000), ("Norm", 1000)):
        expect(card(page, title).get_by_role("img")).to_be_visible()
        assert len(rows_of(downloaded(page, card(page, title), "CSV"))) == count


def test_a_profile(page, server):
    page.goto(f"{server.url}/#/profile?profile.view=memory")
    assert len(rows_of(table_of(page, card(page, "Memory")))) == 2500
    samples = rows_of(downloaded(page, page.locator(".chart").first, "CSV"))
    assert {float(size) for _, _, size in samples} >= set(range(8, 20_001, 8))

    page.goto(f"{server.url}/#/profile?profile.view=operators&profile.by=shape")
    assert len(rows_of(downloaded(page, page.locator(".chart").first, "CSV"))) == 2500
    assert table_of(page, card(page, "Operators")).startswith(codecs.BOM_UTF8)

    page.goto(f"{server.url}/#/profile?profile.view=modules")
    card(page, "Modules").get_by_role("button", name="outer").click()
    expect(card(page, "Modules").locator("tbody tr")).to_have_count(1)
    assert len(rows_of(table_of(page, card(page, "Modules")))) == 1 + 2500
