"""Installed outside the checkout, with no Node and no framework, it records, reads and serves."""

import json
import os
import shutil
import sys
import tarfile
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import card, chromium
from tests.support.environments import create, interpreter
from tests.support.graphs import chain, saved
from tests.support.processes import ROOT, checked, run, script, serving
from tests.support.traces import training

pytestmark = pytest.mark.acceptance

UV = [sys.executable, "-m", "uv"]
SCANNERS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted(ROOT.glob("mindinsight/formats/**/*.c"))
]
PROBE = """
import importlib.util, json, sys, mindinsight as mi
for number, name in enumerate("abcdefghijkl"):
    with mi.SummaryWriter(f"runs/{name}") as writer:
        writer.add_hparams({"rate": number, "odd": number % 2}, {"score": 2 * number})
        writer.add_histogram("weights", [1, 2, 3], 1)
        writer.add_image("picture", [[0, 1]], 1, dataformats="HW")
with mi.SummaryRecord("runs/a") as record:
    record.add_value("scalar", "loss", 0.25)
    record.record(1)
experiment = mi.open("runs")
dashboard = mi.show("runs")
print(json.dumps({
    "loss": mi.to_arrow(experiment.runs["a"].scalars("loss"))["value"].to_pylist(),
    "matters": experiment.table().importance("last:score").parameters[0].name,
    "found": list(filter(importlib.util.find_spec, ["mindspore", "torch", *sys.argv[1:]])),
    "file": mi.__file__,
}))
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


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    """Gives the folder with the source archive, and the wheel that a Python builds from that."""
    folders = {}

    def build(version):
        if version not in folders:
            folders[version] = folder = tmp_path_factory.mktemp("built")
            options = ("--python", interpreter(version), "--out-dir", folder)
            checked("build", *options, repository, command=UV, cwd=folder)
        return folders[version]

    return build


@pytest.fixture(autouse=True)
def _without_node(tmp_path, monkeypatch):
    """Node is there only as a command that fails, and the checkout is not on Python's path."""
    for name in ("node", "npm"):
        (tmp_path / name).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTHONPATH", raising=False)


def resolved(*options):
    """The dependencies as `name==version`, among the releases that have a wheel."""
    quiet = ("--quiet", "--no-annotate", "--no-header", "--only-binary", ":all:")
    result = checked("pip", "compile", "pyproject.toml", *quiet, *options, command=UV, cwd=ROOT)
    return result.stdout.split()


def test_both_archives_hold_every_file_of_the_package(repository, built):
    wanted = set(checked("ls-files", "mindinsight", command=["git"], cwd=repository).stdout.split())
    for part in ("vulkan/layer/layer.h", "formats/spirv/grammar.json", "wizard/templates/train.py"):
        assert any(name.startswith(f"mindinsight/{part}") for name in wanted)
    [archive], [wheel] = (built("3.12").glob(ending) for ending in ("*.tar.gz", "*.whl"))
    with tarfile.open(archive) as members:
        assert wanted - {name.partition("/")[2] for name in members.getnames()} == set()
    with zipfile.ZipFile(wheel) as members:
        assert wanted - set(members.namelist()) == set()


@pytest.mark.parametrize(
    ("version", "archive", "resolution"),
    [
        ("3.9", "whl", "lowest-direct"),
        ("3.9", "tar.gz", "highest"),
        ("3.12", "tar.gz", "lowest-direct"),
        ("3.12", "whl", "highest"),
        ("3.13", "whl", "highest"),
    ],
)
def test_an_archive(tmp_path, built, version, archive, resolution):
    [path] = built(version).glob(f"*.{archive}")
    dependencies = resolved("--python-version", version, "--resolution", resolution)
    python = create(tmp_path / "venv", interpreter(version), path, *dependencies)
    use(python, tmp_path, SCANNERS)


def test_from_git_without_a_compiler(tmp_path, repository):
    requirement, environment = f"git+file://{repository}", {**os.environ, "CC": "false"}
    use(create(tmp_path / "venv", interpreter("3.9"), requirement, env=environment), tmp_path, [])


@pytest.mark.parametrize("version", ["3.9", "3.12"])
def test_the_dependencies_have_wheels_for_arm_linux(version):
    extras = [f"--extra={name}" for name in ("convert", "tune", "cluster", "s3", "gpu", "pandas")]
    platform = ("--python-version", version, "--python-platform", "aarch64-manylinux_2_28")
    assert {"numpy", "pyarrow", "msgspec"} < {one.split("==")[0] for one in resolved(*platform)}
    assert any(one.startswith("mindspore==") for one in resolved(*platform, *extras))


def use(python, folder, scanners):
    def program(name, *arguments, runner=checked):
        return runner(*arguments, command=[python.with_name(name)], cwd=folder)

    seen = json.loads(script(PROBE, *SCANNERS, python=python, cwd=folder).stdout.splitlines()[-1])
    assert seen.pop("file").startswith(str(python.parents[1]))
    assert seen == {"loss": [0.25], "matters": "rate", "found": scanners}

    program("mindinsight", "export", "runs", "-o", "all.parquet")
    program("mindinsight", "report", "runs", "-o", "report.html")
    assert "[mindspore] extra" in program("mindinsight", "demo", runner=run).stderr
    assert "_MINDWIZARD_COMPLETE" in program("mindinsight", "completion", "fish").stdout
    program("mindwizard", "digits", "--network", "lenet")
    assert "SummaryCollector" in (folder / "digits" / "train.py").read_text()
    for name in ("mindinsight", "mindconverter", "mindoptimizer"):
        assert f"Example: {name}" in program(name, "--help").stdout

    saved(folder / "runs" / "a" / "model.onnx", chain(["Relu"]))
    trace = training().save(folder / "trace.json")
    every = ("--reports", "all", "--show", "critical-path", "--show", "memory", "--baseline", trace)
    assert "sgemm" in program("mindinsight", "profile", trace, *every).stdout
    command = [python.with_name("mindinsight")]
    with serving("runs/a", command=command, cwd=folder) as server, chromium() as browser:
        assert "/api/runs" in server.json("/api/openapi.json")["paths"]
        page = browser.new_page(locale="en-US")
        page.goto(server.url)
        expect(card(page, "loss").get_by_role("listitem")).to_contain_text("0.25", timeout=30_000)
        page.get_by_role("link", name="Graph").click()
        expect(page.get_by_role("application", name="with 3 items")).to_be_visible(timeout=30_000)
