import re

import pytest
from playwright.sync_api import expect

from mindinsight.server.process import find
from tests.support.browser import chromium, running_demo
from tests.support.processes import eventually

expect.set_options(timeout=20_000)
HUNG_UP = re.compile(r"net::ERR_(CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE)")


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_page(browser):
    """Gives pages of separate users. An error in any console fails the test."""
    contexts, errors = [], []

    def make(expected=(), **options):
        options = {"viewport": {"width": 1280, "height": 720}, "locale": "en-US", **options}
        contexts.append(
            browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        )
        page = contexts[-1].new_page()

        def note(message):
            # A page goes on polling after its test has stopped the server.
            is_late = bool(HUNG_UP.search(message.text)) and "/api/" in message.location["url"]
            is_expected = is_late or any(e in message.text for e in expected)
            if message.type in ("error", "warning") and not is_expected:
                errors.append(message.text)

        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="package")
def demo_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="package")
def demo(demo_folder):
    with running_demo(demo_folder) as server:
        yield server
    eventually(lambda: find(server.port) is None)
