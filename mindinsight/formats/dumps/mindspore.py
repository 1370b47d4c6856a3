"""MindSpore's dumps of graph mode: a file for each tensor, or a row of statistic.csv."""

from __future__ import annotations

import math
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mindinsight.core import symlinks
from mindinsight.core.settings import MOST_GRAPH_NODES
from mindinsight.formats.dumps.places import Place
from mindinsight.formats.graphs.reading import read_file
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_tables import Row, each_line, each_row
from mindinsight.model.dump import GRADIENTS, SOME, Call, Figures, Phase, Stored, Value, dtype_name
from mindinsight.model.graph import Graph, Input, Node, Role

_TASK = r"(?P<type>[^.]+)\.(?P<name>.+?)\.(?P<task>\d+\.\d+)\.(?P<time>\d{1,19})"
_TENSOR = re.compile(
    _TASK + r"\.(?P<side>input|output)\.(?P<slot>\d{1,9})\.\w+(?:\.(?P<dtype>\w+))?\.npy"
)
_OLD = re.compile(
    r"(?P<name>.+)_(?P<side>input|output)_(?P<slot>\d{1,9})_shape(?P<shape>(?:_\d{1,9})*)_"
    r"(?P<dtype>[A-Za-z]+\d*)_\w+\.bin"
)
_RAW = re.compile(_TASK + r"(?:\.output\.\d+\.json)?")
_SEPARATORS = re.compile(r"[/._]")
_PASSING = ("Load", "Depend", "TupleGetItem")
_STATE = re.compile(
    r"(moments?\d?|accum|stat|adam_[mv]|vhat)[._]|(global_step|learning_rate|momentum)$"
)


class _Key(NamedTuple):
    graph: int
    name: str
    task: str


class _Step:
    def __init__(self, first: Path, problems: Problems) -> None:
        self._first, self._problems = first, problems
        self.calls: dict[_Key, Call] = {}
        self.times: dict[_Key, int] = {}
        self.overflows: set[str] = set()

    def read(self, folder: Path, graph: int) -> None:
        names, long = sorted(symlinks.listdir(folder)), _LongNames()
        way = "" if folder == self._first else f"{os.path.relpath(folder, self._first)}/"
        if "mapping.csv" in names:
            each_line(folder / "mapping.csv", self._problems, long.add)
        for name in names:
            self._file(graph, long.get(name, name), Stored(way + name))
        if "statistic.csv" in names:
            each_row(
                folder / "statistic.csv",
                self._problems,
                ["Op Name"],
                lambda row: self._row(graph, row),
            )

    def _file(self, graph: int, name: str, stored: Stored) -> None:
        if found := _TENSOR.fullmatch(name):
            key = _Key(graph, found["name"], found["task"])
            value = self._value(
                key, found["type"], int(found["time"]), found["side"], int(found["slot"])
            )
            if value.stored:
                self._problems.count("tensor", "replaced by a later call's in the same step")
            value.dtype, value.stored = dtype_name(found["dtype"] or ""), stored
        elif found := _OLD.fullmatch(name):
            own = found["name"].replace("--", "/")
            kind = own.rpartition("/")[2].rpartition("-op")[0] or "Parameter"
            number = int((re.findall(r"-op(\d{1,9})$", own) or [0])[0])
            value = self._value(
                _Key(graph, own, ""), kind, number, found["side"], int(found["slot"])
            )
            value.dtype, value.stored = dtype_name(found["dtype"]), Stored(stored.file, 0)
            value.shape = tuple(map(int, found["shape"].split("_")[1:]))
        elif (found := _RAW.fullmatch(name)) and found["type"] == "Opdebug":
            self.overflows.add(found["task"])
        elif found:
            self._call(_Key(graph, found["name"], found["task"]), found["type"], int(found["time"]))
            fate = "not read, since only CANN's msaccucmp.py can convert them. Dump as npy instead"
            self._problems.count("raw file", fate, first=name[:80])
        elif not name.endswith(".csv"):
            self._problems.count("file", "skipped for a name that is no tensor's", first=name[:80])

    def _row(self, graph: int, row: Row) -> None:
        key = _Key(graph, row.text("Op Name"), f"{row.text('Task ID')}.{row.text('Stream ID')}")
        if (side := row.text("IO").lower()) not in ("input", "output"):
            raise ValueError("it is neither an input nor an output")
        figures, shape = _figures(row), re.findall(r"\d{1,12}", row.text("Shape"))
        time, slot = row.integer("Timestamp") or 0, row.integer("Slot") or 0
        value = self._value(key, row.text("Op Type"), time, side, slot)
        value.dtype, value.shape = dtype_name(row.text("Data Type")), tuple(map(int, shape))
        value.figures = figures

    def _call(self, key: _Key, kind: str, time: int) -> Call:
        name, key = key.name, key._replace(name=_SEPARATORS.sub("_", key.name))
        self.times[key] = max(self.times.get(key, 0), time)
        call = self.calls.setdefault(key, Call(name, kind, "forward", graph=key.graph))
        call.name = name if "/" in name else call.name
        return call

    def _value(self, key: _Key, kind: str, time: int, side: str, slot: int) -> Value:
        call = self._call(key, kind, time)
        values = call.inputs if side == "input" else call.outputs
        if known := next((one for one in values if one.slot == slot), None):
            return known
        values.append(value := Value(slot, "", ()))
        values.sort(key=lambda one: one.slot)
        return value


class _LongNames(dict[str, str]):
    """A name that is too long for the file system is replaced by a number."""

    def add(self, line: str) -> None:
        short, _, long = line.strip().partition(",")
        self[short] = long


def _figures(row: Row) -> Figures:
    """Newer releases count non-finite elements only if they are asked to."""

    def number(name: str) -> float | None:
        text = row.text(name).lower()
        return (
            float(text)
            if "nan" in text or "inf" in text
            else None
            if text == "null"
            else row.number(name)
        )

    def count(name: str, otherwise: bool) -> int:
        told = number(f"{name} Count")
        return SOME * otherwise if told is None else int(told)

    told = [number(f"{name} Value") for name in ("Min", "Max", "Avg", "L2Norm")]
    low, high, mean, norm = (
        one if one is not None and math.isfinite(one) else None for one in told
    )
    zeros = number("Zero Count")
    return Figures(
        count("NaN", any(one != one for one in told[:2]) or told[3] != told[3]),
        count("Positive Inf", told[1] == math.inf),
        count("Negative Inf", told[0] == -math.inf),
        None if zeros is None else int(zeros),
        low,
        high,
        mean,
        norm=norm,
    )


def read_calls(place: Place, problems: Problems) -> list[Call]:
    step, graphs = _Step(place.folder, problems), {}
    for folder in place.paths:
        number = int(folder.parent.name) if folder.parent.name.isdecimal() else 0
        with problems.reading(folder):
            step.read(folder, number)
        path = folder.parent.parent.parent / "graphs" / f"ms_output_trace_code_graph_{number}.pb"
        with problems.reading(path):
            if path.exists():
                graphs[number] = _graph(path, path.stat().st_mtime_ns)
    keys = sorted(step.calls, key=step.times.__getitem__)
    for key in keys:
        step.calls[key].has_overflow_record = key.task in step.overflows
    for number, graph in graphs.items():
        _describe({key.name: step.calls[key] for key in keys if key.graph == number}, graph)
    return [_placed(step.calls[key]) for key in keys]


@lru_cache(8)
def _graph(path: Path, state: int) -> Graph:
    return read_file(path, MOST_GRAPH_NODES).parts[""]()


def _describe(calls: dict[str, Call], graph: Graph) -> None:
    """A file's name has lost its slashes and dots. The graph has them, with lines and edges."""

    def call_of(node: Node) -> Call | None:
        return calls.get(_SEPARATORS.sub("_", node.name))

    def giver(source: Input) -> tuple[Call, int] | None:
        for _ in graph.nodes:
            if (node := graph.nodes[source.node]).type not in _PASSING or not node.inputs:
                break
            index = graph.nodes[node.inputs[-1].node].value if node.type == "TupleGetItem" else None
            source = Input(node.inputs[0].node, index if isinstance(index, int) else source.slot)
        call = call_of(graph.nodes[source.node])
        return (call, max(source.slot, 0)) if call else None

    described = [(node, call) for node in graph.nodes if (call := call_of(node))]
    for node, call in described:
        call.name, call.lines = node.name, node.source
        call.type = "Input" if node.role is Role.INPUT else call.type
    for node, call in described:
        _connect(call, {slot: one for slot, one in enumerate(map(giver, node.inputs)) if one})


def _connect(call: Call, givers: dict[int, tuple[Call, int]]) -> None:
    """Inputs that were not dumped are their givers' outputs.

    That is not so for a parameter, which is dumped after the step has changed it.
    """
    has_own = bool(call.inputs)
    for slot, (giver, place) in givers.items():
        if not has_own and giver.type != "Parameter" and (given := giver.value("output", place)):
            call.inputs.append(Value(slot, given.dtype, given.shape, given.figures, given.stored))
        if value := call.value("input", slot):
            value.source = giver.name, place


def _placed(call: Call) -> Call:
    phase: Phase = "forward"
    if call.type == "Parameter":
        is_input = re.fullmatch(r"inputs?\d*", call.name)
        phase = "forward" if is_input else "optimizer" if _STATE.match(call.name) else "weight"
        call.type = "Input" if is_input else call.type
    elif call.name.startswith(GRADIENTS):
        phase = "backward"
    elif "optimizer-" in call.name or call.type.startswith(("Apply", "Adam")):
        phase = "optimizer"
    call.phase, call.scope = phase, call.name.rpartition("/")[0]
    return call
