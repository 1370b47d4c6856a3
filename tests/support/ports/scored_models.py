"""The networks that are scored. No rule or margin may be set by looking at these."""

import numpy as np

from tests.support.ports import parts
from tests.support.ports.parts import CLASSES, HEADS, LENGTH, WORDS


def llama(kit, faults):
    """A decoder with rotary positions, RMS norms and gated layers."""
    functions, width, inner = kit.functions, 96, 160
    half = width // HEADS // 2
    angles = np.outer(np.arange(LENGTH), 10000 ** (-np.arange(half) / half))
    cos, sin = (kit.tensor(one(angles).astype(np.float32)) for one in (np.cos, np.sin))

    def turned(x):
        first, second = x[..., :half], x[..., half:]
        return kit.cat([first * cos - second * sin, second * cos + first * sin], -1).to(x.dtype)

    def norm(epsilon=1e-5):
        return kit.Applied(lambda x: x * kit.rsqrt((x**2).mean(-1, True) + epsilon))

    class Block(kit.Module):
        def __init__(self, has):
            super().__init__()
            self.norm1, self.attention = norm(), parts.attention(kit, has, width, turned)
            self.norm2 = norm(1e-6 if has("epsilon") else 1e-5)
            self.gate, self.up = (kit.Linear(width, inner, bias=False) for _ in range(2))
            self.act = parts.gelu(kit, has, functions.silu)
            self.down, self.join = parts.linear(kit, has, inner, width), parts.residual(kit, has)
            self.hidden = kit.tensor(np.triu(np.ones((LENGTH, LENGTH), bool), 1 + has("mask")))

        def run(self, x):
            x = x + self.attention(self.norm1(x), self.hidden)
            h = self.norm2(x)
            return self.join(x, self.down(self.act(self.gate(h)) * self.up(h)))

    class Llama(kit.Module):
        def __init__(self):
            super().__init__()
            self.words = kit.Embedding(WORDS, width)
            self.blocks = kit.Sequential(*(Block(parts.only(faults, n == 1)) for n in range(2)))
            self.norm, self.head = norm(), kit.Linear(width, WORDS, bias=False)
            self.loss = parts.loss(kit, faults.__contains__)

        def run(self, tokens, labels):
            x = self.head(self.norm(self.blocks(self.words(tokens))))
            return self.loss(x.reshape(-1, WORDS), labels.reshape(-1))

    return Llama()


def densenet(kit, faults):
    """Each block halves the picture, and adds its channels to those that it was given."""
    functions, growth = kit.functions, 12

    class Block(kit.Module):
        def __init__(self, has, given):
            super().__init__()
            self.conv1 = parts.halving(kit, has, given, 2 * growth)
            self.norm1 = kit.BatchNorm(2 * growth, 1e-3 if has("epsilon") else 1e-5)
            self.act, self.conv2 = parts.rectifier(kit, has), kit.Conv(2 * growth, growth, 3)
            self.skip = kit.AvgPool(2, 2)
            kept = kit.stop_gradient if has("cut gradient") else lambda x: x
            self.join = kit.Applied(lambda x, y: kit.cat([kept(x), y], 1))

        def run(self, x):
            return self.join(self.skip(x), self.conv2(self.act(self.norm1(self.conv1(x)))))

    class DenseNet(kit.Module):
        def __init__(self):
            super().__init__()
            has, last = faults.__contains__, 3 * growth
            self.stem = kit.Conv(3, growth, 3, bias=True)
            self.shrink = (kit.AvgPool if has("average pool") else kit.MaxPool)(2, 2)
            blocks = (Block(parts.only(faults, n == 1), (n + 1) * growth) for n in range(2))
            self.blocks, self.norm = kit.Sequential(*blocks), kit.BatchNorm(last)
            self.head, self.loss = parts.linear(kit, has, 4 * last, CLASSES), parts.loss(kit, has)

        def run(self, pictures, labels):
            x = self.norm(self.blocks(self.shrink(functions.silu(self.stem(pictures)))))
            return self.loss(self.head(functions.relu(x).reshape(len(labels), -1)), labels)

    return DenseNet()
