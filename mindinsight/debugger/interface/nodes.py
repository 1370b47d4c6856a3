"""A dump's calls and tensors, as a script holds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Optional, Union

import numpy as np

from mindinsight.debugger.dump import Dump, value_in
from mindinsight.model.dump import Call, Frame, Side, Value, parse_line
from mindinsight.model.series import Array

Choice = Optional[Union[int, Iterable[int]]]
"""One number, several, or None for all."""


def chosen(choice: Choice) -> frozenset[int] | None:
    if choice is None:
        return None
    return frozenset([int(choice)] if isinstance(choice, (int, Integral)) else choice)


def frames_of(dump: Dump, iterations: Choice, ranks: Choice) -> Iterator[Frame]:
    steps, own = chosen(iterations), chosen(ranks)
    for step, rank in dump.keys:
        if (steps is None or step in steps) and (own is None or rank in own):
            yield dump.frame(step, rank)


@dataclass(frozen=True)
class Node:
    """An operator, a module or a weight on one rank, over all steps."""

    name: str
    rank: int
    type: str = field(compare=False)
    root_graph_id: int = field(compare=False, repr=False)
    _lines: tuple[str, ...] = field(compare=False, repr=False)
    _dump: Dump = field(repr=False)

    @classmethod
    def _of(cls, dump: Dump, rank: int, call: Call) -> Node:
        return cls(call.name, rank, call.type, call.graph, call.lines, dump)

    @property
    def graph_name(self) -> str:
        return f"kernel_graph_{self.root_graph_id}"

    @property
    def stack(self) -> list[dict[str, Any]]:
        """The lines that made it, the innermost first."""
        keys = "file_path", "line_no", "code_line"
        return [dict(zip(keys, line)) for line in map(parse_line, self._lines) if line]

    def get_input_tensors(
        self, iterations: Choice = None, slots: Choice = None
    ) -> list[DebuggerTensor]:
        """Each as the output of the node that gave it, where the dump has that."""
        frames = frames_of(self._dump, iterations, self.rank)
        return [
            one._at_source() for frame in frames for one in self._tensors(frame, "input", slots)
        ]

    def get_output_tensors(
        self, iterations: Choice = None, slots: Choice = None
    ) -> list[DebuggerTensor]:
        frames = frames_of(self._dump, iterations, self.rank)
        return [one for frame in frames for one in self._tensors(frame, "output", slots)]

    def _tensors(self, frame: Frame, side: Side, slots: Choice) -> Iterator[DebuggerTensor]:
        call, wanted = frame.by_name.get(self.name), chosen(slots)
        for own, value in call.values() if call else ():
            if own == side and (wanted is None or value.slot in wanted):
                yield DebuggerTensor(self, value.slot, frame.step, side)


@dataclass(frozen=True)
class DebuggerTensor:
    """A tensor in one step. It is an output of `node`, unless `side` says `input`."""

    node: Node
    slot: int
    iteration: int
    side: Side = "output"

    @property
    def rank(self) -> int:
        return self.node.rank

    def value(self) -> Array | None:
        """A copy of its elements. None if the dump has only their statistics."""
        frame, _, value = self._found()
        if value.stored is None:
            return None
        array = self.node._dump.array(frame, value)
        self.node._dump.check_room(array.nbytes)
        return np.array(array)

    def _found(self) -> tuple[Frame, Call, Value]:
        """An overflow record may be all that there is of a call."""
        frame = self.node._dump.frame(self.iteration, self.rank)
        value = value_in(frame, self.node.name, self.side, self.slot)
        return frame, frame.by_name[self.node.name], value or Value(self.slot, "", ())

    def _at_source(self) -> DebuggerTensor:
        frame, _, value = self._found()
        name, slot = value.source or ("", 0)
        given = value_in(frame, name, "output", slot)
        if given is None or given.shape != value.shape:  # It was a view of that.
            return self
        node = Node._of(self.node._dump, self.rank, frame.by_name[name])
        return DebuggerTensor(node, slot, self.iteration)
