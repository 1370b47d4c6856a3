"""Putting a graph together from nodes that name their inputs, whatever is wrong with the names."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from mindinsight.core.errors import TooLargeError
from mindinsight.core.text import counted, decoded
from mindinsight.model.graph import ROOT, Graph, Input, Node, Origin, Role, Scope

Reference = tuple[bytes, "int | None"]
"""A value's name, and a slot of its node. None means the slot that the name itself stands for."""
Level = tuple[str, str]
"""One scope's name and class."""


def check_size(count: int, most: int) -> None:
    if count > most:
        raise TooLargeError(
            f"it has {count:,} nodes, and the limit is {most:,}. Raise it with "
            "--max-graph-node-size"
        )


def plain_level(text: str) -> Level:
    return text, ""


def cell_level(text: str) -> Level:
    """MindSpore writes `conv1-Conv2d`."""
    name, _, kind = text.rpartition("-")
    return (name, kind) if name and kind.isidentifier() else (text, "")


class GraphBuilder:
    def __init__(self, origin: Origin, level: Callable[[str], Level] = plain_level) -> None:
        self.graph = Graph(origin)
        self._level = level
        self._scopes: dict[Hashable, int] = {}
        self._values: dict[bytes, Input] = {}
        self._open: list[tuple[Node, int, Reference]] = []
        self._repeated: list[bytes] = []

    def scope(self, path: str, parent: int = ROOT) -> int:
        """The scope `a/b/c`, made if need be."""
        if (known := self._scopes.get((path, parent))) is None:
            levels = map(self._level, filter(None, path.split("/")))
            known = self._scopes[path, parent] = self.nested(levels, parent)
        return known

    def nested(self, levels: Iterable[Level], parent: int = ROOT) -> int:
        scopes = self.graph.scopes
        for name, kind in levels:
            scope = Scope(name, kind, parent)
            parent = self._scopes.setdefault(scope, len(scopes))
            if parent == len(scopes):
                scopes.append(scope)
        return parent

    def has(self, name: bytes) -> bool:
        return name in self._values

    def add(
        self, node: Node, inputs: Iterable[Reference] = (), names: Sequence[bytes] = ()
    ) -> None:
        """`names` are those of its outputs. An input is the latest value of its name so far, or
        else the last of all.
        """
        for reference in inputs:
            source = self._find(reference)
            if source is None:
                self._open.append((node, len(node.inputs), reference))
            node.inputs.append(source or Input(-1))
        for slot, name in enumerate(names):
            if name in self._values:
                self._repeated.append(name)
            if name:
                self._values[name] = Input(len(self.graph.nodes), slot)
        self.graph.nodes.append(node)

    def alias(self, other: bytes, name: bytes) -> None:
        if other and name in self._values:
            self._values.setdefault(other, self._values[name])

    def declare(self, node: Node, name: bytes) -> None:
        """Add an input, a weight or a constant that the format does not count as a node."""
        node.is_counted = False
        self.add(node, names=[name])

    def add_output(self, name: str, source: Reference) -> None:
        self.add(Node(name, "Output", Role.OUTPUT, is_counted=False), [source])

    def finish(self, may_repeat: bool = False) -> Graph:
        missing = []
        for node, place, reference in self._open:
            if not self.has(name := reference[0]):
                missing.append(name)
                self.declare(Node(decoded(name), "Missing", Role.MISSING, node.scope), name)
            node.inputs[place] = self._find(reference) or Input(len(self.graph.nodes) - 1)
        self._report(missing, "used, but not defined")
        if not may_repeat:
            self._report(self._repeated, "defined again. Each use means the latest before it")
        return self.graph

    def _find(self, reference: Reference) -> Input | None:
        name, slot = reference
        source = self._values.get(name)
        return source if source is None or slot is None else Input(source.node, slot)

    def _report(self, names: list[bytes], what: str) -> None:
        if names:
            more = f" So it is with {counted(len(names) - 1, 'more name')}." * (len(names) > 1)
            self.graph.problems.append(f"{decoded(names[0][:200])!r} is {what}.{more}")
