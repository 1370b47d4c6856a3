"""Recurrent layers. ONNX orders their gates otherwise, and keeps both directions in one tensor."""

from __future__ import annotations

import numpy as np

from mindinsight.converter.operators.call import Call, Registry, Result
from mindinsight.converter.program.values import Value

operator = Registry()

_GATES = {"LSTM": [0, 2, 3, 1], "GRU": [1, 0, 2], "RNN": [0]}
_ACTIVATIONS = {"LSTM": ["Sigmoid", "Tanh", "Tanh"], "GRU": ["Sigmoid", "Tanh"], "RNN": ["Tanh"]}


def _weights(call: Call, directions: int) -> dict[str, Value | None]:
    order = _GATES[call.node.type]

    def part(place: int, direction: int, half: int | None = None) -> Value:
        def pick(whole: np.ndarray) -> np.ndarray:  # type: ignore[type-arg]
            own = whole[direction] if half is None else np.split(whole[direction], 2)[half]
            return np.concatenate([np.split(own, len(order))[gate] for gate in order])

        return call.constant(place).changed(f"{direction} {half}", pick)

    weights: dict[str, Value | None] = {}
    for direction, suffix in enumerate(("l0", "l0_reverse")[:directions]):
        for half, side in enumerate(("ih", "hh")):
            weights[f"weight_{side}_{suffix}"] = part(1 + half, direction)
            weights[f"bias_{side}_{suffix}"] = call.input(3) and part(3, direction, half)
    return weights


@operator(*_GATES)
def recurrent(call: Call) -> Result:
    kind, own = call.node.type, call.attributes
    directions, size = call.shape(2)[0], call.shape(2)[2]
    call.only(clip=None, input_forget=0, layout=0, linear_before_reset=1)
    call.require(own["direction"] != "reverse", "only backward is not converted")
    call.require(not call.input(4) and not call.input(7), "lengths and peepholes are not converted")
    activations = own.get("activations", _ACTIVATIONS[kind])
    is_relu = kind == "RNN" and set(activations) == {"Relu"}
    is_usual = activations in (_ACTIVATIONS[kind], _ACTIVATIONS[kind] * 2)
    call.require(is_usual or is_relu, "its activations are not converted")
    options = {"has_bias": (bool(call.input(3)), True), "bidirectional": (directions == 2, False)}
    relu = {"nonlinearity": ("relu", "tanh")} if is_relu else {}
    sizes = {"input_size": call.shape(1)[2], "hidden_size": size}
    layer = call.layer(
        f"nn.{kind}", kind.lower(), sizes, {**options, **relu}, _weights(call, directions)
    )
    states = [call.input(place) for place in ((5, 6) if kind == "LSTM" else (5,))]
    arguments = call[0]
    if not all(map(_is_zero, states)):
        call.require(all(states), "it has only one of its two initial states")
        arguments += f", ({', '.join(map(call.tensor, states))})"
    sequence, *last = call.let(
        f"{layer}({arguments})", "{}, ({}, {})" if kind == "LSTM" else "{}, {}"
    )
    if own.get("is_flat"):
        return [sequence, *last]
    if directions == 1:
        return [f"{sequence}.unsqueeze(1)", *last]
    return [f"{sequence}.reshape({sequence}.shape[0], -1, 2, {size}).permute(0, 2, 1, 3)", *last]


def _is_zero(value: Value | None) -> bool:
    while value and value.producer and value.producer.type in ("Expand", "Slice"):
        value = value.producer.inputs[0]
    if value and value.producer and value.producer.type == "ConstantOfShape":
        value = value.producer.attributes.get("value")
    return value is None or (value.is_constant and not value.is_trained and not value.array.any())
