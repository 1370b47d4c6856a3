"""The rankings and downloads of the Compare tab."""

import csv
import math

import pytest
from playwright.sync_api import expect

from tests.support.events import write_run
from tests.support.processes import serving

RESULTS = {"adam": 0.75, "lion": 0.875, "sgd": 0.5}
"""Three seeds of lion go NaN after their last evaluation."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for name, result in RESULTS.items():
        for seed in range(20):
            loss = [2, math.nan if name == "lion" and seed < 3 else 1]
            scalars = {"exact_match": [0.25, result], "zork": result, "loss": loss}
            write_run(folder / f"{name}{seed}", {"optimizer": name, "seed": seed}, **scalars)
    with serving(folder) as started:
        yield started


def saved(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the table").click()
    lines = started.value.path().read_text("utf-8-sig").splitlines()
    return started.value.suggested_filename, list(csv.DictReader(lines))


def show(page, panel):
    page.get_by_role("radio", name=panel, exact=True).click()


def test_groups_ranks_all_runs_after_a_tick(page, server):
    page.goto(f"{server.url}/#/compare?metric=best:exact_match")
    page.locator("tbody input:checked").first.click()
    page.wait_for_url("**run=**")
    page.goto(f"{page.url}&panel=groups&group=optimizer")
    expect(page.get_by_text("Runs: 60 · Groups: 3")).to_be_visible()
    rows = page.get_by_role("table", name="Groups").locator("tbody tr")
    expect(rows).to_contain_text(["best", "differs", "3 of 20 went NaN"])
    expect(page.get_by_role("radio", name="Higher is better")).to_be_checked()

    name, lines = saved(page)
    assert name == "groups.csv"
    assert [(line["group"], line["runs"], line["mean"], line["diverged"]) for line in lines] == [
        ("optimizer=adam", "20", "0.75", "0"),
        ("optimizer=sgd", "20", "0.5", "0"),
        ("optimizer=lion", "20", "0.875", "3"),
    ]
    assert "run=" not in page.get_by_role("link", name="groups’ curves").get_attribute("href")
    page.get_by_label("Only selected runs").check()
    expect(page.get_by_text("Runs: 19 ·")).to_be_visible()


def test_an_unknown_direction_is_asked_for(page, server):
    page.goto(f"{server.url}/#/compare?panel=groups&group=optimizer&metric=last:zork")
    expect(page.get_by_text("Which is better?")).to_be_visible()
    expect(page.get_by_text("not ranked")).to_have_count(2)
    best = page.get_by_role("row").filter(has=page.locator(".chip.good"))
    expect(best).to_have_count(0)
    for direction, name in (("Lower is better", "sgd"), ("Higher is better", "adam")):
        show(page, direction)
        expect(best).to_contain_text(name)
    show(page, "Importance")
    expect(page.get_by_role("radio", name="Higher is better")).to_be_checked()
    show(page, "Table")
    expect(page.get_by_role("columnheader", name="Best (max) zork")).to_be_visible()


def test_each_panel_saves_what_it_shows(page, server):
    page.goto(f"{server.url}/#/compare?panel=importance&metric=last:exact_match&all=1")
    name, lines = saved(page)
    assert (name, [line["parameter"] for line in lines]) == (
        "importance.csv",
        ["optimizer", "seed"],
    )
    show(page, "Side by side")
    name, lines = saved(page)
    optimizers = next(line for line in lines if line["column"] == "optimizer")
    assert (name, len(optimizers), optimizers["sgd19"]) == ("side-by-side.csv", 1 + 60, "sgd")
    show(page, "Table")
    name, lines = saved(page)
    assert (name, len(lines)) == ("runs.csv", 60)
    show(page, "Pipeline")
    expect(page.get_by_role("button", name="Download the table")).to_be_disabled()
