"""Operators that sum or search along axes."""

from __future__ import annotations

from mindinsight.converter.operators.call import Call, Registry

operator = Registry()

_FUNCTIONS = {
    "ReduceMax": "amax",
    "ReduceMean": "mean",
    "ReduceMin": "amin",
    "ReduceProd": "prod",
    "ReduceSum": "sum",
}


@operator(*_FUNCTIONS)
def reduce(call: Call) -> str:
    axes, keeps = call.numbers(1, "axes"), bool(call.attributes["keepdims"])
    if not call.rank() or (not axes and call.attributes.get("noop_with_empty_axes")):
        return call[0]
    call.require(0 not in call.shape(), "empty tensors are not converted")
    axes, function = axes or list(range(call.rank())), _FUNCTIONS[call.node.type]
    if call.kind() == "b":
        function = {"amax": "any", "amin": "all"}[function]
    call.require(function != "mean" or call.kind() == "f", "a mean of integers is not converted")
    code = (
        f"ops.{function}({call[0]}, {axes[0] if len(axes) == 1 else tuple(axes)}{', True' * keeps})"
    )
    return code if call.kind() in "fb" else f"{code}.astype({call.type})"


@operator("ArgMax", "ArgMin")
def place_of_extreme(call: Call) -> str:
    own, function = call.attributes, f"ops.{call.node.type.lower()}"
    tensor = f"ops.flip({call[0]}, ({own['axis']},))" if own.get("select_last_index") else call[0]
    code = f"{function}({tensor}, {own['axis']}, {bool(own['keepdims'])}).astype(ms.int64)"
    return (
        f"{call.size(call.shape()[own['axis']] - 1)} - {code}"
        if own.get("select_last_index")
        else code
    )


@operator("Hardmax")
def hardmax(call: Call) -> str:
    axis = call.attributes["axis"] % call.rank()
    call.require(
        call.node.opset >= 13 or axis == call.rank() - 1, "before opset 13, only the last axis"
    )
    values = f"ms.Tensor([0, 1], {call.type})"
    return (
        f"one_hot(ops.argmax({call[0]}, {axis}), {call.size(call.shape()[axis])}, {axis}, {values})"
    )


@operator("CumSum", "CumProd")
def cumulative(call: Call) -> str:
    flags = bool(call.attributes["exclusive"]), bool(call.attributes["reverse"])
    return f"ops.{call.node.type}{flags if any(flags) else ()}({call[0]}, {call.number(1)})"
