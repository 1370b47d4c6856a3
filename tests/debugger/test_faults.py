"""Faults that were planted in real trainings are traced to their operators and lines."""

import re
import sys

import numpy as np
import pytest
import torch
from torch.utils.checkpoint import checkpoint

import mindinsight as mi
from mindinsight.debugger import DumpAnalyzer
from mindinsight.debugger.checking import check
from mindinsight.debugger.conditions import RECOMMENDED
from mindinsight.debugger.library import open_dump
from tests.support import faults
from tests.support.dumps import write_dump
from tests.support.faults import FAULTS, TRAININGS, batches, captured, line_of
from tests.support.processes import ROOT, checked, free_port

# Each one's rule, the call that is named, and words of the message.
EXPECTED = {
    "log": ("non-finite", "log", "logarithm of zero"),
    "half": ("non-finite", "mul", "the largest float16"),
    "backward": ("non-finite", "Gradients/.*sqrt", "derivative is infinite"),
    "frozen": ("frozen-weight", "first.weight", "does not change"),
    "dead": ("dead-relu", "relu", "100 % of its results are zero"),
    "vanishing": ("vanishing-gradient", "Gradients/.*sigmoid", "mean magnitude"),
    "optimizer": ("non-finite", "first.weight/update", "although the gradient was"),
    "mask": ("non-finite", "sqrt", "root of a negative number"),
}


def check_first_finding(folder, fault, framework):
    finding = DumpAnalyzer(folder).findings()[0]
    rule, name, words = EXPECTED[fault]
    assert finding.rule == rule
    assert re.search(name, finding.name, re.I)
    assert words in finding.message
    assert f"faults.py:{line_of(fault, framework)} " in finding.message
    return finding.message


@pytest.mark.parametrize("framework", TRAININGS)
@pytest.mark.parametrize("fault", FAULTS)
def test_eager(tmp_path, fault, framework):
    """Every one of them also has an attention mask of −Inf, before its fault."""
    captured(tmp_path, fault, framework)
    message = check_first_finding(tmp_path, fault, framework)
    assert ("In the forward pass, its input was 0" in message) == (fault == "backward")


def graph_mode(folder, fault):
    checked(folder, fault, command=[sys.executable, "-m", faults.__name__], cwd=ROOT)


@pytest.mark.parametrize(
    "fault",
    [
        "log",
        *(
            pytest.param(one, marks=pytest.mark.acceptance)
            for one in FAULTS[1:]
            if one != "optimizer"
        ),
    ],
)
def test_graph_mode(tmp_path, fault):
    graph_mode(tmp_path, fault)
    check_first_finding(tmp_path, fault, "mindspore")
    assert DumpAnalyzer(tmp_path).get_iterations() == [0, 1, 2]


@pytest.mark.acceptance
def test_graph_mode_is_quiet_when_healthy(tmp_path):
    graph_mode(tmp_path, "none")
    assert DumpAnalyzer(tmp_path).findings() == []


@pytest.mark.parametrize("framework", TRAININGS)
@pytest.mark.parametrize("level", ["operator", "module"])
def test_a_healthy_training_is_quiet(tmp_path, framework, level):
    captured(tmp_path, None, framework, level=level, tensors=True)
    analyzer = DumpAnalyzer(tmp_path)
    assert (analyzer.findings(), analyzer.diagnostics) == ([], [])


@pytest.mark.parametrize("framework", TRAININGS)
@pytest.mark.parametrize(("fault", "name"), [("log", "Net"), ("backward", "Gradients/Net")])
def test_a_module_is_blamed_for_what_it_does_between_its_children(tmp_path, fault, name, framework):
    captured(tmp_path, fault, framework, 1, level="module")
    assert DumpAnalyzer(tmp_path).first_non_finite().name == name


@pytest.mark.parametrize("rate", [1e-7, 1e-3])
def test_weights_that_begin_as_zeros_or_move_little_are_healthy(tmp_path, rate):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Linear(8, 8, bias=False))
    torch.nn.init.zeros_(network[1].weight)
    optimizer = torch.optim.Adam(network.parameters(), rate, eps=1e-12)
    with mi.capture(network, tmp_path):
        for batch in torch.randn(6, 4, 8):
            optimizer.zero_grad()
            (network(batch) - batch).square().sum().backward()
            optimizer.step()
    assert DumpAnalyzer(tmp_path).findings() == []


def test_a_weight_that_stays_zero(tmp_path):
    step = {"Parameter.weight": np.zeros((4, 4), np.float32)}
    [finding] = DumpAnalyzer(write_dump(tmp_path, step, step)).findings()
    assert (finding.rule, finding.step) == ("zero-weight", 1)


def test_a_nan_in_the_data(tmp_path):
    network, train = faults.torch_training()
    data = batches(3)
    data[2][0, 1, 1] = np.nan
    with mi.capture(network, tmp_path):
        list(map(train, data))
    first = DumpAnalyzer(tmp_path).first_non_finite()
    assert (first.step, first.name) == (3, "first/linear")
    assert "already in the input" in first.cause


def first_of(folder, loss):
    """`loss(y, step)` takes a small network's result."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 8))
    optimizer, x = torch.optim.SGD(network.parameters(), 0.01), torch.randn(4, 8)
    with mi.capture(network, folder):
        for step in (1, 2, 3):
            optimizer.zero_grad()
            loss(network(x), step).backward()
            optimizer.step()
    return DumpAnalyzer(folder).first_non_finite()


@pytest.mark.parametrize(("ruined", "expected"), [(3, (3, "sqrt", True)), (9, (1, "div", False))])
def test_a_nan_in_a_metric_hides_no_real_one(tmp_path, ruined, expected):
    def loss(y, step):
        (torch.zeros(2) / torch.zeros(2)).nanmean()
        return (y.sqrt() if step == ruined else y).sum()

    first = first_of(tmp_path, loss)
    assert (first.step, first.name, first.is_harmful) == expected


class Broken(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, gradient):
        return gradient / torch.zeros(1)


@pytest.mark.parametrize(
    ("function", "name", "text"),
    [
        (Broken.apply, "Gradients/Broken/div", "gradient / torch.zeros(1)"),
        (
            lambda y: checkpoint(lambda h: (h * 0).sqrt(), y, use_reentrant=True),
            "Gradients/sqrt (2)",
            "(h * 0)",
        ),
    ],
)
def test_inside_a_custom_backward_pass(tmp_path, function, name, text):
    first = first_of(tmp_path, lambda y, _: function(y).sum())
    assert (first.name, text in first.line.text) == (name, True)


def test_a_module_is_blamed_for_its_custom_backward_pass(tmp_path):
    class Outer(torch.nn.Sequential):
        def forward(self, x):
            return Broken.apply(self[0](x))

    with mi.capture(network := Outer(torch.nn.Linear(2, 2)), tmp_path, level="module"):
        network(torch.eye(2)).sum().backward()
    assert DumpAnalyzer(tmp_path).first_non_finite().name == "Gradients/Outer"


def test_a_loss_that_overflows_comes_before_its_gradients(tmp_path):
    first = first_of(tmp_path, lambda y, _: (y * 1e25).square().mean())
    assert (first.name, first.kind) == ("square", "Inf")
    assert not any(one.made for one in DumpAnalyzer(tmp_path).extents() if one.type == "Parameter")


def test_a_gradient_from_another_rank(tmp_path):
    checked(
        tmp_path, free_port(), command=[sys.executable, "-m", "tests.support.faulty_job"], cwd=ROOT
    )
    first = DumpAnalyzer(tmp_path).first_non_finite()
    assert (first.rank, first.step, first.name) == (1, 2, "Gradients/sqrt")
    for path in tmp_path.glob("*.rank1.calls"):
        path.unlink()
    assert DumpAnalyzer(tmp_path).first_non_finite().cause == "It came from another rank."


def test_resting_weights_are_no_hits_while_none_moves(tmp_path):
    network = torch.nn.Linear(8, 8)
    with mi.capture(network, tmp_path):
        for _ in range(3):
            network(torch.randn(8)).sum().backward()
    assert not any(hit.met for hit in check(open_dump(tmp_path, 64), list(RECOMMENDED.values())))


def test_a_weight_that_the_optimizer_lacks(tmp_path):
    network = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Linear(8, 8))
    optimizer = torch.optim.SGD(network[1].parameters(), 0.01)
    with mi.capture(network, tmp_path):
        for step in range(6):
            network(torch.randn(8)).sum().backward()
            if step % 2:
                optimizer.step()
    [finding] = DumpAnalyzer(tmp_path).findings()
    assert (finding.rule, finding.severity, finding.name) == (
        "frozen-weight",
        "warning",
        "0.weight",
    )


def test_what_grew_before_it(tmp_path):
    torch.manual_seed(0)
    network = torch.nn.Linear(8, 8)
    optimizer = torch.optim.SGD(network.parameters(), 1000)
    with mi.capture(network, tmp_path):
        for _ in range(8):
            optimizer.zero_grad()
            network(torch.ones(4, 8)).square().mean().backward()
            optimizer.step()
    analyzer = DumpAnalyzer(tmp_path)
    first = analyzer.first_non_finite()
    assert (first.name, first.kind) == ("square", "Inf")
    assert first.growing[0].peaks[-1] > 1e12 * first.growing[0].peaks[0]
    extent = analyzer.extents()[0]
    assert (extent.name, extent.made) == ("square", 9 - first.step)


def test_the_rank_that_made_it_is_named(tmp_path):
    fine, bad = np.ones(4, np.float32), np.full(4, np.nan, np.float32)
    write_dump(tmp_path, {"AllReduce.sum": bad}, rank=0)
    write_dump(tmp_path, {"Add.add": fine, "Sqrt.root": bad, "AllReduce.sum": bad}, rank=1)
    first = DumpAnalyzer(tmp_path).first_non_finite()
    assert (first.rank, first.name) == (1, "root")


def test_near_the_limit_of_float16(tmp_path):
    analyzer = DumpAnalyzer(write_dump(tmp_path, {"Mul.big": np.float16([1, -49152])}))
    assert [one.rule for one in analyzer.findings()] == ["near-float16-limit"]
    assert analyzer.extents()[0].float16_share == 49152 / 65504


def test_msprobes_planted_nan(shared_data):
    first = DumpAnalyzer(shared_data / "msprobe/planted-nan/bad").first_non_finite()
    assert (first.name, first.kind) == ("Torch.sqrt.0.forward", "NaN")
    assert "sqrt" in first.line.text


@pytest.mark.parametrize(
    "name", ["planted-nan/good", "planted-epsilon-statistics/bad", "gpu-dump-2step"]
)
def test_msprobes_healthy_dumps_are_quiet(shared_data, name):
    assert DumpAnalyzer(shared_data / "msprobe" / name).findings() == []
