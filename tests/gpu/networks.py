"""Small networks with the layers of large ones, and their training on either device."""

import json

import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from tests.support.processes import run


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm, self.joined = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.mix = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, x):
        heads = self.joined(self.norm(x)).unflatten(-1, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*heads, is_causal=True)
        return x + self.mix(attended.transpose(1, 2).flatten(2))


class Decoder(nn.Module):
    def __init__(self, width=32, reentrant=None):
        super().__init__()
        self.embedding, self.head = nn.Embedding(48, width), nn.Linear(width, 8)
        self.blocks, self.reentrant = nn.ModuleList([Block(width), Block(width)]), reentrant

    def forward(self, tokens):
        x = self.embedding(tokens)
        for block in self.blocks:
            is_plain = self.reentrant is None
            x = block(x) if is_plain else checkpoint(block, x, use_reentrant=self.reentrant)
        return self.head(x.mean(1))


def convolutional(width=32):
    return nn.Sequential(
        *(nn.Conv2d(3, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.Conv2d(width, width, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1)),
        *(nn.Flatten(), nn.Linear(width, 8)),
    )


def made(kind, device):
    """A network and two batches in host memory, the same for every device."""
    torch.manual_seed(0)
    if kind == "convolutional":
        network, inputs = convolutional(), torch.randn(2, 8, 3, 16, 16)
    else:
        reentrant = {"decoder": None, "checkpointed": False, "reentrant": True}[kind]
        network, inputs = Decoder(reentrant=reentrant), torch.randint(48, (2, 8, 16))
    return network.to(device), list(zip(inputs, torch.randint(8, (2, 8))))


def train(network, batches, dtype=None):
    """Gives the losses."""
    device, losses = next(network.parameters()).device, []
    optimizer = torch.optim.AdamW(network.parameters())
    for inputs, labels in batches:
        optimizer.zero_grad()
        with torch.autocast(device.type, dtype, enabled=dtype is not None):
            loss = functional.cross_entropy(network(inputs.to(device)), labels.to(device))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def answer(*arguments):
    """What a command prints as JSON."""
    result = run(*arguments, "--json")
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)
