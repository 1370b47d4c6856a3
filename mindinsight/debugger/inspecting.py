"""One call's neighbours, source and tensors."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.core.files import real_path
from mindinsight.core.symlinks import confined
from mindinsight.debugger.dump import Dump, call_in, value_in
from mindinsight.formats.dumps.own import read_source, read_source_copy
from mindinsight.model.dump import Call, Frame, Side, Value, parse_line
from mindinsight.model.graph import ROOT, Graph, Input, Node, Origin, Role, Scope, TensorType
from mindinsight.model.series import Array

_COMPARED, _BUCKETS, _MOST_DEPTH = 100, 48, 100


def tensor_in(frame: Frame, name: str, side: Side, slot: int) -> Value:
    if (value := call_in(frame, name).value(side, slot)) is None:
        raise NotFoundError(f"{name} has no {side} {slot} in step {frame.step}.")
    return value


def users_of(frame: Frame, name: str) -> list[tuple[Call, Value]]:
    """The calls that take one of its outputs, each with that input."""
    pairs = ((call, value) for call in frame.calls for value in call.inputs)
    return [(call, value) for call, value in pairs if value.source and value.source[0] == name]


def source_text(
    dump: Dump, frame: Frame, file: str, allowed: Sequence[str]
) -> tuple[dict[int, str], bool]:
    """By line, and whether that is all of the file.

    It is the dump's copy, or the Python file itself if that is in an `allowed` folder and its lines
    still agree. Otherwise it has only the lines that the dump quotes. An attached training has
    shown its token, so its files may be anywhere.
    """
    lines = {text for call in frame.calls for text in call.lines}
    quoted = {one.number: one.text for one in map(parse_line, lines) if one and one.file == file}
    if not quoted:
        raise NotFoundError(f"No call of step {frame.step} comes from {file}.")
    with suppress(OSError, ValueError):
        for whole in _sources(dump, file, allowed):
            agrees = (_is_quoted(whole.get(n, ""), text) for n, text in quoted.items())
            if any(quoted.values()) and all(agrees):
                return whole, True
    return dict(sorted(quoted.items())), False


def _sources(dump: Dump, file: str, allowed: Sequence[str]) -> Iterator[dict[int, str]]:
    if dump.folder:
        yield read_source_copy(dump.folder, file)
    path = real_path(file)
    is_allowed = not dump.folder or any(path.is_relative_to(confined(folder)) for folder in allowed)
    if path.suffix == ".py" and is_allowed:
        yield read_source(path)


def _is_quoted(line: str, quote: str) -> bool:
    """A quotation may be missing, or cut short."""
    return not quote or line.strip()[:_COMPARED] == quote.strip()[:_COMPARED]


def first_non_finite_element(dump: Dump, frame: Frame, value: Value) -> list[int] | None:
    if value.stored is None or not value.figures or value.figures.is_finite:
        return None
    passed = 0
    for piece in dump.pieces(frame, value):
        if not (is_finite := np.isfinite(piece)).all():
            return list(map(int, np.unravel_index(passed + is_finite.argmin(), value.shape)))
        passed += len(piece)
    return None


def histogram(dump: Dump, frame: Frame, value: Value) -> tuple[list[float], list[int]]:
    """The edges and the counts of the finite elements. Both are empty if it has none."""
    own = value.figures
    if (
        not value.stored
        or not own
        or own.min is None
        or own.max is None
        or value.dtype.startswith("complex")
    ):
        return [], []
    if own.min == own.max or not math.isfinite(own.max - own.min):
        return [own.min, own.max], [
            value.size - own.nan - own.positive_infinity - own.negative_infinity
        ]
    counts, width = np.zeros(_BUCKETS, np.int64), own.max - own.min
    for piece in dump.pieces(frame, value):
        shares = (piece[np.isfinite(piece)].astype(np.float64) - own.min) / width
        counts += np.bincount((shares * _BUCKETS).astype(int).clip(0, _BUCKETS - 1), None, _BUCKETS)
    return np.linspace(own.min, own.max, _BUCKETS + 1).tolist(), counts.tolist()


def history(dump: Dump, rank: int, name: str, side: Side, slot: int) -> list[tuple[int, Value]]:
    found = ((frame.step, value_in(frame, name, side, slot)) for frame in dump.frames(rank))
    return [(step, value) for step, value in found if value]


def earlier_array(dump: Dump, frame: Frame, name: str, side: Side, slot: int) -> Array:
    """The same tensor in the dump's step before."""
    before = dump.before(frame)
    if before is None or (old := value_in(before, name, side, slot)) is None:
        raise NotFoundError("The dump does not have this tensor in an earlier step.")
    if old.shape != (shape := tensor_in(frame, name, side, slot).shape):
        raise NotFoundError(
            f"Its shape was {list(old.shape)} in step {before.step}, and is {list(shape)}."
        )
    return dump.array(before, old)


def graph_of(frame: Frame, is_eager: bool) -> Graph:
    """A node has its call's place. A module has no edges if calls inside it are known."""
    graph, places = Graph(Origin.TRACE), {call.name: at for at, call in enumerate(frame.calls)}
    inner = (call for call in frame.calls if call.phase in ("forward", "backward"))
    holders = {call.scope.rpartition("/")[0] if call.is_module else call.scope for call in inner}
    scopes = _Scopes(graph)
    for call in frame.calls:
        is_holder = call.is_module and call.scope in holders
        sources = [value.source for value in call.inputs if value.source and not is_holder]
        role = (
            Role.PARAMETER
            if call.phase == "weight"
            else Role.CONSTANT
            if is_holder
            else Role.OPERATOR
        )
        path = call.scope.rpartition("/")[0] if call.is_module and not is_holder else call.scope
        scope = scopes.entered(path, is_eager and call.phase in ("forward", "backward"))
        outputs = tuple(TensorType(value.dtype, value.shape) for value in call.outputs)
        inputs = [Input(places[name], slot) for name, slot in sources if name in places]
        graph.nodes.append(Node(call.name, call.type, role, scope, outputs, {}, call.lines, inputs))
    return graph


class _Scopes:
    """A module that is called twice gets two boxes, or the data would seem to flow in a circle."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._numbers = graph, dict[tuple[int, str], int]()
        self._open, self._left = set[int](), set[int]()

    def entered(self, path: str, is_in_order: bool) -> int:
        passed = [ROOT]
        for part in path.split("/")[:_MOST_DEPTH] if path else ():
            number = self._numbers.get(key := (passed[-1], part))
            if number is None or (is_in_order and number in self._left):
                number = self._numbers[key] = len(self._graph.scopes)
                self._graph.scopes.append(Scope(part, "", passed[-1]))
            passed.append(number)
        if is_in_order:
            self._left |= self._open - set(passed)
            self._open = set(passed)
        return passed[-1]
