"""The manual's examples run, and it names the whole public surface."""

import re
from importlib import import_module, metadata

import click
import pytest
from packaging.requirements import Requirement

import mindinsight as mi
from mindinsight.cli import COMMANDS
from tests.server.test_routes import ALL_ROUTES
from tests.support.processes import ROOT, script
from tests.support.training import batches, build

PAGES = [ROOT / "README.md", ROOT / "RELEASE.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [
        code
        for path in PAGES
        for code in re.findall(r"```python\n(.*?)```", path.read_text(), re.S)
    ]
    names = {"model": build(0.01), "data": batches()}
    for code in examples:
        exec(code, names)
    assert len(examples) >= 5
    assert names["loss"].step.tolist() == [1, 10, 20, 30]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text()):
        found = path.parent / target if target else path
        assert found.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", found.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_their_flags(name):
    options = import_module(f"mindinsight.cli.{name}").command.params
    flags = [flag for option in options if isinstance(option, click.Option) for flag in option.opts]
    text = page("commands.md")
    assert f"## {name}\n" in text
    assert [flag for flag in flags if not re.search(rf"{flag}\b", text)] == []


def test_routes():
    paths = [route.path.removeprefix("/v1/mindinsight/datavisual/") for route in ALL_ROUTES]
    assert [path for path in paths if f"{path}`" not in page("server.md")] == []


def test_python_names():
    members = [
        name
        for owner in (mi.Experiment, mi.Run, mi.SummaryRecord)
        for name in vars(owner)
        if name[0] != "_"
    ]
    text = page("python.md") + page("recording.md")
    assert [name for name in [*dir(mi), *members] if not re.search(rf"`{name}\b", text)] == []
    assert all(getattr(mi, name) for name in dir(mi))


def test_every_dependency_imports_beside_mindspore():
    modules = {"protobuf": "google.protobuf", "pyarrow": "pyarrow.parquet"}
    required = [Requirement(line) for line in metadata.requires("mindinsight")]
    names = [
        modules.get(r.name, r.name.replace("-", "_"))
        for r in required
        if "extra" not in str(r.marker)
    ]
    assert "flask" in names
    script(f"import mindspore, {', '.join(names)}")
