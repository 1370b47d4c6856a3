"""Files that older releases of MindSpore write, and our collector under MindSpore 2.0."""

import json
import os

import pytest

import mindinsight as mi
from tests.collect.test_collector import check_training
from tests.collect.test_profiling import profiled
from tests.support.comparisons import assert_matches_mindspore
from tests.support.environments import from_conda_forge, interpreter, kept
from tests.support.processes import ROOT, script, train

pytestmark = pytest.mark.acceptance


@pytest.fixture(scope="module")
def mindspore_2_0():
    packages = ("mindspore==2.0.0", "numpy<1.24", "pillow<10", "protobuf<3.21", "google-crc32c")
    return kept("mindspore-2.0", interpreter("3.9"), *packages, "msgspec")


def test_files_of_mindspore_2_0(tmp_path, mindspore_2_0):
    train(tmp_path, "--theirs", python=mindspore_2_0)
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("loss/auto").step.tolist() == [1, 2, 4, 6, 8, 10, 12]
    assert all(run.tags(kind) for kind in ("histogram", "image", "tensor"))
    assert_matches_mindspore(run)


@pytest.mark.parametrize("options", [(), ("--pynative",)], ids=["graph", "pynative"])
def test_our_collector_under_mindspore_2_0(tmp_path, mindspore_2_0, monkeypatch, options):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    witnessed = json.loads(train(tmp_path, *options, python=mindspore_2_0).stdout.splitlines()[-1])
    assert check_training(tmp_path, witnessed).mindspore_versions == ["2.0.0"]
    graph = mi.open_graph(tmp_path)
    assert "input" in [one.role for one in graph.upstream(graph.search("type:^MatMul$")[0])]


def test_profiling_under_mindspore_2_0(tmp_path, mindspore_2_0):
    profile = profiled(tmp_path, "GRAPH_MODE", "own", mindspore_2_0)
    assert profile.input_pipeline().bottleneck == "Map 0"


RECORDING_1_0 = """
import sys, numpy as np
from mindspore import Tensor
from mindspore.train.summary import SummaryRecord
with SummaryRecord(sys.argv[1]) as record:
    for step in range(1, 6):
        values = np.random.rand(2, 3, 4, 4).astype(np.float32)
        record.add_value("scalar", "loss", Tensor(np.float32(step / 4)))
        for plugin in ("image", "histogram", "tensor"):
            record.add_value(plugin, plugin, Tensor(values))
        record.record(step)
"""


def test_files_of_mindspore_1_0(tmp_path):
    runtime = from_conda_forge("python-3.7-openssl-1.1", "python=3.7", "openssl=1.1.1")
    python = kept("mindspore-1.0", runtime / "bin" / "python", "mindspore==1.0.0", "protobuf<3.21")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(runtime / "lib")}
    script(RECORDING_1_0, tmp_path, python=python, env=environment)
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("loss").value.tolist() == [0.25, 0.5, 0.75, 1, 1.25]
    assert all(run.tags(kind) for kind in ("histogram", "image", "tensor"))
    assert_matches_mindspore(run)
