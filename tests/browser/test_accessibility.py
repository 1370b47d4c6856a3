"""axe-core finds nothing serious in any view of the demo."""

import pytest

from mindinsight.demo.recipes import DUMP
from tests.support.accessibility import serious_violations
from tests.support.screenshots import AWAITED, VIEWS

PLACES = {
    **{name: view for name, (_, view) in VIEWS.items()},
    **{name: name for name in ("images", "text", "hardware")},
    "timeline": "profile?profile.name=profiled/mindspore-slow-loader&profile.view=timeline",
    "watchpoints": f"debug?debug.dump=sgd/diverges/{DUMP}&debug.view=watchpoints",
}


@pytest.mark.parametrize(
    ("scheme", "locale"),
    [("light", "en-US"), pytest.param("dark", "zh-CN", marks=pytest.mark.acceptance)],
)
def test_no_serious_violation(new_page, demo, scheme, locale):
    page, found = new_page(color_scheme=scheme, locale=locale, reduced_motion="reduce"), {}
    for name, place in PLACES.items():
        page.goto("about:blank")
        page.goto(f"{demo.url}/#/{place}")
        page.get_by_role("main").wait_for()
        if name in AWAITED and locale == "en-US":
            page.get_by_label(AWAITED[name]).first.wait_for()
        page.wait_for_timeout(1500)
        found[name] = serious_violations(page)
    page.keyboard.press("Control+k")
    page.get_by_role("listbox").wait_for()
    found["palette"] = serious_violations(page)
    assert {name: some for name, some in found.items() if some} == {}
