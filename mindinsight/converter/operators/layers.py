"""Dense layers, normalisations, activations and attention."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.converter.operators.call import Call, Registry, Result, literal
from mindinsight.converter.program.values import Value, is_static

operator = Registry()

_ACTIVATIONS = {
    "HardSwish": ("HSwish", "hardswish"),
    "Mish": ("Mish", "mish"),
    "Relu": ("ReLU", "relu"),
    "Sigmoid": ("Sigmoid", "sigmoid"),
    "Softsign": ("Softsign", "softsign"),
    "Tanh": ("Tanh", "tanh"),
}


def _activation(call: Call, layer: str, function: str, **options: Any) -> str:
    """A layer if the source had one, and otherwise a function. Both take the options in order."""
    if call.is_module:
        return f"{call.layer(f'nn.{layer}', function, options)}({call[0]})"
    return f"ops.{function}({', '.join([call[0], *map(literal, options.values())])})"


@operator(*_ACTIVATIONS)
def activation(call: Call) -> str:
    return _activation(call, *_ACTIVATIONS[call.node.type])


@operator("LeakyRelu")
def leaky_relu(call: Call) -> str:
    if call.attributes["alpha"] > 1:  # MindSpore's takes the greater of x and alpha x.
        return (
            f"ops.where({call[0]} < 0, {literal(call.attributes['alpha'])} * {call[0]}, {call[0]})"
        )
    return _activation(call, "LeakyReLU", "leaky_relu", alpha=call.attributes["alpha"])


@operator("Elu")
def elu(call: Call) -> str:
    if (alpha := call.attributes["alpha"]) == 1:
        return _activation(call, "ELU", "elu")
    return f"ops.where({call[0]} > 0, {call[0]}, {literal(alpha)} * ops.elu({call[0]}))"


@operator("Gelu")
def gelu(call: Call) -> str:
    is_rough = call.attributes["approximate"] == "tanh"
    return f"{call.layer('nn.GELU', 'gelu', {}, {'approximate': (is_rough, None)})}({call[0]})"


@operator("Swish")
def swish(call: Call) -> str:
    if (alpha := call.attributes["alpha"]) == 1:
        return _activation(call, "SiLU", "silu")
    return f"{call[0]} * ops.sigmoid({literal(alpha)} * {call[0]})"


@operator("HardSigmoid")
def hard_sigmoid(call: Call) -> str:
    slope, offset = call.attributes["alpha"], call.attributes["beta"]
    if np.allclose([slope, offset], [1 / 6, 0.5]):
        return _activation(call, "HSigmoid", "hardsigmoid")
    return f"ops.clamp({literal(slope)} * {call[0]} + {literal(offset)}, 0, 1)"


@operator("Softplus")
def softplus(call: Call) -> str:
    return f"ops.softplus({call[0]})"


@operator("Clip")
def clip(call: Call) -> str:
    if all(one is None or one.is_constant for one in call.node.inputs[1:]):
        low, high = call.number(1, "min"), call.number(2, "max")
        if (low, high) == (0, 6) and call.kind() == "f":
            return _activation(call, "ReLU6", "relu6")
        if low is not None or high is not None:
            return f"ops.clamp({call[0]}, {literal(low)}, {literal(high)})"
    raised = f"ops.maximum({call[0]}, {call[1]})" if call.input(1) else call[0]
    return f"ops.minimum({raised}, {call[2]})" if call.input(2) else raised


@operator("PRelu")
def prelu(call: Call) -> str:
    return f"ops.where({call[0]} < 0, {call[0]} * {call[1]}, {call[0]})"


@operator("Softmax", "LogSoftmax")
def softmax(call: Call) -> str:
    axis, is_log = call.attributes["axis"], call.node.type == "LogSoftmax"
    function = "log_softmax" if is_log else "softmax"
    if call.attributes.get("is_guarded"):  # On a CPU, a row of only -inf spoils its neighbours.
        return f"ops.exp(ops.log_softmax({call[0]}, {axis}))"
    if call.node.opset >= 13 or axis in (-1, call.rank() - 1):
        return _activation(call, call.node.type, function, axis=axis)
    flat = f"{call[0]}.flatten(start_dim={axis})"  # Before opset 13, all later axes are one.
    return f"ops.{function}({flat}, -1).reshape({call[0]}.shape)"


@operator("Dropout")
def dropout(call: Call) -> str:
    """It drops when the network is set to train, whatever the model says."""
    call.require(not call.number(2), "it is to drop in inference too")
    options = {"p": (call.number(1, "ratio", 0.5), None)}
    return f"{call.layer('nn.Dropout', 'dropout', {}, options)}({call[0]})"


@operator("Dense")
def dense(call: Call) -> str:
    sizes = dict(zip(("in_channels", "out_channels"), call.shape(1)[::-1]))
    weights = {"weight": call.input(1), "bias": call.input(2)}
    options = {"has_bias": (bool(call.input(2)), True)}
    return f"{call.layer('nn.Dense', 'dense', sizes, options, weights)}({call[0]})"


@operator("ScaledAttention")
def attention(call: Call) -> str:
    arguments = [call[0], call[1], call[2], literal(float(np.float32(call.attributes["scale"])))]
    if call.input(3):
        arguments += [call[3], *["may_hide_all=True"] * call.attributes["guard"]]
    return f"attention({', '.join(arguments)})"


def _has_weights(call: Call) -> bool:
    return all(one is None or one.is_constant for one in call.node.inputs[1:])


def _by_channel(call: Call, place: int) -> str:
    return f"{call[place]}.reshape(-1{', 1' * (call.rank() - 2)})"


@operator("BatchNormalization")
def batch_norm(call: Call) -> str:
    call.only(training_mode=0, spatial=1)
    epsilon = call.attributes["epsilon"]
    if not _has_weights(call) or call.rank() not in (2, 3, 4, 5) or call.type != "ms.float32":
        gain, bias, mean, variance = (_by_channel(call, place) for place in range(1, 5))
        return f"({call[0]} - {mean}) / ops.sqrt({variance} + {literal(epsilon)}) * {gain} + {bias}"
    inner = "bn2d." * (call.rank() == 5)
    names = (inner + name for name in ("gamma", "beta", "moving_mean", "moving_variance"))
    options = {"eps": (epsilon, 1e-5), "momentum": (call.attributes["momentum"], 0.9)}
    sizes, weights = {"num_features": call.shape(1)[0]}, dict(zip(names, call.node.inputs[1:]))
    maker = f"nn.BatchNorm{max(call.rank() - 2, 1)}d"
    return f"{call.layer(maker, 'norm', sizes, options, weights)}({call[0]})"


@operator("LayerNormalization")
def layer_norm(call: Call) -> Result:
    axis, epsilon = call.attributes["axis"], call.attributes["epsilon"]
    shape = call.shape()[axis:]
    is_plain = _has_weights(call) and call.shape(1) == shape and not any(call.node.outputs[1:])
    if is_plain and (not call.input(2) or call.shape(2) == shape):
        bias = call.input(2) or Value.of(np.zeros(shape, call.input(1).dtype))
        options: dict[str, Any] = {
            key: (-len(shape), -1) for key in ("begin_norm_axis", "begin_params_axis")
        }
        options["epsilon"] = (epsilon, 1e-7)
        weights = {"gamma": call.input(1), "beta": bias}
        return (
            f"{call.layer('nn.LayerNorm', 'norm', {'shape': shape}, options, weights)}({call[0]})"
        )
    normal, mean, scale = call.let(
        f"normalized({call[0]}, {len(shape)}, {literal(epsilon)})", "{}, {}, {}"
    )
    return [f"{normal} * {call[1]}" + (f" + {call[2]}" if call.input(2) else ""), mean, scale]


@operator("GroupNorm")
def group_norm(call: Call) -> str:
    channels = call.shape(1)[0]
    sizes = {"num_groups": call.attributes.get("groups", channels), "channels": channels}
    options = {"eps": (call.attributes["epsilon"], 1e-5)}
    weights = {"gamma": call.input(1), "beta": call.input(2)}
    return f"{call.layer('nn.GroupNorm', 'norm', sizes, options, weights)}({call[0]})"


@operator("InstanceNormalization")
def instance_norm(call: Call) -> Result:
    epsilon, channels = call.attributes["epsilon"], call.shape(1)[0]
    if _has_weights(call) and is_static(channels) and call.rank() == 4:
        return group_norm(call)
    normal = f"normalized({call[0]}, {call.rank() - 2}, {literal(epsilon)})[0]"
    return f"{normal} * {_by_channel(call, 1)} + {_by_channel(call, 2)}"


@operator("LRN")
def local_response_norm(call: Call) -> str:
    own = call.attributes
    call.require(
        own["size"] % 2 and call.rank() == 4, "its size must be odd, and its input an image"
    )
    options = {
        "depth_radius": own["size"] // 2,
        "bias": own["bias"],
        "alpha": own["alpha"] / own["size"],
        "beta": own["beta"],
    }
    return f"{call.layer('nn.LRN', 'norm', options)}({call[0]})"


@operator("LpNormalization")
def lp_norm(call: Call) -> str:
    return f"unit_length({call[0]}, {call.attributes['p']}, {call.attributes['axis']})"
