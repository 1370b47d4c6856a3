"""The page on steps that repeat, on resumes, and on folders with several trainings."""

import math

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, chart_ranges
from tests.support.launches import curve, launch
from tests.support.processes import eventually, serving


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    base = tmp_path_factory.mktemp("steps")
    launch(base / "stepless", [(0, math.nan if i == 40 else 100.0 - i) for i in range(100)])
    launch(base / "several", [(step, step + extra) for step in range(10) for extra in (0.0, 9.0)])
    launch(base / "result", [*curve(range(1, 101)), (0, 5.0)])
    launch(base / "resumed", [*curve(range(140)), *curve(range(140, 150), math.nan)])
    launch(base / "resumed", curve(range(100, 120)), at=100)
    launch(base / "again", curve(range(3000), 1.0))
    for rank in (0, 1):
        launch(base / "ranks", curve(range(50), math.nan if rank else 1.0), suffix=f".{rank}")
    return base


@pytest.fixture(scope="module")
def server(base):
    with serving(base) as running:
        yield running


@pytest.mark.parametrize(
    ("run", "remarks", "last_step", "least_top"),
    [
        ("stepless", ["in write order", "1 non-finite"], 99, 100),
        ("several", ["mean and range"], 9, 18),
        ("result", ["1 separate result"], 100, 5),
        ("resumed", ["50 replaced after resume", "10 non-finite before a resume"], 149, 1),
    ],
)
def test_a_chart_says_how_it_draws(page, server, run, remarks, last_step, least_top):
    page.goto(f"{server.url}/#/scalars?run={run}")
    loss = card(page, "loss")
    for remark in remarks:
        expect(loss.get_by_text(remark, exact=True)).to_be_visible()
    first, last, _, top = chart_ranges(loss)
    assert (first, last, top >= least_top) == (0, last_step, True)


def test_each_value_of_a_step_is_a_click_away(page, server):
    page.goto(f"{server.url}/#/scalars?run=several")
    loss = card(page, "loss")
    loss.get_by_role("img").hover()
    expect(page.get_by_role("cell", name="4 … 13")).to_be_visible()
    loss.get_by_role("button", name="mean and range").click()
    eventually(lambda: chart_ranges(loss)[:2] == [1, 20])


def test_a_relaunch_appears_beside_the_finished_training_which_keeps_its_note(page, server, base):
    page.goto(f"{server.url}/#/scalars?details=again")
    page.get_by_label("Note", exact=True).fill("the long one")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    launch(base / "again", curve(range(3), 2.0), at=1000)
    expect(page.get_by_text("Saved for again@20231114-221320")).to_be_visible()
    page.get_by_label("Note", exact=True).blur()
    expect(page.get_by_label("Note", exact=True)).to_have_value("")
    page.goto(f"{server.url}/#/scalars?details=again@20231114-221320")
    expect(page.get_by_label("Note", exact=True)).to_have_value("the long one")


def test_writers_at_once_are_runs_with_a_note(page, server):
    page.goto(f"{server.url}/#/scalars?details=ranks")
    expect(page.get_by_role("dialog")).to_contain_text("2 writers recorded the same tags")
    expect(page.get_by_role("dialog")).to_contain_text("loss becomes NaN at step 0")
