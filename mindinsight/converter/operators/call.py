"""What an operator's function is given, and the steps that it leaves."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Union

import numpy as np

from mindinsight.converter.program import sizes
from mindinsight.converter.program.values import Node, Size, UnsupportedError, Value, is_static
from mindinsight.model.series import Array

TYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
_MOST_INLINE = 8

Result = Union[str, Sequence[str]]
"""Python for the output, or for each."""
Function = Callable[["Call"], Result]


class Code(str):
    """An argument of a layer that is Python already."""

    __slots__ = ()


class Registry:
    """`@operator("Relu")` makes a function that operator's."""

    def __init__(self) -> None:
        self.functions: dict[str, Function] = {}

    def __call__(self, *names: str) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.functions.update(dict.fromkeys(names, function))
            return function

        return register


@dataclass(eq=False)
class Layer:
    """`arguments` are Python. The first are `positional`. Defaults are left out."""

    maker: str
    name: str
    arguments: dict[str, str]
    defaults: dict[str, str]
    positional: int
    weights: dict[str, Value]
    """By attribute. A bare parameter has the empty one."""


@dataclass(eq=False)
class Step:
    """`target = code`. In both, `_0_` stands for the first of `things`, a tensor or a layer."""

    node: Node
    code: str
    things: list[Value | Layer]
    outputs: list[Value]
    target: str = "{}"

    @property
    def used(self) -> list[Any]:
        return [self.things[int(place)] for place in THING.findall(self.code)]

    @property
    def reads(self) -> list[Value]:
        return [one for one in self.used if isinstance(one, Value)]

    @property
    def layers(self) -> list[Layer]:
        return [one for one in self.used if isinstance(one, Layer)]


THING = re.compile(r"\b_(\d+)_\b")


def literal(value: Any) -> str:
    """Floats are float32's in nearly all models, and are written with no more digits than that."""
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, (list, tuple)):
        items = ", ".join(map(literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if not isinstance(value, float):
        return repr(value)
    if not math.isfinite(value):
        return f'float("{value}")'
    with np.errstate(over="ignore"):
        return repr(float(str(single)) if float(single := np.float32(value)) == value else value)


def type_of(dtype: np.dtype[Any] | None) -> Code:
    if dtype is None or dtype.name not in TYPES:
        name = "sequences or optionals" if dtype is None else dtype.name.replace("object", "text")
        raise UnsupportedError(f"tensors of {name} are not converted")
    return Code(f"ms.{dtype.name}".replace("bool", "bool_"))


@dataclass
class Call:
    """One operator of a model. `call[0]` is Python for its first input."""

    node: Node
    holders: Mapping[Size, tuple[Value, int]]
    """For each unknown size, a tensor nearby that has it."""
    is_module: bool = False
    """Whether it is all that one of the source's modules does."""
    things: list[Value | Layer] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def __getitem__(self, place: int) -> str:
        return self.tensor(self.node.inputs[place])

    @property
    def attributes(self) -> dict[str, Any]:
        return self.node.attributes

    @property
    def all(self) -> list[str]:
        return list(map(self.tensor, self.node.inputs))

    def input(self, place: int) -> Any:
        """None if it is left out."""
        return self.node.inputs[place] if place < len(self.node.inputs) else None

    def shape(self, place: int = 0) -> tuple[Size, ...]:
        value: Value = self.node.inputs[place]
        return value.known_shape

    def rank(self, place: int = 0) -> int:
        return len(self.shape(place))

    def kind(self, place: int = 0) -> str:
        """`f`, `i`, `u` or `b`."""
        return str(self.node.inputs[place].dtype.kind)

    @property
    def type(self) -> Code:
        """Of its first output."""
        return type_of(next(filter(None, self.node.outputs)).dtype)

    def require(self, condition: object, reason: str) -> None:
        if not condition:
            raise UnsupportedError(reason)

    def only(self, **expected: Any) -> None:
        """Refuses other values of these attributes."""
        for name, value in expected.items():
            found = self.attributes.get(name, value)
            self.require(found == value, f"{name} = {found!r} is not converted")

    def constant(self, place: int) -> Value:
        value: Value = self.input(place)
        self.require(value and value.is_constant, f"its input {place + 1} must be a constant")
        return value

    def numbers(self, place: int, attribute: str = "", default: Any = None) -> Any:
        """A list that newer opsets have as an input, and older ones as an attribute."""
        if not self.input(place):
            return self.attributes.get(attribute, default)
        return self.constant(place).array.ravel().tolist()

    def number(self, place: int, attribute: str = "", default: Any = None) -> Any:
        found = self.numbers(place, attribute, default)
        return found[0] if isinstance(found, list) else found

    def sizes(self, place: int, attribute: str = "", default: Any = None) -> Any:
        """Like `numbers`, but they may follow from the inputs' shapes."""
        if (value := self.input(place)) and value.sizes is not None:
            return value.sizes.ravel().tolist()
        return self.numbers(place, attribute, default)

    def size(self, size: Size) -> str:
        return str(size) if is_static(size) else str(sizes.Printer(self._held).doprint(size))

    def tuple(self, listed: Iterable[Size]) -> str:
        return literal(tuple(Code(self.size(one)) for one in listed))

    def operand(self, place: int) -> str:
        """A plain number where that does, beside the operator's other input."""
        value, other = self.node.inputs[place], self.node.inputs[-1 if place == 0 else 0]
        is_beside = not other.is_constant and other.sizes is None and other.shape is not None
        if is_beside and value.shape in ((), (1,)) and len(value.shape) <= len(other.shape):
            if value.sizes is not None:
                return f"({self.size(value.sizes.item())})"
            is_weight = value.is_trained and value.shape
            if (
                value.is_constant
                and not is_weight
                and value.dtype.name in ("float32", "int32", "int64")
            ):
                return f"({literal(value.scalar)})"
        return self.tensor(value)

    def tensor(self, value: Value) -> str:
        if value.sizes is not None:
            codes = np.frompyfunc(lambda size: Code(self.size(size)), 1, 1)(value.sizes)
            listed = codes if isinstance(codes, str) else codes.tolist()
            return f"ms.Tensor({literal(listed)}, {type_of(value.dtype)})"
        if not value.is_constant:
            return self._name(value)
        dtype = type_of(value.dtype)
        if not value.shape or (0 < value.count <= _MOST_INLINE and not value.is_trained):
            return f"ms.Tensor({literal(value.array.tolist())}, {dtype})"
        if not value.count:
            return f"ops.zeros({value.shape}, {dtype})"
        name = (
            re.split("[./]", (value.source or value).name)[-1] if value.is_trained else "constant"
        )
        options = {"dtype": (dtype, Code("ms.float32")), "requires_grad": (value.is_trained, True)}
        return self.layer("parameter", name, {"shape": value.shape}, options, {"": value})

    def layer(
        self,
        maker: str,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        weights: Mapping[str, Value | None] | None = None,
    ) -> str:
        """Python for a layer. Each of the `options` comes with its default, as a pair."""
        given = {**(arguments or {}), **{key: pair[0] for key, pair in (options or {}).items()}}
        defaults = {key: literal(pair[1]) for key, pair in (options or {}).items()}
        own = {key: value for key, value in (weights or {}).items() if value}
        codes = {key: literal(value) for key, value in given.items()}
        if own and "" not in own and self.type != "ms.float32":
            codes["dtype"] = self.type
        return self._name(Layer(maker, name, codes, defaults, len(arguments or ()), own))

    def let(self, code: str, target: str = "{}") -> list[str]:
        """A step of its own, for what is needed twice or must be unpacked."""
        outputs = [Value("", None, None, self.node) for _ in range(target.count("{}"))]
        self.steps.append(Step(self.node, code, self.things, outputs, target))
        return list(map(self._name, outputs))

    def unpack(self, code: str) -> list[str]:
        """For code that gives all outputs as a tuple."""
        count = len(self.node.outputs)
        return self.let(code, ", ".join(["{}"] * count) + "," * (count == 1))

    def array(self, values: Array) -> str:
        return self.tensor(Value.of(values))

    def _name(self, thing: Value | Layer) -> str:
        self.things.append(thing)
        return f"_{len(self.things) - 1}_"

    def _held(self, size: Size) -> str | None:
        own = (one for one in self.node.inputs if one and one.shape and size in one.shape)
        if holder := next(own, None):
            return f"{self._name(holder)}.shape[{holder.shape.index(size)}]"
        found = self.holders.get(size)
        return found and f"{self._name(found[0])}.shape[{found[1]}]"
