"""Operators that pick elements, or put them somewhere."""

from __future__ import annotations

from mindinsight.converter.operators.call import Call, Registry, Result
from mindinsight.converter.program.sizes import FAR
from mindinsight.converter.program.values import is_static

operator = Registry()


def _indexed(call: Call, picks: dict[int, str], tensor: str = "") -> str:
    tensor, last = tensor or call[0], call.rank() - 1
    if [*picks] == [last] and last > 1:
        return f"{tensor}[..., {picks[last]}]"
    return f"{tensor}[{', '.join(picks.get(axis, ':') for axis in range(max(picks) + 1))}]"


@operator("Slice")
def sliced(call: Call) -> str:
    """MindSpore reads past the tensor if it steps backward, so such an axis is flipped first."""
    starts, ends = call.sizes(1, "starts"), call.sizes(2, "ends")
    axes = [axis % call.rank() for axis in call.numbers(3, "axes", range(len(starts)))]
    picks, flipped = {}, []
    for axis, start, end, step in zip(axes, starts, ends, call.numbers(4, default=[1] * len(axes))):
        if step < 0:
            call.require(is_static(start, end), "a backward slice needs fixed ends")
            flipped.append(axis)
            start, end, step = -1 - start, -1 - end, -step
        if is_static(start, end, size := call.shape()[axis]):
            kept = range(size)[start:end]
            start, end = (kept.start if start < -size else start), FAR if kept.stop == size else end
        first = "" if start == 0 or (is_static(start) and start <= -FAR) else call.size(start)
        last = "" if is_static(end) and end >= FAR - 1 else call.size(end)
        picks[axis] = f"{first}:{last}" + f":{step}" * (step != 1)
    return _indexed(call, picks, f"ops.flip({call[0]}, {tuple(flipped)})" if flipped else "")


@operator("Gather")
def gather(call: Call) -> str:
    table, indices = call.node.inputs
    axis = call.attributes["axis"] % call.rank()
    if indices.shape == () and (indices.is_constant or indices.sizes is not None):
        return _indexed(call, {axis: call.size(call.sizes(1)[0])})
    # Whatever its `dtype` says, the layer's table is of float32.
    is_table = table.is_constant and table.dtype == "float32" and (axis, call.rank()) == (0, 2)
    if is_table and call.rank(1):
        sizes = dict(zip(("vocab_size", "embedding_size"), table.shape))
        layer = call.layer("nn.Embedding", "embedding", sizes, {}, {"embedding_table": table})
        return f"{layer}({call[1]})"
    return f"ops.gather({call[0]}, {_wrapped(call, axis)}, {axis})"


def _wrapped(call: Call, axis: int) -> str:
    """In ONNX a negative index counts from the end."""
    if call.input(1).is_constant and (call.input(1).array >= 0).all():
        return call[1]
    return f"{call[1]} % {call.size(call.shape()[axis])}"


@operator("GatherElements")
def gather_elements(call: Call) -> str:
    axis = call.attributes["axis"]
    return f"gather_elements({call[0]}, {_wrapped(call, axis)}, {axis % call.rank()})"


@operator("GatherND")
def gather_nd(call: Call) -> str:
    call.only(batch_dims=0)
    return f"ops.gather_nd({call[0]}, {_wrapped_rows(call)})"


def _wrapped_rows(call: Call) -> str:
    call.require(is_static(depth := call.shape(1)[-1]), "its indices must have a fixed length")
    return f"{call[1]} % ms.Tensor({call.tuple(call.shape()[:depth])}, ms.int64)"


@operator("ScatterElements", "Scatter")
def scatter_elements(call: Call) -> str:
    axis, reduction = (
        call.attributes["axis"] % call.rank(),
        call.attributes.get("reduction", "none"),
    )
    call.require(reduction in ("none", "add"), f"the reduction {reduction!r} is not converted")
    return (
        f"ops.tensor_scatter_elements({call[0]}, {_wrapped(call, axis)}, "
        f"{call[2]}, {axis}, {reduction!r})"
    )


@operator("ScatterND")
def scatter_nd(call: Call) -> str:
    names = {"none": "update", "add": "add", "mul": "mul", "max": "max", "min": "min"}
    name = names[call.attributes.get("reduction", "none")]
    maker = "ops.TensorScatterUpdate()" if name == "update" else f"ops.tensor_scatter_{name}"
    return f"{maker}({call[0]}, {_wrapped_rows(call)}, {call[2]})"


@operator("OneHot")
def one_hot(call: Call) -> str:
    axis = call.attributes["axis"] % (call.rank() + 1)
    return f"one_hot({call[0]}, {int(call.number(1))}, {axis}, {call[2]})"


@operator("TopK")
def top(call: Call) -> Result:
    own = call.attributes
    count = call.size(call.sizes(1, default=[own.get("k")])[0])
    return call.unpack(f"top_k({call[0]}, {count}, {own['axis']}, {bool(own.get('largest', 1))})")


@operator("NonZero")
def non_zero(call: Call) -> str:
    call.require(call.rank(), "a scalar has no places")
    return f"ops.nonzero({call[0]}).T"


@operator("Compress")
def compress(call: Call) -> str:
    axis = call.attributes.get("axis")
    tensor = f"{call[0]}.reshape(-1)" if axis is None else call[0]
    return f"ops.gather({tensor}, ops.nonzero({call[1]}).reshape(-1), {axis or 0})"
