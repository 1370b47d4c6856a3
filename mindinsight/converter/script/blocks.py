"""Grouping steps into the modules that the source had."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Union

from mindinsight.converter.operators.call import THING, Layer, Step
from mindinsight.converter.program.values import Value

Path = tuple[str, ...]
_MOST_INLINED, _MOST_ARGUMENTS = 3, 8


@dataclass(eq=False)
class Block:
    """A cell. Its `body` calls its `members`, which have the source's names.

    A sequence has no code of its own: each member takes what the one before gives.
    """

    scope: Path
    body: list[Step] = field(default_factory=list)
    members: dict[Member, Path] = field(default_factory=dict)
    inputs: list[Value] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    is_sequence: bool = False


Member = Union[Layer, Block]


def members_of(step: Step) -> list[Member]:
    return [one for one in step.used if not isinstance(one, Value)]


def called(step: Step) -> Member | None:
    """The member, if the step is nothing but a call of it on tensors."""
    marks = THING.sub("#", step.code).replace(", #", "")
    first, *rest = step.used or [None]
    is_call = marks in ("#(#)", "#()") and all(isinstance(one, Value) for one in rest)
    return first if is_call and not isinstance(first, Value) else None


def arrange(steps: list[Step], inputs: list[Value], outputs: list[Value]) -> Block:
    root = _Arranger(steps, outputs).block((), steps)
    # A wrapper around the whole model says nothing.
    while (
        len(root.body) == 1
        and isinstance(inner := called(root.body[0]), Block)
        and not inner.is_sequence
    ):
        root = inner
    root.inputs, root.outputs, root.is_sequence = inputs, outputs, False
    return root


class _Arranger:
    def __init__(self, steps: list[Step], outputs: list[Value]) -> None:
        self._readers: dict[Value, set[Step | None]] = {one: {None} for one in outputs}
        self._learnt: set[Value] = set()
        for step in steps:
            for value in step.reads:
                self._readers.setdefault(value, set()).add(step)
            is_weighted = any(
                w.is_trained or key for one in step.layers for key, w in one.weights.items()
            )
            if is_weighted or self._learnt.intersection(step.reads):
                self._learnt.update(step.outputs)

    def block(self, scope: Path, steps: list[Step]) -> Block:
        block, depth = Block(scope), len(scope)
        for name, group in groupby(steps, lambda step: step.node.scope[depth : depth + 1]):
            run = list(group)
            shared = self._shared(run) if name else run
            self._take(block, shared, ())
            gone = set(shared)
            for call in _calls([step for step in run if step not in gone]):
                self._adopt(block, self.block(scope + name, call), name)
        made, inside = {value for step in steps for value in step.outputs}, set(steps)
        read = dict.fromkeys(
            value for step in block.body for value in step.reads if value not in made
        )
        block.inputs, block.body = list(read), _sunk(block.body)
        own = (value for step in block.body for value in step.outputs)
        block.outputs = [value for value in own if self._readers.get(value, set()) - inside]
        block.is_sequence = _is_sequence(block)
        return block

    def _shared(self, run: list[Step]) -> list[Step]:
        """Exporters leave a mask that all layers use in the first, and so make that one unlike."""
        if not any(self._learnt.intersection(step.outputs) for step in run):
            return []
        inside, shared, wanted = set(run), [], set[Value]()
        for step in reversed(run):
            is_wanted = any(
                one in wanted or self._readers.get(one, set()) - inside for one in step.outputs
            )
            if is_wanted and not self._learnt.intersection(step.outputs):
                shared.append(step)
                wanted.update(step.reads)
        return shared[::-1]

    def _take(self, block: Block, steps: Sequence[Step], path: Path) -> None:
        block.body += steps
        for layer in (one for step in steps for one in step.layers):
            block.members.setdefault(layer, (*path, layer.name))

    def _adopt(self, parent: Block, child: Block, name: Path) -> None:
        members = child.members
        is_list = bool(members) and all(path[0].isdigit() for path in members.values())
        if len(members) == 1 and (len(child.body) == 1 or _is_thin(child)):
            parent.body += child.body
            parent.members.update(dict.fromkeys(members, name))
        elif len(child.inputs) > _MOST_ARGUMENTS:
            parent.body += child.body
            parent.members.update(members)
        elif (is_list and not child.is_sequence) or (
            not members and len(child.body) <= _MOST_INLINED
        ):
            parent.body += child.body
            parent.members.update((member, name + path) for member, path in members.items())
        else:
            arguments = ", ".join(f"_{place + 1}_" for place in range(len(child.inputs)))
            target = ", ".join(["{}"] * len(child.outputs))
            things: list[Any] = [child, *child.inputs]
            parent.body.append(
                Step(child.body[-1].node, f"_0_({arguments})", things, child.outputs, target)
            )
            parent.members[child] = name


def _sunk(body: list[Step]) -> list[Step]:
    """A step that only picks a part of a tensor goes just before the first that needs it."""
    waiting: dict[Value, Step] = {}
    ordered: list[Step] = []

    def place(step: Step) -> None:
        for value in step.reads:
            if value in waiting:
                place(waiting.pop(value))
        ordered.append(step)

    for step in body:
        if (
            step.node.type in ("Gather", "Slice")
            and not members_of(step)
            and not waiting.keys() & {*step.reads}
        ):
            waiting[step.outputs[0]] = step
        else:
            place(step)
    return [*ordered, *waiting.values()]


def _calls(run: list[Step]) -> list[list[Step]]:
    """A module that is called again at once shows as the same steps on the same weights."""
    marks = [
        (
            step.node.type,
            *(one.key or one for layer in step.layers for one in layer.weights.values()),
        )
        for step in run
    ]
    periods = (size for size in range(1, len(run) // 2 + 1) if not len(run) % size)
    if any(len(mark) > 1 for mark in marks):
        for size in periods:
            if marks[size:] == marks[:-size]:
                return [run[start : start + size] for start in range(0, len(run), size)]
    return [run] if run else []


def _is_thin(block: Block) -> bool:
    """Whether it is one recurrent layer, and the steps that fit that one's axes."""
    [member] = block.members
    return isinstance(member, Layer) and member.maker in ("nn.LSTM", "nn.GRU", "nn.RNN")


def _is_sequence(block: Block) -> bool:
    flowing = block.inputs
    for step in block.body:
        member = called(step)
        if (
            member is None
            or not block.members[member][0].isdigit()
            or step.reads != flowing
            or len(flowing) != 1
        ):
            return False
        flowing = step.outputs
    return len(block.body) > 1 and flowing == block.outputs and len(flowing) == 1


def walk(block: Block) -> Iterator[Block]:
    """Inner blocks first."""
    for member in block.members:
        if isinstance(member, Block):
            yield from walk(member)
    yield block
