"""Small PyTorch models of many families, each with inputs."""

import torch
from torch import nn
from torch.nn import functional


def unit(inputs, outputs, side=3, stride=1, groups=1, activation=nn.ReLU):
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), activation())


class InvertedResidual(nn.Module):
    def __init__(self, width, wide, activation):
        super().__init__()
        self.expand = unit(width, wide, 1, activation=activation)
        self.depthwise = unit(wide, wide, groups=wide, activation=activation)
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, wide, 1), nn.Hardsigmoid()
        )
        self.project = nn.Conv2d(wide, width, 1)

    def forward(self, x):
        y = self.depthwise(self.expand(x))
        return x + self.project(y * self.excite(y))


class MobileNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = unit(3, 8, stride=2, activation=nn.Hardswish)
        self.blocks = nn.Sequential(*(InvertedResidual(8, wide, nn.ReLU6) for wide in (16, 24, 24)))
        self.dropout, self.classifier = nn.Dropout(0.2), nn.Linear(8, 5)

    def forward(self, image):
        return self.classifier(self.dropout(self.blocks(self.stem(image)).mean((2, 3))))


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.window = nn.Embedding(50, 8), nn.Conv1d(8, 8, 3, padding=1)
        self.lstm = nn.LSTM(8, 6, 2, batch_first=True, bidirectional=True)
        self.gru, self.head = nn.GRU(12, 7, batch_first=True), nn.Linear(7, 4)

    def forward(self, tokens):
        features = self.window(self.embedding(tokens).transpose(1, 2)).transpose(1, 2)
        sequence, (_, cells) = self.lstm(features)
        return self.head(self.gru(sequence)[0][:, -1]), cells


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.downs = nn.ModuleList(
            nn.Sequential(unit(a, b), unit(b, b)) for a, b in ((1, 4), (4, 8))
        )
        self.middle = nn.Sequential(nn.Conv2d(8, 16, 3, padding=2, dilation=2), nn.GroupNorm(4, 16))
        self.rise = nn.ConvTranspose2d(16, 8, 3, 2, 1, output_padding=1)
        self.ups, self.norm = (
            nn.ModuleList([unit(16, 4), unit(8, 4)]),
            nn.InstanceNorm2d(4, affine=True),
        )
        self.head = nn.Conv2d(4, 2, 3, padding=1, padding_mode="reflect")

    def forward(self, image):
        fine = self.downs[0](image)
        coarse = self.downs[1](functional.max_pool2d(fine, 2))
        x = self.rise(self.middle(functional.avg_pool2d(coarse, 2)))
        x = self.ups[0](torch.cat([x, coarse], 1))
        x = functional.interpolate(x, scale_factor=2, mode="bilinear")
        return self.head(self.norm(self.ups[1](torch.cat([x, fine], 1))))


class Detector(nn.Module):
    """A focus, a pyramid of pools, two scales, and boxes decoded against a grid and anchors."""

    def __init__(self):
        super().__init__()
        self.focus, self.down = (
            unit(12, 8, activation=nn.SiLU),
            unit(8, 8, stride=2, activation=nn.Mish),
        )
        self.pools = nn.ModuleList(nn.MaxPool2d(side, 1, side // 2) for side in (3, 5))
        self.fuse, self.rise = unit(24, 8, 1, activation=nn.LeakyReLU), nn.Upsample(scale_factor=2)
        self.heads = nn.ModuleList(nn.Conv2d(width, 2 * 7, 1) for width in (16, 8))
        self.register_buffer("anchors", torch.rand(2, 2, 1, 1, 2) * 9)

    def forward(self, image):
        corners = [image[..., row::2, column::2] for row in (0, 1) for column in (0, 1)]
        coarse = self.down(fine := self.focus(torch.cat(corners, 1)))
        coarse = self.fuse(torch.cat([coarse, *(pool(coarse) for pool in self.pools)], 1))
        boxes = []
        for head, anchors, x in zip(
            self.heads, self.anchors, (torch.cat([self.rise(coarse), fine], 1), coarse)
        ):
            count, _, height, width = x.shape
            y = head(x).view(count, 2, 7, height, width).permute(0, 1, 3, 4, 2).sigmoid()
            grid = torch.stack(
                torch.meshgrid(torch.arange(width), torch.arange(height), indexing="xy"), 2
            )
            place, size, scores = y.split([2, 2, 3], 4)
            boxes.append(
                torch.cat([place * 2 - 0.5 + grid, (size * 2) ** 2 * anchors, scores], 4).view(
                    count, -1, 7
                )
            )
        return torch.cat(boxes, 1)


class WideAndDeep(nn.Module):
    def __init__(self):
        super().__init__()
        self.wide, self.embedding = nn.Embedding(100, 1), nn.Embedding(100, 4)
        self.deep = nn.Sequential(
            nn.Linear(6 * 4 + 3, 16), nn.BatchNorm1d(16), nn.PReLU(), nn.Linear(16, 1)
        )

    def logit(self, fields, amounts):
        return self.wide(fields).sum(1) + self.deep(
            torch.cat([self.embedding(fields).flatten(1), amounts], 1)
        )

    def forward(self, fields, amounts):
        return self.logit(fields, amounts).sigmoid()


class DeepFM(WideAndDeep):
    def forward(self, fields, amounts):
        vectors = self.embedding(fields)
        pairs = 0.5 * (vectors.sum(1) ** 2 - (vectors**2).sum(1)).sum(1, keepdim=True)
        return self.logit(fields, amounts) + pairs


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(16), nn.Linear(16, 48), nn.Linear(16, 16)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16))

    def forward(self, x, mask):
        count, length, _ = x.shape
        q, k, v = (
            one.view(count, length, 2, 8).transpose(1, 2)
            for one in self.qkv(self.norm(x)).split(16, 2)
        )
        weights = (q @ k.transpose(-1, -2) / 8**0.5 + mask).softmax(-1)
        x = x + self.out((weights @ v).transpose(1, 2).reshape(count, length, 16))
        return x + self.mlp(x)


class LanguageModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(40, 16), nn.Parameter(torch.randn(20, 16))
        self.layers, self.head = (
            nn.ModuleList(Block() for _ in range(3)),
            nn.Linear(16, 40, bias=False),
        )
        self.head.weight = self.words.weight

    def forward(self, tokens, mask):
        x, hidden = (
            self.words(tokens) + self.places[: tokens.shape[1]],
            (1.0 - mask[:, None, None]) * -1e4,
        )
        for layer in self.layers:
            x = layer(x, hidden)
        return self.head(x)


_INPUTS = {
    MobileNet: lambda: [torch.randn(2, 3, 16, 16)],
    Tagger: lambda: [torch.randint(50, (2, 5))],
    UNet: lambda: [torch.randn(2, 1, 16, 16)],
    Detector: lambda: [torch.randn(2, 3, 16, 24)],
    WideAndDeep: lambda: [torch.randint(100, (2, 6)), torch.randn(2, 3)],
    DeepFM: lambda: [torch.randint(100, (2, 6)), torch.randn(2, 3)],
    LanguageModel: lambda: [torch.randint(40, (2, 7)), (torch.rand(2, 7) < 0.8).float()],
}
FAMILIES = {kind.__name__: kind for kind in _INPUTS}


def disturbed(model):
    """Fresh normalisations do nothing, and would hide a mix-up of their weights."""
    for layer in model.modules():
        if "Norm" in type(layer).__name__:
            for tensor in layer.state_dict().values():
                tensor.add_(torch.rand_like(tensor) / 2) if tensor.is_floating_point() else None
    return model.eval()


def example(name):
    torch.manual_seed(0)
    return disturbed(FAMILIES[name]()), tuple(_INPUTS[FAMILIES[name]]())


def export(model, inputs, path, exporter="older", free=(0,), names=None, **options):
    """`free` are the axes that may have any size."""
    names = names or [f"input{place}" for place in range(len(inputs))]
    if exporter == "older":
        options["dynamic_axes"] = {name: {axis: f"size{axis}" for axis in free} for name in names}
    else:
        sizes = dict.fromkeys(free, torch.export.Dim.DYNAMIC)
        options.update(dynamic_shapes=tuple(sizes for _ in inputs), verbose=False)
    torch.onnx.export(model, inputs, path, input_names=names, dynamo=exporter == "newer", **options)
    return path
