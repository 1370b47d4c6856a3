"""What the models share. `has` tells whether a fault or a change is switched on."""

from functools import partial

import numpy as np

BATCH, LENGTH, WORDS, HEADS, SIDE, CLASSES = 4, 16, 50, 4, 16, 10


def attention(kit, has, width, turned=lambda x: x):
    functions, size = kit.functions, width // HEADS

    def scores(query, key):
        plain = query @ key.swapaxes(2, 3)
        return (
            plain if has("no scale") else plain * (1 / size if has("wrong scale") else size**-0.5)
        )

    def weights(scores, hidden):
        masked = scores.masked_fill(hidden, float("-inf"))
        return functions.softmax(masked, -2 if has("softmax axis") else -1)

    def mixed(weights, value):
        if has("summation order"):
            half = LENGTH // 2
            return (
                weights[..., half:] @ value[:, :, half:] + weights[..., :half] @ value[:, :, :half]
            )
        return weights @ value

    class Attention(kit.Module):
        def __init__(self):
            super().__init__()
            self.query, self.key, self.value, self.out = (
                kit.Linear(width, width) for _ in range(4)
            )
            self.scores, self.weights, self.mixed = map(kit.Applied, (scores, weights, mixed))

        def run(self, x, hidden):
            query, key, value = (
                part(x).reshape(BATCH, LENGTH, HEADS, size).swapaxes(1, 2)
                for part in (self.query, self.key, self.value)
            )
            query, key = turned(query), turned(key)
            if has("fused attention"):
                heads = kit.attention(query, key, value, ~hidden)
            else:
                heads = self.mixed(self.weights(self.scores(query, key), hidden), value)
            return self.out(heads.swapaxes(1, 2).reshape(BATCH, LENGTH, width))

    return Attention()


def loss(kit, has):
    choices = {"label_smoothing": 0.1} if has("label smoothing") else {}
    reduction = "sum" if has("loss summed") else "mean"
    return kit.Applied(
        lambda x, labels: kit.functions.cross_entropy(x, labels, reduction=reduction, **choices)
    )


def linear(kit, has, *sizes):
    if has("half accumulation"):
        return kit.HalfLinear(*sizes)
    return kit.Linear(*sizes, bias=not has("no bias"))


def gelu(kit, has, other):
    variant = "tanh" if has("tanh gelu") else "none"
    exact = partial(kit.functions.gelu, approximate=variant)
    return kit.Applied(other if has("other activation") else exact)


def residual(kit, has):
    return kit.Applied(lambda x, y: y * 1 if has("no residual") else x + y)


def halving(kit, has, given, made):
    """TensorFlow's and MindSpore's `same` pads only after the picture at a stride of 2."""
    edges = (0, 2, 0, 2) if has("same padding") else (1, 1, 1, 1)
    mode = "reflect" if has("reflected padding") else "constant"
    padding = kit.Applied(lambda x: kit.functions.pad(x, edges, mode))
    return kit.Sequential(padding, kit.Conv(given, made, 3, stride=2, pad=0))


def rectifier(kit, has):
    if has("wrong gradient"):
        return kit.WrongGradient()
    leaky = has("leaky")
    return kit.Applied(
        lambda x: kit.functions.leaky_relu(x, 0.01) if leaky else kit.functions.relu(x)
    )


def only(faults, is_chosen):
    return lambda fault: is_chosen and fault in faults


def tokens(chance):
    text = chance.integers(WORDS, size=(BATCH, LENGTH + 1))
    return text[:, :-1].copy(), text[:, 1:].copy()


def pictures(chance):
    return chance.normal(size=(2 * BATCH, 3, SIDE, SIDE)).astype(np.float32), chance.integers(
        CLASSES, size=2 * BATCH
    )
