"""What each of PyTorch's names becomes. `forms` describes the notation."""

from __future__ import annotations

from mindinsight.converter.source.rules import functional, layers, tensors, weights

LAYERS = {f"torch.nn.{name}": forms for name, forms in layers.LAYERS.items()}
CALLS = {
    **LAYERS,
    **{f"torch.nn.functional.{name}": forms for name, forms in functional.FUNCTIONS.items()},
    **{f"torch.nn.init.{name}": forms for name, forms in weights.INITS.items()},
    **{f"torch.{name}": forms for name, forms in tensors.FUNCTIONS.items()},
    "torch.nn.Module.__init__": layers.CONSTRUCTOR,
    "torch.nn.Parameter": weights.PARAMETER,
    "torch.nn.parameter.Parameter": weights.PARAMETER,
}
METHODS = tensors.METHODS
FILLS = weights.FILLS
LAYER_METHODS = layers.METHODS

_DTYPES = {
    **{name: name for name in ["float16", "float32", "float64", "bfloat16", "uint8"]},
    **{name: name for name in ["int8", "int16", "int32", "int64"]},
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "bool": "bool_",
    "short": "int16",
    "int": "int32",
    "long": "int64",
}
TYPES = {
    **{f"torch.{kind}Tensor": "ms.Tensor" for kind in ["Float", "Long", "Int", "Bool"]},
    "torch.nn.Parameter": "ms.Parameter",
    "torch.nn.parameter.Parameter": "ms.Parameter",
    "torch.dtype": "ms.Type",
    "torch.device": "str",
    "torch.Size": "tuple",
}
"""What these are in a type hint or a check of a type."""
CONSTANTS = {
    **{f"torch.{theirs}": f"ms.{ours}" for theirs, ours in _DTYPES.items()},
    "torch.Tensor": "ms.Tensor",
    "torch.nn.Module": "nn.Cell",
    # MindSpore's transformer layers accept only these very functions.
    "torch.nn.functional.relu": "ops.relu",
    "torch.nn.functional.gelu": "ops.gelu",
    "torch.inf": "float('inf')",
    "torch.pi": "3.141592653589793",
}
