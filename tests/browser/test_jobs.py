"""The views of a job: the demo's real one, simulated ones, and other people's."""

import csv
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.test_profiles import aside, cells, row, tile
from tests.support.browser import card, downloaded, drag
from tests.support.jobs import save_ranks
from tests.support.processes import serving
from tests.support.simulator import Fault, Plan, Simulation
from tests.support.strategies import write_strategies

HEAT = "Ranks and steps"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    Simulation(Plan(125, 8, steps=3, fault=Fault(613, "device", 0.2))).save(folder / "large")
    link = Fault(6, "link", 3)
    Simulation(Plan(4, 1, 4, batches=4, skew=2e7, fault=link)).save(folder / "pipeline")
    save_ranks(folder / "a-few", {0: 20_000, 1: 30_000, 2: 20_000, 4: 20_000}, steps=4)
    write_strategies(folder / "strategy")
    with serving(folder) as server:
        yield server


def visit(page, server, job, view="overview"):
    page.goto(f"{server.url}/#/profile?{urlencode({'profile.job': job, 'profile.view': view})}")


def point(page, region, x, y):
    """At shares of a chart's size."""
    (chart := region.get_by_role("img")).scroll_into_view_if_needed()
    box = chart.bounding_box()
    page.mouse.move(box["x"] + box["width"] * x, box["y"] + box["height"] * y)


def test_the_demos_slow_rank_is_named(page, demo):
    page.goto(demo.url)
    page.get_by_role("button", name="Saved views").click()
    page.get_by_role("link", name="Which rank is slow?").click()
    finding = page.get_by_label("Findings").get_by_role("listitem").first
    expect(finding).to_contain_text(re.compile("Rank 2 holds the job up .* longer for its input"))
    page.get_by_role("link", name="In one timeline").click()
    expect(page.get_by_role("button", name=re.compile("^Rank 2 · "))).not_to_have_count(0)
    page.get_by_role("searchbox").fill("gloo:all_reduce")
    page.get_by_role("searchbox").press("Enter")
    expect(aside(page)).to_contain_text(re.compile(r"Track\s*Rank \d"))


def test_from_a_cell_to_its_rank_and_back(page, made):
    page.goto(f"{made.url}/#/profile")
    expect(tile(page, "Missing")).to_have_text("3")
    expect(tile(page, "Without rank 1")).to_have_text("21 ms")
    card(page, HEAT).get_by_role("radio", name="Waiting").click()
    point(page, card(page, HEAT), 0.65, 0.1)
    expect(page.get_by_text("Rank 2 · Step 1: 10 ms")).to_be_visible()
    lines = list(csv.reader(downloaded(page, card(page, HEAT), "CSV").decode().splitlines()))
    assert [line[:2] for line in lines[1:3]] == [["0", "10000000"], ["1", "0"]]
    point(page, card(page, HEAT), 0.4, 0.35)
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url(re.compile(r"(?=.*rank1\.json)(?=.*steps=2~2)"))
    expect(row(page, "Parts of a step")).to_have_text(cells("Compute", "30 ms"))
    page.get_by_role("link", name="Job", exact=True).click()
    expect(tile(page, "Ranks")).to_have_text("4")


def test_one_rank_among_a_thousand_can_be_hit(page, made):
    visit(page, made, "large")
    expect(tile(page, "Ranks")).to_have_text("1,000", timeout=90_000)
    chain = page.get_by_label("How the waiting leads to rank 613")
    expect(chain).to_contain_text(re.compile(r"in allreduce \[608–615\] for\s*Rank 613"))
    drag(page, card(page, HEAT).get_by_role("img"), 0.6, 0.65)
    page.wait_for_url(re.compile("profile.window"))
    first, last = (
        round(float(end)) for end in re.findall(r"window=([\d.]+)\D+([\d.]+)", page.url)[0]
    )
    assert first < 613 < last < first + 70


def test_communication_execution_and_clocks(page, made):
    visit(page, made, "pipeline", "communication")
    expect(row(page, "Collectives")).to_contain_text("send")
    page.get_by_role("radio", name="Groups").click()
    expect(row(page, "Groups", 1)).to_have_text(re.compile(r"\[4–7\].*4×"))
    page.get_by_role("radio", name="Links").click()
    expect(card(page, "Links").locator("tbody tr").filter(has_text="✓")).to_have_count(4)
    matrix = downloaded(page, card(page, "Bandwidth of each link"), "SVG").decode()
    assert "From 15" in matrix
    page.get_by_role("link", name="Execution").click()
    expect(row(page, "Pipeline stages", 3)).to_have_text(cells("3", "12–15"))
    point(page, card(page, "Execution across ranks"), 0.15, 0.88)
    expect(page.get_by_text("Stage 3 · Rank 15")).to_be_visible()
    page.get_by_role("link", name="Clocks").click()
    ahead = [Plan(skew=2e7).clock(rank)[0] / 1e6 for rank in (0, 1)]
    expect(row(page, "Clocks", 1)).to_contain_text(f"{abs(ahead[1] - ahead[0]):.6f}"[:5])


def test_ranks_are_added_to_the_timeline(page, made):
    visit(page, made, "a-few", "timeline")
    page.get_by_role("button", name="Ranks", exact=True).click()
    page.get_by_role("checkbox", name="4").check()
    page.keyboard.press("Escape")
    groups = page.get_by_role("button", name=re.compile("^Rank 4 · "))
    expect(groups.first).to_have_attribute("aria-expanded", "true")
    expect(groups.last).to_have_attribute("aria-expanded", "false")


def test_a_strategy_on_the_graph(page, made):
    page.goto(f"{made.url}/#/graph?graph.run=strategy&graph.name=parallel_strategy_*.json")
    expect(page.locator(".legend")).to_contain_text(
        re.compile("Redistribution.*Communication.*Sharded", re.S)
    )
