"""One small function for each operator of TensorFlow, which writes it as operators of ONNX."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Union

import numpy as np
from onnx import TensorProto

from mindinsight.converter.models.tensorflow_nodes import Node
from mindinsight.converter.program.sizes import FAR
from mindinsight.converter.program.values import UnsupportedError

Function = Callable[[Node], Union[str, list[str]]]
OPERATORS: dict[str, Function] = {}


def _operator(*names: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        OPERATORS.update(dict.fromkeys(names, function))
        return function

    return register


_SAME = """Abs Add Ceil Cos Elu Equal Erf Exp Floor Greater Less Log Mul Neg Pow Reciprocal Relu
    Round Selu Sigmoid Sign Sin Softplus Sqrt Sub Tanh"""
_RENAMED = {
    **{name: name for name in _SAME.split()},
    "AddN": "Sum",
    "AddV2": "Add",
    "GreaterEqual": "GreaterOrEqual",
    "LessEqual": "LessOrEqual",
    "LogicalAnd": "And",
    "LogicalNot": "Not",
    "LogicalOr": "Or",
    "Maximum": "Max",
    "Minimum": "Min",
    "RealDiv": "Div",
    "SelectV2": "Where",
}
_COMPOSED: dict[str, Callable[..., str]] = {
    "Erfc": lambda node, x: node.add("Add", node.add("Erf", node.add("Neg", x)), node.number(1)),
    "LeakyRelu": lambda node, x: node.add("LeakyRelu", x, alpha=node.attribute("alpha", 0.2)),
    "NotEqual": lambda node, x, y: node.add("Not", node.add("Equal", x, y)),
    "Relu6": lambda node, x: node.add("Clip", x, node.number(0), node.number(6)),
    "Rsqrt": lambda node, x: node.add("Reciprocal", node.add("Sqrt", x)),
    "Square": lambda node, x: node.add("Mul", x, x),
    "SquaredDifference": lambda node, x, y: node.add("Pow", node.add("Sub", x, y), node.number(2)),
}
_REDUCTIONS = {"Max": "Max", "Mean": "Mean", "Min": "Min", "Prod": "Prod", "Sum": "Sum"}


@_operator(*_RENAMED, *_COMPOSED, "BiasAdd")
def _elementwise(node: Node) -> str:
    if node.attribute("data_format") == "NCHW":
        return node.add("Add", node[0], node.add("Reshape", node[1], node.constant([-1, 1, 1])))
    inputs = (images := node.as_channels_first()) or node.inputs
    composed = _COMPOSED.get(node.type)
    result = (
        composed(node, *inputs) if composed else node.add(_RENAMED.get(node.type, "Add"), *inputs)
    )
    if all(map(node.graph.is_vector, node.inputs)):
        node.graph.vectors.add(result)
    return node.as_image(result) if images else result


@_operator("Const")
def _constant(node: Node) -> str:
    return node.stored()


@_operator(
    "CheckNumerics", "Identity", "IdentityN", "PlaceholderWithDefault", "Snapshot", "StopGradient"
)
def _identity(node: Node) -> list[str]:
    return node.inputs


@_operator("MatMul", "BatchMatMul", "BatchMatMulV2")
def _product(node: Node) -> str:
    if node.type == "MatMul":
        flags = (int(node.attribute(f"transpose_{side}", 0)) for side in "ab")
        return node.add("Gemm", *node.inputs, **dict(zip(("transA", "transB"), flags)))
    left, right = (
        ("ji" if node.attribute("adj_x") else "ij"),
        ("kj" if node.attribute("adj_y") else "jk"),
    )
    if (left, right) == ("ij", "jk"):
        return node.add("MatMul", *node.inputs)
    return node.add("Einsum", *node.inputs, equation=f"...{left},...{right}->...ik")


@_operator("Einsum")
def _einsum(node: Node) -> str:
    return node.add("Einsum", *node.inputs, equation=node.attribute("equation"))


def _window(node: Node, **keys: str) -> dict[str, Any]:
    sides = slice(2, 4) if node.attribute("data_format") == "NCHW" else slice(1, 3)
    own = {ours: node.attribute(theirs, [1] * 4)[sides] for ours, theirs in keys.items()}
    if (padding := node.attribute("padding")) != "EXPLICIT":
        return {**own, "auto_pad": {"SAME": "SAME_UPPER", "VALID": "NOTSET"}[padding]}
    return {
        **own,
        "pads": np.reshape(node.attribute("explicit_paddings"), (4, 2))[sides].T.ravel().tolist(),
    }


@_operator("Conv2D", "DepthwiseConv2dNative")
def _convolution(node: Node) -> str:
    height, width, inputs, _ = node.array(1).shape
    groups, kernel = 1, node[1]
    if node.type != "Conv2D":
        groups, kernel = inputs, node.add("Reshape", kernel, node.constant([height, width, 1, -1]))
    kernel = node.add("Transpose", kernel, perm=[3, 2, 0, 1])
    window = _window(node, strides="strides", dilations="dilations")
    return node.as_image(node.add("Conv", node.image(), kernel, group=groups, **window))


@_operator("MaxPool", "AvgPool")
def _pool(node: Node) -> str:
    window = _window(node, strides="strides", kernel_shape="ksize")
    return node.as_image(node.add(node.type.replace("Avg", "Average"), node.image(), **window))


@_operator("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def _batch_norm(node: Node) -> str:
    if node.attribute("is_training", True):
        raise UnsupportedError
    epsilon = node.attribute("epsilon", 1e-4)
    return node.as_image(
        node.add("BatchNormalization", node.image(), *node.inputs[1:], epsilon=epsilon)
    )


@_operator("ResizeBilinear", "ResizeNearestNeighbor")
def _resize(node: Node) -> str:
    is_centred, is_aligned = node.attribute("half_pixel_centers"), node.attribute("align_corners")
    result = node.add(
        "Resize",
        node.image(),
        "",
        "",
        node.long(1),
        axes=[2, 3],
        mode="linear" if node.type == "ResizeBilinear" else "nearest",
        nearest_mode="round_prefer_ceil" if is_centred or is_aligned else "floor",
        coordinate_transformation_mode="align_corners"
        if is_aligned
        else "half_pixel"
        if is_centred
        else "asymmetric",
    )
    return node.as_image(result)


@_operator(*_REDUCTIONS)
def _reduce(node: Node) -> str:
    kind, keeps = f"Reduce{_REDUCTIONS[node.type]}", int(node.attribute("keep_dims", 0))
    if node[0] in node.graph.channels_first and node.array(1).tolist() == [1, 2]:
        result = node.add(kind, node.image(), node.constant([2, 3]), keepdims=keeps)
        return node.as_image(result) if keeps else result
    return node.add(kind, node[0], node.axes(1), keepdims=keeps, noop_with_empty_axes=1)


@_operator("Pad", "PadV2", "MirrorPad")
def _pad(node: Node) -> str:
    mode = {None: "constant", "REFLECT": "reflect"}[node.attribute("mode")]
    is_image, pads = node[0] in node.graph.channels_first, node.array(1)
    sizes = node.constant((pads[[0, 3, 1, 2]] if is_image else pads).T.ravel())
    result = node.add(
        "Pad", node.image() if is_image else node[0], sizes, *node.inputs[2:], mode=mode
    )
    return node.as_image(result) if is_image else result


@_operator("ConcatV2")
def _concatenate(node: Node) -> str:
    axis, images = int(node.array(-1)), list(map(node.graph.channels_first.get, node.inputs[:-1]))
    if node.has_constant_inputs and node.dtype().kind == "i":
        # `tensordot` joins the order of a transpose so, and ONNX needs that as an attribute.
        joined = np.concatenate([node.graph.arrays[name] for name in node.inputs[:-1]], axis)
        return node.constant(joined, joined.dtype)
    if all(images):
        return node.as_image(node.add("Concat", *map(str, images), axis=[0, 2, 3, 1][axis]))
    return node.add("Concat", *node.inputs[:-1], axis=axis)


@_operator("Softmax", "LogSoftmax")
def _softmax(node: Node) -> str:
    return node.add(node.type, node[0], axis=-1)


@_operator("ArgMax", "ArgMin")
def _place_of_extreme(node: Node) -> str:
    places = node.add(node.type, node[0], axis=int(node.array(1)), keepdims=0)
    return (
        node.add("Cast", places, to=node.element_type("output_type"))
        if node.attribute("output_type")
        else places
    )


@_operator("Cast")
def _cast(node: Node) -> str:
    return node.add("Cast", node[0], to=node.element_type("DstT"))


@_operator("Shape")
def _shape(node: Node) -> str:
    kind = node.element_type("out_type") if node.attribute("out_type") else TensorProto.INT32
    return node.add("Cast", node.add("Shape", node[0]), to=kind)


@_operator("Reshape", "Tile", "BroadcastTo")
def _reshape(node: Node) -> str:
    result = node.add(node.type.replace("BroadcastTo", "Expand"), node[0], node.long(1))
    if node.type == "Reshape" and node.has_constant_inputs:
        node.graph.arrays[result] = node.array(0).reshape(node.array(1))
    return result


@_operator("Fill")
def _fill(node: Node) -> str:
    return node.add("Expand", node[1], node.long(0))


@_operator("RandomUniform")
def _random(node: Node) -> str:
    kind = node.element_type("dtype")
    return node.add("RandomUniformLike", node.add("ConstantOfShape", node.long(0)), dtype=kind)


@_operator("Range")
def _range(node: Node) -> str:
    return node.add("Range", *node.inputs)


@_operator("Transpose")
def _transpose(node: Node) -> str:
    return node.add("Transpose", node[0], perm=node.array(1).tolist())


@_operator("ExpandDims")
def _unsqueeze(node: Node) -> str:
    return node.add("Unsqueeze", node[0], node.axes(1))


@_operator("Squeeze")
def _squeeze(node: Node) -> str:
    axes = node.attribute("squeeze_dims")
    result = node.add("Squeeze", node[0], *([node.constant(axes)] if axes else []))
    if node.has_constant_inputs:  # Keras reshapes each bias, and squeezes it again.
        node.graph.arrays[result] = node.array(0).squeeze(tuple(axes) if axes else None)
    return result


@_operator("Pack")
def _stack(node: Node) -> str:
    axes = node.constant([axis := node.attribute("axis", 0)])
    return node.add("Concat", *(node.add("Unsqueeze", one, axes) for one in node.inputs), axis=axis)


@_operator("Unpack")
def _unstack(node: Node) -> list[str]:
    places, axis = map(node.constant, range(node.attribute("num"))), node.attribute("axis", 0)
    return [node.add("Gather", node[0], place, axis=axis) for place in places]


@_operator("Split", "SplitV")
def _split(node: Node) -> list[str]:
    count = node.attribute("num_split")
    if node.type == "Split":
        return node.several("Split", count, node[1], axis=int(node.array(0)), num_outputs=count)
    if (node.array(1) < 0).any():
        raise UnsupportedError
    return node.several("Split", count, node[0], node.axes(1), axis=int(node.array(2)))


@_operator("Gather", "GatherV2", "ResourceGather")
def _gather(node: Node) -> str:
    if node.attribute("batch_dims"):
        raise UnsupportedError
    return node.add("Gather", node[0], node[1], axis=int(node.array(2)) if node.inputs[2:] else 0)


@_operator("Slice")
def _slice(node: Node) -> str:
    starts, sizes = node.array(1), node.array(2)
    return node.add(
        "Slice",
        node[0],
        node.constant(starts),
        node.constant(np.where(sizes < 0, FAR, starts + sizes)),
    )


@_operator("StridedSlice")
def _strided_slice(node: Node) -> str:
    """Behind an ellipsis, axes count from the end."""
    count = len(steps := node.array(3).tolist())
    flags = {
        name: [bool(node.attribute(f"{name}_mask", 0) >> place & 1) for place in range(count)]
        for name in ("begin", "end", "ellipsis", "new_axis", "shrink_axis")
    }
    ellipsis = flags["ellipsis"].index(True) if any(flags["ellipsis"]) else count
    axes = [place if place < ellipsis else place - count for place in range(count)]
    result, rows = node[0], []
    if new := [axis for axis, is_new in zip(axes, flags["new_axis"]) if is_new]:
        result = node.add("Unsqueeze", result, node.constant(new))
    for place, (start, end, step) in enumerate(
        zip(node.array(1).tolist(), node.array(2).tolist(), steps)
    ):
        if flags["shrink_axis"][place]:
            rows.append((start, start + 1 or FAR, axes[place], 1))
        elif place != ellipsis and not flags["new_axis"][place]:
            start = (0 if step > 0 else -1) if flags["begin"][place] else start
            end = (FAR if step > 0 else -FAR) if flags["end"][place] else end
            rows.append((start, end, axes[place], step))
    if rows:
        result = node.add("Slice", result, *map(node.constant, zip(*rows)))
    gone = [axis for axis, is_gone in zip(axes, flags["shrink_axis"]) if is_gone]
    return node.add("Squeeze", result, node.constant(gone)) if gone else result
