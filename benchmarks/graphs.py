"""The graph viewer on small and large graphs in Chromium, beside Netron."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from benchmarks.page import new_page
from benchmarks.report import Result
from benchmarks.tools import MindInsight, Netron
from tests.support.browser import chromium
from tests.support.graphs import irregular, saved

_GRAPHS = {"1,000 nodes": (1000, True), "100,000 nodes": (100_000, True)}
_FLAT = "20,000 nodes without scopes"
_ROUNDS = 5
_PEER_PATIENCE = 180
_PAN = """async () => {
  const surface = document.querySelector('[role=application]')
  const frame = () => new Promise(requestAnimationFrame)
  const began = await frame()
  let frames = 0
  for (let now = began; now - began < 3000; now = await frame()) {
    const [deltaX, deltaY] = [Math.sin, Math.cos].map((wave) => 12 * wave(frames / 20))
    surface.dispatchEvent(new WheelEvent('wheel', { deltaX, deltaY, cancelable: true }))
    frames++
  }
  return (performance.now() - began) / frames
}"""


def _seconds_until(page: Page, condition: str, began: float) -> float:
    """Until the frame after the one in which the condition first holds."""
    page.wait_for_function(f"() => {condition}")
    page.evaluate("new Promise(requestAnimationFrame)")
    return time.perf_counter() - began


def _first_picture(page: Page, tool: MindInsight, file: Path) -> float:
    began = time.perf_counter()
    page.goto(f"{tool.url}/#/graph?graph.run=.&graph.name={file.name}", wait_until="commit")
    return _seconds_until(page, "document.querySelector('[role=application] canvas')", began)


def _reveal(page: Page, name: str) -> float:
    page.get_by_role("searchbox").fill(name)
    hit = page.get_by_role("region", name="Search nodes").get_by_role("button").first
    hit.wait_for()
    began = time.perf_counter()
    hit.dispatch_event("click")
    selected = "document.querySelector('[role=application] [role=status]')?.textContent"
    return _seconds_until(page, f"{selected}.startsWith('Add')", began)


def _ours(browser: Browser, tool: MindInsight, file: Path, size: int) -> list[float]:
    """The first picture when new to the server, and then; revealing a node; a frame of panning."""
    with new_page(browser) as page:
        cold = _first_picture(page, tool, file)
    rounds = []
    for _ in range(_ROUNDS):
        with new_page(browser) as page:
            first = _first_picture(page, tool, file)
            rounds.append((first, _reveal(page, f"b{size // 20}_sum"), page.evaluate(_PAN)))
    return [cold, *map(statistics.median, zip(*rounds))]


def _peers(browser: Browser, file: Path) -> tuple[float | None, str]:
    """Netron's time, or else why there is none. Its page may reach no other host."""
    with Netron(file) as tool, new_page(browser) as page:
        tool.wait_until(lambda: tool.request("/"))
        page.route(lambda url: not url.startswith((tool.url, "blob:")), lambda route: route.abort())
        # Otherwise it would first ask about its cookies.
        page.context.add_cookies([{"name": "consent", "value": "1", "url": tool.url}])
        began = time.perf_counter()
        page.goto(tool.url, wait_until="commit")
        try:  # It lets no script be evaluated, so only a locator can wait.
            end = page.locator("body.default .graph-node, body.alert").first
            end.wait_for(state="attached", timeout=1000 * _PEER_PATIENCE)
        except BrowserTimeoutError:
            return None, f" (Netron: none in {_PEER_PATIENCE} s)"
        seconds = time.perf_counter() - began
        if page.locator("body.alert").count():
            error = page.locator("#message-text").text_content()
            return None, f" (Netron, after {seconds:.0f} s: {error})"
        return seconds, ""


def graph_viewer(scratch: Path) -> Iterator[Result]:
    graphs = {**_GRAPHS, _FLAT: (20_000, False)}
    files = {
        title: saved(scratch / "models" / f"{size}.onnx", irregular(size, has_scopes))
        for title, (size, has_scopes) in graphs.items()
    }
    with chromium() as browser, MindInsight(scratch / "models", scratch / "workspace") as tool:
        tool.wait_until(lambda: not tool.get("/api/status")["is_loading"])
        figures = {title: _ours(browser, tool, files[title], graphs[title][0]) for title in graphs}
    _, small_first, _, small_frame = next(iter(figures.values()))
    for place, (title, (cold, first, reveal, frame)) in enumerate(figures.items()):
        with chromium() as browser:
            peer, remark = _peers(browser, files[title])
        yield Result(f"Graph, {title}: first picture{remark}", "s", cold, peer)
        limits = (3 * small_first, 2 * small_frame) if place else (None, None)
        yield Result(
            f"Graph, {title}: the same, once the server has it", "s", first, limit=limits[0]
        )
        yield Result(f"Graph, {title}: revealing a node", "s", reveal)
        yield Result(f"Graph, {title}: a frame while panning", "ms", frame, limit=limits[1])
