"""The graph of one eager call, put together from what a framework's tracer sees."""

from __future__ import annotations

import inspect
import linecache
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from types import FrameType
from typing import Any, NamedTuple

from mindinsight.core.secrets import masked_line
from mindinsight.model.graph import (
    MAX_QUOTE_LENGTH,
    ROOT,
    Graph,
    Input,
    Node,
    Origin,
    Role,
    Scope,
    TensorType,
)

_SOURCE_LINES = 4
_MOST_ITEMS, _MOST_CHARACTERS, _MOST_DEPTH = 16, 100, 5
_SPELLED = ("str", "slice", "ellipsis", "dtype", "device", "layout", "memory_format")
_CONVERSIONS = ("astype", "cast", "Cast", "to", "type", "type_as", "float", "contiguous")
# Data that leaves as an array is taken to come back in the next tensor that is made of one.
_ESCAPES = ("numpy", "asnumpy", "array", "tolist")
_RETURNS = ("from_numpy", "tensor", "as_tensor")
_LIBRARIES = (
    "torch.",
    "mindspore.",
    "mindinsight.frameworks.",
    "mindinsight.collect.",
    "contextlib.",
)


class Contents(NamedTuple):
    """A network's modules, weights and other stored tensors, each with its dotted name."""

    modules: Iterable[tuple[str, Any]]
    weights: Iterable[tuple[str, Any]]
    buffers: Iterable[tuple[str, Any]] = ()


class _Open(NamedTuple):
    """A module's call. `path` is its dotted name, and `prefix` begins the names of its nodes."""

    scope: int
    path: str
    prefix: str


class Trace:
    """A tensor is known by its identity. None is kept alive, and none is read."""

    def __init__(self, tensor_class: type, contents: Contents) -> None:
        self._graph, self._tensor_class = Graph(Origin.TRACE), tensor_class
        self._paths = {id(module): name for name, module in contents.modules}
        self._stored = {
            id(tensor): (name, role)
            for named, role in (
                (contents.buffers, Role.CONSTANT),
                (contents.weights, Role.PARAMETER),
            )
            for name, tensor in named
        }
        self._values: dict[int, tuple[Callable[[], Any], Input]] = {}
        self._foreign: dict[int, Node] = {}
        self._open = [_Open(ROOT, "", "")]
        self._escaped: list[Input] = []
        self._uses = Counter[str]()

    def enter(self, module: Any) -> None:
        """Each call of a module gets a scope of its own."""
        (parent, outer, prefix), kind = self._open[-1], type(module).__name__
        path = self._paths.get(id(module))
        name = (path or kind).removeprefix(f"{outer}.").replace("/", "_")
        name = self._unique(prefix, name)
        self._open.append(_Open(len(self._graph.scopes), path or outer, f"{prefix}{name}/"))
        self._graph.scopes.append(Scope(name, kind, parent))

    def leave(self) -> None:
        self._open.pop()
        self._escaped.clear()

    def add_opaque(self, kind: str, given: Any, result: Any) -> None:
        """One node for a call whose insides cannot be seen, if no operator gave its result."""
        if unknown := [one for one in self.tensors(result) if not self._knows(one)]:
            self.add(kind, self.operands(given), {}, unknown, None)

    def operands(self, arguments: Any) -> list[Input]:
        """To be asked before the operator runs, since it may change them in place."""
        return [self._source_of(tensor) for tensor in self.tensors(arguments)]

    def add(
        self,
        kind: str,
        operands: list[Input],
        settings: Mapping[str, Any],
        result: Any,
        frame: FrameType | None,
    ) -> None:
        """Note an operator, if it gave any tensor. `frame` is its caller's."""
        if not (results := list(self.tensors(result))):
            self._escaped += operands if kind in _ESCAPES else []
            return
        if kind in _RETURNS and not operands:
            operands, self._escaped = self._escaped, []
        if (
            kind in _CONVERSIONS
            and operands
            and self._graph.type_of(operands[0]) == _type(results[0])
        ):
            self._values[id(results[0])] = weakref.ref(results[0]), operands[0]
            return  # It had nothing to do.
        scope, _, prefix = self._open[-1]
        attributes = {
            name: plain_setting(value)
            for name, value in settings.items()
            if value is not None and not any(True for _ in self.tensors(value))
        }
        outputs, name = tuple(map(_type, results)), prefix + self._unique(prefix, kind)
        source = source_lines(frame)
        self._append(
            Node(name, kind, Role.OPERATOR, scope, outputs, attributes, source, operands), results
        )

    def finish(self, function: Any, args: Any, kwargs: Mapping[str, Any], result: Any) -> Graph:
        """`function` is the network's own, whose arguments give the inputs their names."""
        results = self.operands(result)
        for name, value in {**named_arguments(function, args), **kwargs}.items():
            for tensor in self.tensors(value):
                if node := self._foreign.pop(id(tensor), None):
                    node.name, node.role = self._unique(":", name), Role.INPUT
        self._graph.nodes += [Node("", "", Role.OUTPUT, inputs=[source]) for source in results]
        return self._graph

    def tensors(self, value: Any) -> Iterator[Any]:
        return tensors_in(value, self._tensor_class)

    def _knows(self, tensor: Any) -> bool:
        known = self._values.get(id(tensor))
        return known is not None and known[0]() is tensor

    def _source_of(self, tensor: Any) -> Input:
        if self._escaped and not self._knows(tensor) and id(tensor) not in self._stored:
            self.add("tensor", [], {}, tensor, None)
        if not self._knows(tensor):
            name, role = self._stored.get(id(tensor), ("constant", Role.CONSTANT))
            # A number would be taken for an operator's.
            name = self._unique(":", f"_{name}" if name.isdigit() else name)
            self._append(node := Node(name, "", role, outputs=(_type(tensor),)), [tensor])
            if id(tensor) not in self._stored:
                self._foreign[id(tensor)] = node
        return self._values[id(tensor)][1]

    def _append(self, node: Node, results: Iterable[Any]) -> None:
        for slot, tensor in enumerate(results):
            self._values[id(tensor)] = weakref.ref(tensor), Input(len(self._graph.nodes), slot)
        self._graph.nodes.append(node)

    def _unique(self, prefix: str, name: str) -> str:
        self._uses[prefix + name] += 1
        count = self._uses[prefix + name]
        return name if count == 1 else f"{name} ({count})"


def tensors_in(value: Any, tensor_class: type, depth: int = _MOST_DEPTH) -> Iterator[Any]:
    if isinstance(value, tensor_class):
        yield value
    elif depth and isinstance(value, (list, tuple, Mapping)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(item, tensor_class, depth - 1)


def named_arguments(function: Any, args: Iterable[Any]) -> dict[str, Any]:
    """Positional arguments by the names of their parameters, as far as those are known."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [one.name for one in parameters if one.kind < one.VAR_POSITIONAL]
    return {names[i] if i < len(names) else f"argument {i}": arg for i, arg in enumerate(args)}


def _type(tensor: Any) -> TensorType:
    shape = tuple(size if type(size) is int else None for size in tensor.shape)
    return TensorType(str(tensor.dtype).rpartition(".")[2].lower(), shape)


def plain_setting(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [plain_setting(item) for item in value[:_MOST_ITEMS]] + ["…"] * (
            len(value) > _MOST_ITEMS
        )
    if value is None or isinstance(value, (int, float)):
        return value
    # Asking any other object for its text would run its code.
    kind = type(value)
    is_plain = kind.__name__ in _SPELLED or kind.__module__.endswith("typing")
    return str(value)[:_MOST_CHARACTERS] if is_plain else kind.__name__


@lru_cache(1024)
def _is_library(module: str | None) -> bool:
    return f"{module}.".startswith(_LIBRARIES)


def source_lines(frame: FrameType | None) -> tuple[str, ...]:
    """The innermost lines that are the user's own."""
    lines: list[str] = []
    while frame and len(lines) < _SOURCE_LINES:
        if not _is_library(frame.f_globals.get("__name__")):
            file = frame.f_code.co_filename
            code = masked_line(linecache.getline(file, frame.f_lineno).strip())[:MAX_QUOTE_LENGTH]
            lines.append(f"{file}:{frame.f_lineno}: {code}".removesuffix(": "))
            if frame.f_code.co_name not in ("forward", "construct") and len(lines) > 1:
                break  # This one called the network.
        frame = frame.f_back
    return tuple(lines)
