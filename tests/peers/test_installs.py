"""Installed outside the checkout, with no Node and no framework, it serves the page."""

import os
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, chromium
from tests.support.environments import create, interpreter
from tests.support.graphs import chain, saved
from tests.support.processes import ROOT, checked, run, script, serving
from tests.support.traces import training

pytestmark = pytest.mark.acceptance

SCANNERS = ["mindinsight.formats._scan", "mindinsight.formats.profiles._trace_scan"]
PROBE = """
import importlib.util, sys, mindinsight as mi
with mi.SummaryRecord("runs/a") as record:
    record.add_value("scalar", "loss", 0.25)
    record.record(1)
print(mi.open("runs").runs["a"].scalars("loss").value.tolist())
print(list(filter(importlib.util.find_spec, ["mindspore", "torch", *sys.argv[1:]])))
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's files as a repository of their own, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in checked(
        "ls-files", "-co", "--exclude-standard", command=["git"], cwd=ROOT
    ).stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
        checked(*arguments, command=git, cwd=folder)
    return folder


@pytest.fixture
def without_node(tmp_path, monkeypatch):
    """Node is there only as a command that fails."""
    for name in ("node", "npm"):
        (tmp_path / name).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("without_node")
@pytest.mark.parametrize(
    ("source", "version"), [("wheel", None), ("git", "3.12"), ("git, no compiler", "3.9")]
)
def test_an_install(tmp_path, repository, source, version):
    environment = {**os.environ, **({"CC": "false"} if "no compiler" in source else {})}
    requirement = f"git+file://{repository}"
    if source == "wheel":  # By way of the source archive, which tests that too.
        checked(
            "-m", "build", "--outdir", tmp_path, repository, command=[sys.executable], cwd=tmp_path
        )
        [requirement] = tmp_path.glob("*.whl")
    base = interpreter(version) if version else sys.executable
    python = create(tmp_path / "venv", base, requirement, env=environment)

    compiled = [] if "no compiler" in source else SCANNERS
    assert script(PROBE, *SCANNERS, python=python, cwd=tmp_path).stdout.splitlines() == [
        "[0.25]",
        str(compiled),
    ]
    command = [python.with_name("mindinsight")]
    checked("export", "runs", "-o", "all.parquet", command=command, cwd=tmp_path)
    assert "[mindspore] extra" in run("demo", command=command, cwd=tmp_path).stderr
    saved(tmp_path / "runs" / "a" / "model.onnx", chain(["Relu"]))
    trace = training().save(tmp_path / "trace.json")
    every = ("--reports", "all", "--show", "critical-path", "--show", "memory", "--baseline", trace)
    assert "sgemm" in checked("profile", trace, *every, command=command, cwd=tmp_path).stdout
    with serving("runs", command=command, cwd=tmp_path) as server, chromium() as browser:
        assert "/api/runs" in server.json("/api/openapi.json")["paths"]
        page = browser.new_page(locale="en-US")
        page.goto(server.url)
        expect(card(page, "loss").get_by_role("listitem")).to_have_text("a0.25")
        page.get_by_role("link", name="Graph").click()
        expect(page.get_by_role("application", name="with 3 items")).to_be_visible()
