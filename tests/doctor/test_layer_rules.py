"""The rules about layers, on histograms that PyTorch's own writer made."""

import numpy as np
import pytest
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from tests.support.curves import falling

SOUND = {
    "a.weight": lambda step, x: x / 10,
    "b.weight": lambda step, x: x / 5,
    "a.weight/grad": lambda step, x: x / 100,
    "b.weight/grad": lambda step, x: x / 50,
    "activations/relu1": lambda step, x: np.maximum(x, 0),
    "activations/tanh2": lambda step, x: np.tanh(x),
}


def findings(folder, changed):
    random = np.random.default_rng(0)
    with SummaryWriter(folder) as writer:
        for step, loss in enumerate(falling(200), 1):
            writer.add_scalar("loss", loss, step)
            for tag, make in {**SOUND, **changed}.items() if step % 10 == 0 else ():
                writer.add_histogram(tag, make(step, random.normal(size=500)), step)
    return mi.diagnose(folder).findings


def test_sound_layers(tmp_path):
    assert findings(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("tag", "make", "expected"),
    [
        (
            "b.weight/grad",
            lambda step, x: x * 10.0 ** max((step - 140) / 10, 0),
            ("gradient-growth", "b.weight", 150),
        ),
        ("a.weight/grad", lambda step, x: x * 1e-12, ("vanishing-gradient", "a.weight", None)),
        (
            "b.weight",
            lambda step, x: x * (1000 if step >= 120 else 1),
            ("weight-growth", "b.weight", 120),
        ),
        ("a.weight", lambda step, x: np.arange(9.0), ("frozen-weight", "a.weight", None)),
        (
            "activations/relu1",
            lambda step, x: np.maximum(x - 9 * (step >= 70), 0),
            ("dead-units", "relu1", 70),
        ),
        (
            "activations/tanh2",
            lambda step, x: np.tanh(50 * x) * 1.0000001,
            ("saturated-units", "tanh2", None),
        ),
    ],
)
def test_a_fault_is_named_with_its_layer(tmp_path, tag, make, expected):
    [found] = findings(tmp_path, {tag: make})
    assert (found.rule, found.name, found.step) == expected
    assert (found.tag, found.link.partition("?")[0]) == (tag, "/histograms")


def test_weights_that_decay_away(tmp_path):
    decaying = dict.fromkeys(["a.weight", "b.weight"], lambda step, x: x * 0.97**step)
    assert [one.rule for one in findings(tmp_path, decaying)] == ["weight-collapse"]
