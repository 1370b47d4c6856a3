import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import card
from tests.support.processes import serving
from tests.support.vulkan import NO_RAY_TRACING, RAY_SHADERS, counted

CAPTURES = {
    "after": ("compute", "branch.comp", 4),
    "before": ("compute", "exit.comp", 4),
    "drawn": ("draw", "cover.vert", "stripes.frag", 32),
    "refused": ("compute", "branch.comp", 4, "every_set=1"),
    "traced": ("trace", *RAY_SHADERS, 16),
}


@pytest.fixture(scope="module")
def server(bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    for name, words in CAPTURES.items():
        assert counted(bench.command(*words), folder / name).returncode in (0, NO_RAY_TRACING)
    with serving(folder) as started:
        yield started


def test_a_finding_leads_to_its_line_and_a_baseline_stands_beside(page, server):
    page.goto(f"{server.url}/#/shaders?shaders.capture=after")
    page.get_by_label("Findings").get_by_role("link").click()
    expect(page.locator(".marked")).to_contain_text("if (id % 4 == 0) {")
    line = page.get_by_role("row").filter(has_text="sqrt(id)").get_by_role("cell")
    expect(line).to_contain_text(["64", "25.0 %", "7"])
    page.get_by_label("Beside").select_option("before")
    expect(page.get_by_role("row", name=re.compile("^branch.comp"))).to_contain_text(
        "75.0 % 66.7 %"
    )
    expect(page.get_by_label("Lanes").last).to_contain_text("Early exit")
    page.get_by_label("Disassembly").check()
    expect(page.get_by_role("row").filter(has_text="OpUMod")).to_have_count(2)
    page.get_by_role("radio", name="Opcodes").click()
    expect(card(page, "Opcodes").first.get_by_role("row", name="OpExtInst")).to_contain_text("192")


def test_a_heat_map_of_pixels(page, server):
    page.goto(f"{server.url}/#/shaders?shaders.capture=drawn&shaders.panel=maps")
    page.get_by_role("radio", name="Executions").click()
    card(page, "Pipeline 1 · 32 × 32").get_by_role("img").hover(position={"x": 2, "y": 2})
    expect(page.get_by_role("tooltip")).to_have_text("[0, 0] 1")


def test_rays(page, server):
    if server.json("/api/shaders?run=traced")["status"] == NO_RAY_TRACING:
        pytest.skip("This driver traces no rays. conda-forge's lavapipe does.")
    page.goto(f"{server.url}/#/shaders?shaders.capture=traced")
    page.get_by_role("listitem").filter(has_text="Sparse rays").get_by_role("link").click()
    expect(page.get_by_role("row", name="1 → 2 → 2")).to_contain_text("64")


def test_a_capture_without_shaders_says_why(page, server):
    page.goto(f"{server.url}/#/shaders?shaders.capture=refused")
    expect(page.get_by_text("its layout has no descriptor set")).to_be_visible()
