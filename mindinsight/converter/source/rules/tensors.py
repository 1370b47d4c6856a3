"""The functions of `torch`, and the methods of its tensors. A method's receiver is `input`."""

from __future__ import annotations

from mindinsight.converter.source.forms import Form, one_form
from mindinsight.converter.source.rules import advice

_UNARY = (
    "abs ceil cos cosh erf exp expm1 floor isfinite isinf isnan log log1p log2 log10 logical_not "
    "neg reciprocal relu round rsqrt sigmoid sign sin sinh sqrt square tan tanh"
)
_BINARY = "div eq ge gt le logical_and logical_or lt matmul maximum minimum mul ne outer"
_MADE = "dtype=None, device: Any = None, requires_grad=False"
_CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "long": "int64",
    "int": "int32",
    "bool": "bool_",
}


def _extreme(name: str) -> list[Form]:
    return [
        Form("input", f"input.{name}()"),
        Form("input, dim: int, keepdim=False", f"ops.{name}(input, dim, keepdims=keepdim?)"),
        Form("input, *, dim, keepdim=False", f"ops.{name}(input, dim, keepdims=keepdim?)"),
        Form("input, other, keepdim=False", f"{name}_of(input, other, keepdim?)"),
    ]


def _spread(name: str) -> list[Form]:
    """PyTorch divides by n - 1 unless told otherwise, and MindSpore by n."""
    template = f"ops.{name}(input, axis=dim?, ddof={{}}, keepdims=keepdim?)"
    return [
        Form("input, dim=None, *, correction=1, keepdim=False", template.format("correction")),
        Form("input, dim=None, unbiased=True, keepdim=False", template.format("int(unbiased)")),
    ]


def _reduction(name: str, axis: str, keep: str) -> list[Form]:
    return [
        Form("input", f"input.{name}()"),
        Form("input, dim=None, keepdim=False", f"ops.{name}(input, {axis}=dim?, {keep}=keepdim?)"),
    ]


def _sized(name: str) -> list[Form]:
    return [
        Form(f"size: tuple, *, {_MADE}", f"ops.{name}(size, dtype=dtype?)"),
        Form(f"*size, {_MADE}", f"ops.{name}(as_shape(*size), dtype=dtype?)"),
    ]


_SHARED: dict[str, list[Form]] = {
    **{name: one_form("input", f"ops.{name}(input)") for name in _UNARY.split()},
    **{name: one_form("input, other", f"ops.{name}(input, other)") for name in _BINARY.split()},
    **{
        name: [
            Form("input, other", f"ops.{name}(input, other)"),
            Form("input, other, *, alpha=1", f"ops.{name}(input, other * alpha)"),
        ]
        for name in ["add", "sub"]
    },
    **{name: one_form("input, mat2", "ops.matmul(input, mat2)") for name in ["mm", "bmm"]},
    "pow": one_form("input, exponent", "ops.pow(input, exponent)"),
    **{
        name: one_form("input, min=None, max=None", "ops.clamp(input, min=min?, max=max?)")
        for name in ["clamp", "clip"]
    },
    "sum": _reduction("sum", "dim", "keepdim"),
    **{name: _reduction(name, "axis", "keep_dims") for name in ["mean", "prod", "all", "any"]},
    **{name: _reduction(name, "axis", "keepdims") for name in ["amax", "amin", "argmin"]},
    "argmax": _reduction("argmax", "dim", "keepdim"),
    **{name: _extreme(name) for name in ["max", "min"]},
    **{name: _spread(name) for name in ["std", "var"]},
    "logsumexp": one_form("input, dim, keepdim=False", "ops.logsumexp(input, dim, keepdim?)"),
    "norm": one_form(
        "input, p: {2, 'fro'} = 2, dim=None, keepdim=False",
        "ops.sqrt(ops.sum(ops.square(input), dim=dim?, keepdim=keepdim?))",
    ),
    **{
        name: one_form("input, dim", f"ops.{name}(input, dim)")
        for name in ["softmax", "log_softmax", "cumsum"]
    },
    "topk": one_form(
        "input, k, dim=-1, largest=True, sorted=True",
        "ops.topk(input, k, dim=dim?, largest=largest?, sorted=sorted?)",
    ),
    **{
        name: one_form(
            "input, dim=-1, descending=False",
            f"ops.{name}(input, axis=dim?, descending=descending?)",
        )
        for name in ["sort", "argsort"]
    },
    **{
        name: one_form("input, dim0, dim1", "input.swapaxes(dim0, dim1)")
        for name in ["transpose", "swapaxes"]
    },
    "t": one_form("input", "input.t()"),
    "flatten": one_form(
        "input, start_dim=0, end_dim=-1",
        "ops.flatten(input, start_dim=start_dim, end_dim=end_dim?)",
    ),
    "squeeze": [Form("input", "input.squeeze()"), Form("input, dim", "squeezed(input, dim)")],
    "unsqueeze": one_form("input, dim", "input.unsqueeze(dim)"),
    "chunk": one_form("input, chunks, dim=0", "ops.chunk(input, chunks, axis=dim?)"),
    "unbind": one_form("input, dim=0", "ops.unbind(input, dim?)"),
    "narrow": one_form("input, dim, start, length", "ops.narrow(input, dim, start, length)"),
    "gather": one_form("input, dim, index", "ops.gather_elements(input, dim, index)"),
    "index_select": one_form("input, dim, index", "ops.gather(input, index, dim)"),
    "masked_fill": one_form("input, mask, value", "input.masked_fill(mask, value)"),
    "repeat_interleave": one_form(
        "input, repeats, dim=None", "ops.repeat_interleave(input, repeats, axis=dim?)"
    ),
    **{
        name: one_form("input, diagonal=0", f"ops.{name}(input, diagonal?)")
        for name in ["tril", "triu"]
    },
    "clone": one_form("input", "input.copy()"),
    "detach": one_form("input", "ops.stop_gradient(input)"),
    "numel": one_form("input", "input.numel()"),
}

FUNCTIONS: dict[str, list[Form]] = {
    **_SHARED,
    **{name: one_form("tensors, dim=0", "ops.cat(tensors, dim?)") for name in ["cat", "concat"]},
    "stack": one_form("tensors, dim=0", "ops.stack(tensors, dim?)"),
    "split": one_form(
        "tensor, split_size_or_sections, dim=0", "tensor.split(split_size_or_sections, dim?)"
    ),
    "reshape": one_form("input, shape", "input.reshape(shape)"),
    "permute": one_form("input, dims", "input.permute(dims)"),
    "flip": one_form("input, dims", "ops.flip(input, dims)"),
    "where": one_form("condition, input, other", "ops.where(condition, input, other)"),
    **{name: _sized(name) for name in ["zeros", "ones", "rand", "randn"]},
    "randint": [
        Form("low, high, size, *, device=None", "ops.randint(low, high, as_shape(size))"),
        Form("high, size, *, device=None", "ops.randint(0, high, as_shape(size))"),
    ],
    "empty": _sized("zeros"),
    **{
        name: one_form(f"input, *, {_MADE}", f"ops.{name}(input, dtype=dtype?)")
        for name in ["zeros_like", "ones_like", "rand_like", "randn_like"]
    },
    "full": one_form(
        f"size, fill_value, *, {_MADE}", "ms.Tensor(fill_value, dtype=dtype?).tile(as_shape(size))"
    ),
    "eye": one_form(f"n, m=None, *, {_MADE}", "ops.eye(n, m=m?, dtype=dtype?)"),
    "arange": one_form(
        f"*bounds, step=1, {_MADE}", "ops.arange(*bounds, step=step?, dtype=dtype?)"
    ),
    "linspace": one_form(
        f"start, end, steps, *, {_MADE}", "ops.linspace(float(start), float(end), steps)"
    ),
    **{
        name: one_form(f"data, {_MADE}", "ms.Tensor(data, dtype=dtype?)")
        for name in ["tensor", "as_tensor"]
    },
    "from_numpy": one_form("ndarray", "ms.Tensor.from_numpy(ndarray)"),
    **{
        name: one_form("*data", "typed_tensor(ms.float32, *data)")
        for name in ["Tensor", "FloatTensor"]
    },
    "LongTensor": one_form("*data", "typed_tensor(ms.int64, *data)"),
    "is_tensor": one_form("obj", "isinstance(obj, ms.Tensor)"),
    "manual_seed": [Form("seed", "ms.set_seed(seed)", advice.RANDOM)],
    "no_grad": one_form("", "ms._no_grad()"),
    "device": [Form("type", "str(type)", advice.DEVICE)],
    "cuda.is_available": [Form("", "False", advice.DEVICE)],
}

METHODS: dict[str, list[Form]] = {
    **_SHARED,
    **{name: one_form("input", f"input.astype(ms.{dtype})") for name, dtype in _CASTS.items()},
    "size": [Form("input", "input.shape"), Form("input, dim", "input.shape[dim]")],
    "dim": one_form("input", "input.ndim"),
    **{name: one_form("input, *shape", "input.reshape(*shape)") for name in ["view", "reshape"]},
    **{
        name: one_form("input, other", "input.reshape(other.shape)")
        for name in ["view_as", "reshape_as"]
    },
    "permute": one_form("input, *dims", "input.permute(*dims)"),
    "split": one_form("input, split_size, dim=0", "input.split(split_size, dim?)"),
    "expand": one_form("input, *sizes", "input.broadcast_to(as_shape(*sizes))"),
    "expand_as": one_form("input, other", "input.broadcast_to(other.shape)"),
    "repeat": one_form("input, *sizes", "input.tile(as_shape(*sizes))"),
    "flip": one_form("input, *dims", "ops.flip(input, as_shape(*dims))"),
    "type_as": one_form("input, other", "input.astype(other.dtype)"),
    "contiguous": one_form("input", "input"),
    "numpy": one_form("input", "input.asnumpy()"),
    **{name: one_form("input", f"input.{name}()") for name in ["item", "tolist"]},
    **{
        f"new_{name}": one_form("input, *size", f"input.new_{name}(as_shape(*size))")
        for name in ["zeros", "ones"]
    },
    "cpu": one_form("input", "input"),
    "cuda": [Form("input, device: Any = None, non_blocking: Any = False", "input", advice.DEVICE)],
    "to": [
        Form("input, *, dtype, device: Any = None", "input.astype(dtype)"),
        Form("input, device: Any, dtype", "input.astype(dtype)"),
        Form("input, device, *, non_blocking: Any = False", "same_device(input, device)"),
    ],
}
