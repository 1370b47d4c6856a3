"""Gradients with known values: in msprobe's tables, and in runs that a monitor has recorded."""

import csv

import numpy as np
import torch

from mindinsight.accuracy import GradientMonitor


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_norms(folder, norms):
    """As msprobe's monitor does: for each name, a norm for each step from 0."""
    rows = [
        {"vpp_stage": 0, "name": name, "step": step, "norm": norm}
        for name, curve in norms.items()
        for step, norm in enumerate(curve)
    ]
    write_table(folder / "grad_reduced_0-999.csv", rows)
    return folder


def write_grad_tool(folder, steps):
    """As msprobe's grad tool does at level L2: for each step from 0, the gradients by name."""
    for step, gradients in enumerate(steps):
        rows = [
            {
                "param_name": name,
                "(-inf, 0]": np.mean(one <= 0),
                "(0, inf)": np.mean(one > 0),
                "=0": np.mean(one == 0),
                "max": one.max(),
                "min": one.min(),
                "norm": np.linalg.norm(one),
                "shape": list(one.shape),
            }
            for name, one in gradients.items()
        ]
        write_table(folder / f"grad_summary_{step}.csv", rows)
        (folder / f"step{step}").mkdir(exist_ok=True)
        for name, one in gradients.items():
            np.save(folder / f"step{step}" / f"{name}.npy", one > 0)
    return folder


def record_gradients(folder, steps, rate=1e-3):
    """The same through a monitor. The weights begin as ones, and descend along the gradients."""
    network = torch.nn.Module()
    for name, one in steps[0].items():
        layer, own = name.split(".")
        if not hasattr(network, layer):
            network.add_module(layer, torch.nn.Module())
        getattr(network, layer).register_parameter(own, torch.nn.Parameter(torch.ones(one.shape)))
    optimizer = torch.optim.SGD(network.parameters(), rate)
    with GradientMonitor(network, optimizer, folder, 1):
        for gradients in steps:
            for name, weight in network.named_parameters():
                weight.grad = torch.tensor(gradients[name]).float() if name in gradients else None
            optimizer.step()
    return folder


def random_gradients(count=6, names=("a.weight", "a.bias", "b.weight"), width=10):
    chance = np.random.default_rng(0)
    shapes = {name: (width,) * (1 if name.endswith(("bias", "beta")) else 2) for name in names}
    return [{name: chance.normal(size=shapes[name]) for name in names} for _ in range(count)]


def turned(steps, name, first, rows):
    """With the signs of one gradient's first rows reversed, from a place in the list on."""
    steps = [{name: one.copy() for name, one in gradients.items()} for gradients in steps]
    for gradients in steps[first:]:
        gradients[name][:rows] *= -1
    return steps
