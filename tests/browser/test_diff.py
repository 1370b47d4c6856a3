"""The accuracy tab's view of two runs' curves, settings and checkpoints."""

import pytest
import torch
from playwright.sync_api import expect

from tests.support.browser import card, drag
from tests.support.events import write_run
from tests.support.faults import batches, torch_training
from tests.support.processes import serving

MARKUP = "<img src=x onerror=alert(1)>"


def train_pair(folder):
    """In the port, a bias jumps before step 25."""
    for name in ("original", "port"):
        (network, train), losses = torch_training(), []
        for step, batch in enumerate(batches(60), 1):
            network.last.bias.data += name == "port" and step == 25
            losses.append(train(batch))
        write_run(folder / name, {"rate": 0.01, "note": MARKUP * (name == "port")}, loss=losses)
        torch.save(network.state_dict(), folder / name / "last.pt")
        lines = [f"step {step}: loss {x:.4f} cost={x:.3f}\n" for step, x in enumerate(losses, 1)]
        (folder / name / "train.log").write_text("".join(lines))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    train_pair(folder := tmp_path_factory.mktemp("runs"))
    with serving(folder) as started:
        yield started


def choose_file(page, side, name):
    page.get_by_role("group", name=side).get_by_role("button", name="From").click()
    page.get_by_role("dialog").get_by_text(name, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_from_the_curves_to_the_weight(new_page, server):
    page = new_page(expected=["400"])  # For a moment, a checkpoint stands against a run.
    page.goto(f"{server.url}/#/accuracy?accuracy.view=diff")
    parting = page.locator("dl > div", has_text="The curves part")
    expect(parting).to_contain_text("Step 25")
    expect(card(page, "Settings")).to_contain_text(MARKUP)

    drag(page, card(page, "loss").get_by_role("img"), 0.4, 0.7)
    page.wait_for_url("**zoom=2**")
    page.get_by_role("button", name="Reset zoom").click()
    page.get_by_role("button", name="Zoom to where they part").click()
    page.wait_for_url("**zoom=5~45**")
    page.get_by_role("radio", name="Absolute").click()
    expect(card(page, "Difference")).to_contain_text("at step 25")
    page.get_by_label("Tolerance").fill("500")
    page.keyboard.press("Enter")
    expect(parting).to_contain_text("Never")

    choose_file(page, "Target", "train.log")
    page.get_by_label("Pattern").fill(r"cost=(\S+)")
    page.keyboard.press("Enter")
    expect(card(page, r"cost=(\S+) · loss")).to_be_visible()

    choose_file(page, "Target", "last.pt")
    choose_file(page, "Golden", "last.pt")
    worst = card(page, "Tensors").locator("tbody tr").first
    expect(worst).to_contain_text("last.bias")
    page.wait_for_url("**goldenFile=last.pt**")
    page.reload()
    expect(worst).to_contain_text("Differs")


def test_seeds_graphs_and_dumps_in_the_demo(page, demo):
    def show(target, golden):
        sides = f"accuracy.targetRun={target}&accuracy.goldenRun={golden}"
        page.goto(f"{demo.url}/#/accuracy?accuracy.view=diff&{sides}")

    show("sweep/adam-0.0005/seed1", "sweep/adam-0.05/seed1")
    expect(card(page, "Against the seeds")).to_contain_text("Leaves the spread")
    show("adam/cosine", "sgd/constant")
    expect(page.get_by_role("row", name="ApplyMomentum").first).to_contain_text("Only in golden")
    expect(page.get_by_text("Target: a median step")).to_be_visible()
    show("transformer/port", "transformer/golden")
    expect(page.get_by_text("gelu gives another result")).to_be_visible(timeout=60_000)
