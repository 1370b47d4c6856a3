"""A ResNet-50 and a transformer in PyTorch, written as people write them."""

import torch
from torch import nn


class Bottleneck(nn.Module):
    def __init__(self, given, width, stride):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(given, width, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, stride, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, 4 * width, 1, bias=False), nn.BatchNorm2d(4 * width)
        self.relu = nn.ReLU(inplace=True)
        self.downsample = None
        if given != 4 * width:
            projection = nn.Conv2d(given, 4 * width, 1, stride, bias=False)
            self.downsample = nn.Sequential(projection, nn.BatchNorm2d(4 * width))

    def forward(self, x):
        y = self.relu(self.bn1(self.conv1(x)))
        y = self.relu(self.bn2(self.conv2(y)))
        y = self.bn3(self.conv3(y))
        y += self.downsample(x) if self.downsample else x
        return self.relu(y)


class ResNet(nn.Module):
    def __init__(self, depths=(3, 4, 6, 3)):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.relu, self.maxpool = nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        for stage, depth in enumerate(depths):
            width = 64 << stage
            first = Bottleneck(2 * width if stage else 64, width, 2 if stage else 1)
            others = (Bottleneck(4 * width, width, 1) for _ in range(depth - 1))
            setattr(self, f"layer{stage + 1}", nn.Sequential(first, *others))
        self.avgpool, self.fc = nn.AdaptiveAvgPool2d(1), nn.Linear(2048, 1000)

    def forward(self, images):
        x = self.maxpool(self.relu(self.bn1(self.conv1(images))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(torch.flatten(self.avgpool(x), 1))


class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x, mask):
        batch, length, width = x.shape
        q, k, v = (
            part(x).view(batch, length, 4, width // 4).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        weights = torch.softmax(q @ k.transpose(2, 3) * 0.25 + mask, -1)
        return self.out((weights @ v).transpose(1, 2).reshape(batch, length, width))


class Layer(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.attention, self.norm1 = Attention(width), nn.LayerNorm(width)
        wide = nn.Linear(width, 4 * width)
        self.feed_forward = nn.Sequential(wide, nn.GELU(), nn.Linear(4 * width, width))
        self.norm2 = nn.LayerNorm(width)

    def forward(self, x, mask):
        x = self.norm1(x + self.attention(x, mask))
        return self.norm2(x + self.feed_forward(x))


class Transformer(nn.Module):
    def __init__(self, depth=6, width=64):
        super().__init__()
        self.embedding = nn.Embedding(100, width)
        self.positions = nn.Parameter(torch.zeros(16, width))
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        self.head = nn.Linear(width, 100)

    def forward(self, tokens, mask):
        x = self.embedding(tokens) + self.positions
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(x)


def examples():
    """Each network with its inputs."""
    tokens, mask = torch.zeros(2, 16, dtype=torch.long), torch.zeros(16, 16)
    return {
        "resnet": (ResNet(), (torch.zeros(1, 3, 224, 224),)),
        "transformer": (Transformer(), (tokens, mask)),
    }
