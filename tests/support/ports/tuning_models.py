"""The networks on which the comparison's rules and margins are set. Each gives its loss."""

import numpy as np

from tests.support.ports import parts
from tests.support.ports.parts import CLASSES, LENGTH, WORDS


def gpt(kit, faults):
    """Its faults are in the second of three blocks."""
    functions, width = kit.functions, 64

    class Block(kit.Module):
        def __init__(self, has):
            super().__init__()
            self.norm1, self.attention = (
                kit.LayerNorm(width, 1e-5),
                parts.attention(kit, has, width),
            )
            self.norm2 = kit.LayerNorm(width, 1e-7 if has("epsilon") else 1e-5)
            self.up, self.down = (
                kit.Linear(width, 4 * width),
                parts.linear(kit, has, 4 * width, width),
            )
            self.act = parts.gelu(kit, has, functions.silu)
            self.join = parts.residual(kit, has)
            self.hidden = kit.tensor(np.triu(np.ones((LENGTH, LENGTH), bool), 1 + has("mask")))

        def run(self, x):
            x = x + self.attention(self.norm1(x), self.hidden)
            return self.join(x, self.down(self.act(self.up(self.norm2(x)))))

    class GPT(kit.Module):
        def __init__(self):
            super().__init__()
            self.words, self.places = kit.Embedding(WORDS, width), kit.Embedding(LENGTH + 1, width)
            self.blocks = kit.Sequential(*(Block(parts.only(faults, n == 1)) for n in range(3)))
            self.norm, self.head = kit.LayerNorm(width, 1e-5), kit.Linear(width, WORDS)
            self.loss = parts.loss(kit, faults.__contains__)
            self.order = kit.tensor(np.arange(LENGTH))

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
            self.attention, self.norm1 = (
                parts.attention(kit, has, width),
                kit.LayerNorm(width, 1e-6),
            )
            self.gate, self.up = kit.Linear(width, 2 * width), kit.Linear(width, 2 * width)
            self.act = parts.gelu(kit, has, functions.relu)
            self.down = parts.linear(kit, has, 2 * width, width)
            self.join = parts.residual(kit, has)
            self.norm2 = kit.Applied(lambda x: x * kit.rsqrt((x * x).mean(-1, True) + epsilon))
            self.hidden = kit.tensor(np.arange(LENGTH)[None] >= 12 + has("mask"))

        def run(self, x):
            x = self.norm1(x + self.attention(x, self.hidden))
            return self.norm2(self.join(x, self.down(self.act(self.gate(x)) * self.up(x))))

    class Encoder(kit.Module):
        def __init__(self):
            super().__init__()
            self.words = kit.Embedding(WORDS, width)
            self.blocks = kit.Sequential(*(Layer(parts.only(faults, n == 1)) for n in range(4)))
            self.pooler, self.head = kit.Linear(width, width), kit.Linear(width, WORDS)
            self.loss = parts.loss(kit, faults.__contains__)

        def run(self, tokens, labels):
            pooled = self.pooler(self.blocks(self.words(tokens)).mean(1)).tanh()
            return self.loss(self.head(pooled), labels[:, 0])

    return Encoder()


def resnet(kit, faults):
    """Its faults are in the second of three blocks, and at its ends."""

    class Block(kit.Module):
        def __init__(self, has, given, made):
            super().__init__()
            self.conv1 = (
                parts.halving(kit, has, given, made) if given < made else kit.Conv(given, made, 3)
            )
            self.norm1 = kit.BatchNorm(made, 1e-3 if has("epsilon") else 1e-5)
            self.act, self.conv2 = parts.rectifier(kit, has), kit.Conv(made, made, 3)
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
                *(Block(parts.only(faults, n == 1), *own) for n, own in enumerate(widths))
            )
            self.pool, self.head = (
                kit.Applied(lambda x: x.mean((2, 3))),
                parts.linear(kit, has, 32, CLASSES),
            )
            self.loss = parts.loss(kit, has)

        def run(self, pictures, labels):
            x = self.blocks(self.shrink(kit.functions.relu(self.norm(self.stem(pictures)))))
            return self.loss(self.head(self.pool(x)), labels)

    return ResNet()


def vgg(kit, faults):
    """Stages without skips, with group norms and a gate for each channel."""

    class Stage(kit.Module):
        def __init__(self, has, given, made):
            super().__init__()
            self.conv1 = parts.halving(kit, has, given, made)
            self.norm1 = kit.BatchNorm(made, 1e-3 if has("epsilon") else 1e-5)
            self.act, self.conv2 = parts.rectifier(kit, has), kit.Conv(made, made, 3, bias=True)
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
                *(Stage(parts.only(faults, n == 1), *own) for n, own in enumerate(widths))
            )
            self.pool, self.head = (
                kit.Applied(lambda x: x.mean((2, 3))),
                parts.linear(kit, has, 24, CLASSES),
            )
            self.loss = parts.loss(kit, has)

        def run(self, pictures, labels):
            return self.loss(
                self.head(self.pool(self.blocks(self.shrink(self.stem(pictures).tanh())))), labels
            )

    return VGG()
