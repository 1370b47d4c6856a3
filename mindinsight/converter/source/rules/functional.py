"""The functions of `torch.nn.functional`."""

from __future__ import annotations

from mindinsight.converter.source.forms import Form
from mindinsight.converter.source.rules import advice, layers, tensors


def _activation(name: str, parameters: str = "", passed: str = "") -> list[Form]:
    template = f"ops.{name}(input{passed})"
    return [
        Form(f"input, {parameters}inplace: {{True}} = False", template, advice.IN_PLACE),
        Form(f"input, {parameters}inplace: Any = False", template),
    ]


def _through_layer(name: str, inputs: str = "input") -> list[Form]:
    """A layer without weights does what the function does, and MindSpore's take more shapes."""
    return [
        Form(f"{inputs}, {form.signature}", f"{form.template}({inputs})")
        for form in layers.LAYERS[name]
    ]


def _max_pool(rank: int) -> list[Form]:
    return [
        Form(
            form.signature.replace("return_indices=False, ceil_mode=False", "ceil_mode=False"),
            form.template,
        )
        for form in _through_layer(f"MaxPool{rank}d")
    ]


_TEMPLATES = {
    "gelu": ("input, approximate='none'", "ops.gelu(input, approximate=approximate?)"),
    "softplus": ("input, beta=1, threshold=20", "ops.softplus(input, beta, threshold)"),
    "logsigmoid": ("input", "ops.logsigmoid(input)"),
    "glu": ("input, dim=-1", "ops.glu(input, axis=dim?)"),
    "linear": ("input, weight, bias=None", "ops.dense(input, weight, bias?)"),
    "embedding": ("input, weight", "ops.gather(weight, input, 0)"),
    "one_hot": ("tensor, num_classes", "ops.one_hot(tensor, num_classes)"),
    "conv2d": (
        "input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1",
        "ops.conv2d(input, weight, bias=bias?, stride=stride?, pad_mode='pad', padding=padding?, "
        "dilation=dilation?, groups=groups?)",
    ),
    "dropout": (
        "input, p=0.5, training=True, inplace: Any = False",
        "ops.dropout(input, p=float(p), training=training?)",
    ),
    "layer_norm": (
        "input, normalized_shape, weight=None, bias=None, eps=1e-5",
        "standardize(input, normalized_shape, weight, bias, eps)",
    ),
    "normalize": ("input, p=2.0, dim=1, eps=1e-12", "unit_length(input, dim, eps)"),
    "cosine_similarity": (
        "x1, x2, dim=1, eps=1e-8",
        "ops.cosine_similarity(x1, x2, dim=dim?, eps=eps?)",
    ),
    "pad": ("input, pad, mode='constant', value=None", "padded(input, pad, mode, value)"),
    "pixel_shuffle": ("input, upscale_factor", "ops.pixel_shuffle(input, upscale_factor)"),
    "scaled_dot_product_attention": (
        "query, key, value, attn_mask=None, dropout_p=0.0, is_causal=False, scale=None",
        "dot_product_attention(query, key, value, mask=attn_mask?, dropout=dropout_p?, "
        "is_causal=is_causal?, scale=scale?)",
    ),
    "cross_entropy": (
        "input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, "
        "reduction='mean', label_smoothing=0.0",
        "cross_entropy_of(input, target, weight=weight?, ignore_index=ignore_index?, "
        "reduction=reduction?, label_smoothing=label_smoothing?)",
    ),
}
_LOSSES = {
    "mse_loss": "MSELoss",
    "l1_loss": "L1Loss",
    "smooth_l1_loss": "SmoothL1Loss",
    "nll_loss": "NLLLoss",
    "binary_cross_entropy": "BCELoss",
    "binary_cross_entropy_with_logits": "BCEWithLogitsLoss",
}

FUNCTIONS: dict[str, list[Form]] = {
    **{name: [Form(*texts)] for name, texts in _TEMPLATES.items()},
    **{
        name: _activation(name)
        for name in ["relu", "relu6", "silu", "mish", "selu", "hardswish", "hardsigmoid"]
    },
    "interpolate": layers.resizing("resized(input, ", "input, "),
    "elu": _activation("elu", "alpha=1.0, "),
    "leaky_relu": _activation("leaky_relu", "negative_slope=0.01, ", ", negative_slope"),
    **{name: tensors.FUNCTIONS[name] for name in ["sigmoid", "tanh", "softmax", "log_softmax"]},
    **{f"max_pool{rank}d": _max_pool(rank) for rank in (1, 2, 3)},
    **{f"avg_pool{rank}d": _through_layer(f"AvgPool{rank}d") for rank in (1, 2, 3)},
    **{f"adaptive_avg_pool{r}d": _through_layer(f"AdaptiveAvgPool{r}d") for r in (1, 2, 3)},
    "adaptive_max_pool2d": _through_layer("AdaptiveMaxPool2d"),
    **{name: _through_layer(layer, "input, target") for name, layer in _LOSSES.items()},
}
