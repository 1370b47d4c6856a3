"""The manual's examples run, and it names the whole public surface."""

import re
from importlib import import_module, metadata

import click
import pytest
from packaging.requirements import Requirement

import mindinsight as mi
from mindinsight import accuracy, converter, debugger, explainer, landscape, vulkan
from mindinsight.cli import COMMANDS, mindconverter, mindoptimizer, mindwizard
from mindinsight.tuner.config import read_config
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


def missing_flags(command, text):
    parts = [command, *getattr(command, "commands", {}).values()]
    options = [
        option for part in parts for option in part.params if isinstance(option, click.Option)
    ]
    flags = [flag for option in options for flag in (*option.opts, *option.secondary_opts)]
    return [flag for flag in flags if flag != "--version" and not re.search(rf"{flag}\b", text)]


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_their_flags(name):
    text = page("commands.md")
    assert f"## {name}\n" in text
    assert missing_flags(import_module(f"mindinsight.cli.{name}").command, text) == []


def test_the_tuners_flags_and_example(tmp_path):
    assert missing_flags(mindoptimizer.main, page("tuning.md")) == []
    [example] = re.findall(r"```yaml\n(.*?)```", page("tuning.md"), re.S)
    (tmp_path / "study.yaml").write_text(example)
    assert read_config(tmp_path / "study.yaml").tuner == "ei"


def test_the_other_programs_flags():
    assert missing_flags(mindconverter.main, page("converting.md")) == []
    assert missing_flags(mindwizard.main, page("wizard.md")) == []


def test_routes():
    paths = [re.sub("^/v1/mindinsight/(datavisual/)?", "", route.path) for route in ALL_ROUTES]
    assert [path for path in paths if f"{path}`" not in page("server.md")] == []


def test_python_names():
    members = [
        name
        for owner in (
            mi.Experiment,
            mi.Run,
            mi.Table,
            mi.Graph,
            mi.HyperConfig,
            mi.SummaryRecord,
            mi.SummaryWriter,
            mi.Dashboard,
            mi.Profile,
            mi.Job,
            mi.ProfileRecord,
            accuracy.Comparison,
            explainer.Explanations,
            debugger.DumpAnalyzer,
            debugger.WatchpointHit,
        )
        for name in dir(owner)
        if name[0] != "_"
    ]
    text = page("python.md") + page("recording.md") + page("tuning.md")
    for name in ("explaining", "landscapes", "converting", "vulkan", "integrations"):
        text += page(f"{name}.md")
    packages = (debugger, accuracy, explainer, landscape, converter, vulkan)
    assert [
        name
        for name in [*dir(mi), *(name for one in packages for name in one.__all__), *members]
        if not re.search(rf"`{name}\b", text)
    ] == []
    assert all(getattr(mi, name) for name in dir(mi))


def test_every_dependency_imports_beside_mindspore():
    modules = {
        "pillow": "PIL.Image",
        "protobuf": "google.protobuf",
        "pyarrow": "pyarrow.parquet",
        "pyyaml": "yaml",
        "scikit-learn": "sklearn.ensemble",
    }
    required = [Requirement(line) for line in metadata.requires("mindinsight")]
    names = [
        modules.get(r.name, r.name.replace("-", "_"))
        for r in required
        if "extra" not in str(r.marker)
    ]
    assert "flask" in names
    script(f"import mindspore, {', '.join(names)}")
