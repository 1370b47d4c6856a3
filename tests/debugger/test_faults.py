"""Faults that were planted in real trainings are traced to their operators and lines."""

import re
import sys

import numpy as np
import pytest
import torch

import mindinsight as mi
from mindinsight.debugger import DumpAnalyzer
from tests.support import faults
from tests.support.dumps import write_dump
from tests.support.faults import FAULTS, TRAININGS, batches, captured, line_of
from tests.support.processes import ROOT, checked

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


@pytest.mark.parametrize("framework", TRAININGS)
@pytest.mark.parametrize("fault", FAULTS)
def test_eager(tmp_path, fault, framework):
    """Every one of them also has an attention mask of −Inf, before its fault."""
    captured(tmp_path, fault, framework)
    check_first_finding(tmp_path, fault, framework)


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


def test_a_nan_in_the_data(tmp_path):
    network, train = faults.torch_training()
    data = batches(3)
    data[2][0, 1, 1] = np.nan
    with mi.capture(network, tmp_path):
        list(map(train, data))
    first = DumpAnalyzer(tmp_path).first_non_finite()
    assert (first.step, first.name) == (3, "first/linear")
    assert "already in the input" in first.cause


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
