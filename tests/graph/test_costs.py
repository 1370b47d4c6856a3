"""Shapes against ONNX's inference, and parameters and FLOPs against PyTorch's own counts."""

import numpy as np
import onnx
import pytest
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

import mindinsight as mi
from mindinsight.graph.operators import Family, family
from tests.support.graphs import model, node, saved, value
from tests.support.torch_models import examples

PRODUCTS = (Family.CONVOLUTION, Family.PRODUCT, Family.ATTENTION, Family.RECURRENT)


def products(graph):
    return sum(one.flops for one in graph.nodes if family(one.type) in PRODUCTS)


def counted_by_torch(network, inputs):
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        network(*inputs)
    return counter.get_total_flops()


def check_shapes(path, tmp_path):
    source = onnx.load(path, load_external_data=False)
    inferred = onnx.shape_inference.infer_shapes(source, data_prop=True).graph.value_info
    expected = {one.name: one.type.tensor_type for one in inferred}
    del source.graph.value_info[:]
    onnx.save(source, tmp_path / "bare.onnx")
    nodes = [one for one in mi.open_graph(tmp_path / "bare.onnx").nodes if one.inputs]
    nodes = [one for one in nodes if one.role != "output"]
    theirs = [one for one in source.graph.node if one.input]
    assert len(nodes) == len(theirs) > 1
    for ours, one in zip(nodes[:-1], theirs):
        kind = expected[one.output[0]]
        assert ours.shapes[0] == tuple(d.dim_param or d.dim_value for d in kind.shape.dim), ours
        assert ours.dtypes[0] == onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type).name


@pytest.mark.parametrize("name", ["bvlc_alexnet", "resnet50", "squeezenet"])
def test_shapes_of_the_shared_models(shared_data, tmp_path, name):
    check_shapes(shared_data / "onnx" / "light-models" / f"light_{name}.onnx", tmp_path)


@pytest.mark.parametrize("form", ["torch-onnx", "torch-old-onnx"])
def test_shapes_of_a_transformer(recorded_models, tmp_path, form):
    check_shapes(recorded_models / form / "transformer" / "model.onnx", tmp_path)


def test_shapes_that_a_graph_computes_for_itself(tmp_path):
    nodes = [
        node("Shape", "x", "shape"),
        node("Gather", "shape zero", "batch"),
        node("Unsqueeze", "batch zeros", "listed"),
        node("Concat", "listed rest", "wanted", axis=0),
        node("Reshape", "x wanted", "flat"),
        node("Slice", "flat zeros rest ones", "cut"),
        node("Split", "cut", "left right", axis=1, num_outputs=2),
        node("ReduceMean", "right ones", "mean", keepdims=0),
    ]
    constants = {"zero": 0, "zeros": [0], "ones": [1], "rest": [-1]}
    graph = mi.open_graph(saved(tmp_path / "a.onnx", nodes, constants, [value("x", ("n", 3, 4))]))
    shapes = [graph.node(name).shapes for name in ("flat", "cut", "left right", "mean")]
    assert shapes == [(("n", 12),), (("n", 11),), (("n", 6), ("n", 5)), (("n",),)]
    assert (graph.has_dynamic_shapes, graph.node("mean").flops) == (True, 5)


def test_what_cannot_be_known_is_counted_and_not_guessed(tmp_path):
    nodes = [node("Relu", "x", "a"), node("Custom", "a", "b"), node("MatMul", "b w", "c")]
    graph = mi.open_graph(saved(tmp_path / "a.onnx", nodes, {"w": np.ones((8, 2), np.float32)}))
    assert (graph.flops, graph.unestimated, graph.parameters) == (8, 2, 16)
    assert (graph.node("c").flops, graph.node("c").shapes) == (None, (None,))


@pytest.mark.parametrize("name", ["resnet", "transformer"])
def test_one_model_costs_the_same_in_every_form(recorded_models, name):
    network, inputs = examples()[name]
    parameters = sum(weight.numel() for weight in network.parameters())
    for form in ("torch-traced", "ms-traced", "ms-compiled", "mindir"):
        assert mi.open_graph(recorded_models / form / name).parameters == parameters, form
    flops = counted_by_torch(network, inputs)
    for form in ("torch-traced", "torch-onnx", "torch-old-onnx", "mindir"):
        assert products(mi.open_graph(recorded_models / form / name)) == flops, form


def test_a_training_step_is_three_times_its_forward_pass(recorded_models):
    forward, step = (
        mi.open_graph(recorded_models / form / "transformer")
        for form in ("ms-traced", "ms-compiled")
    )
    assert products(step) == 3 * products(forward)


def test_scopes_add_up(recorded_models):
    network, _ = examples()["resnet"]
    scopes = mi.open_graph(recorded_models / "torch-traced" / "resnet").scopes(2)
    found = {scope.name: scope.parameters for scope in scopes}
    assert list(found)[4:8] == ["layer1", "layer1/0", "layer1/1", "layer1/2"]
    for name, count in found.items():
        module = network.get_submodule(name.replace("/", "."))
        assert count == sum(weight.numel() for weight in module.parameters())


class Einsum(nn.Module):
    def forward(self, a, b):
        return torch.einsum("...ij,...jk->...ik", a, b)


class Attend(nn.Module):
    def forward(self, query, key):
        return nn.functional.scaled_dot_product_attention(query, key, key)


@pytest.mark.parametrize(
    ("network", "shapes"),
    [
        (nn.Conv2d(6, 4, 3, stride=2, groups=2), [(2, 6, 9, 9)]),
        (nn.ConvTranspose1d(6, 4, 3, stride=2), [(2, 6, 9)]),
        (nn.MultiheadAttention(8, 2), [(5, 2, 8), (7, 2, 8), (7, 2, 8)]),
        (nn.GRU(4, 6, 2, bidirectional=True), [(5, 3, 4)]),
        (nn.LSTMCell(4, 6), [(3, 4)]),
        (Einsum(), [(2, 3, 4, 5), (2, 3, 5, 6)]),
        (Attend(), [(2, 3, 4, 8), (2, 3, 6, 8)]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_products(tmp_path, network, shapes):
    inputs = tuple(map(torch.zeros, shapes))
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(network, inputs)
    assert products(mi.open_graph(tmp_path)) == counted_by_torch(network, inputs) > 0


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.up = nn.ConvTranspose2d(4, 6, 3, 2, 1, output_padding=1, groups=2)
        self.memory = nn.LSTM(16, 5, 2, bidirectional=True)

    def forward(self, x):
        wide = nn.functional.interpolate(self.up(x), scale_factor=2.0)
        return self.memory(wide[0])[0].relu()


@pytest.mark.filterwarnings("ignore")
def test_shapes_of_a_decoder(tmp_path):
    torch.onnx.export(Decoder(), (torch.zeros(1, 4, 3, 4),), tmp_path / "a.onnx", dynamo=False)
    graph = mi.open_graph(tmp_path / "a.onnx")
    shapes = [graph.search(f"type:{kind}")[-1].shapes[0] for kind in ("ConvT", "Resize", "LSTM")]
    assert shapes == [(1, 6, 6, 8), (1, 6, 12, 16), (6, 2, 12, 5)]
    assert graph.unestimated == 0


def test_rare_products_and_calls_are_not_taken_for_cheap(tmp_path):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(nn.Bilinear(4, 4, 4), (torch.zeros(4, 4), torch.zeros(4, 4)))
    assert (mi.open_graph(tmp_path).flops, mi.open_graph(tmp_path).unestimated) == (None, 1)
    function = onnx.helper.make_function("own", "Layer", ["p"], ["q"], [node("Neg", "p", "q")], [])
    source = model([node("Layer", "x", "y")], functions=[function])
    source.graph.value_info.append(value("y"))
    del source.graph.output[:]
    onnx.save(source, tmp_path / "a.onnx")
    assert mi.open_graph(tmp_path / "a.onnx").unestimated == 1
