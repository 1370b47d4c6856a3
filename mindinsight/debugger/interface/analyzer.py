"""DumpAnalyzer: a dump in a script."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import absolute
from mindinsight.core.findings import Finding
from mindinsight.core.patterns import search_all
from mindinsight.core.settings import DEBUGGER_MEMORY_MB
from mindinsight.debugger.checking import Subject
from mindinsight.debugger.conditions import Obstacle
from mindinsight.debugger.inspecting import users_of
from mindinsight.debugger.interface import reports
from mindinsight.debugger.interface.nodes import Choice, DebuggerTensor, Node, chosen, frames_of
from mindinsight.debugger.interface.watchpoints import Watchpoint, WatchpointHit
from mindinsight.debugger.library import open_dump
from mindinsight.debugger.results import Extent, NonFinite
from mindinsight.debugger.review import Review
from mindinsight.model.dump import Call

Statistics = Mapping[int, Mapping[int, list[reports.TensorStatistic]]]

_MISSING = Obstacle.NO_VALUE | Obstacle.NO_PREVIOUS_STEP


class DumpAnalyzer:
    """One dump: ours, MindSpore's or msprobe's. `mem_limit` is in MB, and None is no limit.

    >>> analyzer = DumpAnalyzer("dumps/a")
    >>> tensors = analyzer.select_tensors("conv")
    >>> hits = analyzer.check_watchpoints([Watchpoint(tensors, TensorOverflowCondition())])
    """

    def __init__(self, dump_dir: str | os.PathLike[str], mem_limit: int | None = None) -> None:
        least, most = DEBUGGER_MEMORY_MB
        if mem_limit is not None and not least <= mem_limit <= most:
            raise InvalidValueError(f"mem_limit must be from {least} to {most} MB.")
        self._dump = open_dump(dump_dir, mem_limit or most)
        self._review = Review(self._dump)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What could not be read, or had to be assumed."""
        return self._dump.diagnostics

    def findings(self) -> list[Finding]:
        """What `mindinsight debug` prints."""
        return list(self._review.findings)

    def first_non_finite(self) -> NonFinite | None:
        """The call that made the first NaN or infinity, with its line and the likely cause."""
        return self._review.first

    def extents(self) -> list[Extent]:
        """Each call's overflows, and how near it comes to the limits of float16."""
        return list(self._review.extents)

    def get_ranks(self) -> list[int]:
        return self._dump.ranks

    def get_iterations(self, ranks: Choice = None) -> list[int]:
        own = chosen(ranks)
        return sorted({step for step, rank in self._dump.keys if own is None or rank in own})

    def select_nodes(
        self,
        query_string: str,
        use_regex: bool = False,
        select_by: str = "node_name",
        ranks: Choice = None,
        case_sensitive: bool = True,
    ) -> list[Node]:
        """Those whose name holds a text. With `select_by="code_stack"`, whose source lines do."""
        if select_by not in ("node_name", "code_stack"):
            raise InvalidValueError(f"select_by is 'node_name' or 'code_stack', not {select_by!r}.")
        own = chosen(ranks)
        pairs = [pair for pair in self._calls.items() if own is None or pair[0][0] in own]
        texts = (one.name if select_by == "node_name" else "\n".join(one.lines) for _, one in pairs)
        pattern = "(?m)" if case_sensitive else "(?mi)"
        found = search_all(
            pattern + (query_string if use_regex else re.escape(query_string)), texts
        )
        return [self._node(*key) for (key, _), match in zip(pairs, found) if match]

    def select_tensors(
        self,
        query_string: str,
        use_regex: bool = False,
        select_by: str = "node_name",
        iterations: Choice = None,
        ranks: Choice = None,
        slots: Choice = None,
        case_sensitive: bool = True,
    ) -> list[DebuggerTensor]:
        """The outputs of the nodes that `select_nodes` gives, by step."""
        nodes = self.select_nodes(query_string, use_regex, select_by, ranks, case_sensitive)
        wanted, by_rank = chosen(slots), defaultdict(list)
        for node in nodes:
            by_rank[node.rank].append(node)
        return [
            tensor
            for frame in frames_of(self._dump, iterations, by_rank)
            for node in by_rank[frame.rank]
            for tensor in node._tensors(frame, "output", wanted)
        ]

    def select_tensor_statistics(
        self, iterations: Choice = None, ranks: Choice = None
    ) -> Statistics:
        """By rank, and then by step."""
        found: dict[int, dict[int, list[reports.TensorStatistic]]] = {}
        for frame in frames_of(self._dump, iterations, ranks):
            own = [
                reports.statistic_of(frame, c, *pair) for c in frame.calls for pair in c.values()
            ]
            found.setdefault(frame.rank, {})[frame.step] = own
        return found

    def summary_statistics(
        self,
        statistics: Statistics,
        overflow_value: float = 65500,
        out_path: str | os.PathLike[str] = "./",
    ) -> str:
        """Write `statistics_summary.csv` into a folder, and return its path."""
        every = (one for steps in statistics.values() for own in steps.values() for one in own)
        path = _file_in(out_path, "statistics_summary.csv")
        reports.write_summary(every, overflow_value, path)
        return str(path)

    def check_watchpoints(
        self, watchpoints: Iterable[Watchpoint], error_on_no_value: bool = False
    ) -> list[WatchpointHit]:
        """In the order of the training. What the dump lacks is passed over, unless asked for."""
        rules, hits = defaultdict(list), []
        for watchpoint in watchpoints:
            rule = watchpoint.condition._rule()
            for tensor in watchpoint.tensors:
                rules[tensor].append((watchpoint.condition, rule))
        places = {key: place for place, key in enumerate(self._calls)}
        for tensor in sorted(
            rules, key=lambda t: (t.iteration, t.rank, places.get((t.rank, t.node.name), 0))
        ):
            subject = Subject(tensor.node._dump, *tensor._found(), tensor.side)
            for condition, rule in rules[tensor]:
                hit = subject.judge(0, rule)
                if hit and (error_on_no_value or not hit.obstacle & _MISSING):
                    hits.append(WatchpointHit(tensor, condition, hit))
        return hits

    def list_affected_nodes(self, tensor: DebuggerTensor) -> list[Node]:
        """Those that take a tensor as an input."""
        if tensor.side == "input":
            return [tensor.node]
        users = users_of(self._dump.frame(tensor.iteration, tensor.rank), tensor.node.name)
        names = (
            call.name for call, value in users if value.source == (tensor.node.name, tensor.slot)
        )
        return [self._node(tensor.rank, name) for name in dict.fromkeys(names)]

    def get_input_nodes(self, node: Node) -> list[Node]:
        names = _sources(self._calls[node.rank, node.name])
        return [self._node(node.rank, name) for name in names if (node.rank, name) in self._calls]

    def get_output_nodes(self, node: Node) -> list[Node]:
        own = (pair for pair in self._calls.items() if pair[0][0] == node.rank)
        return [self._node(*key) for key, call in own if node.name in _sources(call)]

    def export_graphs(self, output_dir: str | os.PathLike[str] | None = None) -> str:
        """Write `graphs.xlsx`, with each node's inputs and lines, and return its path."""
        ranks = defaultdict(list)
        for (rank, _), call in self._calls.items():
            ranks[rank].append(call)
        reports.write_graphs(ranks, path := _file_in(output_dir or ".", "graphs.xlsx"))
        return str(path)

    @cached_property
    def _calls(self) -> dict[tuple[int, str], Call]:
        """By rank and name, each as in the first step that has it."""
        found: dict[tuple[int, str], Call] = {}
        for frame in self._dump.frames():
            for call in frame.calls:
                found.setdefault((frame.rank, call.name), call)
        return found

    def _node(self, rank: int, name: str) -> Node:
        return Node._of(self._dump, rank, self._calls[rank, name])


def _sources(call: Call) -> list[str]:
    return list(dict.fromkeys(value.source[0] for value in call.inputs if value.source))


def _file_in(folder: str | os.PathLike[str], name: str) -> Path:
    (made := absolute(folder)).mkdir(parents=True, exist_ok=True)
    return made / name
