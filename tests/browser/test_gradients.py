"""The map of gradients: on msprobe's tables, on real trainings, and on one that is running."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, downloaded, drag
from tests.support.gradients import random_gradients, record_gradients, write_grad_tool
from tests.support.monitored import FAULT_STEP, train
from tests.support.processes import serving

VIEW = "#/accuracy?accuracy.view=gradients"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradients")
    train(folder / "faulty", variant="scaled-layer")
    train(folder / "healthy")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder) as started:
        yield started


def choose(page, label, name):
    page.get_by_role("button", name=re.compile(f"^{label} ")).click()
    page.get_by_role("dialog").get_by_text(name, exact=True).click()


def test_a_folder_of_msprobes_tables_opens_on_its_spike(page, shared_data):
    with serving(shared_data / "msprobe/gradient-monitor") as server:
        page.goto(server.url)
        finding = page.get_by_role("listitem").filter(has_text="A spike in all layers")
        expect(finding).to_contain_text("At step 3")
        finding.get_by_role("link").click()
        expect(card(page, "Norm")).to_contain_text("27412")


def test_from_a_finding_to_the_parameter_and_the_other_run(page, server):
    page.goto(f"{server.url}/{VIEW}")
    page.get_by_role("listitem").filter(has_text="A spike in a layer").get_by_role("link").click()
    expect(card(page, "Chosen parameter").get_by_role("heading").first).to_have_text("4.weight")
    expect(card(page, f"Gradient at step {FAULT_STEP}").get_by_role("img")).to_be_visible()

    choose(page, "Against", "healthy")
    expect(page.get_by_text(re.compile(r"100\.0\s% of the elements at the first"))).to_be_visible()
    expect(card(page, "Equal signs").get_by_role("img")).to_be_visible()
    rows = downloaded(page, card(page, "Direction similarity"), "CSV").decode().splitlines()
    cells = [row.split(",") for row in rows[1:]]
    assert min(int(step) for _, step, share in cells if float(share) < 1) == FAULT_STEP + 1

    choose(page, "Run", "healthy")
    expect(page.get_by_text("No rule found a fault.")).to_be_visible()


def test_zooming_and_picking_survive_a_reload(page, server):
    page.goto(f"{server.url}/{VIEW}&accuracy.figure=update_ratio")
    picture = card(page, "Update ratio").get_by_role("img")
    expect(card(page, "Update ratio")).not_to_contain_text("Loading")
    drag(page, picture, 0.5, 0.8)
    expect(page).to_have_url(re.compile(r"accuracy\.steps="))
    picture.click(position={"x": 400, "y": 30})
    expect(page).to_have_url(re.compile(r"accuracy\.parameter=0\.weight"))
    page.reload()
    expect(card(page, "Moments").get_by_role("img")).to_be_visible()
    expect(page.get_by_role("button", name="Reset zoom").first).to_be_visible()


@pytest.mark.parametrize("write", [write_grad_tool, record_gradients])
def test_from_an_empty_folder_to_one_that_grows(page, tmp_path, write):
    name = "<img src=x onerror=alert(1)>.weight"
    steps = random_gradients(5, [name, "b.weight"])
    steps[4][name] *= 500
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/{VIEW}")
        expect(page.get_by_text("with GradientMonitor(")).to_be_visible()
        write(tmp_path, steps[:4])
        expect(page.get_by_text("Recorded steps: 4.")).to_be_visible()
        write(tmp_path, steps)
        expect(page.get_by_role("listitem")).to_contain_text(f"the gradient of {name} jumps")
