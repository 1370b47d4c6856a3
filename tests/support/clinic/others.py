"""Healthy PyTorch trainings that are no classifiers. Their losses are wild, or never fall."""

import math
from pathlib import Path

import numpy as np
import torch
from sklearn.datasets import load_diabetes
from torch import nn
from torch.nn import functional

import mindinsight as mi
from mindinsight.accuracy import GradientMonitor
from tests.support.clinic.models import data
from tests.support.monitored import one_thread


def _dense(*sizes):
    pairs = [(nn.Linear(a, b), nn.ReLU()) for a, b in zip(sizes, sizes[1:])]
    return nn.Sequential(*[part for pair in pairs for part in pair][:-1])


def _descend(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


def _pictures(count):
    pictures = torch.from_numpy(data("digits")[0]).flatten(1)
    return pictures[torch.randint(len(pictures), (count,))]


def _balance(state, push):
    """One step of a pole on a cart. None once it has fallen."""
    place, speed, angle, turning = state
    force = (20 * push - 10 + 0.05 * turning**2 * math.sin(angle)) / 1.1
    turn = (9.8 * math.sin(angle) - math.cos(angle) * force) / (2 / 3 - math.cos(angle) ** 2 / 22)
    change = speed, force - turn * math.cos(angle) / 22, turning, turn
    state = [old + 0.02 * rate for old, rate in zip(state, change)]
    return state if abs(place) < 2.4 and abs(state[2]) < 0.21 else None


def _upright():
    return (torch.rand(4) * 0.1 - 0.05).tolist()


def adversarial(width):
    maker, judge = _dense(16, width, 64), _dense(64, width, 1)
    first, second = (
        torch.optim.Adam(one.parameters(), 0.002, (0.5, 0.999)) for one in (maker, judge)
    )
    yield maker, first
    for _ in range(800):
        made = maker(torch.randn(32, 16)).sigmoid()
        doubt = functional.softplus(-judge(_pictures(32))) + functional.softplus(
            judge(made.detach())
        )
        judged = _descend(second, doubt.mean())
        yield {
            "loss_D": judged,
            "loss_G": _descend(first, functional.softplus(-judge(made)).mean()),
        }


def policy_gradient(width):
    policy = _dense(4, width, 2)
    yield policy, (optimizer := torch.optim.Adam(policy.parameters(), 0.01))
    for _ in range(150):
        state, states, pushes = _upright(), [], []
        while state and len(states) < 100:
            with torch.no_grad():
                pushes.append(int(torch.rand(()) < policy(torch.tensor(state)).softmax(0)[1]))
            states.append(state)
            state = _balance(state, pushes[-1])
        returns = torch.arange(len(states), 0, -1.0)
        surprise = functional.cross_entropy(
            policy(torch.tensor(states)), torch.tensor(pushes), reduction="none"
        )
        loss = (surprise * (returns - returns.mean()) / returns.std()).sum()
        yield {"train/loss": _descend(optimizer, loss), "train/episode_reward": len(states)}


def q_learning(width):
    values, target = _dense(4, width, 2), _dense(4, width, 2)
    yield values, (optimizer := torch.optim.Adam(values.parameters(), 0.002))
    state, length, memory = _upright(), 0, torch.zeros(1500, 10)
    for step in range(len(memory)):
        is_random = torch.rand(()) < max(1 - step / 800, 0.1)
        push = int(torch.randint(2, ()) if is_random else values(torch.tensor(state)).argmax())
        following, length = _balance(state, push), length + 1
        memory[step] = torch.tensor([*state, *(following or state), push, bool(following)])
        if step % 50 == 0:
            target.load_state_dict(values.state_dict())
        before, after, pushes, goes_on = memory[torch.randint(step + 1, (32,))].split(
            [4, 4, 1, 1], 1
        )
        wanted = 1 + 0.99 * goes_on * target(after).detach().amax(1, True)
        loss = functional.mse_loss(values(before).gather(1, pushes.long()), wanted)
        yield {"loss": _descend(optimizer, loss), **({} if following else {"return": length})}
        state, length = (following, length) if following else (_upright(), 0)


def regression(width):
    inputs, targets = (torch.tensor(one).float() for one in load_diabetes(return_X_y=True))
    network = _dense(10, width, 1)
    yield network, (optimizer := torch.optim.Adam(network.parameters(), 0.01))
    for _ in range(1000):
        batch = torch.randint(len(inputs), (16,))
        loss = functional.mse_loss(network(inputs[batch] * 20)[:, 0], targets[batch])
        yield {"Loss/train": _descend(optimizer, loss)}


def autoencoder(width):
    network = _dense(64, width, 12, width, 64)
    yield network, (optimizer := torch.optim.Adam(network.parameters(), 0.003))
    for _ in range(800):
        batch = _pictures(32)
        loss = functional.binary_cross_entropy_with_logits(network(batch), batch)
        yield {"batch_loss": _descend(optimizer, loss)}


def language(width):
    text = torch.from_numpy(np.frombuffer(Path(np.__file__).read_bytes(), np.uint8) % 128).long()
    network = nn.Sequential(nn.Embedding(128, 12), nn.Flatten(), _dense(72, 2 * width, 128))
    yield network, (optimizer := torch.optim.AdamW(network.parameters(), 0.005))
    for _ in range(800):
        windows = text.unfold(0, 7, 1)[torch.randint(len(text) - 6, (64,))]
        loss = functional.cross_entropy(network(windows[:, :-1]), windows[:, -1])
        yield {"lm loss": _descend(optimizer, loss)}


OTHERS = {
    one.__name__.replace("_", "-"): one
    for one in (adversarial, policy_gradient, q_learning, regression, autoencoder, language)
}


@one_thread()
def train(folder, name, width, seed):
    torch.manual_seed(seed)
    steps = OTHERS[name](width)
    with mi.SummaryRecord(folder) as record, GradientMonitor(*next(steps), record, every=5):
        for step, values in enumerate(steps, 1):
            for tag, value in values.items():
                record.add_value("scalar", tag, value)
            record.record(step)
