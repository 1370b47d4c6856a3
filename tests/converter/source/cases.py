"""PyTorch expressions that must give the same numbers once converted. `inputs` has their names."""

import numpy as np


def inputs():
    random = np.random.default_rng(0)
    shapes = {"a": (3, 4), "b": (3, 4), "s": (2, 4, 6), "x": (2, 4, 6, 7), "v": (1, 4, 4, 5, 4)}
    shapes |= {"w": (2, 4, 3, 3), "row": (4,), "six": (6,)}
    values = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    values["p"] = random.uniform(0.1, 0.9, (3, 4)).astype(np.float32)
    values |= {"m": values["b"] > 0, "i": np.array([2, 0, 1]), "j": random.integers(0, 3, (3, 4))}
    return values


SETTINGS = {"one": 1, "two": 2, "pair": (1, 2), "rate": 0.3, "yes": True, "nothing": None}


def _lines(text):
    return [one.strip() for line in text.strip().splitlines() for one in line.split(" | ")]


def _each(names, *patterns):
    return [pattern.replace("@", name) for name in names.split() for pattern in patterns]


# A layer, and after `<` what it is called with.
LAYERS = [
    *_each(
        "ReLU ReLU6 SiLU Mish SELU Hardswish Hardsigmoid LeakyReLU ELU Hardtanh", "nn.@() < a * 4"
    ),
    *_each(
        "Sigmoid Tanh LogSigmoid Softsign GELU PReLU Identity Flatten Dropout Dropout2d",
        "nn.@() < x",
    ),
    *_each("Max Avg", "nn.@Pool1d(2) < s", "nn.@Pool1d(3, 2, 1) < s", "nn.@Pool2d(two) < x"),
    *_each(
        "Max Avg",
        "nn.@Pool2d(3, 2, 1) < x",
        "nn.@Pool2d(2, ceil_mode=True) < x",
        "nn.@Pool3d(2) < v",
    ),
    *_each(
        "Max Avg", "nn.@Pool2d((3, 2), stride=pair, padding=(1, 0)) < x", "nn.@Pool3d(3, 2, 1) < v"
    ),
    *_each(
        "LSTM GRU RNN",
        "nn.@(6, 3) < s",
        "nn.@(6, 3, 2, batch_first=True, bidirectional=yes, dropout=0) < s",
    ),
    *_each("MSELoss L1Loss SmoothL1Loss", "nn.@() < a, b", "nn.@(reduction='sum') < a, b"),
    *_each("CrossEntropyLoss NLLLoss", "nn.@() < a, i", "nn.@(row.abs(), ignore_index=0) < a, i"),
    *_lines("""
    nn.Conv1d(4, 2, 3) < s | nn.Conv1d(4, 2, 3, 2, (1,), groups=2) < s
    nn.Conv2d(4, 2, 3, 2, 1) < x | nn.Conv2d(4, 2, (3, 5), padding=pair, bias=False) < x
    nn.Conv2d(4, 2, 2, padding='same') < x
    nn.Conv2d(4, 4, 3, padding=two, dilation=2, groups=4) < x
    nn.Conv3d(4, 2, 3, padding=(1, 0, 1)) < v | nn.Conv3d(4, 2, 2, 2) < v
    nn.ConvTranspose1d(4, 2, 3, 2, 1) < s | nn.ConvTranspose3d(4, 2, 3, 2, 1, 1) < v
    nn.ConvTranspose2d(4, 2, 3, 2, 1, output_padding=1) < x | nn.ConvTranspose2d(4, 2, 2, 2) < x
    nn.ConvTranspose2d(4, 2, 3, 3, pair, (0, 2)) < x | nn.ConvTranspose3d(4, 2, 3, 2, 0, 1) < v
    nn.ConvTranspose2d(4, 2, 3, padding=1, dilation=2) < x | nn.Conv1d(4, 2, 4, padding='same') < s
    nn.AvgPool2d(3, 2, 1, ceil_mode=True) < x | nn.MaxPool2d(2, 2, 1, ceil_mode=True) < x
    nn.MaxPool2d(3, 1, 1) < -x.abs() | nn.AvgPool1d(3, 2, ceil_mode=True) < s
    nn.BatchNorm1d(4) < a | nn.BatchNorm1d(4) < s | nn.BatchNorm2d(4, 0.1, rate) < x
    nn.BatchNorm3d(4) < v | nn.BatchNorm2d(4, affine=False) < x | nn.GroupNorm(2, 4) < x
    nn.LayerNorm(4) < a / 300 | nn.LayerNorm((6, 7), eps=0.1) < x | nn.LayerNorm(two * 2) < a
    nn.MaxPool2d(2, 1, dilation=2) < x | nn.AvgPool2d(3, 2, 1, count_include_pad=False) < x
    nn.AdaptiveAvgPool1d(4) < s | nn.AdaptiveAvgPool2d((4, 3)) < x | nn.AdaptiveAvgPool3d(1) < v
    nn.AdaptiveMaxPool2d(4) < x | nn.Linear(6, 2) < s | nn.Linear(4, 2, False) < a
    nn.Embedding(3, 2) < j | nn.Embedding(3, 2, padding_idx=0) < j | nn.GELU('tanh') < a
    nn.LeakyReLU(rate, True) < a | nn.PReLU(4) < x | nn.Softmax(1) < s | nn.LogSoftmax(dim=1) < s
    nn.Flatten(0, 1) < x | nn.Unflatten(1, (2, 2)) < a | nn.PixelShuffle(2) < x
    nn.ZeroPad2d((1, 0, 2, 1)) < x | nn.ReflectionPad2d(1) < x | nn.Upsample(scale_factor=2) < x
    nn.Upsample((7, 9), mode='bilinear') < x | nn.Dropout(0) < a
    nn.Upsample(scale_factor=2, mode='bilinear', align_corners=True) < x
    nn.Sequential(nn.Linear(4, 2), nn.Tanh()) < a | nn.Sequential() < a
    nn.ModuleList(nn.Linear(4, 2) for _ in range(2))[1] < a
    nn.ModuleDict({'one': nn.Linear(4, 2)})['one'] < a
    nn.LSTM(6, 3, bias=False) < s | nn.RNN(6, 3, nonlinearity='relu') < s
    nn.LSTMCell(4, 4) < a, (b, p) | nn.GRUCell(4, 4) < a, b
    nn.MultiheadAttention(6, 2) < s, s, s, torch.eye(4, 2) * torch.arange(2) > 0
    nn.MultiheadAttention(6, 2, batch_first=True) < s, s, s, attn_mask=torch.eye(4) > 0
    nn.TransformerEncoderLayer(6, 2, 8, activation='gelu', norm_first=True) < s
    nn.TransformerEncoder(nn.TransformerEncoderLayer(6, 2, 8, 0, 'gelu', 0.1, True), 2) < s
    nn.TransformerDecoder(nn.TransformerDecoderLayer(6, 2, 8), 1, nn.LayerNorm(6)) < s, s * 2
    nn.CrossEntropyLoss(label_smoothing=0.1) < a, i | nn.CrossEntropyLoss() < a, p
    nn.BCELoss() < p, m.float() | nn.BCEWithLogitsLoss(pos_weight=row.abs()) < a, p
    """),
]

# Checked both as `torch.name(first, ...)` and as `first.name(...)`.
SHARED = [
    *_each(
        "abs ceil cos cosh erf exp expm1 floor isfinite isinf isnan neg reciprocal relu", "a.@()"
    ),
    *_each("round sigmoid sign sin sinh square tan tanh t clone detach numel", "a.@()"),
    *_each("log log1p log2 log10 rsqrt sqrt", "p.@()"),
    *_each("add sub div eq ge gt le lt maximum minimum mul ne max min", "a.@(b)"),
    *_each(
        "sum mean prod argmax argmin max min std var",
        "s.@()",
        "s.@(1)",
        "s.@(dim=-1, keepdim=True)",
    ),
    *_each("all any", "m.@()", "m.@(1)"),
    *_each(
        "softmax log_softmax cumsum logsumexp amax amin unsqueeze unbind sort argsort", "s.@(1)"
    ),
    *_each("tril triu", "a.@()", "a.@(diagonal=1)"),
    *_lines("""
    m.logical_not() | m.logical_and(a > 0) | m.logical_or(a > 0) | a.add(b, alpha=2) | j.div(2)
    s.matmul(six) | a.mm(b.t()) | s.bmm(s.transpose(1, 2)) | row.outer(six) | a.pow(2) | a.mul(2)
    a.clamp(min=0) | a.clip(-0.5, 0.5) | s.max(one) | s.min(one, True) | m.sum() | s.mean((0, 2))
    s.var(1, unbiased=False) | s.std(1, correction=0) | s.norm() | s.norm(2, -1, True) | s.topk(2)
    s.topk(2, 1, False) | s.sort(descending=True) | s.swapaxes(0, -1) | x.flatten()
    x.flatten(1, 2)
    v.squeeze() | v.squeeze(0) | v.squeeze(1) | x.chunk(3, -1) | s.split(4, dim=2)
    s.split([1, 3], 1)
    s.narrow(2, 1, 3) | a.gather(1, j) | a.index_select(1, i) | a.masked_fill(m, -1e9) | m.sum(1)
    a.masked_fill(m[0], float('-inf')) | a.repeat_interleave(2, dim=1) | a.reshape((2, -1))
    s.transpose(0, 2) | j.masked_fill(m, 7) | j.max(1) | j.sum(0) | j.cumsum(1) | j.pow(2)
    j.sort(1)[0] | j.argmax(1) | j.mul(0.5) | j.clamp(1)  | j.sqrt()
    s.permute((2, 0, 1)) | s.flip([0, 2]) | s.max(dim=one).values | s.topk(2).indices
    """),
]

EXPRESSIONS = [
    *_each("relu relu6 silu mish selu hardswish hardsigmoid elu leaky_relu gelu", "F.@(a * 4)"),
    *_each("softplus logsigmoid glu sigmoid tanh normalize", "F.@(a)"),
    *_each("softmax log_softmax", "F.@(s, dim=1)"),
    *_each("max avg", "F.@_pool1d(s, 2)", "F.@_pool2d(x, 3, 2, 1)", "F.@_pool3d(v, 2)"),
    *_each("mse_loss l1_loss smooth_l1_loss binary_cross_entropy_with_logits", "F.@(a, p)"),
    *_each("cross_entropy nll_loss", "F.@(a, i)", "F.@(a, i, reduction='none')"),
    *_each("constant reflect replicate", "F.pad(x, [1, 2, 0, 1], '@')"),
    *_each("nearest nearest-exact bilinear area", "F.interpolate(x, (9, 5), mode='@')"),
    *_each(
        "zeros ones",
        "torch.@(2, 3)",
        "torch.@((2,), dtype=torch.long)",
        "torch.@_like(j)",
        "a.new_@(2, 1)",
    ),
    *_each("rand randn empty Tensor", "torch.@(2, 3).shape"),
    *("torch.randint(3, 4, (2, 3))", "torch.randint(1, [2])"),
    *_each("rand_like randn_like", "torch.@(a).shape"),
    *_each("float double half long int bool contiguous cpu numpy tolist size dim", "(a * 3).@()"),
    *_each("cat concat stack", "torch.@([a, b])", "torch.@((a, b), dim=-1)"),
    *_each("tensor as_tensor FloatTensor LongTensor", "torch.@([[1.5, 2]])"),
    *_lines("""
    F.gelu(a, approximate='tanh') | F.linear(a, b, row[:3]) | F.linear(a, b) | F.embedding(j, a)
    F.one_hot(i, 4) | F.conv2d(x, w, row[:2], 2, 1) | F.conv2d(x, w, padding=pair)
    F.dropout(a, 0.5, training=False) | F.dropout(a, 0) | F.layer_norm(s, (6,), six, six)
    F.cosine_similarity(a, b) | F.pad(a, (1, 1), value=2) | F.pixel_shuffle(x, 2)
    F.interpolate(s, scale_factor=2, mode='linear') | F.interpolate(x, scale_factor=(0.5, 2))
    F.scaled_dot_product_attention(s, s, s, is_causal=True) | F.binary_cross_entropy(p, m.float())
    F.scaled_dot_product_attention(s, s, s, torch.eye(4) < 1, scale=2)
    F.adaptive_avg_pool1d(s, 1) | F.adaptive_avg_pool2d(x, 1) | F.adaptive_avg_pool3d(v, 2)
    F.adaptive_max_pool2d(x, 1) | F.max_pool2d(x, 2, 2, 0, 1, True)
    torch.where(m, a, b) | torch.where(m, a, 0.0) | torch.full((2,), 1.5) | torch.full((2,), 3)
    torch.eye(2, 3) | torch.arange(4) | torch.arange(0, 1, 0.25) | torch.linspace(0, 1, 3)
    torch.arange(1, 6, 2, dtype=torch.float, device='cpu') | torch.from_numpy(a.numpy())
    torch.is_tensor(a) | isinstance(a.dtype, torch.dtype)
    torch.tensor([1, 2]) | torch.tensor(2.0) | torch.pi | -torch.inf | a.size(-1) | a.sum().item()
    s.view(s.size(0), -1) | a.view_as(b.t()) | a.reshape_as(b.t()) | s.permute(2, 0, 1) | s.flip(1)
    row.expand(2, -1) | row.expand_as(a) | a.repeat(2, 1, 2) | j.type_as(a) | j.to(a) | a.data
    a.to(torch.device('cuda' if torch.cuda.is_available() else 'cpu')) | j.to(torch.float32)
    j.to(dtype=a.dtype) | j.to(a.device, torch.float) | (a + 1).mul_(2) | (a.add_(b), a)
    (a.masked_fill_(m, 0), a) | (a[0].zero_(), a) | (a.fill_(2), a) | (a.copy_(b), a)
    (a.clone().zero_(), a) | nn.init.zeros_(a) | nn.init.ones_(a) | nn.init.constant_(a, 3)
    j / 2 | -j // 2 | -j % 3 | (j / 2).round() | ~m | a[m] | a[:, i] | a.T | s.mT | a * m
    F.interpolate(v, scale_factor=2, mode='trilinear') | F.interpolate(v, scale_factor=2)
    F.cross_entropy(s, j[:2, :3].repeat(1, 2)) | F.cross_entropy(a, i.masked_fill(i == 1, -100))
    nn.Parameter(a) * 2 | list(map(F.leaky_relu, [a])) | torch.sum(a, **{'dim': 1})
    """),
]

# Their mean, spread and extremes must agree.
DRAWS = _lines("""
    nn.init.normal_(big, 1, 2) | nn.init.uniform_(big, -1, 3) | nn.init.trunc_normal_(big, std=0.02)
    nn.init.trunc_normal_(big, 0, 2) | nn.init.xavier_uniform_(big, 2) | nn.init.xavier_normal_(big)
    nn.init.kaiming_uniform_(big, a=5**0.5) | nn.init.orthogonal_(big) | big.normal_(std=3)
    nn.init.kaiming_normal_(big, mode='fan_out', nonlinearity='relu') | big.uniform_()
    torch.rand(50, 200) | torch.randn(50, 200) | F.dropout(big + 1, 0.2)
    nn.Dropout(0.2).train()(big + 1) | nn.Embedding(50, 200)(torch.arange(50))
""")
