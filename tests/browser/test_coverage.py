"""The page says what the doctor and a difference did not cover."""

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import card
from tests.support.curves import falling, write
from tests.support.processes import serving


def test_the_doctor_gives_no_all_clear_without_evidence(page, tmp_path):
    write(tmp_path / "bare", {"rate": 0.1})
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/#/doctor")
        expect(page.get_by_text("Nothing was examined")).to_be_visible()
        write(tmp_path / "sound", loss=falling())
        expect(page.get_by_text("No findings, but not everything was examined.")).to_be_visible()
        expect(page.get_by_text("Runs examined: 1 of 2")).to_be_visible()
        expect(card(page, "Not examined")).to_contain_text("bare")
        page.get_by_text("Rules without data").click()
        expect(page.get_by_role("row", name="Overfitting")).to_contain_text("validation")


def test_a_difference_of_a_crashed_training_and_of_an_unknown_metric(page, tmp_path):
    write(tmp_path / "a", loss=falling(1000), zork=np.ones(20))
    write(tmp_path / "b", loss=falling(1000)[:5], zork=np.full(20, 2))
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/#/accuracy?accuracy.view=diff")
        gaps = card(page, "Not everything was compared")
        expect(gaps).to_contain_text("The target ends early")
        expect(page.locator("dl > div", has_text="Steps compared")).to_contain_text("5of 1,000")

        page.goto(f"{page.url}&accuracy.targetTag=zork")
        expect(gaps).to_contain_text("Unknown direction")
        page.get_by_role("radio", name="Lower is better").click()
        expect(page.locator("dl > div", has_text="Ends worse")).to_contain_text("Yes")
        expect(gaps).to_have_count(0)
