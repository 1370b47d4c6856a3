"""The accuracy tab's comparison of two dumps."""

import csv
import io

from playwright.sync_api import expect

from tests.support.browser import card
from tests.support.processes import serving


def test_the_demos_port(page, demo):
    page.goto(f"{demo.url}/#/scalars")
    page.get_by_role("link", name="Accuracy").click()
    verdict = card(page, "Verdict")
    expect(verdict.get_by_role("heading")).to_have_text("They first differ at blocks.0.act/gelu")
    expect(card(page, "Relative error along the step").get_by_role("img")).to_be_visible()
    page.get_by_role("radio", name="Errors").click()
    expect(card(page, "Calls").locator("tbody tr").first).to_contain_text("makes an error")

    page.get_by_role("button", name="Download", exact=True).first.click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name="CSV table").click()
    rows = csv.DictReader(io.StringIO(started.value.path().read_text()))
    made = next(row for row in rows if row["Verdict"] == "makes")
    assert (made["NPU Name"], made["Result"]) == ("blocks.0.act/gelu.output.0", "pass")

    verdict.get_by_role("link", name="Inspect").click()
    lines = page.get_by_role("region", name="Source").locator("[aria-current]")
    expect(lines).to_contain_text(["self.act(", "nn.functional.gelu("])
    page.get_by_role("radio", name="Table").click()
    cells = [card(page, name).locator("tbody td").first for name in ("Target", "Golden")]
    gap = card(page, "Target − golden").locator("tbody td").first
    target, golden, difference = (
        float(one.inner_text().replace("−", "-")) for one in (*cells, gap)
    )
    assert 0 < abs(difference) < 5e-4  # The approximation of GELU is never further off.
    assert abs(target - golden - difference) < 2e-3

    page.get_by_role("link", name="Graphs", exact=True).click()
    for name in ("Target", "Golden"):
        expect(card(page, name)).to_contain_text("makes an error")


def test_rounding_is_the_same(page, shared_data):
    with serving(shared_data / "msprobe") as server:
        chosen = "accuracy.target=rounding-only/other&accuracy.golden=rounding-only/good"
        page.goto(f"{server.url}/#/accuracy?{chosen}")
        expect(card(page, "Verdict")).to_contain_text("no more than rounding")
        page.get_by_role("button", name="Swap the two").click()
        expect(page.get_by_role("button", name="Target")).to_contain_text("rounding-only/good")
        page.get_by_role("link", name="Tensors and source").click()
        expect(page.get_by_text("Capture with tensors=True")).to_be_visible()
