"""Searching and tracing, reduced precision, and the difference of two graphs."""

import random

import numpy as np
import pytest
import torch
from mindspore.train import anf_ir_pb2
from onnx import TensorProto
from torch import nn

import mindinsight as mi
from tests.support.graphs import chain, irregular, node, saved
from tests.support.torch_models import ResNet, Transformer, examples


def names(nodes):
    return [one.name for one in nodes]


def traced(folder, network, inputs):
    with mi.SummaryRecord(folder) as record:
        record.add_graph(network, inputs)
    return mi.open_graph(folder)


@pytest.fixture
def fork(tmp_path):
    nodes = [
        node("Relu", "x", "left/first"),
        node("LeakyRelu", "x", "right(1)", alpha=0.25),
        node("Mul", "left/first w", "left/second"),
        node("Add", "left/second right(1)", "sum"),
    ]
    return mi.open_graph(saved(tmp_path / "a.onnx", nodes, {"w": np.ones(8, np.float32)}))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("relu", ["left/first", "right(1)"]),
        ("type:^relu$", ["left/first"]),
        ("name:relu", []),
        ("attribute:alpha=0.25", ["right(1)"]),
        ("left*nd", ["left/second"]),
        ("right(", ["right(1)"]),
        ("first|second", ["left/first", "left/second"]),
        ("(((", []),
        ("type:", []),
    ],
)
def test_search(fork, query, found):
    assert names(fork.search(query)) == found


def test_a_pattern_may_not_run_for_ever(fork):
    with pytest.raises(ValueError, match=r"^'\(a\{999\}\)\{999\}' repeats more than"):
        fork.search("(a{999}){999}")


def test_tracing(fork):
    assert names(fork.upstream("left/second")) == ["left/first", "x"]
    assert names(fork.downstream("x", hops=1)) == ["left/first", "right(1)"]
    assert [one.type for one in fork.downstream(fork.node("w"))] == ["Mul", "Add", "Output"]
    with pytest.raises(mi.NotFoundError, match="Did you mean 'sum'"):
        fork.upstream("summ")


def test_precision_looks_through_casts(tmp_path):
    half, single = TensorProto.FLOAT16, TensorProto.FLOAT
    nodes = [
        node("Cast", "x", "down", to=half),
        node("Transpose", "down", "turned"),
        node("Exp", "turned", "narrow"),
        node("Neg", "narrow", "stays"),
        node("Cast", "stays", "up", to=single),
        node("Relu", "up", "wide"),
        node("Cast", "narrow", "up too", to=single),
    ]
    [found] = mi.open_graph(saved(tmp_path / "a.onnx", nodes)).reduced_precision()
    assert (found.node.name, found.given, found.computed) == ("narrow", "float32", "float16")
    assert names(found.casts) == ["down", "up too"]


def test_precision_takes_mindspores_own_mark(tmp_path):
    def marked(name, flag):
        attribute = {"name": "precision_flag", "value": {"str_val": flag}}
        return {"name": name, "op_type": "Exp", "full_name": flag, "attribute": [attribute]}

    graph = anf_ir_pb2.GraphProto(node=[marked("1", "reduce"), marked("2", "raise")])
    (tmp_path / "a.pb").write_bytes(graph.SerializeToString())
    assert [one.node.name for one in mi.open_graph(tmp_path).reduced_precision()] == ["reduce"]


@pytest.mark.parametrize("form", ["ms-traced", "mindir"])
def test_precision_of_real_mixed_layers(recorded_models, form):
    assert mi.open_graph(recorded_models / form / "transformer").reduced_precision() == []
    found = mi.open_graph(recorded_models / form / "transformer-float16").reduced_precision()
    assert sorted(one.node.type for one in found) == ["BiasAdd"] * 12 + ["MatMul"] * 12
    assert all("feed_forward" in one.node.name for one in found)


def test_precision_under_autocast(tmp_path):
    with torch.autocast("cpu", torch.bfloat16):
        graph = traced(tmp_path, nn.Sequential(nn.Linear(2, 2), nn.ReLU()), torch.zeros(1, 2))
    found = [(one.node.type, one.computed) for one in graph.reduced_precision()]
    assert found == [("linear", "bfloat16")]


def test_names_and_order_make_no_difference(tmp_path):
    nodes = irregular(500)
    old = mi.open_graph(saved(tmp_path / "old.onnx", nodes))
    last = nodes[-1].output
    for number, one in enumerate(nodes):
        one.name = f"other{number}"
    random.Random(0).shuffle(nodes)
    found = mi.open_graph(saved(tmp_path / "new.onnx", nodes, outputs=last)).difference(old)
    assert found == mi.GraphDifference((), (), (), 502)


def test_added_removed_changed_and_rewired(tmp_path):
    kinds = ["Relu", "Tanh"] * 20
    old, new = chain(kinds), chain(kinds)
    old[30].CopyFrom(node("Add", "n29 n27", "n30"))
    new[30].CopyFrom(node("Add", "n29 n26", "n30"))
    old[35].CopyFrom(node("Elu", "n34", "n35", alpha=1.0))
    new[35].CopyFrom(node("Elu", "n34", "n35", alpha=0.5))
    new[5].op_type = "Erf"
    new[12].input[0] = "extra"
    old[20].input[0] = "gone"
    old.insert(20, node("Abs", "n19", "gone"))
    new.insert(12, node("Neg", "n11", "extra"))
    old, new = (mi.open_graph(saved(tmp_path / f"{i}.onnx", g)) for i, g in enumerate((old, new)))
    found = new.difference(old)
    assert (names(found.added), names(found.removed)) == (["extra"], ["gone"])
    assert {one.new.name: one.changes for one in found.changed} == {
        "n5": {"type": ("Tanh", "Erf")},
        "n30": {"inputs": (["n29", "n27"], ["n29", "n26"])},
        "n35": {"alpha": (1.0, 0.5)},
    }
    assert found.unchanged == 39


def test_two_real_networks(tmp_path):
    images = torch.zeros(1, 3, 32, 32)
    old = traced(tmp_path / "a", ResNet((2, 2, 2, 2)), images)
    network = ResNet((2, 3, 2, 2))
    network.layer4[1].bn2.eps = 0.1
    found = traced(tmp_path / "b", network, images).difference(old)
    assert len(found.added) == 10
    assert all(one.scope.startswith("layer2/") for one in found.added)
    assert found.removed == ()
    assert [(one.new.scope, one.changes) for one in found.changed] == [
        ("layer4/1/bn2", {"eps": (1e-5, 0.1)})
    ]

    network, inputs = examples()["transformer"]
    old, network = traced(tmp_path / "c", network, inputs), Transformer()
    for layer in network.layers:
        layer.feed_forward[1] = nn.SiLU()
    found = traced(tmp_path / "d", network, inputs).difference(old)
    assert (found.added, found.removed) == ((), ())
    assert [one.changes["type"] for one in found.changed] == [("gelu", "silu")] * 6


def test_operands_that_swap_and_another_output_of_a_node(tmp_path):
    def graph(name, order, half):
        start = [node("Exp", "x", "e"), node("Sub", order, "s"), node("Add", order, "a")]
        end = [
            node("Mul", "s a", "m"),
            node("Split", "m", "p q", "cut", axis=1),
            node("Abs", half, "y"),
        ]
        return mi.open_graph(saved(tmp_path / name, start + end))

    found = graph("new.onnx", "e x", "q").difference(graph("old.onnx", "x e", "p"))
    assert {one.new.name: list(one.changes) for one in found.changed} == {
        "s": ["inputs"],
        "y": ["slots"],
    }


def test_a_class_is_found_once_for_each_call(recorded_models):
    graph = mi.open_graph(recorded_models / "torch-traced" / "transformer")
    assert [len(graph.search(query)) for query in ("type:LayerNorm", "type:Sequential")] == [12, 6]
    assert [one.role for one in graph.search("name:head")] == ["operator", "parameter", "parameter"]
