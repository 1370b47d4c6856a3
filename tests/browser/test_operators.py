"""The operators' view of the accuracy tab."""

import re

from playwright.sync_api import expect

from mindinsight import accuracy
from tests.support.browser import card
from tests.support.operators import FaultyDevice, capture_mixed
from tests.support.processes import serving


def test_from_no_results_to_the_faulty_kernel(page, tmp_path, workspace):
    with FaultyDevice("epsilon"):
        capture_mixed(tmp_path / "port")
    accuracy.replay(capture_mixed(tmp_path / "sound"), parallel=False)
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/#/accuracy?accuracy.view=operators&accuracy.target=port")
        expect(page.get_by_text(f"mindinsight replay {tmp_path / 'port'}")).to_be_visible()
        accuracy.replay(tmp_path / "port", parallel=False)
        expect(page.get_by_role("heading", name="An operator is inaccurate")).to_be_visible()

        calls = card(page, "Calls")
        calls.get_by_role("radio", name="Flagged").click()
        expect(calls.locator("tbody tr")).to_have_count(1)
        calls.get_by_role("button", name="norm/layer_norm").click()
        expect(page).to_have_url(re.compile("accuracy.row="))
        page.reload()
        expect(calls).to_contain_text("Output 0 · the dump: It is off by 0.022")
        expect(calls).to_contain_text("--only=norm/layer_norm")

        page.get_by_role("link", name="Show").click()
        expect(calls.get_by_role("searchbox")).to_have_value("norm/layer_norm")
        page.get_by_role("button", name="Against").click()
        page.get_by_text("sound: replay-cpu").click()
        tensors = card(page, "Tensors")
        tensors.get_by_role("button", name="error norm/layer_norm").first.click()
        expect(tensors).to_contain_text("Ratio of root mean square errors")
