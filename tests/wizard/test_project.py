"""What `create_project` writes, and what it refuses to."""

import os
import re
import sys

import pytest

from mindinsight.core.errors import InvalidValueError
from mindinsight.wizard import FolderError, create_project
from mindinsight.wizard.folder import fill
from tests.support.processes import ROOT, checked
from tests.wizard.samples import PROJECTS

SCRIPTS = [
    f"scripts/run_{job}{device}.sh"
    for job in ("standalone_train", "distribute_train", "eval")
    for device in ("", "_gpu")
]


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_the_files(tmp_path):
    project = create_project("My-net_1.0", "ResNet50", optimizer="sgd", parent=tmp_path)
    assert (project.network, project.optimizer, project.dataset) == ("resnet50", "SGD", "Cifar10")
    assert set(project.files) == files_in(tmp_path / "My-net_1.0")
    sources = {"train.py", "eval.py", "src/config.py", "src/dataset.py", "src/resnet50.py"}
    assert set(project.files) >= {"README.md", *sources}
    executable = {name for name in project.files if os.access(project.folder / name, os.X_OK)}
    assert executable == set(SCRIPTS)
    assert project.first_run in (project.folder / "README.md").read_text()


@pytest.mark.parametrize(("network", "dataset", "optimizer"), PROJECTS)
def test_each_project_is_clean_and_documented(tmp_path, network, dataset, optimizer):
    project = create_project("p", network, dataset=dataset, optimizer=optimizer, parent=tmp_path)
    rules = ("--no-cache", "--config", ROOT / "pyproject.toml")
    for job in (["check"], ["format", "--diff"]):
        checked(*job, *rules, command=(sys.executable, "-m", "ruff"), cwd=project.folder)
    assert f"nn.{optimizer}(" in (project.folder / "train.py").read_text()
    flags = re.findall(r'"(--[a-z-]+)"', (project.folder / "src/config.py").read_text())
    manual = (ROOT / "docs/wizard.md").read_text()
    assert "--epochs" in flags
    assert [flag for flag in flags if f"`{flag}" not in manual] == []


@pytest.mark.parametrize("script", SCRIPTS)
def test_scripts_hand_on_their_arguments_whole(tmp_path, monkeypatch, script):
    (parent := tmp_path / "a b").mkdir()
    for launcher in ("python", "msrun"):
        (tmp_path / launcher).write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
        (tmp_path / launcher).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    folder = create_project("p", "lenet", parent=parent).folder
    words = checked("--data-dir", "my data/*", command=[folder / script]).stdout.splitlines()
    program = f"{folder}/scripts/../{'eval' if 'eval' in script else 'train'}.py"
    device = ["--device", "GPU"] if "gpu" in script else []
    assert words[words.index(program) + 1 :] == [*device, "--data-dir", "my data/*"]


@pytest.mark.parametrize("name", ["", ".", "..", "../p", "/p", "a/b", "-p", "_p", "p\n", "é"])
def test_bad_names(tmp_path, name):
    with pytest.raises(FolderError, match="cannot name a project"):
        create_project(name, "lenet", parent=tmp_path)


@pytest.mark.parametrize("choice", ["network", "loss", "optimizer", "dataset"])
def test_unknown_choices(tmp_path, choice):
    with pytest.raises(InvalidValueError, match=f"'other' is not an? {choice}"):
        create_project("p", **{"network": "lenet", choice: "other"}, parent=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_only_an_empty_folder_may_be_in_the_way(tmp_path):
    for name in ("empty", "hidden"):
        (tmp_path / name).mkdir()
    (tmp_path / "hidden/.keep").touch()
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("nowhere")
    for name in ("hidden", "file", "link"):
        with pytest.raises(FolderError, match="is not an empty folder"):
            create_project(name, "lenet", parent=tmp_path)
    assert files_in(tmp_path) == {"hidden/.keep", "file"}
    assert (create_project("empty", "lenet", parent=tmp_path).folder / "train.py").is_file()


def test_a_file_that_appears_meanwhile_is_kept_and_ours_are_removed(tmp_path):
    (tmp_path / "train.py").write_text("mine")
    with pytest.raises(FolderError, match="File exists"):
        fill(tmp_path, {"src/config.py": "ours", "train.py": "ours"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("train.py", "mine")]


def test_a_parent_that_is_missing(tmp_path):
    with pytest.raises(FolderError, match="No such file"):
        create_project("p", "lenet", parent=tmp_path / "missing")
