"""Each framework's own layers and functions, under common names."""

from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace

import numpy as np


@cache
def torch_kit():
    import torch
    from torch import nn
    from torch.nn import functional
    from torch.utils._python_dispatch import TorchDispatchMode

    class Module(nn.Module):
        def forward(self, *given):
            return self.run(*given)

    class Applied(Module):
        def __init__(self, function):
            super().__init__()
            self.run = function

    class Damped(torch.autograd.Function):
        """A ReLU whose backward pass forgets where it cut off."""

        forward = staticmethod(lambda _, x: functional.relu(x))
        backward = staticmethod(lambda _, gradient: gradient * 0.5)

    class HalfSums(TorchDispatchMode):
        """Kernels that take and give float32, but add up in float16. No tool sees inside them."""

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            if function is torch.ops.aten.addmm.default:
                terms = args[1].numpy(force=True)[:, :, None] * args[2].numpy(force=True)
                return args[0] + torch.from_numpy(terms.cumsum(1, np.float16)[:, -1])
            return result

    class HalfLinear(nn.Linear):
        def forward(self, x):
            with HalfSums():
                return super().forward(x)

    def trainer(network, rule, rate, decay):
        own = {
            "adam": torch.optim.Adam,
            "sgd": lambda *a, **k: torch.optim.SGD(*a, momentum=0.9, **k),
        }
        optimizer = own[rule](network.parameters(), rate, weight_decay=decay)

        def train(*batch, around=nullcontext, before_update=lambda: None):
            optimizer.zero_grad()
            with around():
                loss = network(*batch)
            loss.backward()
            before_update()
            optimizer.step()

        return train

    def assign(weight, values):
        with torch.no_grad():
            weight.copy_(torch.from_numpy(values.copy()))

    return SimpleNamespace(
        Module=Module,
        Applied=Applied,
        Sequential=nn.Sequential,
        Linear=nn.Linear,
        HalfLinear=HalfLinear,
        Embedding=nn.Embedding,
        LayerNorm=nn.LayerNorm,
        BatchNorm=nn.BatchNorm2d,
        GroupNorm=nn.GroupNorm,
        Conv=lambda *sizes, stride=1, pad=1, bias=False: nn.Conv2d(*sizes, stride, pad, bias=bias),
        MaxPool=nn.MaxPool2d,
        AvgPool=nn.AvgPool2d,
        WrongGradient=lambda: Applied(Damped.apply),
        functions=functional,
        attention=functional.scaled_dot_product_attention,
        sigmoid=torch.sigmoid,
        cat=torch.cat,
        rsqrt=torch.rsqrt,
        stop_gradient=torch.Tensor.detach,
        tensor=torch.from_numpy,
        weights=lambda network: list(network.named_parameters()),
        assign=assign,
        set_training=lambda module, is_on: module.train(is_on),
        trainer=trainer,
    )


@cache
def mindspore_kit():
    import mindspore as ms
    from mindspore import nn, ops

    class Module(nn.Cell):
        def construct(self, *given):
            return self.run(*given)

    class Applied(Module):
        def __init__(self, function):
            super().__init__()
            self.run = function

    class WrongGradient(nn.Cell):
        def construct(self, x):
            return ops.relu(x)

        def bprop(self, x, out, gradient):
            return (gradient * 0.5,)

    def trainer(network, rule, rate, decay):
        own = {"adam": nn.Adam, "sgd": lambda *a, **k: nn.SGD(*a, momentum=0.9, **k)}
        optimizer = own[rule](network.trainable_params(), rate, weight_decay=decay)
        gradients = ms.grad(network, None, optimizer.parameters)
        return lambda *batch: optimizer(gradients(*batch))

    def convolution(*sizes, stride=1, pad=1, bias=False):
        return nn.Conv2d(*sizes, stride, "pad", pad, has_bias=bias)

    return SimpleNamespace(
        Module=Module,
        Applied=Applied,
        Sequential=nn.SequentialCell,
        Linear=lambda given, made, bias=True: nn.Dense(given, made, has_bias=bias),
        Embedding=nn.Embedding,
        LayerNorm=lambda width, eps: nn.LayerNorm([width], epsilon=eps),
        BatchNorm=nn.BatchNorm2d,
        GroupNorm=nn.GroupNorm,
        Conv=convolution,
        MaxPool=nn.MaxPool2d,
        AvgPool=nn.AvgPool2d,
        WrongGradient=WrongGradient,
        functions=ops,
        sigmoid=ops.sigmoid,
        cat=ops.cat,
        rsqrt=ops.rsqrt,
        stop_gradient=ops.stop_gradient,
        tensor=lambda array: ms.Tensor(array.astype(np.int32) if array.dtype == int else array),
        weights=lambda net: [pair for pair in net.parameters_and_names() if pair[1].requires_grad],
        assign=lambda weight, values: weight.set_data(ms.Tensor(values.copy())),
        set_training=lambda cell, is_on: cell.set_train(is_on),
        trainer=trainer,
    )


KITS = {"torch": torch_kit, "mindspore": mindspore_kit}
