"""Making weights, and giving them their first values."""

from __future__ import annotations

from mindinsight.converter.source.forms import Form

PARAMETER = [Form("data, requires_grad=True", "ms.Parameter(data, requires_grad=requires_grad?)")]


def _drawn(parameters: str, distribution: str) -> list[Form]:
    return [Form(f"tensor, {parameters}", f"draw(tensor, initializer.{distribution})")]


def _filled(parameters: str, value: str) -> list[Form]:
    return [Form(f"tensor, {parameters}", f"overwrite(tensor, {value})")]


def _kaiming(distribution: str) -> list[Form]:
    return _drawn(
        "a=0, mode='fan_in', nonlinearity='leaky_relu'",
        f"{distribution}(negative_slope=a?, mode=mode?, nonlinearity=nonlinearity?)",
    )


def _uniform(low: str, high: str) -> list[Form]:
    return [Form(f"tensor, {low}=0.0, {high}=1.0", f"draw_uniform(tensor, {low}, {high})")]


INITS = {
    "zeros_": _filled("", "0"),
    "ones_": _filled("", "1"),
    "constant_": _filled("val", "val"),
    "normal_": _drawn("mean=0.0, std=1.0", "Normal(std, mean)"),
    "uniform_": _uniform("a", "b"),
    "trunc_normal_": _drawn("mean=0.0, std=1.0, a=-2.0, b=2.0", "TruncatedNormal(std, mean, a, b)"),
    "xavier_uniform_": _drawn("gain=1.0", "XavierUniform(gain?)"),
    "xavier_normal_": _drawn("gain=1.0", "XavierNormal(gain?)"),
    "kaiming_uniform_": _kaiming("HeUniform"),
    "kaiming_normal_": _kaiming("HeNormal"),
    "orthogonal_": _drawn("gain=1.0", "Orthogonal(gain?)"),
}
FILLS = {
    "zero_": INITS["zeros_"],
    "normal_": INITS["normal_"],
    "uniform_": INITS["uniform_"],
    "fill_": _filled("value", "value"),
    "copy_": _filled("src", "src"),
}
"""The methods of tensors that only write."""
