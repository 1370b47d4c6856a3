"""Monitored PyTorch trainings on scikit-learn's digits, healthy or with a planted fault.

`python -m tests.support.monitored FIRST_SEED SEEDS` prints how the rules do on all of them.
"""

import math
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.nn import functional

from mindinsight.accuracy import GradientMonitor, open_gradients
from tests.support.torch_models import Bottleneck, Layer

FAULT_STEP = 20


def dense(depth=2, activation=nn.ReLU):
    hidden = [part for _ in range(depth - 1) for part in (nn.Linear(32, 32), activation())]
    return nn.Sequential(nn.Linear(64, 32), activation(), *hidden, nn.Linear(32, 10))


def residual():
    """The first bias has no effect, and a block begins as the identity."""
    block = Bottleneck(16, 4, 1)
    nn.init.zeros_(block.bn3.weight)
    stem = nn.Unflatten(1, (1, 8, 8)), nn.Conv2d(1, 16, 3, 2), nn.BatchNorm2d(16), nn.ReLU()
    return nn.Sequential(*stem, block, nn.Flatten(), nn.Linear(144, 10))


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.rows, self.positions = nn.Linear(8, 16), nn.Parameter(torch.zeros(8, 16))
        self.layers, self.head = nn.ModuleList(Layer(16) for _ in range(2)), nn.Linear(16, 10)

    def forward(self, x):
        x = self.rows(x.view(-1, 8, 8)) + self.positions
        for layer in self.layers:
            x = layer(x, 0)
        return self.head(x.mean(1))


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.cell = nn.Embedding(40, 2), nn.LSTM(16, 24, batch_first=True)
        self.head = nn.Linear(24, 10)

    def forward(self, x):
        return self.head(self.cell(self.embedding((x * 16).long()).view(-1, 8, 16))[0][:, -1])


class Adapted(nn.Module):
    """A low-rank adapter beside a frozen layer. One of its factors begins as zeros."""

    def __init__(self):
        super().__init__()
        self.base, self.head = nn.Linear(64, 32).requires_grad_(False), nn.Linear(32, 10)
        self.down, self.up = nn.Linear(64, 4, bias=False), nn.Linear(4, 32, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x):
        return self.head(torch.tanh(self.base(x) + self.up(self.down(x))))


class Experts(nn.Module):
    """A batch goes to one expert, and the others get no gradient."""

    def __init__(self):
        super().__init__()
        self.experts, self.head = nn.ModuleList(dense(1) for _ in range(3)), nn.Linear(10, 10)

    def forward(self, x):
        return self.head(self.experts[int(x.sum() * 16) % 3](x))


NETWORKS = {
    "dense": dense,
    "residual": residual,
    "transformer": Transformer,
    "recurrent": Recurrent,
    "adapted": Adapted,
    "experts": Experts,
}
OPTIMIZERS = {
    "sgd": lambda weights, factor: torch.optim.SGD(weights, 0.05 * factor, momentum=0.9),
    "adam": lambda weights, factor: torch.optim.AdamW(weights, 0.003 * factor),
}
HABITS = ("plain", "restarts", "few-examples", "single-examples", "policy")
FAULTS = {
    "scaled-loss": "gradient-spike",
    "scaled-layer": "layer-spike",
    "nan-input": "non-finite",
    "left-out": "frozen-weight",
    "detached": "frozen-weight",
    "sigmoids": "vanishing-gradient",
    "dead-layer": "vanishing-gradient",
    "high-rate": "large-update",
    "low-rate": "small-update",
    "ascent": "gradient-growth",
}
"""With the rule that is to report each."""


@cache
def digits():
    pictures, labels = load_digits(return_X_y=True)
    return torch.tensor(pictures / 16, dtype=torch.float32), torch.tensor(labels)


def _network(name, fault):
    network = dense(10, nn.Sigmoid) if fault == "sigmoids" else NETWORKS[name]()
    *_, last = (one for one in network.modules() if isinstance(one, nn.Linear))
    if fault == "detached":
        last.register_forward_pre_hook(lambda _, inputs: inputs[0].detach())
    if fault == "dead-layer":
        last.register_forward_pre_hook(lambda _, inputs: (inputs[0] - 100).relu())
    return network


def _loss(logits, labels, habit):
    if habit != "policy":
        return functional.cross_entropy(logits, labels)
    policy = torch.distributions.Categorical(logits=logits)
    rewards = ((actions := policy.sample()) == labels).float()
    return -((rewards - rewards.mean()) * policy.log_prob(actions)).mean()


@contextmanager
def one_thread():
    """On a busy machine, two threads make such small steps ten times slower."""
    count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(count)


@one_thread()
def train(folder, name="dense", optimizer="adam", variant="plain", *, seed=0, steps=40, every=1):
    """`variant` is a habit or a fault."""
    torch.manual_seed(seed)
    network = _network(name, variant)
    weights = [one for one in network.parameters() if one.requires_grad]
    factor = {"high-rate": 300, "low-rate": 1e-6, "single-examples": 0.1}.get(variant, 1)
    stepper = OPTIMIZERS[optimizer](weights[variant == "left-out" :], factor)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        stepper, lambda step: math.sin(step % 50 / 16) if variant == "restarts" else 1
    )
    pictures, labels = digits()
    count = 40 if variant == "few-examples" else len(labels)
    with GradientMonitor(network, stepper, folder, every):
        for step in range(1, steps + 1):
            now = variant if step == FAULT_STEP else None
            batch = torch.randint(count, (2 if variant == "single-examples" else 32,))
            logits = network(pictures[batch]) * (math.nan if now == "nan-input" else 1)
            loss = _loss(logits, labels[batch], variant) * (-1 if variant == "ascent" else 1)
            network.zero_grad()
            (loss * (1000 if now == "scaled-loss" else 1)).backward()
            if now == "scaled-layer":
                weights[-2].grad *= 1000
            stepper.step()
            schedule.step()
    return folder


def reported(folder, variants, seeds, **options):
    """For each training its description, and the rules that report something."""
    cases = [
        (name, optimizer, variant, seed)
        for variant in variants
        for name in (["dense"] if variant == "sigmoids" else NETWORKS)
        for optimizer in OPTIMIZERS
        for seed in seeds
    ]
    for number, (*case, seed) in enumerate(cases):
        run = train(folder / str(number), *case, seed=seed, **options)
        yield (*case, seed), [finding.rule for finding in open_gradients(run).findings]


def main(first, count):
    for variant in (*HABITS, *FAULTS):
        with tempfile.TemporaryDirectory() as folder:
            steps = 100 if variant in FAULTS else 300
            found = dict(
                reported(Path(folder), [variant], range(first, first + count), steps=steps)
            )
        wrong = {
            case: rules
            for case, rules in found.items()
            if (FAULTS[variant] not in rules if variant in FAULTS else rules)
        }
        print(f"{variant}: {len(found) - len(wrong)} of {len(found)} right", flush=True)
        for case, rules in wrong.items():
            print("   ", *case, rules)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
