"""One call of a dump, and the arrays with which it is called again."""

from __future__ import annotations

import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from mindinsight.accuracy.floats import converted, is_float
from mindinsight.accuracy.operators import known
from mindinsight.accuracy.operators.generating import generated
from mindinsight.core.errors import FormatError, MindInsightError, reason
from mindinsight.debugger.dump import FileDump
from mindinsight.formats.dumps.arrays import layout_of, numpy_type
from mindinsight.formats.dumps.figures import verified
from mindinsight.frameworks.operators import RandomError, Results, runner_of
from mindinsight.model.arguments import DTYPE, VARIABLE, decoded, rewritten
from mindinsight.model.dump import Call, Frame, Invocation, Value
from mindinsight.model.replay import Direction, Obstacle
from mindinsight.model.series import Array

_MOST_NOTE = 300


class ObstacleError(MindInsightError):
    """A call cannot be tried. The text has the details."""

    def __init__(self, obstacle: Obstacle, note: str = "") -> None:
        super().__init__(note[:_MOST_NOTE])
        self.obstacle = obstacle


class Case(NamedTuple):
    """`given` are the gradients of its outputs, and `made` those that it gave for them."""

    step: int
    rank: int
    folder: Path
    call: Call
    given: list[Value]
    made: list[Value]

    @property
    def key(self) -> tuple[int, int, str]:
        return self.step, self.rank, self.call.name

    @property
    def operator(self) -> str:
        return self.call.invocation.function if self.call.invocation else self.call.type

    def results(self, direction: Direction) -> list[Value]:
        own = (one for one in self.call.outputs if not known.is_scratch(self.operator, one.slot))
        return list(own) if direction == "forward" else self.made

    def operands(self, direction: Direction) -> list[Value]:
        return self.call.inputs + (self.given if direction == "backward" else [])

    def is_real(self, direction: Direction) -> bool:
        return all(value.stored or not value.size for value in self.operands(direction))

    def array(self, value: Value) -> Array:
        """Its own elements, or else some with its statistics."""
        try:
            if not value.stored:
                return generated(value)
            layout = layout_of(self.folder, value)
            if value.figures and value.figures.checksum is not None:
                deque(verified(layout.pieces(), value.figures), maxlen=0)
            return layout.mapped()
        except (OSError, FormatError, ValueError, OverflowError) as error:
            raise ObstacleError("inputs", reason(error)) from None


def cases_in(dump: FileDump, frame: Frame) -> Iterator[Case]:
    folder = dump.places[frame.step, frame.rank].folder
    backward = {call.forward: call for call in frame.calls if call.forward}
    uses = Counter(one.source for call in frame.calls if not call.forward for one in call.inputs)
    for call in frame.calls:
        if not call.invocation and (call.phase != "forward" or call.is_module):
            continue
        twin = backward.get(call.name)
        given, made = (twin.inputs, twin.outputs) if twin else ([], [])
        if dump.format == "msprobe":
            # It sees only the last of an operator's parts, so these may be the gradients of any.
            made = [structs.replace(one, stored=None) for one in made]
        elif call.invocation and call.invocation.framework == "mindspore":
            # An input's gradient is the sum over all its users.
            alone = {one.slot for one in call.inputs if uses[one.source] == 1}
            made = [one for one in made if one.slot in alone]
        yield Case(frame.step, frame.rank, folder, call, given, made)


@dataclass(frozen=True)
class Setup:
    """A known operator with arguments that were checked. `gradients` are by its outputs' slots."""

    invocation: Invocation
    inputs: list[Array]
    gradients: dict[int, Array]

    @property
    def floats(self) -> list[np.dtype[Any]]:
        return [one.dtype for one in self.inputs if is_float(one)]

    def changed(self, change: Callable[[Array], Array]) -> Setup:
        gradients = {slot: change(one) for slot, one in self.gradients.items()}
        return Setup(self.invocation, list(map(change, self.inputs)), gradients)

    def widened(self, dtype: str) -> Setup:
        """Arguments that name a type of floats then name this one."""

        def leaf(plain: Any) -> Any:
            is_type = isinstance(plain, dict) and "float" in plain.get(DTYPE, "")
            if type(plain) is float and is_selection and self.floats:
                # As in `x > 0.1`, which is about the 0.1 of the type of x.
                return float(converted(np.array(plain), self.floats[0]))
            return {DTYPE: dtype} if is_type else plain

        is_selection = known.standard_of(self.invocation.function) == "binary"
        wide = self.changed(lambda one: converted(one, dtype))
        return replace(wide, invocation=rewritten(self.invocation, leaf))

    def run(self, device: str) -> Results:
        runner = runner_of(self.invocation.framework)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                results = runner.run(self.invocation, self.inputs, self.gradients, device)
        except RandomError:
            raise ObstacleError("random") from None
        except FormatError as error:
            raise ObstacleError("arguments", str(error)) from None
        except Exception as error:  # noqa: BLE001 - a framework may raise anything
            lines = (line for line in reason(error).splitlines() if line.strip("- "))
            raise ObstacleError("failed", next(lines, "")) from None
        return {
            (direction, slot): one
            for (direction, slot), one in results.items()
            if direction == "backward" or not known.is_scratch(self.invocation.function, slot)
        }


def setup_of(case: Case, most_elements: int) -> Setup:
    """Raises ObstacleError. Only this makes a Setup from a dump."""
    call, invocation = case.call, _checked(case.call)
    if (size := sum(value.size for _, value in call.values())) > most_elements:
        raise ObstacleError("size", f"{call.name} has {size:,} elements")
    if any("complex" in value.dtype for _, value in call.values()):
        raise ObstacleError("inputs", "it has complex numbers")
    shapes = {value.slot: value.shape for value in call.outputs if value.is_float}
    given = (one for one in case.given if shapes.get(one.slot) == one.shape)
    inputs = [_autocast(case.array(value), case) for value in call.inputs]
    return Setup(invocation, inputs, {one.slot: case.array(one) for one in given})


def _checked(call: Call) -> Invocation:
    if (invocation := call.invocation) is None:
        raise ObstacleError("unknown" if call.inputs else "constant")
    if not known.is_known(invocation):
        raise ObstacleError("random" if known.is_random(invocation.function) else "unknown")
    if known.is_conversion(invocation.function) and call.outputs:
        # Its own arguments may name a device.
        function = "Tensor.to" if invocation.framework == "torch" else "Tensor.astype"
        arguments = [{VARIABLE: 0}, {DTYPE: call.outputs[0].dtype}]
        invocation = Invocation(invocation.framework, function, arguments, {})

    def tensor(slot: int, _: bool) -> None:
        if not 0 <= slot < len(call.inputs):
            raise FormatError("its arguments are damaged")

    named = (*invocation.kwargs.values(), *(invocation.attributes or {}).values())
    try:
        for argument in (*invocation.args, *named):
            decoded(argument, tensor, numpy_type)
    except FormatError as error:
        raise ObstacleError("arguments", str(error)) from None
    return invocation


def _autocast(array: Array, case: Case) -> Array:
    """Mixed precision converts inputs after a dump has seen them. The result's type tells."""
    result = next((one.dtype for one in case.call.outputs[:1]), "")
    if known.is_conversion(case.operator) or result not in ("float16", "bfloat16", "float32"):
        return array
    is_raised = result == "float32" and array.itemsize < 4
    is_converted = is_raised or known.is_lowered(case.operator)
    return converted(array, numpy_type(result)) if is_converted else array
