"""Comparing the runs of the demo's real sweep, its study, and the hardware."""

import csv
import io
import re
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

import mindinsight as mi
from tests.support import devices
from tests.support.browser import card, downloaded
from tests.support.processes import serving

SWEEP = 'name contains "sweep/"'
ACCURACY = "best:eval/accuracy"


@pytest.fixture
def experiment(demo, demo_folder):
    return mi.open(demo_folder)


def compare(page, server, query=""):
    page.goto(f"{server.url}/#/compare?where={quote(SWEEP)}&{query}")


def row_names(page):
    return page.get_by_role("table", name="Table").get_by_role("rowheader")


def headers(page):
    return page.get_by_role("table", name="Table").locator("thead .name")


def heading(page, column):
    return page.get_by_title(re.compile(f"^{column}\\n".replace("/", r"\/")))


def choose(page, column, action):
    heading(page, column).hover()
    page.get_by_role("button", name=f"Options for {column}", exact=True).click()
    page.get_by_role("menuitem", name=action).click()


def drag_between(page, target, start, end):
    """Between two points, each given as shares of the element's width and height."""
    box = target.bounding_box()
    for (x, y), then in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + box["width"] * x, box["y"] + box["height"] * y, steps=3)
        then()


def test_from_filter_to_brush_to_groups_to_a_view_that_survives_a_restart(
    new_page, experiment, demo_folder, workspace
):
    page = new_page(expected=["ERR_CONNECTION"])
    runs = experiment.table(f'{SWEEP} and optimizer == "Adam" and learning_rate > 0.001').runs

    def expect_the_groups(shown):
        legend = card(shown, "eval/accuracy").get_by_role("listitem")
        expect(legend).to_have_count(2)
        for item, rate in zip(legend.all(), ("0.005", "0.05")):
            own = [
                experiment.runs[run].scalars("eval/accuracy") for run in runs if f"-{rate}/" in run
            ]
            mean = np.mean([points.value[-1] for points in own])
            expect(item).to_have_text(f"learning_rate={rate} (3){mean:.4g}")

    with serving(demo_folder) as server:
        page.goto(f"{server.url}/#/compare")
        page.get_by_label("Filter runs").fill(f'{SWEEP} and optimizer == "Adam"')
        expect(page.get_by_text("9 of 41 runs, 9 selected")).to_be_visible()
        page.get_by_role("radio", name="Parallel").click()
        plot = page.get_by_role("img", name=f"9 runs: learning_rate, seed, {ACCURACY}")
        drag_between(page, plot, (0.155, 0.11), (0.155, 0.7))
        expect(row_names(page)).to_have_text(runs)
        assert len(runs) == 6

        page.get_by_role("link", name="Scalars").click()
        expect(card(page, "loss/auto").get_by_role("listitem")).to_have_count(6)
        page.get_by_role("button", name="Group", exact=True).click()
        page.get_by_role("checkbox", name="learning_rate", exact=True).check()
        page.keyboard.press("Escape")
        expect_the_groups(page)
        page.get_by_role("button", name="Saved views").click()
        page.get_by_label("Name this view").fill("Adam's <best> rates")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_role("link", name="Adam's <best> rates")).to_be_visible()
        page.close()

    with serving(demo_folder, "--read-only") as server:
        page = new_page()
        page.goto(server.url)
        page.get_by_role("button", name="Saved views").click()
        expect(page.get_by_text("This server is read-only.")).to_be_visible()
        page.get_by_role("link", name="Adam's <best> rates").click()
        expect_the_groups(page)
        table = downloaded(page, card(page, "eval/accuracy"), "CSV").decode()
        assert {row["count"] for row in csv.DictReader(io.StringIO(table))} == {"3"}
        page.close()


def test_sorting_pinning_hiding_and_downloading(page, demo, experiment):
    compare(page, demo, "differing=1")
    expect(headers(page).first).to_have_text("eval/accuracy")
    heading(page, ACCURACY).click()
    ranked = experiment.table(SWEEP, f"-{ACCURACY}").runs
    expect(row_names(page).first).to_have_text(ranked[0])
    expect(heading(page, "batch_size")).to_have_count(0)
    choose(page, "seed", "Pin")
    choose(page, "optimizer", "Hide")
    choose(page, ACCURACY, "Add the other scalars at its best step")
    expect(heading(page, "best_step:eval/accuracy")).to_be_attached()
    page.wait_for_url(re.compile("objective="))
    page.reload()
    expect(headers(page).first).to_have_text("seed")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the table").click()
    rows = list(csv.DictReader(io.StringIO(started.value.path().read_text())))
    assert [row["run"] for row in rows] == ranked
    assert ("at_best:eval/loss" in rows[0], "optimizer" in rows[0]) == (True, False)


def test_a_mistake_in_the_filter_is_marked_and_the_last_good_one_stays(new_page, demo):
    page = new_page(expected=["400"])
    compare(page, demo)
    expect(page.get_by_text("18 of 41 runs")).to_be_visible()
    page.get_by_label("Filter runs").fill(f"{SWEEP} and lerning_rate < 1")
    expect(page.get_by_role("alert").locator("mark")).to_have_text("lerning_rate")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'learning_rate'?")
    expect(page.get_by_text("18 of 41 runs")).to_be_visible()


def test_a_box_in_the_scatter_plot(page, demo, experiment):
    compare(page, demo, "panel=scatter&up=optimizer")
    plot = page.get_by_role("img", name="18 runs: learning_rate across, optimizer up")
    drag_between(page, plot, (0.75, 0.03), (0.999, 0.45))
    wanted = experiment.table(f'{SWEEP} and learning_rate == 0.05 and optimizer == "Momentum"')
    expect(row_names(page)).to_have_text(wanted.runs)
    assert b"Momentum</text>" in downloaded_svg(page)
    plot.click(position={"x": 300, "y": 120})
    expect(page.get_by_text("18 of 41 runs")).to_be_visible()


def downloaded_svg(page):
    page.get_by_role("button", name="Download", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name="SVG").click()
    return started.value.path().read_bytes()


def test_groups_and_importance(page, demo, experiment):
    compare(page, demo, "panel=groups&group=learning_rate")
    groups = experiment.table(SWEEP).groups("learning_rate", metric=ACCURACY)
    best = next(group for group in groups if group.score.is_best)
    rows = page.get_by_role("table", name="Groups").locator("tbody tr")
    expect(rows.first).to_have_text(re.compile(rf"{best.name}6\s*{best.score.mean:.4g}.*best"))
    expect(rows.last).to_contain_text(re.compile(r"learning_rate=0.0005.*differs"))

    page.get_by_role("radio", name="Importance").click()
    rows = page.get_by_role("table", name="Importance").get_by_role("rowheader")
    expect(rows.first).to_have_text("learning_rate")
    page.get_by_label("Filter runs").fill(f"{SWEEP} and seed == 1")
    expect(page.get_by_text("Too few runs to tell: 6 have this metric")).to_be_visible()
    rows.first.get_by_role("button").click()
    expect(page.get_by_role("img", name="6 runs: learning_rate across")).to_be_visible()


def test_side_by_side_and_the_pipeline(page, demo):
    page.goto(
        f"{demo.url}/#/compare?panel=side&run=sweep/adam-0.05/seed1&run=sweep/momentum-0.05/seed1"
    )
    different, same = (page.get_by_role("table").locator("tbody").nth(index) for index in (0, 1))
    expect(different.get_by_role("row").nth(1)).to_have_text(
        re.compile(r"optimizer\s*Adam\s*Momentum")
    )
    expect(same).to_contain_text("origin:packages.mindspore")
    page.get_by_role("radio", name="Pipeline").click()
    expect(page.locator(".diagram h3")).to_have_text(
        ["GeneratorDataset", "Map", "Normalize", "Batch"]
    )
    table = page.get_by_role("table", name="Table")
    expect(table.get_by_role("row", name="adam/cosine")).to_contain_text("GeneratorDataset → Batch")
    table.get_by_role("checkbox", name="adam/cosine").check()
    expect(page.locator(".diagram h3")).to_have_text(["GeneratorDataset", "Batch"])


def test_a_scalar_as_the_x_axis(page, demo):
    page.goto(f"{demo.url}/#/scalars?run=adam/cosine")
    page.get_by_role("button", name="A scalar as the x axis").click()
    page.get_by_role("radio", name="eval/accuracy").check()
    loss = card(page, "loss/auto")
    expect(loss.get_by_role("img")).to_have_accessible_name(
        re.compile(r"eval/accuracy from 0\.\d+ to")
    )
    expect(loss).to_contain_text("25 points without eval/accuracy")  # Those before step 50.


def test_names_notes_tags_colours_and_archiving(page, demo, demo_folder, workspace):
    name = "sweep/adam-0.05/seed1"
    with serving(demo_folder) as server:
        compare(page, server, f"details={name}")
        sheet = page.get_by_role("dialog")
        expect(sheet).to_contain_text(re.compile(r"Origin.*mindinsight demo.*Seed1"))
        sheet.get_by_label("Name").fill("<i>favourite</i>")
        sheet.get_by_label("Add a tag").fill("good, 基线")
        sheet.get_by_role("button", name="#882255").click()
        sheet.get_by_label("Note").fill("Typed, and never left")
        page.keyboard.press("Escape")
        row = page.get_by_role("row").filter(has_text="<i>favourite</i>")
        expect(row).to_contain_text("good基线")
        expect(row.get_by_role("checkbox")).to_have_css("color", "rgb(136, 34, 85)")

        page.get_by_label("Filter runs").fill('note contains "never left"')
        page.get_by_role("button", name="Edit the selected run").click()
        page.get_by_role("button", name="Archive").click()
        expect(page.get_by_text("0 of 40 runs")).to_be_visible()
        page.get_by_label("1 archived").check()
        expect(row).to_be_visible()
        page.close()
    said = mi.open(demo_folder).runs[name].annotation
    assert said == mi.Annotation(
        "<i>favourite</i>", "#882255", "Typed, and never left", ("good", "基线"), True
    )


def test_the_study(page, demo, experiment):
    [study] = experiment.studies
    page.goto(demo.url)
    page.get_by_role("link", name="Tuning").click()
    expect(page.get_by_text("12 of 12 trials")).to_be_visible()
    best = max(study.trials.values(), key=lambda trial: trial.value)
    expect(card(page, "Best so far")).to_contain_text(f"{best.value:.5g}#{best.number}")
    expect(page.get_by_role("table").get_by_role("rowheader")).to_have_count(12)
    page.get_by_role("link", name="Compare its runs").click()
    axes = re.compile("12 runs: ((learning_rate|momentum|width), ){3}trial:value")
    expect(page.get_by_role("img", name=axes)).to_be_visible()


def test_hardware_with_and_without_accelerators(page, demo, tmp_path):
    page.goto(f"{demo.url}/#/scalars?run=adam/live&tags=hardware/cpu")
    expect(card(page, "hardware/cpu_percent").get_by_role("img")).to_be_visible()
    page.get_by_role("link", name="Hardware").click()
    expect(card(page, "CPU (%)")).to_contain_text("All cores")
    card(page, "CPU by core").get_by_role("img").hover()
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile(r"Core \d+: \d+ %"))
    expect(page.get_by_text("NPU")).to_have_count(0)

    with serving(tmp_path / "no runs", env=devices.with_npu_smi(tmp_path)) as server:
        page.goto(f"{server.url}/#/hardware")
        expect(card(page, "NPU utilisation (%)").get_by_role("listitem")).to_have_text(
            ["NPU 287", "NPU 50"]
        )
        expect(page.get_by_text("NPU 5: Warning")).to_be_visible()
        page.close()
