"""Four networks with their losses. `has` tells whether a fault or a change is switched on.

The comparison's margins are set on `encoder` and `vgg`, and scored on `gpt` and `resnet`.
"""

import numpy as np

BATCH, LENGTH, WORDS, HEADS, SIDE, CLASSES = 4, 16, 50, 4, 16, 10


def _attention(kit, has, width):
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
            if has("fused attention"):
                heads = kit.attention(query, key, value, ~hidden)
            else:
                heads = self.mixed(self.weights(self.scores(query, key), hidden), value)
            return self.out(heads.swapaxes(1, 2).reshape(BATCH, LENGTH, width))

    return Attention()


def _loss(kit, has):
    choices = {"label_smoothing": 0.1} if has("label smoothing") else {}
    reduction = "sum" if has("loss summed") else "mean"
    return kit.Applied(
        lambda x, labels: kit.functions.cross_entropy(x, labels, reduction=reduction, **choices)
    )


def _linear(kit, has, *sizes):
    if has("half accumulation"):
        return kit.HalfLinear(*sizes)
    return kit.Linear(*sizes, bias=not has("no bias"))


def gpt(kit, faults):
    """Its faults are in the second of three blocks."""
    functions, width = kit.functions, 64

    class Block(kit.Module):
        def __init__(self, has):
            super().__init__()
            self.norm1, self.attention = kit.LayerNorm(width, 1e-5), _attention(kit, has, width)
            self.norm2 = kit.LayerNorm(width, 1e-7 if has("epsilon") else 1e-5)
            self.up, self.down = kit.Linear(width, 4 * width), _linear(kit, has, 4 * width, width)
            variant = "tanh" if has("tanh gelu") else "none"
            self.act = kit.Applied(
                functions.silu
                if has("other activation")
                else lambda x: functions.gelu(x, approximate=variant)
            )
            self.join = kit.Applied(lambda x, y: y * 1 if has("no residual") else x + y)
            self.hidden = kit.tensor(np.triu(np.ones((LENGTH, LENGTH), bool), 1 + has("mask")))

        def run(self, x):
            x = x + self.attention(self.norm1(x), self.hidden)
            return self.join(x, self.down(self.act(self.up(self.norm2(x)))))

    class GPT(kit.Module):
        def __init__(self):
            super().__init__()
            self.words, self.places = kit.Embedding(WORDS, width), kit.Embedding(LENGTH + 1, width)
            self.blocks = kit.Sequential(*(Block(_only(faults, n == 1)) for n in range(3)))
            self.norm, self.head = kit.LayerNorm(width, 1e-5), kit.Linear(width, WORDS)
            self.loss = _loss(kit, faults.__contains__)
            self.order = kit.tensor(np.arange(LENGTH) + ("positions" in faults))

        def run(self, tokens, labels):
            x = self.blocks(self.words(tokens) + self.places(self.order))
            return self.loss(self.head(self.norm(x)).reshape(-1, WORDS), labels.reshape(-1))

    return GPT()


def encoder(kit, faults):
    """It normalises after each part, has gated layers, and classifies padded sequences."""
    functions, width = kit.functions, 48

    class Layer(kit.Module):
        def __init__(self, has):
            super().__init__()
            epsilon = 1e-3 if has("epsilon") else 1e-6
            self.attention, self.norm1 = _attention(kit, has, width), kit.LayerNorm(width, 1e-6)
            self.gate, self.up = kit.Linear(width, 2 * width), kit.Linear(width, 2 * width)
            variant = "tanh" if has("tanh gelu") else "none"
            self.act = kit.Applied(
                functions.relu
                if has("other activation")
                else lambda x: functions.gelu(x, approximate=variant)
            )
            self.down = _linear(kit, has, 2 * width, width)
            self.join = kit.Applied(lambda x, y: y * 1 if has("no residual") else x + y)
            self.norm2 = kit.Applied(lambda x: x * kit.rsqrt((x * x).mean(-1, True) + epsilon))
            self.hidden = kit.tensor(np.arange(LENGTH)[None] >= 12 + has("mask"))

        def run(self, x):
            x = self.norm1(x + self.attention(x, self.hidden))
            return self.norm2(self.join(x, self.down(self.act(self.gate(x)) * self.up(x))))

    class Encoder(kit.Module):
        def __init__(self):
            super().__init__()
            self.words = kit.Embedding(WORDS, width)
            self.blocks = kit.Sequential(*(Layer(_only(faults, n == 1)) for n in range(4)))
            self.pooler, self.head = kit.Linear(width, width), kit.Linear(width, WORDS)
            self.loss = _loss(kit, faults.__contains__)

        def run(self, tokens, labels):
            pooled = self.pooler(self.blocks(self.words(tokens)).mean(1)).tanh()
            return self.loss(self.head(pooled), labels[:, 0])

    return Encoder()


def _halving(kit, has, given, made):
    """TensorFlow's and MindSpore's `same` pads only after the picture at a stride of 2."""
    edges = (0, 2, 0, 2) if has("same padding") else (1, 1, 1, 1)
    mode = "reflect" if has("reflected padding") else "constant"
    padding = kit.Applied(lambda x: kit.functions.pad(x, edges, mode))
    return kit.Sequential(padding, kit.Conv(given, made, 3, stride=2, pad=0))


def _rectifier(kit, has):
    if has("wrong gradient"):
        return kit.WrongGradient()
    leaky = has("leaky")
    return kit.Applied(
        lambda x: kit.functions.leaky_relu(x, 0.01) if leaky else kit.functions.relu(x)
    )


def resnet(kit, faults):
    """Its faults are in the second of three blocks, and at its ends."""

    class Block(kit.Module):
        def __init__(self, has, given, made):
            super().__init__()
            self.conv1 = (
                _halving(kit, has, given, made) if given < made else kit.Conv(given, made, 3)
            )
            self.norm1 = kit.BatchNorm(made, 1e-3 if has("epsilon") else 1e-5)
            self.act, self.conv2 = _rectifier(kit, has), kit.Conv(made, made, 3)
            self.norm2 = kit.BatchNorm(made)
            self.skip = kit.Conv(given, made, 1, stride=2, pad=0) if given < made else None
            self.join = kit.Applied(
                lambda x, y: kit.functions.relu(
                    (kit.stop_gradient(x) if has("cut gradient") else x) + y
                )
            )

        def run(self, x):
            y = self.norm2(self.conv2(self.act(self.norm1(self.conv1(x)))))
            return self.join(x if self.skip is None else self.skip(x), y)

    class ResNet(kit.Module):
        def __init__(self):
            super().__init__()
            has, widths = faults.__contains__, ((16, 16), (16, 32), (32, 32))
            self.stem, self.norm = kit.Conv(3, 16, 3), kit.BatchNorm(16)
            self.shrink = (kit.AvgPool if has("average pool") else kit.MaxPool)(2, 2)
            self.blocks = kit.Sequential(
                *(Block(_only(faults, n == 1), *own) for n, own in enumerate(widths))
            )
            self.pool, self.head = (
                kit.Applied(lambda x: x.mean((2, 3))),
                _linear(kit, has, 32, CLASSES),
            )
            self.loss = _loss(kit, has)

        def run(self, pictures, labels):
            x = self.blocks(self.shrink(kit.functions.relu(self.norm(self.stem(pictures)))))
            return self.loss(self.head(self.pool(x)), labels)

    return ResNet()


def vgg(kit, faults):
    """Stages without skips, with group norms and a gate for each channel."""

    class Stage(kit.Module):
        def __init__(self, has, given, made):
            super().__init__()
            self.conv1 = _halving(kit, has, given, made)
            self.norm1 = kit.BatchNorm(made, 1e-3 if has("epsilon") else 1e-5)
            self.act, self.conv2 = _rectifier(kit, has), kit.Conv(made, made, 3, bias=True)
            self.norm2 = kit.GroupNorm(4, made)
            self.join = kit.Applied(
                lambda x, y: (
                    y
                    * kit.sigmoid(
                        (kit.stop_gradient(x) if has("cut gradient") else x).mean((2, 3), True)
                    )
                )
            )

        def run(self, x):
            x = self.act(self.norm1(self.conv1(x)))
            return self.join(x, self.norm2(self.conv2(x)))

    class VGG(kit.Module):
        def __init__(self):
            super().__init__()
            has, widths = faults.__contains__, ((8, 12), (12, 24))
            self.stem = kit.Conv(3, 8, 5, pad=2, bias=True)
            self.shrink = (kit.AvgPool if has("average pool") else kit.MaxPool)(2, 1)
            self.blocks = kit.Sequential(
                *(Stage(_only(faults, n == 1), *own) for n, own in enumerate(widths))
            )
            self.pool, self.head = (
                kit.Applied(lambda x: x.mean((2, 3))),
                _linear(kit, has, 24, CLASSES),
            )
            self.loss = _loss(kit, has)

        def run(self, pictures, labels):
            return self.loss(
                self.head(self.pool(self.blocks(self.shrink(self.stem(pictures).tanh())))), labels
            )

    return VGG()


def _only(faults, is_chosen):
    return lambda fault: is_chosen and fault in faults


def tokens(chance):
    text = chance.integers(WORDS, size=(BATCH, LENGTH + 1))
    return text[:, :-1].copy(), text[:, 1:].copy()


def pictures(chance):
    return chance.normal(size=(2 * BATCH, 3, SIDE, SIDE)).astype(np.float32), chance.integers(
        CLASSES, size=2 * BATCH
    )


MODELS = {
    "gpt": (gpt, tokens, "adam", 0.001),
    "resnet": (resnet, pictures, "sgd", 0.02),
    "encoder": (encoder, tokens, "sgd", 0.02),
    "vgg": (vgg, pictures, "adam", 0.001),
}
"""Each with its batches, its optimizer and its learning rate."""
