"""The layers and losses of `torch.nn`, and the methods that all modules have."""

from __future__ import annotations

from mindinsight.converter.source.forms import Form, one_form
from mindinsight.converter.source.rules import advice

_DEVICE = "device: Any = None"
_LEGACY = "size_average=None, reduce=None"


def _convolution(rank: int) -> list[Form]:
    def form(padding: str, padded: str, stride: str = "stride=1") -> Form:
        return Form(
            f"in_channels, out_channels, kernel_size, {stride}, {padding}, dilation=1, groups=1, "
            f"bias=True, padding_mode='zeros', {_DEVICE}",
            f"nn.Conv{rank}d(in_channels, out_channels, kernel_size, stride=stride?, {padded}, "
            "dilation=dilation?, group=groups?, has_bias=bias)",
        )

    return [
        form("padding: {0, 'valid'} = 0", "pad_mode='valid'"),
        form("padding: {'same'} = 0", "pad_mode='same'"),
        form("padding: int = 0", "pad_mode='pad', padding=padding"),
        form("padding=0", f"**padding_arguments(padding, {rank})"),
    ]


def _transposed(rank: int) -> list[Form]:
    padded = {
        1: "**padding_arguments(padding, 1)",
        2: "**transposed_padding(padding, output_padding?)",
        3: "**padding_arguments(padding, 3), output_padding=output_padding?",
    }[rank]
    unpadded = Form(
        "in_channels: Any, out_channels: Any, kernel_size: Any, stride: Any = 1, padding=0, "
        "output_padding: {1, 2, 3} = 0, groups=1, bias: Any = True, dilation: Any = 1",
        "",
        "output_padding is larger than padding, for which MindSpore's numbers differ",
    )
    return [
        *[unpadded] * (rank == 2),
        Form(
            "in_channels, out_channels, kernel_size, stride=1, padding=0, output_padding=0, "
            f"groups=1, bias=True, dilation=1, padding_mode='zeros', {_DEVICE}",
            f"nn.Conv{rank}dTranspose(in_channels, out_channels, kernel_size, stride=stride?, "
            f"{padded}, dilation=dilation?, has_bias=bias)",
        ),
    ]


def _pool(name: str, options: str, passed: str) -> list[Form]:
    """PyTorch's stride defaults to the kernel's size, and MindSpore's to 1."""
    return [
        Form(
            f"kernel_size, {stride}, padding=0, {options}",
            f"nn.{name}(kernel_size, {step}{padded})",
        )
        for padded in ("", f", pad_mode='pad', padding=padding?, {passed}")
        for stride, step in (
            ("stride: {None} = None", "kernel_size"),
            ("stride: int = None", "stride"),
            ("stride=None", "stride or kernel_size"),
        )
    ]


def _batch_norm(rank: int) -> list[Form]:
    return [
        Form(
            "num_features, eps=1e-5, momentum: {None} = 0.1, affine=True, track_running_stats=True",
            f"nn.BatchNorm{rank}d(num_features, eps=eps?, affine=affine?)",
            advice.CUMULATIVE,
        ),
        Form(
            "num_features, eps=1e-5, momentum=0.1, affine=True, track_running_stats=True, "
            + _DEVICE,
            f"nn.BatchNorm{rank}d(num_features, eps=eps?, momentum=1 - momentum?, affine=affine?)",
        ),
    ]


def _activation(template: str, parameters: str = "") -> list[Form]:
    return [
        Form(f"{parameters}inplace: {{True}} = False", template, advice.IN_PLACE),
        Form(f"{parameters}inplace: Any = False", template),
    ]


def _recurrent(name: str, extra: str = "", passed: str = "") -> list[Form]:
    return [
        Form(
            f"input_size, hidden_size, num_layers=1, {extra}bias=True, batch_first=False, "
            f"dropout=0.0, bidirectional=False, {_DEVICE}",
            f"nn.{name}(input_size, hidden_size, num_layers=num_layers?, {passed}has_bias=bias?, "
            "batch_first=batch_first?, dropout=float(dropout?), bidirectional=bidirectional?)",
        )
    ]


def _transformer_layer(name: str) -> list[Form]:
    return [
        Form(
            "d_model, nhead, dim_feedforward=2048, dropout=0.1, activation='relu', "
            f"layer_norm_eps=1e-5, batch_first=False, norm_first=False, bias=True, {_DEVICE}",
            f"nn.{name}(d_model, nhead, dim_feedforward=dim_feedforward?, dropout=float(dropout?), "
            "activation=activation?, layer_norm_eps=layer_norm_eps?, "
            "batch_first=batch_first?, norm_first=norm_first?)",
        )
    ]


def resizing(opening: str, inputs: str = "") -> list[Form]:
    signature = inputs + "size=None, scale_factor=None, mode{}='nearest', align_corners=None"
    passed = "size=size?, scale_factor=scale_factor?, mode=mode?, align_corners=align_corners?"
    bicubic = signature.format(": {'bicubic'}").replace("=None", ": Any = None")
    bicubic = bicubic.replace("input,", "input: Any,")
    return [
        Form(bicubic, "", "MindSpore's bicubic mode gives other numbers"),
        Form(signature.format(""), f"{opening}{passed})"),
    ]


LAYERS: dict[str, list[Form]] = {
    **{f"Conv{rank}d": _convolution(rank) for rank in (1, 2, 3)},
    **{f"ConvTranspose{rank}d": _transposed(rank) for rank in (1, 2, 3)},
    **{f"BatchNorm{rank}d": _batch_norm(rank) for rank in (1, 2, 3)},
    **{
        f"MaxPool{rank}d": _pool(
            f"MaxPool{rank}d",
            "dilation=1, return_indices=False, ceil_mode=False",
            "dilation=dilation?, ceil_mode=ceil_mode?",
        )
        for rank in (1, 2, 3)
    },
    **{
        f"AvgPool{rank}d": _pool(
            f"AvgPool{rank}d",
            "ceil_mode=False, count_include_pad=True",
            "ceil_mode=ceil_mode?, count_include_pad=count_include_pad?",
        )
        for rank in (1, 2, 3)
    },
    **{
        name: one_form("output_size", f"nn.{name}(output_size)")
        for name in ["AdaptiveAvgPool2d", "AdaptiveAvgPool3d"]
    },
    "AdaptiveAvgPool1d": one_form("output_size", "AdaptiveAverage1d(output_size)"),
    "AdaptiveMaxPool2d": one_form("output_size", "nn.AdaptiveMaxPool2d(output_size)"),
    "Linear": one_form(
        f"in_features, out_features, bias=True, {_DEVICE}",
        "nn.Dense(in_features, out_features, has_bias=bias?)",
    ),
    "Embedding": one_form(
        f"num_embeddings, embedding_dim, padding_idx=None, *, {_DEVICE}",
        "nn.Embedding(num_embeddings, embedding_dim, embedding_table=initializer.Normal(1.0), "
        "padding_idx=padding_idx?)",
    ),
    "LayerNorm": [
        Form(
            "normalized_shape: int, eps=1e-5, elementwise_affine=True, bias=True",
            "nn.LayerNorm([normalized_shape], epsilon=eps)",
        ),
        Form(
            f"normalized_shape, eps=1e-5, elementwise_affine=True, bias=True, {_DEVICE}",
            "LastAxesNorm(normalized_shape, eps)",
        ),
    ],
    "GroupNorm": one_form(
        f"num_groups, num_channels, eps=1e-5, affine=True, {_DEVICE}",
        "nn.GroupNorm(num_groups, num_channels, eps=eps?, affine=affine?)",
    ),
    "Dropout": [
        Form("p: float = 0.5, inplace: Any = False", "nn.Dropout(p=p)"),
        Form("p=0.5, inplace: Any = False", "nn.Dropout(p=float(p))"),
    ],
    "Dropout2d": one_form("p=0.5, inplace: Any = False", "nn.Dropout2d(p=float(p))"),
    **{name: _activation(f"nn.{name}()") for name in ["ReLU", "ReLU6", "SiLU", "Mish"]},
    "SELU": _activation("nn.SeLU()"),
    "Hardswish": _activation("nn.HSwish()"),
    "Hardsigmoid": _activation("nn.HSigmoid()"),
    "LeakyReLU": _activation("nn.LeakyReLU(negative_slope)", "negative_slope=0.01, "),
    "ELU": _activation("nn.ELU()", "alpha=1.0, "),
    "Hardtanh": _activation("nn.Hardtanh(min_val, max_val)", "min_val=-1.0, max_val=1.0, "),
    **{
        name: one_form("", f"nn.{name}()") for name in ["Sigmoid", "Tanh", "LogSigmoid", "Softsign"]
    },
    "GELU": [
        Form("approximate: {'none'} = 'none'", "nn.GELU(approximate=False)"),
        Form("approximate='none'", "nn.GELU(approximate=approximate == 'tanh')"),
    ],
    "PReLU": one_form("num_parameters=1, init=0.25", "nn.PReLU(channel=num_parameters?, w=init?)"),
    **{name: one_form("dim", f"nn.{name}(dim)") for name in ["Softmax", "LogSoftmax"]},
    "Identity": one_form("", "nn.Identity()"),
    "Flatten": one_form(
        "start_dim=1, end_dim=-1", "nn.Flatten(start_dim=start_dim?, end_dim=end_dim?)"
    ),
    "Unflatten": one_form("dim, unflattened_size", "nn.Unflatten(dim, unflattened_size)"),
    "PixelShuffle": one_form("upscale_factor", "nn.PixelShuffle(upscale_factor)"),
    **{
        name: one_form("padding", f"nn.{name}(padding)")
        for name in ["ZeroPad2d", "ReflectionPad2d"]
    },
    "Upsample": resizing("Resize("),
    "Sequential": one_form("*layers", "nn.SequentialCell(*layers)"),
    "ModuleList": [
        Form("", "nn.CellList()"),
        Form("modules=()", "nn.CellList(list(modules))"),
    ],
    "ModuleDict": [Form("", "nn.CellDict()"), Form("modules", "nn.CellDict(modules)")],
    "LSTM": _recurrent("LSTM"),
    "GRU": _recurrent("GRU"),
    "RNN": _recurrent("RNN", "nonlinearity='tanh', ", "nonlinearity=nonlinearity?, "),
    **{
        name: one_form(
            "input_size, hidden_size, bias=True",
            f"nn.{name}(input_size, hidden_size, has_bias=bias?)",
        )
        for name in ["LSTMCell", "GRUCell"]
    },
    "MultiheadAttention": one_form(
        "embed_dim, num_heads, dropout=0.0, bias=True, add_bias_kv=False, add_zero_attn=False, "
        f"kdim=None, vdim=None, batch_first=False, {_DEVICE}",
        "nn.MultiheadAttention(embed_dim, num_heads, dropout=float(dropout?), has_bias=bias?, "
        "kdim=kdim?, vdim=vdim?, batch_first=batch_first?)",
    ),
    **{
        name: _transformer_layer(name)
        for name in ["TransformerEncoderLayer", "TransformerDecoderLayer"]
    },
    "TransformerEncoder": one_form(
        "encoder_layer, num_layers, norm=None, enable_nested_tensor: Any = True",
        "nn.TransformerEncoder(encoder_layer, num_layers, norm=norm?)",
    ),
    "TransformerDecoder": one_form(
        "decoder_layer, num_layers, norm=None",
        "nn.TransformerDecoder(decoder_layer, num_layers, norm=norm?)",
    ),
    **{
        name: one_form(f"{_LEGACY}, reduction='mean'", f"nn.{name}(reduction=reduction?)")
        for name in ["MSELoss", "L1Loss"]
    },
    "SmoothL1Loss": one_form(
        f"{_LEGACY}, reduction='mean', beta=1.0",
        "nn.SmoothL1Loss(beta=beta?, reduction=reduction)",
    ),
    "CrossEntropyLoss": one_form(
        "weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean', "
        "label_smoothing=0.0",
        "CrossEntropy(weight=weight?, ignore_index=ignore_index?, reduction=reduction?, "
        "label_smoothing=label_smoothing?)",
    ),
    "NLLLoss": one_form(
        "weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean'",
        "nn.NLLLoss(weight=weight?, ignore_index=ignore_index?, reduction=reduction?)",
    ),
    "BCELoss": one_form(
        f"weight=None, {_LEGACY}, reduction='mean'",
        "nn.BCELoss(weight=weight?, reduction=reduction)",
    ),
    "BCEWithLogitsLoss": one_form(
        f"weight=None, {_LEGACY}, reduction='mean', pos_weight=None",
        "nn.BCEWithLogitsLoss(reduction=reduction?, weight=weight?, pos_weight=pos_weight?)",
    ),
}

CONSTRUCTOR = one_form("self", "nn.Cell.__init__(self)")
RENAMED_METHODS = {"forward": "construct", "train": "set_train"}
METHODS = {
    "train": one_form("self, mode=True", "self.set_train(mode)"),
    "eval": one_form("self", "self.set_train(False)"),
    "parameters": one_form("self", "iter(learned_weights(self).values())"),
    "named_parameters": [Form("self", "learned_weights(self).items()", advice.NAMES)],
    "children": one_form("self", "self.cells()"),
    "named_children": one_form("self", "self.name_cells().items()"),
    "modules": one_form("self", "dict(self.cells_and_names()).values()"),
    "named_modules": one_form("self", "self.cells_and_names()"),
    "add_module": one_form("self, name, module", "add_cell(self, name, module)"),
    "register_parameter": one_form("self, name, param", "setattr(self, name, param)"),
    "to": [Form("self, device", "same_device(self, device)", advice.DEVICE)],
    **{name: [Form("self, device: Any = None", "self", advice.DEVICE)] for name in ["cpu", "cuda"]},
}

_BATCH_NORMS = ["BatchNorm1d", "BatchNorm2d", "BatchNorm3d"]
_NORMS = [*_BATCH_NORMS, "LayerNorm", "GroupNorm"]
RENAMED_ATTRIBUTES = {
    "weight": {**dict.fromkeys(_NORMS, "gamma"), "Embedding": "embedding_table", "PReLU": "w"},
    "bias": dict.fromkeys(_NORMS, "beta"),
    "running_mean": dict.fromkeys(_BATCH_NORMS, "moving_mean"),
    "running_var": dict.fromkeys(_BATCH_NORMS, "moving_variance"),
    "in_features": {"Linear": "in_channels"},
    "out_features": {"Linear": "out_channels"},
    "num_embeddings": {"Embedding": "vocab_size"},
    "embedding_dim": {"Embedding": "embedding_size"},
}
"""By PyTorch's name of an attribute, and then of the layer."""
