"""The page on very many runs, and on very many tags, in Chromium."""

from __future__ import annotations

import shutil
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import MindInsight, TensorBoard
from tests.support.browser import chromium

_PATIENCE_MS = 600_000
_WATCH_LONG_TASKS = """
window.longest = 0
new PerformanceObserver((tasks) => {
  for (const task of tasks.getEntries()) window.longest = Math.max(window.longest, task.duration)
}).observe({ type: 'longtask' })
"""


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, locale="en-US")
    page.set_default_timeout(_PATIENCE_MS)
    return page


def _peer_seconds(browser: Browser, folder: Path, runs: int, last_tag: str) -> float:
    """Its page does not refresh by itself, so it is opened once all runs and tags are there."""
    page = new_page(browser)
    with TensorBoard(folder) as tool:
        tool.wait_until(lambda: len(tool.get("/data/runs")) == runs)
        tool.wait_until(lambda: tool.last_step("run0", last_tag) is not None)
        page.goto(tool.url, wait_until="commit")
        # Above 500 runs it selects none and draws no line, so a card's frame has to do.
        page.locator("scalar-card").first.wait_for()
        page.locator("runs-data-table tb-data-table-content-row").first.wait_for()
        seconds = tool.seconds
    page.close()
    return seconds


def _open_ours(page: Page, tool: MindInsight, runs: int) -> float:
    tool.wait_until(lambda: tool.request("/api/status"))
    page.goto(tool.url, wait_until="commit")
    # Playwright's own waiting backs off to half a second, so the page is asked at each frame.
    shows = f"document.querySelector('aside')?.textContent.includes('of {runs:,} runs')"
    page.wait_for_function(f"() => document.querySelector('main canvas') && {shows}")
    return tool.seconds


def _actions(page: Page) -> dict[str, Callable[[], None]]:
    def search() -> None:
        for label, text in (("Search runs", "run12"), ("Filter tags", "g0*tag1")):
            field = page.get_by_label(label)
            field.press_sequentially(text, delay=150)
            field.fill("")

    def scroll() -> None:
        for x in (100, 700):
            page.mouse.move(x, 400)
            for distance in [300] * 10 + [50_000, -53_000]:
                page.mouse.wheel(0, distance)
                page.wait_for_timeout(100)

    def select() -> None:
        first = page.get_by_role("checkbox").first
        for target in (
            first,
            first,
            *(page.get_by_role("button", name=n, exact=True) for n in ("None", "All")),
            first,
        ):
            target.click()
            page.wait_for_timeout(2000)

    return {"searching": search, "scrolling": scroll, "selecting": select}


def _measured(scratch: Path, title: str, runs: int, tags: int) -> Iterator[Result]:
    folder, workspace = (
        data.warm(data.scalars("tensorboard", runs, tags, 100)),
        scratch / "workspace",
    )
    with chromium() as browser:
        peer, times = _peer_seconds(browser, folder, runs, data.tag_names(tags)[-1]), []
        for _ in range(3):
            shutil.rmtree(workspace, ignore_errors=True)
            with new_page(browser) as page, MindInsight(folder, workspace) as tool:
                times.append(_open_ours(page, tool, runs))
        yield Result(f"{title}: first usable page", "s", statistics.median(times), peer, 3)

        shutil.rmtree(workspace)
        with new_page(browser) as page, MindInsight(folder, workspace) as tool:
            _open_ours(page, tool, runs)
            expect(page.get_by_role("progressbar")).to_have_count(0, timeout=_PATIENCE_MS)
            yield Result(f"{title}: all loaded, with the page open", "s", tool.seconds)
            page.evaluate(_WATCH_LONG_TASKS)
            for name, act in _actions(page).items():
                page.evaluate("window.longest = 0")
                act()
                page.wait_for_timeout(500)
                yield Result(
                    f"{title}: longest block while {name}",
                    "ms",
                    page.evaluate("window.longest"),
                    limit=100,
                )


def many_runs(scratch: Path) -> Iterator[Result]:
    return _measured(scratch, "10,000 runs", 10_000, 20)


def many_tags(scratch: Path) -> Iterator[Result]:
    return _measured(scratch, "50,000 tags", 1, 50_000)
