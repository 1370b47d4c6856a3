"""A dump of tensors. Every format that holds one is read into these types."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple, Optional

import msgspec

Phase = Literal["weight", "forward", "backward", "gradient", "optimizer"]
"""A `weight` and its `gradient` are calls too, each with one output."""
Side = Literal["input", "output"]
Framework = Literal["torch", "mindspore"]

SOME = -1
"""In place of a count: there are some, but the dump does not say how many."""
FROZEN = "requires_grad=False"
"""A weight's settings, if it is not to be trained."""
GRADIENTS = "Gradients"
"""The scope of the backward pass."""
UNSEEN = "step"
"""The type of the one call that stands for a step whose operators could not be seen."""

_LINE = re.compile(r"(.*?):(\d{1,9})(?:: (.*))?", re.DOTALL)
_FRAMEWORKS = re.compile(r"(?:^|/)(?:(?:site|dist)-packages|torch|mindspore|msprobe)/")


class Figures(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """None is what was not recorded. Figures other than counts are of the finite elements.

    Only checksums of one format can be compared, since each has its own kind.
    `sketch` has sums with fixed weights for each place, so it changes when elements change places.
    """

    nan: int = 0
    positive_infinity: int = 0
    negative_infinity: int = 0
    zeros: Optional[int] = None
    min: Optional[float] = None
    max: Optional[float] = None
    mean: Optional[float] = None
    abs_mean: Optional[float] = None
    norm: Optional[float] = None
    checksum: Optional[int] = None
    sketch: tuple[float, ...] = ()

    @property
    def has_infinity(self) -> bool:
        return bool(self.positive_infinity or self.negative_infinity)

    @property
    def is_finite(self) -> bool:
        return not (self.nan or self.has_infinity)

    @property
    def peak(self) -> Optional[float]:
        return None if self.min is None or self.max is None else max(-self.min, self.max, 0)


class Change(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """From the dump's step before: the mean magnitudes of the difference and of the old values.

    `is_unchanged` is by the usual tolerances.
    """

    difference: float
    before: float
    is_unchanged: bool


class Stored(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file in the step's folder. Without an `offset`, its own header tells the layout."""

    file: str
    offset: Optional[int] = None


class Value(msgspec.Struct, array_like=True, gc=False):
    """A tensor. `source` is the call that gave it, with the place among that one's outputs.

    `dtype` is the type that it had in the training, and `note` says what had to be assumed.
    """

    slot: int
    dtype: str
    shape: tuple[int, ...]
    figures: Optional[Figures] = None
    stored: Optional[Stored] = None
    source: Optional[tuple[str, int]] = None
    change: Optional[Change] = None
    note: str = ""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype


class Invocation(msgspec.Struct, array_like=True, gc=False):
    """How to call an operator again. Its arguments are plain data, as `model.arguments` has it.

    `function` is as in `Tensor.add_`, `Functional.gelu` or `Primitive.MatMul`. `attributes` are
    what a MindSpore primitive was made with, if the dump says that.
    """

    framework: Framework
    function: str
    args: list[Any]
    kwargs: dict[str, Any]
    attributes: Optional[dict[str, Any]] = None


class Call(msgspec.Struct, array_like=True, gc=False):
    """`lines` made it, the innermost first, each as `file:number: text`.

    `scope` is its modules, with slashes between. That of a module's own call ends with the module.
    `settings` are its arguments that are no tensors. A backward call names its `forward` one.
    """

    name: str
    type: str
    phase: Phase
    scope: str = ""
    lines: tuple[str, ...] = ()
    inputs: list[Value] = []
    outputs: list[Value] = []
    settings: str = ""
    is_module: bool = False
    forward: str = ""
    graph: int = 0
    has_overflow_record: bool = False
    invocation: Optional[Invocation] = None
    is_inside: bool = False
    """Whether an operator is known to be part of the network, and not of the script around it."""

    def values(self) -> Iterator[tuple[Side, Value]]:
        yield from (("input", value) for value in self.inputs)
        yield from (("output", value) for value in self.outputs)

    def value(self, side: Side, slot: int) -> Optional[Value]:
        own = self.inputs if side == "input" else self.outputs
        return next((value for value in own if value.slot == slot), None)

    @property
    def line(self) -> Optional["Line"]:
        """The innermost that is the user's own."""
        lines = [line for text in self.lines if (line := parse_line(text))]
        own = (line for line in lines if not _FRAMEWORKS.search(line.file))
        return next(own, lines[0] if lines else None)


class Line(NamedTuple):
    file: str
    number: int
    text: str


def parse_line(text: str) -> Optional[Line]:
    found = _LINE.fullmatch(text)
    return found and Line(found[1], int(found[2]), found[3] or "")


class Frame(msgspec.Struct, dict=True):
    """One rank's calls in one step, in the order in which they ended. Their names are unique."""

    step: int
    rank: int
    calls: list[Call]
    problems: list[tuple[str, Optional[int], str]] = []

    @cached_property
    def by_name(self) -> dict[str, Call]:
        return {call.name: call for call in self.calls}


def dtype_name(text: str) -> str:
    """`torch.float32`, `Float32` and `kNumberTypeFloat32` are all `float32`."""
    name = text.rpartition(".")[2].lower().removeprefix("knumbertype")
    return {"half": "float16", "float": "float32", "double": "float64", "bool_": "bool"}.get(
        name, name
    )
