"""Operators that rearrange tensors, or make them from a shape."""

from __future__ import annotations

import math

from mindinsight.converter.operators.call import Call, Registry, Result, literal
from mindinsight.converter.program.sizes import broadcast
from mindinsight.converter.program.values import Size, is_static

operator = Registry()


def _reshape(call: Call, shape: list[Size]) -> str:
    unknown = [place for place, size in enumerate(shape) if not is_static(size)]
    if len(unknown) == 1 and -1 not in shape and 0 not in shape:
        shape[unknown[0]] = -1
    return f"{call[0]}.reshape({', '.join(map(call.size, shape)) or '()'})"


@operator("Reshape")
def reshape(call: Call) -> str:
    wanted, copies = call.sizes(1), not call.attributes.get("allowzero")
    shape = [
        call.shape()[axis] if size == 0 and copies else size for axis, size in enumerate(wanted)
    ]
    call.require(0 not in shape, "empty tensors are not reshaped")
    if -1 in shape and is_static(known := call.node.outputs[0].known_shape[shape.index(-1)]):
        shape[shape.index(-1)] = known if not is_static(*shape) else -1
    return _reshape(call, shape)


@operator("Flatten")
def flatten(call: Call) -> str:
    if (axis := call.attributes["axis"]) == 1 and call.rank() > 1:
        return (
            f"{call.layer('nn.Flatten', 'flatten')}({call[0]})"
            if call.is_module
            else f"{call[0]}.flatten(start_dim=1)"
        )
    return _reshape(call, [math.prod(call.shape()[:axis]), math.prod(call.shape()[axis:])])


@operator("Transpose")
def transpose(call: Call) -> str:
    order = call.attributes.get("perm") or range(call.rank())[::-1]
    return f"{call[0]}.permute({', '.join(map(str, order))})" if len(order) > 1 else call[0]


@operator("Squeeze")
def squeeze(call: Call) -> str:
    axes = call.numbers(1, "axes")
    return (
        f"ops.squeeze({call[0]}, {axes[0] if len(axes) == 1 else tuple(axes)})"
        if axes
        else f"ops.squeeze({call[0]})"
    )


@operator("Unsqueeze")
def unsqueeze(call: Call) -> str:
    if len(axes := call.numbers(1, "axes")) > 1:
        axes = sorted(axis % (call.rank() + len(axes)) for axis in axes)
    return call[0] + "".join(f".unsqueeze({axis})" for axis in axes)


@operator("Concat")
def concatenate(call: Call) -> str:
    filled = [one for one in call.node.inputs if 0 not in (one.shape or ())] or call.node.inputs
    return f"ops.cat([{', '.join(map(call.tensor, filled))}], {call.attributes['axis']})"


@operator("Split")
def split(call: Call) -> Result:
    axis, count = call.attributes["axis"], len(call.node.outputs)
    if (sizes := call.sizes(1, "split")) is None:
        return call.unpack(f"ops.chunk({call[0]}, {count}, {axis})")
    call.require(0 not in sizes, "empty parts are not converted")
    return call.unpack(f"ops.split({call[0]}, {call.tuple(sizes)}, {axis})")


@operator("Expand")
def expand(call: Call) -> str:
    wanted = call.sizes(1)
    if None in (shape := broadcast(call.shape(), wanted)):
        return f"expand({call[0]}, {call.tuple(wanted)})"
    return f"{call[0]}.broadcast_to({call.tuple(shape)})"


@operator("Tile")
def tile(call: Call) -> str:
    return f"ops.tile({call[0]}, {call.tuple(call.sizes(1))})"


@operator("Pad")
def pad(call: Call) -> str:
    pads, mode, rank = call.sizes(1, "pads"), call.attributes["mode"], call.rank()
    axes = [axis % rank for axis in call.numbers(3, default=range(rank))]
    pairs = dict(zip(axes, zip(pads[: len(axes)], pads[len(axes) :])))
    first = min((axis for axis, pair in pairs.items() if pair != (0, 0)), default=rank)
    if not (
        flat := [size for axis in range(first, rank)[::-1] for size in pairs.get(axis, (0, 0))]
    ):
        return call[0]
    if mode == "constant":
        shape = call.shape()
        rests = [
            shape[axis] + min(a, 0) + min(b, 0)
            for axis, (a, b) in pairs.items()
            if is_static(a, b, shape[axis])
        ]
        call.require(min(rests, default=1) > 0, "it cuts off the whole tensor")
        value = call.number(2, "value", 0)
        return f"ops.pad({call[0]}, {call.tuple(flat)}{f', value={literal(value)}' * bool(value)})"
    call.require(
        mode in ("reflect", "edge", "wrap") and is_static(*flat) and min(flat) >= 0,
        f"{mode!r} needs fixed pads",
    )
    code = call[0]
    for axis, (before, after) in pairs.items():
        code = f"pad_{mode}({code}, {axis}, {before}, {after})" if before or after else code
    return code


@operator("Shape")
def shape_of(call: Call) -> str:
    """Only where not even the number of axes is known ahead."""
    part = ":".join(str(call.attributes.get(end, "")) for end in ("start", "end"))
    return f"ms.Tensor({call[0]}.shape[{part}], ms.int64)"


@operator("ConstantOfShape")
def filled(call: Call) -> str:
    value = call.attributes["value"].scalar if "value" in call.attributes else 0.0
    return f"ops.full({call.tuple(call.sizes(0))}, {literal(value)}, dtype={call.type})"


@operator("Range")
def arange(call: Call) -> str:
    is_known = all(one.is_constant or one.sizes is not None for one in call.node.inputs)
    if is_known and call.kind() == "i":
        return (
            f"ops.arange({', '.join(call.size(call.sizes(n)[0]) for n in range(3))}, "
            f"dtype={call.type})"
        )
    call.require(
        call.type in ("ms.float32", "ms.float64", "ms.int32", "ms.int64"),
        "its type is not converted",
    )
    return f"ops.range({', '.join(f'{one}.item()' for one in call.all)}).astype({call.type})"


@operator("EyeLike")
def eye(call: Call) -> str:
    rows, columns = (f"ops.arange({call.size(size)})" for size in call.shape())
    return f"({rows}.unsqueeze(1) + {call.attributes['k']} == {columns}).astype({call.type})"


@operator("Trilu")
def triangle(call: Call) -> str:
    call.require(0 not in call.shape(), "empty tensors are not converted")
    return (
        f"ops.{'triu' if call.attributes['upper'] else 'tril'}({call[0]}, "
        f"{call.size(call.sizes(1, default=[0])[0])})"
    )


@operator("DepthToSpace", "SpaceToDepth")
def shuffle(call: Call) -> str:
    (count, channels, height, width), side = call.shape(), call.attributes["blocksize"]
    is_channel_first = call.attributes.get("mode") == "CRD"
    if is_channel_first:
        return f"ops.pixel_{'un' * (call.node.type == 'SpaceToDepth')}shuffle({call[0]}, {side})"
    if call.node.type == "DepthToSpace":
        parts, order = [count, side, side, channels // side**2, height, width], "0, 3, 4, 1, 5, 2"
        whole = [count, channels // side**2, height * side, width * side]
    else:
        parts, order = (
            [count, channels, height // side, side, width // side, side],
            "0, 3, 5, 1, 2, 4",
        )
        whole = [count, channels * side**2, height // side, width // side]
    return f"{_reshape(call, parts)}.permute({order}).reshape({call.tuple(whole)})"
