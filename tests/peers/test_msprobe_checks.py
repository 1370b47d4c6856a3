"""Our figures and verdicts beside msprobe's own, and each reading the other's files."""

import csv
from dataclasses import asdict
from itertools import product

import numpy as np
import pytest

from mindinsight import accuracy
from mindinsight.accuracy.operators.figures import figures_between
from mindinsight.accuracy.operators.verdicts import msprobe_status
from tests.support.environments import msprobe
from tests.support.operators import FaultyDevice
from tests.support.processes import checked, script

pytestmark = pytest.mark.acceptance

# Its acc_check refuses to run without an accelerator, so its comparator is given the tensors.
COMPARE = """
import numpy as np, torch
from msprobe.pytorch.api_accuracy_checker.acc_check.acc_check_utils import UtDataInfo
from msprobe.pytorch.api_accuracy_checker.compare.compare import Comparator

comparator, pairs = Comparator("result.csv", "details.csv", False), np.load("pairs.npz")
for name in (name for name in pairs if name != "exact"):
    ours, exact = torch.from_numpy(pairs[name]), torch.from_numpy(pairs["exact"])
    comparator.compare_output(name, UtDataInfo(None, None, ours, exact, None, [], ""))
"""


def test_figures_and_verdicts(tmp_path):
    random = np.random.default_rng(0)
    exact = random.normal(size=4000) * 20
    cases = product(
        ["Torch.add", "Torch.matmul", "Functional.gelu", "Functional.conv2d"],
        ["float32", "float16"],
        [0, 1e-6, 1e-4, 1e-3, 1e-2, 1],
    )
    pairs = {
        f"{operator}.{number}": (exact * random.normal(1, noise, exact.size)).astype(dtype)
        for number, (operator, dtype, noise) in enumerate(cases)
    }
    np.savez(tmp_path / "pairs.npz", exact=exact, **pairs)
    script(COMPARE, python=msprobe(), cwd=tmp_path)
    theirs = accuracy.open_operator_report(tmp_path / "details.csv")
    assert (len(theirs.calls), theirs.diagnostics, all(theirs.counts.values())) == (48, [], True)
    for call in theirs.calls:
        ours, [check] = figures_between(array := pairs[call.name], exact), call.checks
        assert msprobe_status(ours, array.dtype, array.size) == check.status
        told = {name: one for name, one in asdict(check.figures).items() if one is not None}
        assert {name: getattr(ours, name) for name in told} == pytest.approx(told, rel=1e-3)


def test_it_compares_our_files_as_we_do(tmp_path, shared_data):
    dump = shared_data / "msprobe/planted-epsilon-tensors/good"
    golden = accuracy.replay(dump, parallel=False)
    with FaultyDevice("coarse product"), FaultyDevice("epsilon"):
        target = accuracy.replay(dump, parallel=False)
    files = [one.write_csv(tmp_path / side)[1] for side, one in (("a", target), ("b", golden))]
    options = "-npu", files[0], "-gpu", files[1], "-o", tmp_path
    checked("api_precision_compare", *options, command=[msprobe().with_name("msprobe")])
    [result] = tmp_path.glob("api_precision_compare_result*")
    rows = list(csv.reader(result.open(encoding="utf-8-sig")))[1:]
    assert {row[1] for row in rows} == {"pass", "error"}
    failed = (one for one in target.against(golden).checks if one.status == "error")
    assert {row[0] for row in rows if row[1] == "error"} == {
        one.name.removesuffix(".forward") for one in failed if one.direction == "forward"
    }
