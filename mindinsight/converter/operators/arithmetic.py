"""Operators that work element by element, and products of matrices."""

from __future__ import annotations

import re
from functools import reduce

import numpy as np

from mindinsight.converter.operators.call import Call, Registry, literal

operator = Registry()

_NAMED_ALIKE = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Det Erf Exp Expm1 Floor Log
    Log1p Round Sign Sin Sinh Sqrt Tan"""
_FUNCTIONS = {
    **{name: name.lower() for name in _NAMED_ALIKE.split()},
    "And": "logical_and",
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "IsNaN": "isnan",
    "Not": "logical_not",
    "Or": "logical_or",
    "Reciprocal": "reciprocal",
    "Xor": "logical_xor",
}
_SIGNS = {
    "Add": "+",
    "Equal": "==",
    "Greater": ">",
    "GreaterOrEqual": ">=",
    "Less": "<",
    "LessOrEqual": "<=",
    "Mul": "*",
    "Sub": "-",
}


@operator(*_FUNCTIONS)
def function(call: Call) -> str:
    return f"ops.{_FUNCTIONS[call.node.type]}({', '.join(call.all)})"


@operator(*_SIGNS)
def sign(call: Call) -> str:
    call.only(broadcast=0)
    return f"{call.operand(0)} {_SIGNS[call.node.type]} {call.operand(1)}"


@operator("Neg")
def negative(call: Call) -> str:
    return f"-{call[0]}"


@operator("BitwiseNot")
def inverted(call: Call) -> str:
    return f"ops.invert({call[0]})"


@operator("Div")
def divide(call: Call) -> str:
    if call.kind() == "f":
        return f"{call.operand(0)} / {call.operand(1)}"
    return f"({call[0]} - ops.fmod({call[0]}, {call[1]})) // {call[1]}"


@operator("Mod")
def remainder(call: Call) -> str:
    if call.attributes["fmod"]:
        return f"truncated_remainder({call[0]}, {call[1]})"
    call.require(call.kind() != "f", "floats are converted only with fmod = 1")
    return f"{call[0]} % {call[1]}"


@operator("Pow")
def power(call: Call) -> str:
    base, exponent = call.node.inputs
    if base.dtype == exponent.dtype or (
        call.kind() == "f" and exponent.shape == () and exponent.is_constant
    ):
        return (
            f"{call[0]} ** "
            f"{call.operand(1) if exponent.dtype.kind == call.kind() else literal(exponent.scalar)}"
        )
    return f"({call[0]}.astype(ms.float64) ** {call[1]}.astype(ms.float64)).astype({call.type})"


@operator("BitShift")
def shift(call: Call) -> str:
    call.require(call.kind() == "u", "only unsigned integers are shifted")
    side = "left" if call.attributes["direction"] == "LEFT" else "right"
    return f"shift_{side}({call[0]}, {call[1]})"


@operator("Max", "Min")
def extreme(call: Call) -> str:
    return reduce(lambda a, b: f"ops.{call.node.type.lower()}imum({a}, {b})", call.all)


@operator("Sum", "Mean")
def total(call: Call) -> str:
    terms = " + ".join(call.all)
    return terms if call.node.type == "Sum" else f"({terms}) / {len(call.node.inputs)}"


@operator("Where")
def where(call: Call) -> str:
    return f"ops.where({', '.join(call.all)})"


@operator("IsInf")
def is_infinite(call: Call) -> str:
    wanted = call.attributes["detect_negative"], call.attributes["detect_positive"]
    call.require(any(wanted), "it detects nothing")
    infinity = literal(np.inf if wanted[1] else -np.inf)
    return f"ops.isinf({call[0]})" if all(wanted) else f"{call[0]} == {infinity}"


@operator("Cast")
def cast(call: Call) -> str:
    return f"{call[0]}.astype({call.type})"


def _require_elements(call: Call) -> None:
    """MindSpore leaves a product over no terms uninitialised."""
    shapes = (one.shape or () for one in call.node.inputs[:2])
    call.require(all(0 not in shape for shape in shapes), "empty tensors are not multiplied")


@operator("MatMul")
def matmul(call: Call) -> str:
    _require_elements(call)
    return f"ops.matmul({call[0]}, {call[1]})"


@operator("Gemm")
def gemm(call: Call) -> str:
    _require_elements(call)
    own = call.attributes
    factors = (
        f"{call[place]}{('.T' if call.rank(place) == 2 else '.swapaxes(-1, -2)') * own[key]}"
        for place, key in enumerate(("transA", "transB"))
    )
    alpha, beta = (f"{literal(own[key])} * " * (own[key] != 1) for key in ("alpha", "beta"))
    return f"{alpha}ops.matmul({', '.join(factors)})" + (
        f" + {beta}{call[2]}" if call.input(2) else ""
    )


@operator("Einsum")
def einsum(call: Call) -> str:
    """MindSpore has no kernel for it on a CPU, so it becomes a product of matrices, or a sum."""
    equation = call.attributes["equation"].replace(" ", "")
    call.require(re.fullmatch(r"[a-zA-Z,.]*->[a-zA-Z.]*", equation), "its equation must have a ->")
    *terms, result = re.split(",|->", equation)
    rest = max(call.rank(n) - len(term) + 3 if "..." in term else 0 for n, term in enumerate(terms))
    spare = "".join(letter for letter in "ZYXWVUTSRQPONMLKJIHGFEDCBA" if letter not in equation)
    result = result.replace("...", spare[:rest])
    terms = [
        t.replace("...", spare[:rest][rest - (call.rank(n) - len(t) + 3) :])
        for n, t in enumerate(terms)
    ]
    call.require(all(len(set(term)) == len(term) for term in terms), "a diagonal is not converted")
    call.require(len(terms) <= 2, "it has more than two operands")
    if len(terms) == 1:
        return _arranged(call[0], terms[0], result)
    left, right = terms
    batch = "".join(letter for letter in result if letter in left and letter in right)
    inner = "".join(letter for letter in left if letter in right and letter not in result)
    rows = "".join(letter for letter in result if letter not in right)
    columns = "".join(letter for letter in result if letter not in left)
    first = _arranged(call[0], left, batch + rows + inner)
    second = _arranged(call[1], right, batch + inner + columns)
    product = f"contract({first}, {second}, {len(batch)}, {len(inner)})"
    return _arranged(product, batch + rows + columns, result)


def _arranged(code: str, letters: str, wanted: str) -> str:
    """A tensor with an axis for each letter, summed and permuted to have the wanted ones."""
    if summed := tuple(axis for axis, letter in enumerate(letters) if letter not in wanted):
        code = f"{code}.sum({summed})"
    kept = "".join(letter for letter in letters if letter in wanted)
    order = ", ".join(str(kept.index(letter)) for letter in wanted)
    return code if kept == wanted else f"{code}.permute({order})"


@operator("RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike")
def random(call: Call) -> str:
    own, name = call.attributes, "rand" if "Uniform" in call.node.type else "randn"
    shape = f"{call[0]}.shape" if call.node.inputs else call.tuple(own["shape"])
    low, scale = (
        (own["low"], own["high"] - own["low"]) if name == "rand" else (own["mean"], own["scale"])
    )
    drawn = f"ops.{name}({shape}, dtype={call.type})"
    return drawn if (low, scale) == (0, 1) else f"{drawn} * {literal(scale)} + {literal(low)}"


def _along(call: Call, place: int) -> str:
    """A scale or a zero point, as floats that fit the tensor."""
    call.only(block_size=0, output_dtype=0)
    code = f"{call[place]}.astype(ms.float32)"
    ones = call.rank() - 1 - call.attributes.get("axis", 1) % max(call.rank(), 1)
    return f"{code}.reshape(-1{', 1' * ones})" if call.rank(place) else code


@operator("QuantizeLinear")
def quantize(call: Call) -> str:
    limits = np.iinfo(call.node.outputs[0].dtype)
    steps = f"ops.round({call[0]} / {_along(call, 1)})" + (
        f" + {_along(call, 2)}" if call.input(2) else ""
    )
    return f"ops.clamp({steps}, {limits.min}, {limits.max}).astype({call.type})"


@operator("DequantizeLinear")
def dequantize(call: Call) -> str:
    steps = f"{call[0]}.astype(ms.float32)" + (f" - {_along(call, 2)}" if call.input(2) else "")
    return f"(({steps}) * {_along(call, 1)}).astype({call.type})"
