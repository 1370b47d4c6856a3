"""The page on files made to be awkward, and in awkward places."""

import math
import os
import re
import shutil
import threading
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

import mindinsight as mi
from mindinsight.core.settings import ServerSettings
from mindinsight.server.app import create_app
from mindinsight.store.store import unloaded_store
from tests.cli.test_reading_commands import NAMES
from tests.support.browser import act, card, chart_ranges, downloaded, drag
from tests.support.events import MINDSPORE, write_run
from tests.support.processes import checked, eventually, serving


def test_from_an_empty_folder_to_a_point_that_arrives(page, tmp_path):
    with serving(tmp_path) as server:
        page.goto(server.url)
        for text in (str(tmp_path), "*tfevents*", "mi.SummaryCollector("):
            expect(page.get_by_role("article")).to_contain_text(text)
        exec(
            page.locator("pre", has_text="SummaryRecord").inner_text(), {}
        )  # The page's own advice.
        expect(card(page, "loss").get_by_role("listitem")).to_have_text("first0.01")

        with mi.SummaryRecord(tmp_path / "first") as record:
            record.add_value("scalar", "loss", 42)
            record.add_value("text", "late", "a new kind")
            record.record(100)
            expect(card(page, "loss").get_by_role("listitem")).to_have_text("first42")
            expect(page.get_by_role("link", name="Text")).to_be_visible()
            expect(page.get_by_text("live", exact=True)).to_be_visible()
        expect(page.get_by_text("live", exact=True)).to_have_count(0)


def test_a_run_that_vanishes_and_a_server_that_comes_back(new_page, tmp_path):
    page = new_page(expected=["net::ERR_"])
    for name in "ab":
        path = MINDSPORE.write(tmp_path / name, [(1, 1.0)])
    with serving(tmp_path) as server:
        page.goto(server.url)
        legend = card(page, "loss").get_by_role("listitem")
        expect(legend).to_have_text(["a1", "b1"])
        colour = legend.last.locator("circle").get_attribute("fill")
        shutil.rmtree(tmp_path / "a")
        expect(legend).to_have_text(["b1"])
        checked("stop", "--port", server.port)
        expect(page.get_by_role("alert")).to_contain_text("No contact")
        MINDSPORE.append(path, [(2, 7.0)])
        checked("start", "--port", server.port, "--logdir", tmp_path)
        expect(legend).to_have_text(["b7"])
        page.reload()
        expect(legend.locator("circle")).to_have_attribute("fill", colour)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    MINDSPORE.write(folder / "odd", enumerate([1, math.nan, math.inf, -math.inf, 2]))
    MINDSPORE.write(folder / "flat", [(step, 1e-4) for step in range(50)])
    MINDSPORE.write(folder / "huge", [(-(2**40), -3e38), (2**62, 3e38)])
    damaged = MINDSPORE.write(folder / "damaged", [(1, 1.0)])
    damaged.write_bytes(damaged.read_bytes() + b"junk" * 9 + MINDSPORE.record(2, 1.0))
    for name in NAMES:
        MINDSPORE.write(folder / name, [(1, {name: 1.0}), (2, {name: 2.0})])
    with mi.SummaryRecord(folder / "spike") as record:
        record.add_value("text", "markup", "<img src=x onerror=alert(1)>")
        for step in range(100_000):
            record.add_value("scalar", "loss", 1000 if step == 54_321 else 1)
            record.record(step)
    with serving(folder) as server:
        yield server


def chart_of(page, server, run, query=""):
    page.goto(f"{server.url}/#/scalars?run={run}{query}")
    expect(card(page, "loss").get_by_role("img")).to_be_visible()
    return card(page, "loss")


def test_non_finite_values_get_three_different_marks(page, awkward):
    chart = chart_of(page, awkward, "odd")
    assert chart_ranges(chart) == pytest.approx([0, 4, 0.94, 2.06])
    paths = [
        path for path in ElementTree.fromstring(downloaded(page, chart, "SVG")) if path.get("d")
    ]
    crosses = [path for path in paths if path.get("stroke-width") == "1.75"]
    filled = [
        re.findall(r" ([\d.]+)", path.get("d")) for path in paths if path.get("fill") != "none"
    ]
    triangles = [corners for corners in filled if len(corners) == 3]
    assert len(crosses) == 1
    assert [float(tip) < float(base) for base, _, tip in triangles] == [True, False]


@pytest.mark.parametrize(
    ("run", "expected"),
    [("flat", [0, 49, 5e-5, 1.5e-4]), ("huge", [-(2**40), 2**62, -3.36e38, 3.36e38])],
)
def test_sensible_axes(page, awkward, run, expected):
    assert chart_ranges(chart_of(page, awkward, run, "&smooth=0.9")) == pytest.approx(
        expected, rel=1e-4
    )


def test_zooming_fetches_detail_and_never_loses_the_spike(page, awkward):
    chart = chart_of(page, awkward, "spike")
    surface, frame = chart.get_by_role("img"), (0.08, 0.97)
    for _ in range(5):
        low, high, _, top = chart_ranges(chart)
        assert top > 1000
        at = frame[0] + (54_321 - low) / (high - low) * (frame[1] - frame[0])
        with page.expect_response("**/api/scalars/chart") as answer:
            drag(page, surface, at - 0.12, at + 0.12)
    steps = answer.value.json()["lines"][0]["step"]
    assert steps == list(range(steps[0], steps[-1] + 1))
    assert 54_321 in steps


def test_awkward_names_list_plot_and_survive_a_link(page, new_page, awkward):
    page.goto(awkward.url)
    page.get_by_role("button", name="None").click()
    for name in NAMES:
        page.get_by_role("checkbox", name=name, exact=True).check()
        page.get_by_label("Filter tags").fill(name)
        expect(card(page, name).get_by_role("listitem")).to_have_text(f"{name}2")
        act(card(page, name), "Pin")
        page.get_by_role("button", name="Pinned", expanded=name == NAMES[0]).wait_for()
        if name == NAMES[0]:
            page.get_by_role("button", name="Pinned").click()
    page.get_by_role("button", name="Pinned").click()
    page.get_by_role("button", name="Copy a link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    other = new_page(viewport={"width": 2000, "height": 1400})
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(other.get_by_role("heading", level=3)).to_have_text([*NAMES, NAMES[-1]])
    expect(other.get_by_role("checkbox", checked=True)).to_have_count(len(NAMES))
    expect(other.locator("main canvas")).to_have_count(len(NAMES) + 1)


def test_recorded_markup_stays_text(page, awkward):
    page.goto(f"{awkward.url}/#/text")
    expect(page.locator("pre")).to_have_text("<img src=x onerror=alert(1)>")
    expect(page.locator("main img")).to_have_count(0)


def test_a_runs_diagnostics(page, awkward):
    page.goto(awkward.url)
    page.get_by_role("button", name="1 problem").click()
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile(r"Skipped 36 bytes.*_MS, byte 42")
    )


def test_a_mangled_link_still_shows_the_page(page, awkward):
    chart_of(
        page,
        awkward,
        "odd",
        "&run=gone&zoom=5~x&smooth=9&x=no&pin={&pin=[]&alert=[1]&full=7&details=gone",
    )


@contextmanager
def in_thread(application):
    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def test_the_page_works_while_runs_load(page, tmp_path, monkeypatch):
    monkeypatch.setattr("mindinsight.store.indexer._THREADS", 1)
    for age, name in enumerate("abc"):
        os.utime(MINDSPORE.write(tmp_path / name, [(1, 1.0)]), (0, 1000 - age))
    store = unloaded_store(tmp_path)
    with in_thread(create_app(store, ServerSettings(str(tmp_path), ""))) as url:
        with page.expect_response("**/api/tags"):
            page.goto(f"{url}/#/scalars?run=c")
        expect(page.get_by_text("0 of 3 runs read")).to_be_visible()
        expect(page.get_by_role("checkbox")).to_have_count(3)
        store.load()
        assert min(store.runs.values(), key=lambda run: run.revision).name == "c"
        expect(card(page, "loss").get_by_role("listitem")).to_have_text("c1")
        expect(page.get_by_role("progressbar")).to_have_count(0)
        page.close()


def proxy(server, keeps_prefix):
    rule = {"target": server.url, "remove_prefix": not keeps_prefix}
    forward = ProxyMiddleware(NotFound(), {"/tb/0/": rule})

    def application(environ, start_response):
        if environ["PATH_INFO"] == "/tb/0":  # Passed on as it is, without a redirect.
            environ["PATH_INFO"] += "/"
        return forward(environ, start_response)

    return in_thread(application)


@pytest.mark.parametrize("keeps_prefix", [True, False])
def test_behind_a_proxy(new_page, mindspore_runs, keeps_prefix):
    options = ["--url-path-prefix", "/tb/0"] * keeps_prefix
    with serving(mindspore_runs, *options) as server, proxy(server, keeps_prefix) as front:
        for path in ("/tb/0", "/tb/0/"):
            page = new_page()
            page.goto(front + path)
            expect(card(page, "loss/auto").locator("canvas")).to_be_visible()
            page.get_by_role("link", name="Images").click()
            expect(card(page, "seen · theirs")).to_contain_text("64 × 8")
            assert page.evaluate("[...document.fonts].map((font) => font.status)") == ["loaded"]
            page.close()


def test_a_browser_that_denies_its_storage(page, mindspore_runs):
    """As one does for a notebook's frame, if it blocks the cookies of other sites."""
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    with serving(mindspore_runs) as server:
        page.goto(server.url)
        expect(card(page, "loss/auto").locator("canvas")).to_be_visible()
        page.get_by_role("button", name="Dark theme").click()
        expect(page.locator("html")).to_have_class("dark")


def test_the_token_opens_the_page_and_stays_out_of_links(page, mindspore_runs):
    with serving(mindspore_runs, "--token", "secret") as server:
        page.goto(f"{server.url}/?token=secret")
        expect(card(page, "loss/auto").locator("canvas")).to_be_visible()
        assert "secret" not in page.url
        page.close()


def test_real_tensorboard_files(page, shared_data):
    with serving(shared_data / "tfevents") as server:
        page.goto(f"{server.url}/#/scalars?tags=Episode")
        long = card(page, "Train-Results/Episode-Rewards/rank_0")
        expect(long.get_by_role("listitem")).to_contain_text("−16.03")
        eventually(lambda: chart_ranges(long)[1] == pytest.approx(9_999_984, rel=1e-5))
        page.get_by_role("link", name="Histograms").click()
        expect(
            card(page, "attention_layer/U_a_0 · keras-2021/train").locator("canvas")
        ).to_be_visible()
        page.close()


def test_a_filter_narrows_the_list_whose_long_names_keep_their_ends(page, tmp_path):
    stem = "a_rather_long_name_that_no_list_has_room_for_seed"
    for seed in range(4):
        write_run(tmp_path / f"{stem}{seed}", {"seed": seed}, loss=[2, 1])
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/#/scalars?where=seed%3E1")
        runs = page.get_by_role("complementary", name="Runs")
        expect(runs.get_by_role("listitem")).to_have_count(2)
        expect(runs.get_by_role("listitem")).to_contain_text([f"{stem}2", f"{stem}3"])
        expect(runs.get_by_text("_seed3", exact=True)).to_be_in_viewport(ratio=1)
        runs.get_by_role("button", name="None").click()
        runs.get_by_role("button", name="These 2").click()
        expect(runs.get_by_text("2 of 4 runs selected")).to_be_visible()


def test_only_what_is_in_view_exists(page, tmp_path):
    for run in range(300):
        MINDSPORE.write(tmp_path / f"run{run}", [(1, 1.0)])
    MINDSPORE.write(tmp_path / "wide", [(1, {f"g/t{tag}": 1.0 for tag in range(3000)})], created=9)
    with serving(tmp_path) as server:
        page.goto(server.url)
        expect(page.get_by_text("20 of 301 runs selected")).to_be_visible()
        expect(card(page, "g/t0")).to_be_visible()
        page.locator("main .viewport").evaluate("view => view.scrollTo(0, view.scrollHeight)")
        expect(card(page, "g/t2999").locator("canvas")).to_be_visible()
        assert page.get_by_role("region").count() <= 10
        assert page.get_by_role("checkbox").count() <= 40
        page.close()
