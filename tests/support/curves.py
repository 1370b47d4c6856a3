"""Curves whose faults are known by construction, and what the doctor says of them."""

import numpy as np

import mindinsight as mi
from tests.support.events import write_run


def falling(count=600, seed=0, noise=0.03):
    """A healthy loss, from 2.3 towards 0.2. The value at index `i` is that of step `i + 1`."""
    scatter = np.random.default_rng(seed).normal(1, noise, count)
    return (0.2 + 2.1 * np.exp(-3 * np.arange(count) / count)) * scatter


def spiked(step=300, **options):
    loss = falling(**options)
    loss[step - 1] = 50
    return loss


def blown_up():
    """The rate peaks at step 400, a gradient grows from 410, and the loss is NaN from 431."""
    steps = np.arange(1, 451)
    growth = 1.3 ** np.maximum(steps - 410, 0)
    odd = np.where(steps >= 431, np.nan, 1)
    return {
        "loss": falling(450) * odd,
        "lr": np.interp(steps, [370, 400, 450], [0.01, 0.1, 0.08]),
        "grad_2.0_norm/block1": falling(450, 1) * odd,
        "grad_2.0_norm/block2": falling(450, 2) * growth * odd,
    }


def write(folder, settings=None, **scalars):
    write_run(folder, settings, **{tag: np.asarray(v).tolist() for tag, v in scalars.items()})
    return folder


def told(folder, **options):
    """Each finding's rule and step."""
    diagnosis = mi.diagnose(folder, **options)
    assert diagnosis.diagnostics == []
    return [(one.rule, one.step) for one in diagnosis.findings]
