"""msprobe 1.1's grad tool, which later releases lack, on the same training as our monitor."""

import csv
import json

import pytest

from mindinsight.accuracy import open_gradients
from tests.support import environments
from tests.support.processes import script

pytestmark = pytest.mark.acceptance

TRAINING = """
import sys, torch
torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Tanh(), torch.nn.Linear(16, 4))
optimizer = torch.optim.SGD(network.parameters(), float(sys.argv[2]))
{monitor}
for _ in range(4):
    optimizer.zero_grad()
    (network(torch.randn(5, 8)) - 1).square().mean().backward()
    optimizer.step()
"""
THEIRS = """
from msprobe.pytorch import PrecisionDebugger
PrecisionDebugger(sys.argv[1]).monitor(network)
"""
OURS = """
from mindinsight.accuracy import GradientMonitor
GradientMonitor(network, optimizer, sys.argv[1], every=1)
"""
COMPARISON = "import sys, msprobe; msprobe.GradComparator.compare(*sys.argv[1:])"


def test_figures_and_similarities_are_msprobes(tmp_path):
    python = environments.msprobe("1.1.1", "msprobe-1")
    for name, rate in (("a", 0.1), ("b", 0.9)):
        settings = {"task": "grad_probe", "dump_path": str(tmp_path / name), "rank": [], "step": []}
        config = tmp_path / f"{name}.json"
        config.write_text(json.dumps({**settings, "grad_probe": {"grad_level": "L2"}}))
        script(TRAINING.format(monitor=THEIRS), config, rate, python=python)
    script(TRAINING.format(monitor=OURS), tmp_path / "ours", 0.1)
    script(COMPARISON, tmp_path / "a/rank0", tmp_path / "b/rank0", tmp_path / "out", python=python)

    theirs, other, ours = (open_gradients(tmp_path / name) for name in ("a", "b", "ours"))
    with open(tmp_path / "out/similarities.csv", encoding="utf-8-sig") as file:
        expected = {name: list(map(float, shares)) for name, *shares in csv.reader(file)}
    assert min(expected["summary"]) < 0.9
    for run in (theirs, ours):
        assert run.against(other).overall.value == pytest.approx(expected["summary"])
        for name in ours.parameters:
            assert run.against(other).curve(name).value == pytest.approx(expected[name])
    for name in ours.parameters:
        assert sum(theirs.histogram(name, 0).counts) == sum(ours.histogram(name, 1).counts)
        for figure in ("grad_norm", "grad_max", "grad_min", "grad_zeros"):
            assert ours.curve(figure, name).value == pytest.approx(theirs.curve(figure, name).value)
