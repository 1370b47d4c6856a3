"""The rules about gradients: on msprobe's real tables, on real trainings, and at their edges."""

import math

import pytest

from mindinsight.accuracy import open_gradients
from tests.support.gradients import random_gradients, record_gradients, write_norms
from tests.support.monitored import FAULT_STEP, FAULTS, HABITS, NETWORKS, reported, train

STEADY = [1.0] * 12


def told(folder):
    return [(one.rule, one.step, one.name) for one in open_gradients(folder).findings]


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_msprobes_planted_spike(shared_data, version):
    gradients = open_gradients(shared_data / "msprobe/gradient-monitor" / version)
    [finding] = gradients.findings
    assert (finding.rule, finding.step, gradients.diagnostics) == ("gradient-spike", 3, [])
    assert "in 28 of 28 parameters" in finding.message


@pytest.mark.parametrize("name", NETWORKS)
def test_a_healthy_training_is_quiet(tmp_path, name):
    assert told(train(tmp_path, name)) == []


@pytest.mark.parametrize(
    ("fault", "step", "name"),
    [
        ("scaled-loss", FAULT_STEP, "4.weight"),
        ("scaled-layer", FAULT_STEP, "4.weight"),
        ("nan-input", FAULT_STEP, "4.bias"),
        ("left-out", None, "0.weight"),
        ("detached", None, "0.weight"),
        ("sigmoids", 1, "0.weight"),
    ],
)
def test_a_planted_fault_is_placed(tmp_path, fault, step, name):
    assert told(train(tmp_path, variant=fault))[0] == (FAULTS[fault], step, name)


@pytest.mark.parametrize("fault", ["dead-layer", "high-rate", "low-rate", "ascent"])
def test_a_planted_fault_is_named(tmp_path, fault):
    assert FAULTS[fault] in [rule for rule, *_ in told(train(tmp_path, "dense", "sgd", fault))]


@pytest.mark.acceptance
def test_the_scores(tmp_path):
    """No threshold was set on this seed."""
    healthy = dict(reported(tmp_path / "healthy", HABITS, [100], steps=300))
    faulty = dict(reported(tmp_path / "faulty", FAULTS, [100], steps=100))
    assert sum(map(bool, healthy.values())) <= 0.05 * len(healthy)
    assert sum(FAULTS[case[2]] in rules for case, rules in faulty.items()) >= 0.9 * len(faulty)


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([1, 1, 1, 1, 9, 1], []),
        ([1, 1, 1, 1, 500, 1], [("layer-spike", 4, "b.weight")]),
        ([1, 1, 1, 1, 500, 90_000, 1], [("layer-spike", 4, "b.weight")]),
        ([1e-3, 1, 1, 1], []),
        ([1, 0, 0, 0, 0, 1], []),
        ([1, 1, 1, 1, *[1e-9] * 8], [("vanishing-gradient", 4, "b.weight")]),
        ([3**step for step in range(12)], [("gradient-growth", 5, None)]),
    ],
)
def test_one_layers_norms(tmp_path, curve, expected):
    assert told(write_norms(tmp_path, {"a.weight": STEADY, "b.weight": curve})) == expected


def test_settled_attention_is_no_vanishing_gradient(tmp_path):
    norms = {"a.weight": STEADY, "a.query.weight": [1, 1, 1, 1, *[1e-9] * 8]}
    assert told(write_norms(tmp_path, norms)) == []


def test_a_hard_batch_after_convergence_is_no_spike(tmp_path):
    assert told(write_norms(tmp_path, {"w": [1, *[1e-4] * 150, 0.02, 1e-4]})) == []


def test_many_spikes_are_counted(tmp_path):
    findings = open_gradients(write_norms(tmp_path, {"w": ([1] * 110 + [99]) * 8})).findings
    assert [one.step for one in findings] == [110, 221, 332, 443, 554]
    assert findings[-1].message.endswith("3 more jumps came later.")


@pytest.mark.parametrize(("last", "severity"), [(1, "warning"), (math.nan, "error")])
def test_an_overflow_that_passes_is_no_error(tmp_path, last, severity):
    curve = [1, 1, math.inf, last]
    write_norms(tmp_path, {"a": curve, "b": curve, "c": STEADY[:4]})
    [finding] = open_gradients(tmp_path).findings
    assert (finding.rule, finding.severity, finding.name) == ("non-finite", severity, "b")
    assert finding.message.startswith("At step 2 there is an infinity in the gradient of b")


def test_an_update_that_overflows_is_told_from_a_gradient_that_does(tmp_path):
    [finding] = open_gradients(record_gradients(tmp_path, random_gradients(), math.inf)).findings
    assert "At step 1 there is an infinity in the update of b.weight" in finding.message
