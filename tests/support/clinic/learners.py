"""A network with its optimizer, alike in both frameworks. The faults in the step are here."""

from collections import OrderedDict

import numpy as np

from tests.support.clinic.models import layers

ACTIVATIONS = ("relu", "tanh", "sigmoid")
_SCALE, _SCALE_PATIENCE = 2.0**16, 100


class Learner:
    """`scale` is the loss scale, if the plan has one."""

    def __init__(self, model, plan, seed):
        self.model, self.plan, self.scale, self._quiet = model, plan, plan.is_scaled and _SCALE, 0
        named = list(layers(model, plan.activation, plan.extra_depth))
        self.network, self._one_hot = self.build(named, seed), np.eye(named[-1][2][1], dtype="f4")
        self._layers = [(one, name == plan.detached_before) for name, one in self.named_layers()]
        self._has_half, self._has_softmax = bool(plan.half_factor), plan.has_softmax
        self._factor = plan.sign * (plan.half_factor or 1)
        for name, weight in self.weights().items():
            self.assign(name, plan.initial(name, weight))
        self.renew_optimizer()

    def step(self, inputs, labels, rate, is_poisoned):
        """A poisoned step has a term of no value whose gradient is not finite."""
        scale = self.tensor(np.array(self.scale or 1, np.float32))
        loss, gradients = self.gradients(*self._batch(inputs, labels), scale, is_poisoned)
        if self.scale:
            self._quiet += 1
            if not all(np.isfinite(self.array(one)).all() for one in gradients):
                self.scale, self._quiet = max(self.scale / 2, 1), 0
                return loss
            gradients = [one / self.scale for one in gradients]
            self.scale *= 2 if self._quiet % _SCALE_PATIENCE == 0 else 1
        if self.plan.accumulates:
            sums = getattr(self, "_sums", None)
            self._sums = gradients = [a + b for a, b in zip(sums, gradients)] if sums else gradients
        self.update(gradients, rate)
        return loss

    def _batch(self, inputs, labels):
        return self.tensor(inputs), self.tensor(self._one_hot[labels])

    def loss(self, values, targets):
        for layer, is_cut in self._layers:
            values = layer(self.detached(values) if is_cut else values)
        values = self.through_half(values) if self._has_half else values
        values = self.softmax(values) if self._has_softmax else values
        return -(self.log_softmax(values) * targets).sum(-1).mean()

    def objective(self, inputs, targets, scale, is_poisoned):
        loss = self.loss(inputs, targets)
        total = loss * scale * self._factor
        return (total + (loss * 0).sqrt() if is_poisoned else total), loss

    def evaluate(self, inputs, labels):
        """The loss, and the results of the activations."""
        (values, targets), seen = self._batch(inputs, labels), {}
        loss = float(self.array(self.loss(values, targets)))
        for name, layer in self.named_layers():
            seen[name] = self.array(values := layer(values))
        return loss, {name: one for name, one in seen.items() if name.endswith(ACTIVATIONS)}

    def weights(self):
        return {name: self.array(one).copy() for name, one in self.parameters().items()}

    def optimized(self):
        return [one for name, one in self.parameters().items() if name not in self.plan.left_out]


class Torch(Learner):
    def build(self, named, seed):
        import torch
        from torch import nn

        torch.manual_seed(seed)
        self.torch = torch
        kinds = {
            "conv": lambda *sizes: nn.Conv2d(*sizes, 3, padding=1),
            "pool": lambda: nn.MaxPool2d(2),
            "flatten": nn.Flatten,
            "linear": nn.Linear,
            "norm": nn.LayerNorm,
            "relu": nn.ReLU,
            "tanh": nn.Tanh,
            "sigmoid": nn.Sigmoid,
        }
        return nn.Sequential(OrderedDict((name, kinds[kind](*own)) for name, kind, own in named))

    def renew_optimizer(self):
        optim, decay = self.torch.optim, self.plan.decay
        self.optimizer = (
            optim.Adam(self.optimized(), weight_decay=decay)
            if self.plan.adam_rate or self.model.optimizer == "adam"
            else optim.SGD(self.optimized(), 1, 0.9, weight_decay=decay)
        )

    def gradients(self, *given):
        total, loss = self.objective(*given)
        found = self.torch.autograd.grad(total, self.optimized(), materialize_grads=True)
        return loss.item(), list(found)

    def update(self, gradients, rate):
        for weight, gradient in zip(self.optimized(), gradients):
            weight.grad = gradient.clone()
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()

    def assign(self, name, values):
        self.parameters()[name].data.copy_(self.tensor(values.astype(np.float32)))

    def parameters(self):
        return dict(self.network.named_parameters())

    def named_layers(self):
        return self.network.named_children()

    def tensor(self, array):
        return self.torch.from_numpy(array)

    array = staticmethod(lambda tensor: tensor.detach().numpy())
    detached = staticmethod(lambda tensor: tensor.detach())
    softmax = staticmethod(lambda tensor: tensor.softmax(-1))
    log_softmax = staticmethod(lambda tensor: tensor.log_softmax(-1))
    through_half = staticmethod(lambda tensor: tensor.half().float())


class MindSpore(Learner):
    def build(self, named, seed):
        import mindspore as ms
        from mindspore import nn

        ms.set_context(mode=ms.PYNATIVE_MODE)
        ms.set_seed(seed)
        self.ms, self._names = ms, [name for name, _, _ in named]
        kinds = {
            "conv": lambda *sizes: nn.Conv2d(*sizes, 3, has_bias=True),
            "pool": lambda: nn.MaxPool2d(2, 2),
            "flatten": nn.Flatten,
            "linear": nn.Dense,
            "norm": lambda n: nn.LayerNorm((n,)),
            "relu": nn.ReLU,
            "tanh": nn.Tanh,
            "sigmoid": nn.Sigmoid,
        }
        cells = OrderedDict((name, kinds[kind](*own)) for name, kind, own in named)
        return nn.SequentialCell(cells)

    def renew_optimizer(self):
        nn, decay = self.ms.nn, float(self.plan.decay)
        self.optimizer = (
            nn.Adam(self.optimized(), weight_decay=decay)
            if self.plan.adam_rate or self.model.optimizer == "adam"
            else nn.Momentum(self.optimized(), 1.0, 0.9, weight_decay=decay)
        )
        self._gradients = self._compiled()

    def _compiled(self):
        """In PyNative mode a step takes ten times as long."""
        differentiated = self.ms.value_and_grad(self.objective, None, self.optimized(), True)

        @self.ms.jit
        def gradients(inputs, targets, scale, is_poisoned):
            return differentiated(inputs, targets, scale, is_poisoned)

        return gradients

    def gradients(self, *given):
        (_, loss), found = self._gradients(*given)
        return float(loss), list(found)

    def update(self, gradients, rate):
        self.ms.ops.assign(self.optimizer.learning_rate, self.ms.Tensor(rate, self.ms.float32))
        self.optimizer(tuple(gradients))

    def assign(self, name, values):
        self.ms.ops.assign(self.parameters()[name], self.tensor(values.astype(np.float32)))

    def parameters(self):
        return {one.name: one for one in self.network.trainable_params()}

    def named_layers(self):
        return zip(self._names, self.network.cell_list)

    def log_softmax(self, tensor):
        return self.ms.ops.log_softmax(tensor)

    def tensor(self, array):
        return self.ms.Tensor(array)

    def detached(self, tensor):
        return self.ms.ops.stop_gradient(tensor)

    def softmax(self, tensor):
        return self.ms.ops.softmax(tensor)

    def through_half(self, tensor):
        return tensor.astype(self.ms.float16).astype(self.ms.float32)

    array = staticmethod(lambda tensor: tensor.asnumpy())


LEARNERS = {"torch": Torch, "mindspore": MindSpore}
