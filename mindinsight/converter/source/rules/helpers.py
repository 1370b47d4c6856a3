"""What a script may be given at its top, where MindSpore has no single equal call.

They are text, since this package does not import MindSpore. A script gets only those that it uses.
"""

from __future__ import annotations

_SOURCE = '''
def as_shape(*sizes):
    """A tuple, from either several numbers or one sequence."""
    return tuple(sizes[0]) if isinstance(sizes[0], (tuple, list)) else sizes


def padding_arguments(padding, rank):
    """A convolution's padding, which MindSpore takes for each side of each axis."""
    if isinstance(padding, str):
        return {"pad_mode": padding}
    if not isinstance(padding, int):
        padding = padding[0] if rank == 1 else tuple(size for size in padding for _ in range(2))
    return {"pad_mode": "pad", "padding": padding}


def transposed_padding(padding, output_padding=0):
    """MindSpore's output_padding only appends zeros, so crop less at the far sides instead."""
    (top, left), (below, right) = (
        (as_shape(one) * 2)[:2] for one in (padding, output_padding)
    )
    if below > top or right > left:
        raise ValueError("With more output_padding than padding, MindSpore's numbers differ.")
    return {"pad_mode": "pad", "padding": (top, top - below, left, left - right)}


class LastAxesNorm(nn.LayerNorm):
    """Normalizes over as many of the last axes as its shape has."""

    def __init__(self, shape, eps):
        super().__init__(as_shape(shape), epsilon=eps)

    def construct(self, tensor):
        flat = tensor.reshape(tensor.shape[: -self.gamma.ndim] + (-1,))
        result = self.layer_norm(flat, self.gamma.reshape(-1), self.beta.reshape(-1))
        return result[0].reshape(tensor.shape)


class AdaptiveAverage1d(nn.Cell):
    """Unlike MindSpore's own, it takes a length that is no multiple of the size."""

    def __init__(self, size):
        super().__init__()
        self.pool = nn.AdaptiveAvgPool2d((1, *as_shape(size)))

    def construct(self, tensor):
        return self.pool(tensor.unsqueeze(-2)).squeeze(-2)


def learned_weights(cell):
    """By name. To MindSpore, running statistics are parameters too."""
    statistics = ("moving_mean", "moving_variance")
    return {name: one for name, one in cell.parameters_and_names() if not name.endswith(statistics)}


def first_attribute(owner, *names):
    """MindSpore's name for a weight or a size depends on the layer."""
    for name in names:
        if hasattr(owner, name):
            return getattr(owner, name)
    return getattr(owner, names[0])


def add_cell(owner, name, cell):
    """A SequentialCell keeps a list of what it runs."""
    owner.insert_child_to_cell(name, cell)
    cell.update_parameters_name(name + ".")
    if isinstance(owner, nn.SequentialCell):
        owner.cell_list = list(owner.cells())


def same_device(value, target):
    """PyTorch's `to`, which has only the type to change when there is one device."""
    dtype = target.dtype if isinstance(target, ms.Tensor) else target
    return value.astype(dtype) if isinstance(dtype, ms.Type) else value


def overwrite(tensor, value):
    """Changes a tensor in place."""
    tensor[...] = value
    return tensor


def draw(tensor, distribution):
    """Fills a tensor with random values."""
    values = initializer.initializer(distribution, tensor.shape, tensor.dtype)
    return overwrite(tensor, values.init_data())


def draw_uniform(tensor, low, high):
    """Fills a tensor with random values between two bounds."""
    return overwrite(tensor, ops.rand(tensor.shape, dtype=tensor.dtype) * (high - low) + low)


def typed_tensor(dtype, *data):
    """Takes sizes or values, as torch.Tensor does."""
    return ops.zeros(data, dtype) if isinstance(data[0], int) else ms.Tensor(data[0], dtype)


def squeezed(tensor, axis):
    """Leaves an axis alone unless its size is 1."""
    axes = tuple([one for one in as_shape(axis) if tensor.shape[one] == 1])
    return tensor.squeeze(axes) if axes else tensor


def max_of(tensor, other, keepdims=False):
    """The larger of two tensors, or the largest along an axis and its index."""
    if isinstance(other, int):
        return ops.max(tensor, other, keepdims)
    return ops.maximum(tensor, other)


def min_of(tensor, other, keepdims=False):
    """The smaller of two tensors, or the smallest along an axis and its index."""
    if isinstance(other, int):
        return ops.min(tensor, other, keepdims)
    return ops.minimum(tensor, other)


def padded(tensor, sizes, mode, value):
    """MindSpore takes a value for constant padding only."""
    return ops.pad(tensor, tuple(sizes), mode, value if mode == "constant" else None)


def unit_length(tensor, axis, eps):
    """Divides by the Euclidean norm along an axis."""
    return tensor / ops.clamp(ops.sqrt(ops.sum(tensor * tensor, axis, True)), min=eps)


def standardize(tensor, shape, weight, bias, eps):
    """Layer normalization over the last axes."""
    axes = tuple(range(-len(shape), 0))
    centred = tensor - ops.mean(tensor, axes, True)
    result = centred * ops.rsqrt(ops.mean(centred * centred, axes, True) + eps)
    result = result if weight is None else result * weight
    return result if bias is None else result + bias


def resized(tensor, size=None, scale_factor=None, mode="nearest", align_corners=None):
    """Interpolates. Most of MindSpore's modes take a size only."""
    if mode == "bicubic":
        raise ValueError("MindSpore's bicubic mode gives other numbers than PyTorch's.")
    if size is None:
        old = tensor.shape[2:]
        is_each = isinstance(scale_factor, (tuple, list))
        factors = scale_factor if is_each else [scale_factor] * len(old)
        size = [int(length * factor) for length, factor in zip(old, factors)]
        for length, factor, new in zip(old, factors, size):
            if new != length * factor and not align_corners:
                raise ValueError("PyTorch samples elsewhere unless the new size is whole.")
    size = size if isinstance(size, int) else tuple(size)
    return ops.interpolate(tensor, size, mode=mode, align_corners=align_corners)


class Resize(nn.Cell):
    """Interpolation as a layer."""

    def __init__(self, size=None, scale_factor=None, mode="nearest", align_corners=None):
        super().__init__()
        self.options = (size, scale_factor, mode, align_corners)

    def construct(self, tensor):
        return resized(tensor, *self.options)


def dot_product_attention(query, key, value, mask=None, dropout=0.0, is_causal=False, scale=None):
    """A boolean mask is true where a query may look."""
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    scores = ops.matmul(query, key.swapaxes(-2, -1)) * scale
    if is_causal:
        mask = ops.tril(ops.ones(scores.shape[-2:])) > 0
    if mask is not None and mask.dtype == ms.bool_:
        scores = ops.masked_fill(scores, ops.logical_not(mask), float("-inf"))
    elif mask is not None:
        scores = scores + mask
    return ops.matmul(ops.dropout(ops.softmax(scores, -1), float(dropout)), value)


def cross_entropy_of(
    scores, target, weight=None, ignore_index=-100, reduction="mean", label_smoothing=0.0
):
    """MindSpore takes classes as 32-bit integers."""
    target = target if target.is_floating_point() else target.astype(ms.int32)
    return ops.cross_entropy(scores, target, weight, ignore_index, reduction, label_smoothing)


class CrossEntropy(nn.Cell):
    """The cross entropy as a layer."""

    def __init__(self, weight=None, ignore_index=-100, reduction="mean", label_smoothing=0.0):
        super().__init__()
        self.options = (weight, ignore_index, reduction, label_smoothing)

    def construct(self, scores, target):
        return cross_entropy_of(scores, target, *self.options)
'''

HELPERS = {
    text.split()[1].partition("(")[0]: text + "\n" for text in _SOURCE.strip().split("\n\n\n")
}
