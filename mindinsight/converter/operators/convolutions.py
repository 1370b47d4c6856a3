"""Operators that slide a window over an image, or change its size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindinsight.converter.operators.call import Call, Registry, literal
from mindinsight.converter.program.values import is_static

operator = Registry()


def _short(numbers: Sequence[int]) -> Any:
    return numbers[0] if len(set(numbers)) == 1 else tuple(numbers)


class _Window:
    """`pads` has a pair for each axis. It is None for as much as keeps the size."""

    def __init__(self, call: Call, kernel: Sequence[int]) -> None:
        own, self.rank, self.kernel = call.attributes, len(kernel), list(kernel)
        call.require(1 <= self.rank <= 3, "it has more than three spatial axes")
        self.strides, self.dilations = (
            own.get(key, [1] * self.rank) for key in ("strides", "dilations")
        )
        pads = own.get("pads", [0] * 2 * self.rank)
        self.pads: Any = list(zip(pads[: self.rank], pads[self.rank :]))
        self.reaches = [(size - 1) * gap + 1 for size, gap in zip(kernel, self.dilations)]
        if (mode := own.get("auto_pad", "")).startswith("SAME"):
            sides = call.shape()[2:]
            call.require(mode == "SAME_UPPER" or is_static(*sides), "SAME_LOWER needs fixed sizes")
            self.pads = self._keeping(sides, mode == "SAME_UPPER") if is_static(*sides) else None

    def _keeping(self, sides: Sequence[int], is_upper: bool) -> list[Any]:
        totals = (
            max(r - (side % s or s), 0) for side, r, s in zip(sides, self.reaches, self.strides)
        )
        return [(n // 2, n - n // 2) if is_upper else (n - n // 2, n // 2) for n in totals]

    @property
    def is_even(self) -> bool:
        return self.pads is not None and all(before == after for before, after in self.pads)

    def padded(self, tensor: str, value: float = 0.0) -> str:
        flat = tuple(pad for pair in self.pads[::-1] for pad in pair)
        self.pads = [(0, 0)] * self.rank
        return f"ops.pad({tensor}, {flat}{f', value={literal(value)}' * bool(value)})"

    def options(self) -> dict[str, Any]:
        flat = [pad for pair in self.pads or [(0, 0)] for pad in pair]
        return {
            "stride": (_short(self.strides), 1),
            "pad_mode": ("same" if self.pads is None else "pad", "same"),
            "padding": (_short(flat), 0),
            "dilation": (_short(self.dilations), 1),
        }


def _convolution(
    call: Call, maker: str, window: _Window, channels: Sequence[int], tensor: str
) -> str:
    groups, weight = call.attributes["group"], call.constant(1)
    call.require(0 not in call.shape(), "empty tensors are not converted")
    call.require(call.type == "ms.float32", "on a CPU, MindSpore convolves only float32")
    sizes = {
        **dict(zip(("in_channels", "out_channels"), channels)),
        "kernel_size": _short(window.kernel),
    }
    options = {**window.options(), "group": (groups, 1), "has_bias": (bool(call.input(2)), False)}
    if window.rank == 1:
        weight = weight.reshaped(*weight.known_shape[:2], 1, *window.kernel)
    weights = {"weight": weight, "bias": call.input(2) and call.constant(2)}
    return f"{call.layer(maker, 'conv', sizes, options, weights)}({tensor})"


@operator("Conv")
def convolution(call: Call) -> str:
    outputs, inputs, *kernel = call.shape(1)
    window, groups = _Window(call, kernel), call.attributes["group"]
    call.require(window.rank < 3 or groups == 1, "MindSpore has no groups in three dimensions")
    tensor = (
        window.padded(call[0])
        if window.rank == 1 and window.pads and not window.is_even
        else call[0]
    )
    return _convolution(call, f"nn.Conv{window.rank}d", window, (inputs * groups, outputs), tensor)


@operator("ConvTranspose")
def transposed_convolution(call: Call) -> str:
    inputs, outputs, *kernel = call.shape(1)
    call.only(auto_pad="NOTSET", output_shape=None)
    window, groups = _Window(call, kernel), call.attributes["group"]
    call.require(window.rank < 3, "on a CPU, MindSpore has none in three dimensions")
    # Output padding gives back some of what padding cuts off at the end.
    extra = call.attributes.get("output_padding", [0] * window.rank)
    cuts = [(before, after - more) for (before, after), more in zip(window.pads, extra)]
    call.require(all(after >= 0 for _, after in cuts), "its output_padding exceeds its pads")
    window.pads = cuts
    if is_cut_later := not window.is_even:
        window.pads = [(0, 0)] * window.rank
    code = _convolution(
        call, f"nn.Conv{window.rank}dTranspose", window, (inputs, outputs * groups), call[0]
    )
    ranges = ", ".join(f"{before}:{-after or ''}" for before, after in cuts)
    return f"{code}[..., {ranges}]" if is_cut_later else code


def _pool(call: Call, kind: str, window: _Window, tensor: str, **more: Any) -> str:
    is_ceiled = bool(call.attributes.get("ceil_mode"))
    padding = _short([before for before, _ in window.pads or [(0, 0)]])
    is_plain = not (padding or is_ceiled or max(window.dilations) > 1)
    options = {
        "stride": (_short(window.strides), 1),
        "pad_mode": ("same" if window.pads is None else "valid" if is_plain else "pad", "valid"),
        "padding": (padding, 0),
        "ceil_mode": (is_ceiled, False),
        **({} if is_plain else more),
    }
    sizes = {"kernel_size": _short(window.kernel)}
    return f"{call.layer(f'nn.{kind}Pool{window.rank}d', 'pool', sizes, options)}({tensor})"


def _fits(window: _Window) -> bool:
    return window.pads is None or (
        window.is_even
        and all(2 * pad <= size for (pad, _), size in zip(window.pads, window.kernel))
    )


@operator("MaxPool")
def max_pool(call: Call) -> str:
    call.require(call.kind() == "f", "only floats are pooled")
    window = _Window(call, call.attributes["kernel_shape"])
    call.require(_fits(window) or not call.attributes.get("ceil_mode"), "ceil_mode needs even pads")
    tensor = call[0] if _fits(window) else window.padded(call[0], -float("inf"))
    return _pool(call, "Max", window, tensor, dilation=(_short(window.dilations), 1))


@operator("AveragePool")
def average_pool(call: Call) -> str:
    window, counts_pads = (
        _Window(call, call.attributes["kernel_shape"]),
        call.attributes.get("count_include_pad"),
    )
    call.require(max(window.dilations) == 1, "dilations are not converted")
    if not _fits(window) and not counts_pads:
        is_same = call.attributes["auto_pad"] == "SAME_UPPER"
        call.require(is_same, "uneven or wide pads must count, or be SAME_UPPER")
        window.pads = None
    call.require(window.pads is not None or not counts_pads, "pads that count need fixed sizes")
    call.require(_fits(window) or not call.attributes.get("ceil_mode"), "ceil_mode needs even pads")
    tensor = call[0] if _fits(window) else window.padded(call[0])
    return _pool(call, "Avg", window, tensor, count_include_pad=(bool(counts_pads), True))


@operator("GlobalAveragePool", "GlobalMaxPool")
def global_pool(call: Call) -> str:
    if call.is_module and call.rank() == 4 and call.node.type == "GlobalAveragePool":
        return f"{call.layer('nn.AdaptiveAvgPool2d', 'pool', {'output_size': 1})}({call[0]})"
    function = "mean" if "Average" in call.node.type else "amax"
    return f"ops.{function}({call[0]}, {tuple(range(2, call.rank()))}, True)"


_SAMPLINGS = {
    ("nearest", "asymmetric", "floor"): "mode='nearest'",
    ("nearest", "half_pixel", "round_prefer_ceil"): "mode='nearest-exact'",
    ("linear", "half_pixel"): "mode='bilinear'",
    ("linear", "pytorch_half_pixel"): "mode='bilinear'",
    ("linear", "align_corners"): "mode='bilinear', align_corners=True",
    ("cubic", "align_corners"): "mode='bicubic', align_corners=True",
}


@operator("Resize", "Upsample")
def resize(call: Call) -> str:
    own, shape = call.attributes, call.shape()
    call.only(
        antialias=0, exclude_outside=0, cubic_coeff_a=-0.75, keep_aspect_ratio_policy="stretch"
    )
    call.require(len(shape) == 4, "only images are resized")
    axes, new = own.get("axes", range(4)), list(shape)
    scales = None if call.input(3) else call.numbers(2 if call.node.opset > 10 else 1, "scales")
    for axis, given in zip(axes, scales or call.sizes(3)):
        exact = shape[axis] * (int(given) if given % 1 == 0 else given) if scales else given
        call.require(
            not scales or given % 1 == 0 or (is_static(shape[axis]) and exact % 1 == 0),
            "its scales must give whole sizes",
        )
        new[axis] = int(exact) if isinstance(exact, float) else exact
    call.require(tuple(new[:2]) == shape[:2], "only the height and the width are resized")
    way: tuple[str, ...] = (own["mode"], own.get("coordinate_transformation_mode", "asymmetric"))
    way += (own.get("nearest_mode", "floor"),) * (way[0] == "nearest")
    is_repeating = way[:2] == ("nearest", "half_pixel") and way[2] != "floor" and way[2] != "ceil"
    if is_repeating and all(after % before == 0 for before, after in zip(shape, new)):
        way = ("nearest", "asymmetric", "floor")
    call.require(way in _SAMPLINGS, f"{' with '.join(way)} is not converted")
    call.require(
        way[1] != "pytorch_half_pixel" or 1 not in new[2:],
        "pytorch_half_pixel to one pixel is not converted",
    )
    return f"ops.interpolate({call[0]}, {call.tuple(new[2:])}, {_SAMPLINGS[way]})"


@operator("GridSample")
def grid_sample(call: Call) -> str:
    own = call.attributes
    call.require(own["mode"] in ("linear", "bilinear"), "only linear sampling is converted")
    call.require(own["padding_mode"] in ("zeros", "border", "reflection"), "its padding is unknown")
    options = "bilinear", own["padding_mode"], bool(own["align_corners"])
    # In graph mode it takes a parameter for another type than a tensor.
    x, grid = (call[place] + " * 1" * call.input(place).is_constant for place in (0, 1))
    return f"ops.grid_sample({x}, {grid}, {', '.join(map(literal, options))})"
