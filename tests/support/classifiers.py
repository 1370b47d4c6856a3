"""Small image classifiers, each the same in both frameworks."""

from collections import OrderedDict

import numpy as np
import torch
from torch import nn

FRAMEWORKS = ("torch", "mindspore")
CUE, SIDE = 6, 32


def twin(network, framework):
    """A Sequential of PyTorch's as one of that framework, with the same weights."""
    if framework == "torch":
        return network
    import mindspore as ms

    ms.set_context(mode=ms.PYNATIVE_MODE)
    makers = {
        nn.Conv2d: lambda m: ms.nn.Conv2d(
            m.in_channels, m.out_channels, m.kernel_size, 1, "pad", m.padding[0], has_bias=True
        ),
        nn.BatchNorm2d: lambda m: ms.nn.BatchNorm2d(m.num_features),
        nn.Linear: lambda m: ms.nn.Dense(m.in_features, m.out_features),
        nn.MaxPool2d: lambda m: ms.nn.MaxPool2d(m.kernel_size, m.kernel_size),
        nn.AvgPool2d: lambda m: ms.nn.AvgPool2d(m.kernel_size, m.kernel_size),
        nn.Dropout: lambda m: ms.nn.Dropout(p=m.p),
        nn.Flatten: lambda _: ms.nn.Flatten(),
        nn.ReLU: lambda _: ms.nn.ReLU(),
    }
    cells = OrderedDict((name, makers[type(m)](m)) for name, m in network.named_children())
    names = {"gamma": "weight", "beta": "bias", "moving_mean": "running_mean"}
    names["moving_variance"] = "running_var"
    for cell, module in zip(cells.values(), network):
        for name, weight in cell.parameters_and_names():
            weight.set_data(ms.Tensor(getattr(module, names.get(name, name)).detach().numpy()))
    return ms.nn.SequentialCell(cells)


def softmax(framework):
    if framework == "torch":
        return nn.Softmax(1)
    import mindspore as ms

    return ms.nn.Softmax()


def dense(*weights):
    """Linear layers without biases, and ReLUs between them."""
    layers = [nn.Flatten()]
    for weight in weights:
        layers += [linear := nn.Linear(*np.shape(weight)[::-1]), nn.ReLU()]
        linear.weight.data = torch.tensor(weight, dtype=torch.float32)
        linear.bias.data.zero_()
    return nn.Sequential(*layers[:-1])


def convolutional():
    """For images as (3, 12, 16), with all that makes a mode matter."""
    torch.manual_seed(0)
    layers = OrderedDict(
        first=nn.Conv2d(3, 6, 3, padding=1),
        norm=nn.BatchNorm2d(6),
        relu=nn.ReLU(),
        pool=nn.AvgPool2d(2),
        second=nn.Conv2d(6, 8, 3, padding=1),
        last=nn.ReLU(),
        flatten=nn.Flatten(),
        dropout=nn.Dropout(0.3),
        head=nn.Linear(8 * 6 * 8, 4),
    )
    layers["norm"].running_mean.normal_(0, 0.2)
    return nn.Sequential(layers)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def cued(count, seed):
    """Noise, and somewhere a square in the colour of the class. Then the class, and the box."""
    random = np.random.default_rng(seed)
    images, labels = noise(count, 3, SIDE, SIDE, seed=seed) * 0.2, random.integers(3, size=count)
    corners = random.integers(SIDE - CUE + 1, size=(count, 2))
    for image, label, (left, top) in zip(images, labels, corners):
        image[label, top : top + CUE, left : left + CUE] += 1
    return images, labels, np.concatenate([corners, np.full((count, 2), CUE)], axis=1)


def trained_on_cues():
    torch.manual_seed(0)
    layers = [nn.Conv2d(3, 8, 3, padding=1), nn.ReLU(), nn.AvgPool2d(2)]
    layers += [nn.Conv2d(8, 8, 3, padding=1), nn.ReLU(), nn.AvgPool2d(SIDE // 2), nn.Flatten()]
    network = nn.Sequential(*layers, nn.Linear(8, 3))
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    for step in range(120):
        images, labels, _ = map(torch.tensor, cued(32, step))
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(images), labels).backward()
        optimizer.step()
    return network
