"""`show()` in a cell of a real notebook server, seen by a browser."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.api.test_show import is_open
from tests.support.browser import card, chromium
from tests.support.events import write_run
from tests.support.processes import eventually, free_port

pytestmark = [pytest.mark.acceptance, pytest.mark.usefixtures("workspace")]

PATIENCE = {"timeout": 120_000}
TOKEN = "for-this-test"


@contextmanager
def jupyter(folder, prefix, has_proxy):
    """Gives the server's address. It reads no settings of the user's, and asks no other host."""
    port = free_port()
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {**os.environ, **{name: str(folder / f".{name}") for name in places}}
    (settings := folder / ".JUPYTER_CONFIG_DIR").mkdir()
    server = {
        "ip": "127.0.0.1",
        "port": port,
        "base_url": prefix,
        "allow_root": True,
        "open_browser": False,
        "jpserver_extensions": {"jupyter_server_proxy": has_proxy, "jupyter_lsp": False},
    }
    lab = {
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    (settings / "jupyter_server_config.json").write_text(
        json.dumps({"ServerApp": server, "LabApp": lab, "IdentityProvider": {"token": TOKEN}})
    )
    command = [sys.executable, "-m", "jupyterlab"]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            eventually(lambda: is_open(port), 120)
            yield f"http://localhost:{port}{prefix}"
        finally:
            process.terminate()


def write_notebook(path, *sources):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [{**blank, "source": source} for source in sources]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    path.write_text(json.dumps({**notebook, "cells": cells}))


def run_cell(page, number):
    page.locator(".jp-Notebook .jp-Cell .cm-content").nth(number).click(**PATIENCE)
    page.keyboard.press("Control+Enter")


@pytest.mark.parametrize(
    ("front", "prefix", "has_proxy"),
    [("lab/tree", "/", False), ("lab/tree", "/user/ada/", True), ("notebooks", "/a/b/", True)],
)
def test_the_page_is_live_below_a_cell(tmp_path, front, prefix, has_proxy):
    write_run(tmp_path / "runs" / "a", loss=0.25)
    write_notebook(
        tmp_path / "look.ipynb",
        "import mindinsight as mi\nboard = mi.show('runs', height=600)\nprint(board.port)",
        "mi.SummaryWriter('runs/b').add_scalar('loss', 0.5, 1)",
        "mi.show('runs', proxy='/nothing/{port}')",
    )
    with jupyter(tmp_path, prefix, has_proxy) as address, chromium() as browser:
        page = browser.new_page(locale="en-US", viewport={"width": 1600, "height": 1400})
        page.goto(f"{address}{front}/look.ipynb?token={TOKEN}", **PATIENCE)
        eventually(lambda: is_kernel_ready(page, address), 120)
        run_cell(page, 0)
        frame = page.locator("iframe[title=MindInsight]")
        legend = card(frame.content_frame, "loss").get_by_role("listitem")
        expect(legend).to_have_text(["a0.25"], **PATIENCE)
        port = int(page.locator(".jp-OutputArea-output pre").first.inner_text())
        root = f"{prefix}proxy/{port}/" if has_proxy else f"http://127.0.0.1:{port}/"
        assert frame.get_attribute("src").startswith(root)

        run_cell(page, 1)
        expect(legend).to_have_text(["a0.25", "b0.5"], **PATIENCE)
        status = (
            frame.element_handle()
            .content_frame()
            .evaluate(
                """() => fetch("api/notebook/annotate", {
                method: "POST",
                headers: {"Content-Type": "application/json"},
                body: JSON.stringify({runs: ["a"], note: "seen"}),
            }).then((answer) => answer.status)"""
            )
        )
        assert status == 200

        run_cell(page, 2)
        expect(page.get_by_text(f"cannot reach MindInsight on port {port}")).to_be_visible(
            **PATIENCE
        )
    eventually(lambda: not is_open(port))


def is_kernel_ready(page, address):
    sessions = page.request.get(f"{address}api/sessions").json()
    states = [(one["kernel"]["execution_state"], one["kernel"]["connections"]) for one in sessions]
    return any(state == "idle" and connections for state, connections in states)
