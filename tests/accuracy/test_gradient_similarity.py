"""Equal signs between two runs, whichever tool recorded each."""

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.accuracy import open_gradients
from tests.support.gradients import (
    random_gradients,
    record_gradients,
    turned,
    write_grad_tool,
    write_norms,
)
from tests.support.monitored import train

WRITERS = pytest.mark.parametrize("write", [record_gradients, write_grad_tool])


def compared(first, second):
    return open_gradients(first).against(open_gradients(second))


@WRITERS
@pytest.mark.parametrize("other", [record_gradients, write_grad_tool])
def test_shares_and_the_step_at_which_they_part(tmp_path, write, other):
    steps = random_gradients()
    parted = turned(steps, "a.weight", 4, 3)
    similarity = compared(write(tmp_path / "a", steps), other(tmp_path / "b", parted))
    assert similarity.curve("a.weight").value == pytest.approx([1] * 4 + [0.7] * 2)
    assert similarity.overall.value == pytest.approx([1] * 4 + [180 / 210] * 2)
    [finding] = similarity.findings
    step = 4 if write is write_grad_tool else 5
    assert (finding.severity, finding.step, finding.name) == ("info", step, "a.weight")
    assert f"Up to step {step - 1} all compared signs are equal." in finding.message


def test_a_sample_of_a_large_gradient_stands_for_all_of_it(tmp_path):
    """Evenly spaced elements would all lie in the one column that differs."""
    [gradients] = random_gradients(1, ["a.weight"], 1024)
    factors = np.ones((1024, 1024))
    factors[:, 0] = factors[:256] = -1
    other = record_gradients(tmp_path / "b", [{"a.weight": gradients["a.weight"] * factors}])
    similarity = compared(record_gradients(tmp_path / "a", [gradients]), other)
    assert similarity.overall.value == pytest.approx([0.75], abs=0.01)
    assert similarity.findings[0].severity == "warning"


@WRITERS
def test_partners_by_name_and_by_order(tmp_path, write):
    own = write(tmp_path / "own", random_gradients(1, ["n.weight", "n.bias", "old.bias"]))
    ported = write(tmp_path / "ported", random_gradients(1, ["n.gamma", "n.beta", "new.weight"]))
    renamed = write(tmp_path / "renamed", random_gradients(1, ["x.weight", "x.bias", "y.bias"]))
    assert compared(own, ported).parameters == {"n.weight": "n.gamma", "n.bias": "n.beta"}
    assert compared(own, ported).unmatched == (["old.bias"], ["new.weight"])
    assert compared(own, renamed).shares.tolist() == [[1], [1], [1]]


@WRITERS
def test_a_step_without_a_gradient_is_left_out(tmp_path, write):
    steps = random_gradients(3)
    first = write(tmp_path / "a", steps)
    del steps[1]["a.bias"]
    similarity = compared(first, write(tmp_path / "b", steps))
    assert (len(similarity.curve("a.bias").step), similarity.overall.value.min()) == (2, 1)


def test_real_trainings(tmp_path):
    golden = train(tmp_path / "golden", "residual", steps=5)
    assert compared(train(tmp_path / "same", "residual", steps=5), golden).shares.min() == 1
    [finding] = compared(train(tmp_path / "other", "residual", seed=1, steps=5), golden).findings
    assert (finding.rule, finding.severity, finding.step) == ("directions-part", "warning", 1)


def test_what_cannot_be_compared(tmp_path):
    own = record_gradients(tmp_path / "own", random_gradients(1))
    with pytest.raises(mi.MindInsightError, match="monitor has no directions"):
        compared(own, write_norms(tmp_path / "monitor", {"a.weight": [1]}))
    with pytest.raises(mi.MindInsightError, match="no parameter of the same name and shape"):
        compared(own, record_gradients(tmp_path / "wide", random_gradients(1, width=11)))


def test_a_damaged_direction_costs_only_itself(tmp_path):
    folders = [write_grad_tool(tmp_path / name, random_gradients(1)) for name in "ab"]
    (folders[1] / "step0/a.weight.npy").write_bytes(b"\x93NUMPY")
    np.save(folders[1] / "step0/a.bias.npy", np.ones(3, bool))
    first, second = map(open_gradients, folders)
    np.testing.assert_equal(first.against(second).shares, [[np.nan], [np.nan], [1]])
    assert [one.file.rpartition("/")[2] for one in second.diagnostics] == [
        "a.weight.npy",
        "a.bias.npy",
    ]
