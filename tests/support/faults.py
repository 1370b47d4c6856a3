"""Small trainings in both frameworks, each with a fault planted on a line of its own."""

import sys

import numpy as np

import mindinsight as mi

FAULTS = ("log", "half", "backward", "frozen", "dead", "vanishing", "optimizer", "mask")
WIDTH, DEPTH = 16, 18


def line_of(fault, framework):
    """The number of the line that is marked for a fault."""
    with open(__file__) as file:
        marked = (
            n for n, line in enumerate(file, 1) if line.rstrip().endswith(f"{framework}: {fault}")
        )
        return next(marked)


def batches(count):
    chance = np.random.default_rng(0)
    return [chance.normal(size=(2, 8, WIDTH)).astype(np.float32) for _ in range(count)]


def torch_training(fault=None):
    """Gives the network, and a function that trains it on one batch."""
    import torch
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.last = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
            self.act, self.drop, self.norm = nn.ReLU(), nn.Dropout(0.1), nn.LayerNorm(WIDTH)

        def forward(self, x):
            h = self.first(x) - 100 * (fault == "dead")  # torch: frozen
            h = self.act(h)  # torch: dead
            scores = (h @ h.T).masked_fill(torch.ones(8, 8).triu(1) > 0, float("-inf"))
            h = h + self.drop(scores.softmax(-1)) @ self.norm(x)
            if fault == "log":
                h = h + torch.log(self.act(x))  # torch: log
            if fault == "half":
                h = (h.half() * 60000).float()  # torch: half
            if fault == "backward":
                h = h + torch.sqrt((h * 0).abs())  # torch: backward
            if fault == "mask":
                h = torch.sqrt(h - 1)  # torch: mask
            for _ in range(DEPTH * (fault == "vanishing")):
                h = torch.sigmoid(h)  # torch: vanishing
            return self.last(h)

    torch.manual_seed(0)
    network = Net()
    network.first.weight.requires_grad_(fault != "frozen")
    optimizer = torch.optim.SGD(
        network.parameters(), float("inf") if fault == "optimizer" else 0.01
    )

    def train(batch):
        optimizer.zero_grad()
        x, y = torch.from_numpy(batch)
        (loss := ((network(x) - y) ** 2).mean()).backward()
        optimizer.step()  # torch: optimizer
        return loss.item()

    return network, train


def mindspore_training(fault=None):
    import mindspore as ms
    from mindspore import nn, ops

    depth, shift = DEPTH * (fault == "vanishing"), 100.0 * (fault == "dead")

    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.first, self.last, self.act = (
                nn.Dense(WIDTH, WIDTH),
                nn.Dense(WIDTH, WIDTH),
                nn.ReLU(),
            )
            self.hidden = ms.Tensor(np.triu(np.ones((8, 8)), 1) > 0)

        def construct(self, x):
            h = self.first(x) - shift  # mindspore: frozen
            h = self.act(h)  # mindspore: dead
            scores = ops.masked_fill(ops.matmul(h, h.T), self.hidden, float("-inf"))
            h = h + ops.matmul(ops.softmax(scores), x)
            if fault == "log":
                h = h + ops.log(self.act(x))  # mindspore: log
            if fault == "half":
                h = (h.astype(ms.float16) * 60000).astype(ms.float32)  # mindspore: half
            if fault == "backward":
                h = h + ops.sqrt(ops.abs(h * 0))  # mindspore: backward
            if fault == "mask":
                h = ops.sqrt(h - 1)  # mindspore: mask
            for _ in range(depth):
                h = ops.sigmoid(h)  # mindspore: vanishing
            return self.last(h)

    ms.set_seed(0)
    network = Net()
    network.first.weight.requires_grad = fault != "frozen"
    optimizer = nn.SGD(network.trainable_params(), 0.01)
    if fault == "optimizer":
        optimizer.learning_rate.set_data(ms.Tensor(np.inf, ms.float32))
    step = nn.TrainOneStepCell(nn.WithLossCell(network, nn.MSELoss()), optimizer)
    return network, lambda batch: float(step(*map(ms.Tensor, batch)))  # mindspore: optimizer


TRAININGS = {"torch": torch_training, "mindspore": mindspore_training}


def captured(folder, fault=None, framework="torch", steps=4, /, **choices):
    """Train with a capture. Gives the losses."""
    network, train = TRAININGS[framework](fault)
    with mi.capture(network, folder, **choices):
        return [train(batch) for batch in batches(steps)]


def main(folder, fault):
    """MindSpore reads its dump's configuration once, so graph mode needs a process of its own."""
    mi.dump_config(folder, range(3))
    import mindspore as ms

    ms.set_context(mode=ms.GRAPH_MODE)
    train = mindspore_training(fault)[1]
    for batch in batches(4):
        train(batch)


if __name__ == "__main__":
    main(*sys.argv[1:])
