"""Retakes the pictures in docs/images: `make screenshots`."""

import os
import tempfile
from pathlib import Path
from unittest import mock

from tests.support import vulkan
from tests.support.browser import MAIN_RUNS, card, chromium, running_demo
from tests.support.processes import ROOT, eventually, serving

IMAGES = ROOT / "docs" / "images"
SWEEP = 'where=name contains "sweep/"'
BRUSH = '{"column":"best:eval/accuracy","range":[0.85,1],"values":[]}'
PATHS = "aside footer p + p, .line > span:not(.number), .notes .at-start"
WITHOUT_PREFIX = """prefix => document.querySelectorAll('p[lang=en]').forEach(
    (one) => (one.textContent = one.textContent.replaceAll(prefix, '')))"""
PICTURES_IN_VIEW_ARE_THERE = """() => [...document.images].every(
    (one) => one.complete || one.getBoundingClientRect().top > innerHeight)"""
AWAITED = {
    "doctor": "sgd/diverges",
    "scalars": "Findings",
    "profile": "Findings",
    "job": "Findings",
    "debug": "Source",
    "accuracy": "Calls",
}
VIEWS = {
    "scalars": ("light", f"scalars?smooth=0.6&{MAIN_RUNS}"),
    "doctor": ("light", "doctor"),
    "histograms": ("dark", f"histograms?histogram.tags=head&{MAIN_RUNS}"),
    "tensors": ("light", "tensors?slice=1, 5, :, :"),
    "compare": (
        "light",
        f"compare?{SWEEP}&panel=parallel&differing=1&order=-best:eval/accuracy&brush={BRUSH}",
    ),
    "groups": ("dark", f"scalars?{SWEEP}&group=optimizer&group=learning_rate&tags=loss|acc"),
    "graph": ("light", "graph?graph.run=models&graph.name=resnet50&graph.search=layer2/1/conv2"),
    "precision": (
        "dark",
        "graph?graph.run=models&graph.name=transformer-float16&graph.precision=1&graph.search=layers.0/norm2",
    ),
    "tuning": ("light", "tuning"),
    "profile": ("light", "profile?profile.name=profiled/mindspore-slow-loader"),
    "job": ("light", "profile?profile.job=profiled/slow-rank"),
    "debug": ("light", "debug"),
    "inspect": ("dark", "debug?debug.view=inspect&debug.call=conv2.weight&debug.slice=:, :, 0, 0"),
    "explain": ("light", "explain"),
    "landscape": ("dark", "landscape?landscape.mode=surface"),
    "accuracy": ("light", "accuracy?accuracy.filter=errors"),
}


def new_page(browser, scheme):
    size = {"width": 1360, "height": 750}
    return browser.new_page(viewport=size, color_scheme=scheme, locale="en-US")


def take_timeline(browser):
    """The demo has no GPU, so this is of the ResNet-50 sample of PyTorch's Kineto."""
    with serving(ROOT.parent / "shared/data/kineto/resnet50-workers0") as server:
        page = new_page(browser, "light")
        page.goto(
            f"{server.url}/#/profile?profile.view=timeline&profile.steps=7~7&profile.panel=path"
        )
        page.get_by_role("button", name="aten::conv2d").wait_for()
        page.wait_for_timeout(1000)
        page.screenshot(path=IMAGES / "timeline.png")


def take_shaders(browser, scratch):
    """The demo needs no Vulkan, so this is of the tests' application."""
    with mock.patch.dict(os.environ, vulkan.environment()):
        command = vulkan.Bench(scratch).command("draw", "cover.vert", "mandelbrot.frag", 256)
        vulkan.counted(command, scratch / "captures/mandelbrot")
    with serving(scratch / "captures") as server:
        page = new_page(browser, "light")
        page.set_viewport_size({"width": 1360, "height": 1010})
        page.goto(f"{server.url}/#/shaders")
        page.get_by_role("link", name="Show").first.click()
        page.locator(".marked").wait_for()
        page.screenshot(path=IMAGES / "shaders.png")


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_demo(Path(scratch) / "runs") as demo,
        chromium() as browser,
    ):
        eventually(lambda: demo.stats("adam/live", "loss/auto").get("last_step", 0) > 110, 120)
        for name, (scheme, view) in VIEWS.items():
            page = new_page(browser, scheme)
            page.goto(f"{demo.url}/#/{view}")
            page.get_by_role("link", name="Doctor").wait_for()
            page.get_by_text("Loading…").first.wait_for(state="hidden")
            page.wait_for_timeout(2500)
            if name in AWAITED:
                page.get_by_label(AWAITED[name]).first.wait_for()
                page.wait_for_timeout(500)
            if name == "scalars":
                card(page, "activations/conv1").get_by_role("img").hover(
                    position={"x": 150, "y": 20}
                )
            if "graph.search" in view:
                page.get_by_role("searchbox").press("Enter")
                page.get_by_role("searchbox").fill("")
                page.wait_for_timeout(1000)
            page.wait_for_function(PICTURES_IN_VIEW_ARE_THERE)
            page.add_style_tag(content=f"{PATHS} {{ visibility: hidden }}")
            page.evaluate(WITHOUT_PREFIX, f"{ROOT}/")
            page.screenshot(path=IMAGES / f"{name}.png")
        take_timeline(browser)
        take_shaders(browser, Path(scratch))


if __name__ == "__main__":
    main()
