import importlib
import os
import sys
from types import SimpleNamespace

import pytest

from mindinsight.wizard import create_project
from tests.support.processes import ROOT


@pytest.fixture(autouse=True)
def _this_installation(monkeypatch):
    """A project's scripts call the first `python` and `msrun` that they find."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Creates a project, and imports its modules into this process."""

    def load(network, **choices):
        folder = create_project("imported", network, parent=tmp_path, **choices).folder
        monkeypatch.syspath_prepend(folder)
        names = ("config", "dataset", "runs", network)
        modules = {name: importlib.import_module(f"src.{name}") for name in names}

        def settings(*flags):
            monkeypatch.setattr(sys, "argv", ["train.py", *map(str, flags)])
            return modules["config"].training_config("")

        return SimpleNamespace(**modules, settings=settings, Error=modules["config"].UsageError)

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "src"]:
        del sys.modules[name]
