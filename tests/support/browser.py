"""Chromium, and the demo that gives it real trainings to show."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from mindinsight.demo.recipes import VIEWS
from tests.support.processes import COMMAND, Server, free_port


@contextmanager
def chromium():
    """The system's browser if there is one, and otherwise Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])
        yield browser
        browser.close()


MAIN_RUNS = "where=" + quote(VIEWS["Five trainings"][1]["where"])
"""The part of an address that selects the demo's five main runs."""


@contextmanager
def running_demo(folder):
    """The demo, from the moment at which it tells the user to open the page."""
    port = free_port()
    command = [*COMMAND, "demo", "--summary-base-dir", folder, "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("Web address:") for line in process.stdout)
            yield Server(port)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def card(page, name):
    return page.get_by_role("region", name=name, exact=True).last


def act(region, button):
    """A card's buttons appear when it is pointed at."""
    region.locator("header").hover()
    region.get_by_role("button", name=button, exact=True).click()


def chart_ranges(region):
    """The ends of both axes, as the chart tells them to a screen reader."""
    label = region.get_by_role("img").get_attribute("aria-label").replace("−", "-")
    return [
        float(end) for pair in re.findall(r"from (\S+) to (\S+?)[;.](?: |$)", label) for end in pair
    ]


def drag(page, target, start, end):
    """Drag across an element, between two shares of its width."""
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] * start, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def downloaded(page, region, kind):
    act(region, "Download")
    with page.expect_download() as started:
        page.get_by_role("menuitem", name=kind).click()
    return started.value.path().read_bytes()
