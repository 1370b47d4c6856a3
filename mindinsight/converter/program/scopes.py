"""Which of the source's modules an operator belongs to, as far as an exporter has said."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from mindinsight.converter.program.values import Node, Value

_QUOTED = re.compile(r"'([^']*)'")
_REPEAT = re.compile(r"_\d+$")
_FRAME = re.compile(r'File "([^"]*)", line (\d+)')
_DEEPEST, _LEAST_BLOCK = 24, 4
_ACTIVATIONS = ("Clip", "Elu", "Gelu", "HardSwish", "LeakyRelu", "Relu", "Swish")


class Scopes:
    """It fills `classes` with the names of the modules' classes."""

    def __init__(self, classes: dict[tuple[str, ...], str]) -> None:
        self._classes = classes
        self._seen: set[tuple[str, ...]] = set()
        self._weights: set[str] = set()
        self._noted: set[Node] = set()

    def assign(self, node: Node, proto: Any) -> None:
        notes = {entry.key.rpartition(".")[2]: entry.value for entry in proto.metadata_props}
        if frames := _FRAME.findall(notes.get("stack_trace", "")):
            own = [frame for frame in frames if "/torch/" not in frame[0]]
            node.place = ":".join((own or frames)[-1])
        if "name_scopes" in notes:
            paths = [
                tuple(filter(None, one.split("."))) for one in _QUOTED.findall(notes["name_scopes"])
            ]
            kinds = _QUOTED.findall(notes.get("class_hierarchy", ""))
            self._classes.update(zip(paths[:-1], (kind.rpartition(".")[2] for kind in kinds)))
            self._noted.add(node)
            node.scope = paths[-2][:_DEEPEST] if len(paths) > 1 else ()
        else:
            node.scope = self._from_name(node, proto.name.split("/")[:-1])[:_DEEPEST]

    def complete(self, nodes: Sequence[Node]) -> None:
        """What an exporter's optimizer adds has no notes, and belongs with its neighbours."""
        before: tuple[str, ...] = ()
        waiting: list[Node] = []
        for node in nodes:
            if node not in self._noted:
                waiting.append(node)
                continue
            for one in waiting:
                one.scope = tuple(
                    a for a, _ in takewhile(lambda pair: eq(*pair), zip(before, node.scope))
                )
            before, waiting = node.scope, []

    def _from_name(self, node: Node, parts: list[str]) -> tuple[str, ...]:
        """`/layer1/layer1.0/relu_1/Relu` is the second call of `layer1.0.relu`."""
        weights = {one.key for one in node.inputs if one and one.is_constant and one.count > 1}
        has_new_weights = bool(weights - self._weights - {""})
        self._weights |= weights
        scope: tuple[str, ...] = ()
        for part in filter(None, parts):
            names = tuple(filter(None, part.split(".")))
            shared = next((n for n in range(len(names) - 1, 0, -1) if scope[-n:] == names[:n]), 0)
            scope += names[shared:]
            first_call = (*scope[:-1], *(_REPEAT.sub("", name) for name in scope[-1:]))
            if scope not in self._seen and first_call in self._seen and not has_new_weights:
                scope = first_call
            self._seen.add(scope)
        return scope


def find_blocks(nodes: Sequence[Node], outputs: Sequence[Value]) -> None:
    """For a model without scopes. A stretch between two bottlenecks that recurs is a block."""
    last_read = {one: place for place, node in enumerate(nodes) for one in node.inputs if one}
    last_read.update(dict.fromkeys(outputs, len(nodes)))
    stretches: list[list[Node]] = [[]]
    alive: set[Value] = set()
    for place, node in enumerate(nodes):
        stretches[-1].append(node)
        alive = {one for one in (*alive, *node.outputs) if last_read.get(one, -1) > place}
        is_followed = any(one.type in _ACTIVATIONS for one in nodes[place + 1 : place + 2])
        if len(alive) == 1 and not is_followed:
            stretches.append([])
    kinds = [tuple(node.type for node in stretch) for stretch in stretches]
    counts, row, number = Counter(kinds), 0, 0
    for kind, stretch in zip(kinds, stretches):
        if counts[kind] > 1 and len(kind) >= _LEAST_BLOCK:
            for node in stretch:
                node.scope = (f"blocks{row or ''}", str(number))
            number += 1
        elif number:
            row, number = row + 1, 0
