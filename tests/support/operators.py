"""Networks with many kinds of operator, and stand-ins for devices whose kernels are faulty."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

import mindinsight as mi

aten = torch.ops.aten


class Mixed(nn.Module):
    """Convolutions, attention, indexing and writing in place."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 3, padding=1),
            nn.BatchNorm2d(8),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
        )
        self.places, self.norm = nn.Embedding(16, 8), nn.LayerNorm(8)
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)
        self.wide, self.drop, self.head = nn.Linear(8, 32), nn.Dropout(0.1), nn.Linear(32, 5)

    def forward(self, images):
        x = self.stem(images).flatten(2).transpose(1, 2) + self.places(torch.arange(16))
        x = self.norm(x + self.attention(x, x, x)[0])
        scores = (x @ x.transpose(1, 2) / 8).masked_fill(torch.ones(16, 16).triu(1) > 0, -np.inf)
        x = functional.normalize(scores.softmax(-1) @ x, dim=-1) * 3
        x = self.drop(functional.gelu(self.wide(x)))
        x[:, 0] = 1 - x[:, [1, 2]].mean(1) ** 2
        return self.head(torch.cat([x.max(1).values[:, :16], x.sum(1)[:, 16:].tanh()], 1))


def capture_mixed(folder, dtype=torch.float32, seed=0, autocast=False, **choices):
    torch.manual_seed(seed)
    network = Mixed().to(dtype)
    images, labels = torch.randn(4, 3, 8, 8).to(dtype), torch.randint(5, [4])
    with mi.capture(network, folder, **{"tensors": True, **choices}):
        with torch.autocast("cpu", torch.bfloat16, autocast):
            loss = functional.cross_entropy(network(images), labels)
        loss.backward()
    return folder


def capture_function(folder, function, *inputs, **choices):
    """With the backward pass, if the result has one."""
    with mi.capture(nn.Identity(), folder, **{"tensors": True, **choices}):
        if (result := function(*inputs)).requires_grad:
            result.backward(torch.from_numpy(np.ones(result.shape)).to(result.dtype))
    return folder


def capture_mindspore(folder, dtype="float32", seed=0, **choices):
    import mindspore as ms
    from mindspore import ops

    class Network(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.stem = ms.nn.SequentialCell(
                ms.nn.Conv2d(3, 8, 3), ms.nn.BatchNorm2d(8), ms.nn.ReLU(), ms.nn.MaxPool2d(2, 2)
            )
            self.norm, self.act = ms.nn.LayerNorm([8]), ms.nn.GELU()
            self.wide, self.head = ms.nn.Dense(8, 32), ms.nn.Dense(32, 5)

        def construct(self, images):
            x = self.norm(self.stem(images).reshape(4, 8, 16).transpose(0, 2, 1))
            x = x + ops.matmul(ops.softmax(ops.bmm(x, x.swapaxes(1, 2)) / 8, -1), x)
            return self.head(ops.tanh(self.act(self.wide(x)).mean(1) * 2))

    ms.set_context(mode=ms.PYNATIVE_MODE)
    ms.set_seed(seed)
    network, random = Network().set_train(), np.random.default_rng(seed)
    for weight in network.get_parameters():
        weight.set_dtype(getattr(ms, dtype))
    images = ms.Tensor(random.normal(size=(4, 3, 8, 8)).astype(dtype))
    labels = ms.Tensor(random.integers(5, size=4).astype(np.int32))
    step = ms.value_and_grad(
        lambda: ops.cross_entropy(network(images), labels), None, network.trainable_params()
    )
    with mi.capture(network, folder, **{"tensors": True, **choices}):
        step()
    return folder


def _coarse(tensor):
    return tensor.bfloat16().float()


def _wrong_tail(run, *args):
    result = run(*args)
    result.view(-1)[-1] = 0
    return result


KERNELS = {
    "approximation": (aten.gelu, lambda run, x: run(x, approximate="tanh")),
    "coarse product": (aten.addmm, lambda run, bias, a, b: run(bias, _coarse(a), _coarse(b))),
    "epsilon": (aten.native_layer_norm, lambda run, *args: run(*args[:4], 1e-2)),
    "small gradient": (aten.tanh_backward, lambda run, *args: run(*args) * 1.01),
    "tail": (aten.cat, _wrong_tail),
    "plain softmax": (aten._softmax, lambda _, x, dim, __: x.exp() / x.exp().sum(dim, True)),
}


class FaultyDevice(TorchDispatchMode):
    """It swaps one kernel below all that a capture sees. Those for float64 stay right."""

    def __init__(self, fault):
        super().__init__()
        self._operator, self._kernel = KERNELS[fault]

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.overloadpacket is self._operator:
            first = args[0][0] if isinstance(args[0], list) else args[0]
            if first.dtype == torch.float32:
                return self._kernel(function, *args)
        return function(*args, **(kwargs or {}))
