import json
import os

import numpy as np
import pytest
from onnx import TensorProto

from tests.support.events import MINDSPORE
from tests.support.graphs import chain, node, saved, write_hard_cases
from tests.support.processes import checked, run, script


@pytest.fixture
def path(tmp_path):
    nodes = [
        node("Cast", "x", "block/down", to=TensorProto.FLOAT16),
        node("MatMul", "block/down w", "block/product"),
        node("Relu", "block/product", "a"),
        node("Relu", "a", "b"),
    ]
    return saved(tmp_path / "net.onnx", nodes, {"w": np.ones((8, 200), np.float16)})


def document(*arguments):
    return json.loads(checked("graph", *arguments, "--json").stdout)


def test_the_summary(path):
    assert checked("graph", path).stdout.splitlines() == [
        "net.onnx  (ONNX)",
        "4 nodes, 3 edges, 1,600 parameters, 3,600 FLOPs",
        "",
        "type    nodes  parameters  FLOPs",
        "Relu        2           0    400",
        "Cast        1           0      0",
        "MatMul      1       1,600  3,200",
    ]
    found = document(path.parent)
    assert (found["node_count"], found["edge_count"], found["graphs"]) == (4, 3, ["net.onnx"])
    assert found["op_types"] == {"Relu": 2, "Cast": 1, "MatMul": 1}


def test_the_lists(path):
    old = saved(path.with_name("old.onnx"), chain(["Relu"]))
    options = ("--scopes", 1, "--search", "relu", "--upstream", "a", "--downstream", "a")
    options += ("--precision", "--baseline", old)
    found = document(path, *options)
    assert [(one["name"], one["flops"]) for one in found["scopes"]] == [("block", 3200)]
    assert [
        [one["name"] for one in found[key]] for key in ("matches", "upstream", "downstream")
    ] == [
        ["a", "b"],
        ["block/product", "block/down", "x"],
        ["b", "b"],
    ]
    assert found["reduced_precision"][0]["casts"][0]["name"] == "block/down"
    assert len(found["difference"]["added"]) == 3
    text = " ".join(checked("graph", path, *options).stdout.split())
    assert "block/product MatMul float32 float16 1" in text
    assert "3 added, 0 removed, 1 changed, 2 unchanged" in text
    assert "--name chooses: old.onnx" in checked("graph", path.parent).stdout


def test_the_limit(path):
    cause = "it has 4 nodes, and the limit is 3. Raise it with --max-graph-node-size."
    message = f"Error: {path} cannot be shown: {cause}\n"
    for result in (
        run("graph", path, "--max-graph-node-size", 3),
        run("graph", path, env={**os.environ, "MINDINSIGHT_MAX_GRAPH_NODE_SIZE": "3"}),
    ):
        assert (result.returncode, result.stdout, result.stderr) == (2, "", message)
    checked("graph", path, "--max-graph-node-size", 4)


def test_bad_input(tmp_path):
    write_hard_cases(tmp_path)
    MINDSPORE.write(tmp_path / "run", [(1, 1.0)])
    for arguments, message in {
        ("cut-off.onnx",): "cut-off.onnx cannot be shown: it is cut off",
        ("none.onnx",): "none.onnx does not exist",
        ("run",): "There is no graph in",
        (".", "--name", "cycles.onnx"): "Did you mean 'cycle.onnx'?",
    }.items():
        result = run("graph", *arguments, cwd=tmp_path)
        assert (result.returncode, result.stdout) == (2, "")
        assert message in result.stderr
    assert (
        "'nowhere' is used, but not defined" in checked("graph", tmp_path / "dangling.onnx").stderr
    )
    assert "\x1b" not in checked("graph", tmp_path / "markup.onnx", "--search", "op").stdout


def test_a_folder_of_models_is_a_run(path):
    [only] = json.loads(checked("runs", path.parent, "--json").stdout)["runs"]
    assert (only["name"], only["graphs"]) == (".", ["net.onnx"])


def test_no_framework_is_needed(shared_data):
    source = """
import sys, mindinsight as mi
for folder in sys.argv[1:]:
    for run in mi.open(folder).runs.values():
        assert all(run.graph(name).node_count for name in run.graphs)
assert not {"mindspore", "onnx", "tensorboard", "torch"} & sys.modules.keys()
"""
    script(source, *(shared_data / name for name in ("onnx", "mindspore-graph", "tf-graph")))
