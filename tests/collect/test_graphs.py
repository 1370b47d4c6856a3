"""Recording the graph of an eager call, without disturbing it."""

import copy
import pickle
import sys

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import mint, ops
from torch import nn

import mindinsight as mi
from mindinsight.frameworks.trace import Trace


class TorchNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.norm, self.drop = nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Dropout()
        self.act = nn.ReLU()

    def forward(self, features, scale=None):
        left, right = self.drop(self.norm(self.act(self.first(features)))).chunk(2, 1)
        result = self.act(right) - left.T.T
        return {"result": result if scale is None else result * scale}


class MindSporeNet(ms.nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.act = mint.nn.Linear(4, 6), ms.nn.ReLU()
        self.subtract = ops.Sub()

    def construct(self, features, scale):
        left, right = ops.split(self.act(self.first(features)), 3, 1)
        return self.subtract(self.act(right), left)[:, :2] * scale


@pytest.fixture(autouse=True)
def _pynative_and_no_trace_left():
    mode, call, methods = ms.get_context("mode"), ms.nn.Cell.__call__, dict(vars(ms.Tensor))
    ms.set_context(mode=ms.PYNATIVE_MODE)
    yield
    ms.set_context(mode=mode)
    assert (ms.nn.Cell.__call__, dict(vars(ms.Tensor)), sys.getprofile()) == (call, methods, None)
    assert not nn.modules.module._has_any_global_hook()
    assert not torch.overrides._get_current_function_mode_stack()


def flow(graph):
    """Each operator's name, with those of its operands."""
    operators = (one for one in graph.nodes if one.role == "operator")
    return {one.name: [graph.nodes[source].name for source in one.inputs] for one in operators}


def ones(*shape):
    return ms.Tensor(np.ones(shape, np.float32))


def test_a_pytorch_module(tmp_path):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(TorchNet(), {"features": torch.ones(2, 4), "scale": torch.ones(1)}, "net")
    graph = mi.open(tmp_path).runs["."].graph("net")
    statistics = ["norm.running_mean", "norm.running_var", "norm.weight", "norm.bias"]
    assert flow(graph) == {
        "first/linear": ["features", "first.weight", "first.bias"],
        "act/relu": ["first/linear"],
        "norm/batch_norm": ["act/relu", *statistics],
        "drop/dropout": ["norm/batch_norm"],
        "chunk": ["drop/dropout"],
        "act (2)/relu": ["chunk"],
        "T": ["chunk"],
        "T (2)": ["T"],
        "sub": ["act (2)/relu", "T (2)"],
        "mul": ["sub", "scale"],
    }
    assert graph.node("chunk").shapes == ((2, 3), (2, 3))
    assert graph.node("chunk").attributes == {"chunks": 2, "dim": 1}
    assert graph.node("sub").source[0].endswith(": result = self.act(right) - left.T.T")
    assert [graph.node(name).role for name in ("scale", *statistics[1:3])] == [
        "input",
        "constant",
        "parameter",
    ]
    assert (graph.parameters, graph.scopes()[0].type) == (4 * 6 + 6 + 12, "Linear")


def test_a_mindspore_cell(tmp_path):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(MindSporeNet(), (ones(2, 4), ones(1)))
    graph = mi.open_graph(tmp_path)
    assert flow(graph) == {
        "first/Dense": ["features", "first.weight", "first.bias"],
        "act/ReLU": ["first/Dense"],
        "split": ["act/ReLU"],
        "act (2)/ReLU": ["split"],
        "Sub": ["act (2)/ReLU", "split"],
        "getitem": ["Sub"],
        "mul": ["getitem", "scale"],
    }
    assert (graph.node("mul").shapes, graph.node("mul").dtypes) == (((2, 2),), ("float32",))
    assert "self.subtract(self.act(right), left)" in graph.node("Sub").source[0]


def test_a_cell_in_graph_mode_is_compiled_and_not_run(tmp_path):
    ms.set_context(mode=ms.GRAPH_MODE)
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(ms.nn.Dense(4, 2), ones(1, 4))
    graph = mi.open_graph(tmp_path)
    assert (graph.format, graph.op_types["MatMul"], graph.parameters) == ("MindSpore graph", 1, 10)


def test_add_graph_leaves_a_module_as_it_was(tmp_path):
    network = TorchNet()
    network.drop.eval()
    before, chance = copy.deepcopy(network.state_dict()), torch.get_rng_state()
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(network, torch.ones(2, 4))
    torch.testing.assert_close(network.state_dict(), before)
    assert torch.equal(torch.get_rng_state(), chance)
    assert (network.training, network.norm.training, network.drop.training) == (True, True, False)


def test_a_watched_training_is_the_same_training(tmp_path):
    def trained(is_watched):
        torch.manual_seed(0)
        network = TorchNet()
        optimizer = torch.optim.SGD(network.parameters(), 0.1)
        with mi.SummaryRecord(tmp_path, network=network if is_watched else None) as record:
            pickle.dumps(network)
            for step in range(3):
                network(torch.randn(5, 4))["result"].sum().backward()
                optimizer.step()
                record.record(step)
        return network.state_dict()

    torch.testing.assert_close(trained(True), trained(False), rtol=0, atol=0)
    run = mi.open(tmp_path).runs["."]
    assert run.graphs == ["graph"]
    assert run.graph().node("drop/dropout").attributes["training"] is True


def test_record_takes_the_network_of_either_framework(tmp_path):
    cases = {"a": (TorchNet(), [torch.ones(2, 4)]), "b": (MindSporeNet(), [ones(2, 4), ones(1)])}
    for name, (network, inputs) in cases.items():
        with mi.SummaryRecord(tmp_path / name) as record:
            for step in range(3):
                network(*inputs)
                record.record(step, network)
    assert [run.graphs for run in mi.open(tmp_path).runs.values()] == [["graph"], ["graph"]]


def test_compiled_parts(tmp_path):
    class Outer(ms.nn.Cell):
        def construct(self, x):
            return self.inner(x) + x

        @ms.jit
        def inner(self, x):
            return x * x

    compiled = torch.compile(TorchNet(), backend="eager")
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(Outer(), ones(2), "jit")
        record.add_graph(compiled, torch.ones(2, 4), "compile")
    assert flow(mi.open_graph(tmp_path, "jit")) == {"jit": ["x"], "add": ["jit", "x"]}
    assert flow(mi.open_graph(tmp_path, "compile"))["act/relu"] == ["first/linear"]


@pytest.mark.parametrize(
    ("network", "inputs"), [(TorchNet, (torch.ones(2, 5),)), (MindSporeNet, (ones(2, 4),))]
)
def test_the_networks_own_error_comes_through(tmp_path, network, inputs):
    with (
        mi.SummaryRecord(tmp_path) as record,
        pytest.raises((RuntimeError, TypeError), match=r"shapes|scale"),
    ):
        record.add_graph(network(), inputs)


def test_a_mistake_of_the_tracer_is_only_a_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(Trace, "add", lambda *_: 1 / 0)
    for network, inputs in (
        (TorchNet(), [torch.ones(2, 4)]),
        (MindSporeNet(), [ones(2, 4), ones(1)]),
    ):
        with mi.SummaryRecord(tmp_path, network=network):
            assert len(network(*inputs)) > 0
    assert caplog.text.count("graph: tracing failed: division by zero.") == 2


def test_what_has_no_graph(tmp_path, caplog):
    with mi.SummaryRecord(tmp_path, network=TorchNet()) as record:
        with pytest.raises(TypeError, match="cell or a PyTorch module, not str"):
            record.add_graph("net", ())
        with pytest.raises(ValueError, match="its call ran no operator"):
            record.add_graph(nn.Identity(), torch.ones(1))
    assert "cannot record the network's graph: it was not called" in caplog.text


def recorded(folder, network, inputs):
    with mi.SummaryRecord(folder) as record:
        record.add_graph(network, inputs)
    return mi.open_graph(folder)


def feeding_the_output(graph):
    return {one.name for one in graph.upstream("output")}


def test_cells_that_make_their_operators_as_they_run(tmp_path):
    graph = recorded(tmp_path, ms.nn.LSTM(8, 4), ones(5, 2, 8))
    assert "x" in feeding_the_output(graph)
    assert graph.parameters == 4 * 4 * (8 + 4 + 2)


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_data_is_followed_through_views_numpy_and_scripts(tmp_path):
    class Detours(nn.Module):
        def __init__(self):
            super().__init__()
            self.scripted = torch.jit.script(nn.Linear(4, 4))

        def forward(self, x):
            whole = torch.zeros(2, 8)
            whole[:, :4].copy_(x.sin())
            whole[:, 4:].add_(self.scripted(x))
            return torch.from_numpy(whole.numpy() * 2).cos()

    class Rewrapped(ms.nn.Cell):
        def construct(self, x):
            return ms.Tensor(ms.Tensor(x.sin().asnumpy()).exp()).cos()

    graph = recorded(tmp_path / "a", Detours(), torch.ones(2, 4))
    assert feeding_the_output(graph) >= {"x", "sin", "scripted/Linear"}
    assert (graph.parameters, graph.unestimated, graph.diagnostics) == (20, 1, [])
    assert feeding_the_output(recorded(tmp_path / "b", Rewrapped(), ones(2))) >= {"x", "sin", "exp"}


def test_a_flow_that_is_lost_gives_a_warning(tmp_path):
    class Lossy(nn.Module):
        def forward(self, x):
            return torch.full((1,), x.sum().item())

    [warning] = recorded(tmp_path, Lossy(), torch.ones(2)).diagnostics
    assert warning.message.startswith("No input leads to an output.")


@pytest.mark.filterwarnings("ignore:Using `torch.compile")
def test_a_compiled_training_is_left_alone_and_a_lazy_one_awaited(tmp_path, caplog):
    for network in (torch.compile(TorchNet(), backend="eager"), nn.LazyLinear(2)):
        with mi.SummaryRecord(tmp_path, network=network):
            network(torch.ones(2, 4))
            network(torch.ones(2, 4))
    assert "it is compiled. Use add_graph" in caplog.text
    run = mi.open(tmp_path).runs["."]
    assert (run.graphs, run.graph().parameters) == (["graph"], 10)


def test_branches_in_mindspore(tmp_path):
    class Branching(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.left, self.right = ms.nn.Dense(4, 4), ms.nn.Dense(4, 4, has_bias=False)

        def construct(self, x):
            return self.left(x) if x.sum() > 0 else self.right(x)

    ms.set_context(mode=ms.GRAPH_MODE)
    compiled = recorded(tmp_path / "a", Branching(), ones(2, 4))
    assert "branches of an `if`" in compiled.diagnostics[0].message
    assert ("x" in feeding_the_output(compiled), compiled.unestimated) == (True, 1)
    ms.export(Branching(), ones(2, 4), file_name=str(tmp_path / "b"), file_format="MINDIR")
    exported = mi.open_graph(tmp_path / "b.mindir")
    assert [one.type for one in exported.upstream("output")].count("MatMul") == 2
    assert (exported.parameters, exported.diagnostics) == (36, [])
