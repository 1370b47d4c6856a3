"""MindSpore's parallel strategies."""

import json

import pytest

import mindinsight as mi
from tests.support.processes import checked
from tests.support.strategies import write_strategies

WHOLE = "parallel_strategy_*.json"


def test_the_real_files(shared_data):
    folder = shared_data / "mindspore-profiler" / "parallel-strategy"
    theirs = json.loads(next(folder.rglob("parallel_strategy.json")).read_text())["data"]
    ranks = ", ".join(map(str, theirs["stage_devices"]["0"]))
    graph = mi.open_graph(next(folder.rglob("parallel_strategy_1.json")))
    assert graph.format == f"MindSpore {theirs['parallel_type']}, stage 0 on ranks {ranks}"
    [one] = graph.parallel_operators()
    assert (one.node.type, one.sharding) == ("Conv2D", ((2, 1, 1, 1), (1, 1, 1, 1)))


def test_the_stages_are_one_graph(tmp_path):
    graph = mi.open_graph(write_strategies(tmp_path), WHOLE)
    assert [(one.stage, one.node.type, one.part) for one in graph.parallel_operators()] == [
        (0, "MatMul", "sharded"),
        (0, "AllGather", "redistribution"),
        (0, "Send", "communication"),
        (1, "Receive", "communication"),
        (1, "MatMul", "sharded"),
        (1, "AllReduce", "communication"),
    ]
    assert graph.upstream(graph.search("type:ReLU")[0])[-1].type == "GetNext"


def test_the_command(tmp_path):
    path = write_strategies(tmp_path) / "parallel_strategy_2.json"
    lines = checked("graph", path, "--parallel").stdout.splitlines()
    assert lines[0].endswith("(MindSpore semi_auto_parallel, stage 1 on ranks 2, 3)")
    assert " ".join(lines[-2].split()[1:]) == "MatMul sharded (1, 2) (2, 1) 1"


@pytest.mark.parametrize("text", ["", "[]", '{"graph": {"node": 1}}', '{"graph": {"node": [{'])
def test_a_broken_file(tmp_path, text):
    (path := tmp_path / "parallel_strategy_0.json").write_text(text)
    with pytest.raises(mi.FormatError, match=r"parallel_strategy_0\.json"):
        mi.open_graph(path)
