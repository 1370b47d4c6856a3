"""From a program's operators to steps of MindSpore."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import groupby

from mindinsight.converter.operators import OPERATORS
from mindinsight.converter.operators.call import THING, Call, Step, type_of
from mindinsight.converter.program.values import Node, Program, UnsupportedError, Value, is_static


@dataclass(frozen=True)
class Unconverted:
    """`place` is the node's name, and the line of the source if that is known."""

    operator: str
    place: str
    reason: str


@dataclass
class Translation:
    steps: list[Step]
    outputs: list[Value]
    unconverted: list[Unconverted]


def translate(program: Program) -> Translation:
    runs = (list(run) for _, run in groupby(program.nodes, lambda node: node.scope))
    parents = {node.scope[:end] for node in program.nodes for end in range(len(node.scope))}
    modules = {run[0] for run in runs if len(run) == 1 and run[0].scope not in parents | {()}}
    holders, result = dict(program.origins), Translation([], [], [])
    outputs = [_as_tensor(name, value) for name, value in program.outputs.items()]
    for node in (*program.nodes, *(node for node, _ in outputs if node)):
        try:
            steps = _converted(Call(node, holders, node in modules))
        except UnsupportedError as error:
            place = f"{node.name} ({node.place})" if node.place else node.name
            result.unconverted.append(Unconverted(node.type, place, str(error)))
            steps = [_marked(Call(node, holders))]
        result.steps += steps
        for value in (one for step in steps for one in (*step.reads, *step.outputs)):
            holders.update(
                (size, (value, axis))
                for axis, size in enumerate(value.shape or ())
                if not is_static(size)
            )
    result.outputs = [value for _, value in outputs]
    needed, kept = set(result.outputs), []
    for step in reversed(result.steps):
        if needed.intersection(step.outputs):
            kept.append(step)
            needed.update(step.reads)
    result.steps = kept[::-1]
    return result


def _as_tensor(name: str, value: Value) -> tuple[Node | None, Value]:
    """An output that is known ahead needs a step all the same."""
    if not value.is_constant and value.sizes is None:
        return None, value
    output = Value(name, value.dtype, value.shape)
    return Node("Identity", name, [value], [output], {}, 0), output


def _converted(call: Call) -> list[Step]:
    node = call.node
    function = (lambda _: call[0]) if node.type == "Identity" else OPERATORS.get(node.type)
    if function is None:
        raise UnsupportedError("there is no rule for it")
    for value in filter(None, (*node.inputs, *node.outputs)):
        if value.dtype is None and value.producer is node:
            raise UnsupportedError("its inputs do not fit it")
        type_of(value.dtype)
    try:
        result = function(call)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise UnsupportedError(f"its inputs or attributes do not fit it ({error})") from None
    codes = [result] if isinstance(result, str) else result
    call.require(not any(node.outputs[len(codes) :]), "only its first output is converted")
    for value, code in zip(node.outputs, codes):
        found = THING.fullmatch(code)
        own = found and call.things[int(found[1])]
        maker = next((step for step in call.steps if own in step.outputs), None)
        if value and found and maker:  # It is unpacked straight into the output.
            maker.outputs[maker.outputs.index(own)] = call.things[int(found[1])] = value  # type: ignore[arg-type]
        elif value:
            call.steps.append(Step(node, code, call.things, [value]))
    return call.steps


def _marked(call: Call) -> Step:
    inputs = []
    for value in filter(None, call.node.inputs):
        try:
            inputs.append(call.tensor(value))
        except UnsupportedError:
            inputs.append("None")
    outputs = list(filter(None, call.node.outputs))
    # The name comes from the file, so nothing in it may look like one of our own marks.
    name = re.sub(r"[^A-Za-z0-9.:]", "?", call.node.type)
    code = f"unsupported({', '.join([repr(name), *inputs])})"
    return Step(call.node, code, call.things, outputs, ", ".join(["{}"] * len(outputs)))
