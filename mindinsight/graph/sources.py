"""The graphs that a run or a path holds, and opening one of them."""

from __future__ import annotations

import os
import re
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mindinsight.core.diagnostics import Diagnostic, possible_causes
from mindinsight.core.errors import FormatError, NotFoundError, TooLargeError, reason
from mindinsight.core.files import absolute, is_file, is_remote
from mindinsight.core.garbage import collector_paused
from mindinsight.core.settings import MOST_GRAPH_NODES, folder_path, workspace_path
from mindinsight.core.text import natural_order, path_text, suggestion
from mindinsight.formats.event_names import STRATEGY, Dialect, parse_name
from mindinsight.formats.graphs.builder import check_size
from mindinsight.formats.graphs.reading import read_file, read_record
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.parallel import connect_stages, stage_of
from mindinsight.model.graph import Graph, Model, Origin, joined
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run
from mindinsight.store.store import lone_file, unloaded_store

_NUMBERED = re.compile(r"(ms_output.*_)\d+\.pb")
_SECONDARY = ("meta graph", "keras")
_MOST_STAGES = 64
_KEPT_GRAPHS, _KEPT_NODES = 8, 500_000


class Source(NamedTuple):
    """`read` takes the most nodes allowed. `state` changes whenever what it reads does."""

    file: str
    state: Hashable
    read: Callable[[int], Model]
    diagnostics: Sequence[Diagnostic] = ()
    """Those of a recorded graph's run: what was skipped there may have been a later graph."""


def run_sources(run: Run) -> dict[str, Source]:
    """By name. The first is the one to show unless another is asked for."""
    recorded, secondary = dict[str, Source](), dict[str, Source]()
    for tag in run.tags(Kind.GRAPH):
        key = SeriesKey(Kind.GRAPH, tag)
        times = run.remembered((run_sources, key), partial(_times, run, key))
        for place in reversed(range(len(times))):
            source = Source(
                path_text(run.path),
                (key, place, times[place]),
                partial(_record, run, key, place),
                run.snapshot.diagnostics,
            )
            name = f"{tag} ({place + 1})" if place else tag
            (secondary if tag in _SECONDARY else recorded)[name] = source
    files = {
        path_text(name): Source(
            path_text(run.path / name), file, partial(read_file, run.path / name)
        )
        for name, file in sorted(run.models.items(), key=lambda item: natural_order(item[0]))
    }
    return {**recorded, **_wholes(path_text(run.path), files), **files, **secondary}


def path_sources(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None
) -> dict[str, Source]:
    """Of a model file, an event file, or all runs below a folder. There is at least one."""
    real = folder_path(path)
    if os.path.isdir(real) or (is_remote(real) and not is_file(real)):
        store = unloaded_store(real, workspace)
        store.load()
        runs, diagnostics = store.sorted_runs(), store.all_diagnostics()
    elif not is_file(real):
        raise NotFoundError(
            f"{path_text(real)} {'is no file' if os.path.exists(real) else 'does not exist'}."
        )
    elif (name := parse_name(real.name)) and name.dialect in (
        Dialect.MINDSPORE,
        Dialect.TENSORBOARD,
    ):
        runs = [lone_file(real, name, workspace_path(workspace))]
        diagnostics = runs[0].snapshot.diagnostics
    else:
        # A link's own ending counts.
        given = real if is_remote(real) else absolute(path)
        return {path_text(given.name): Source(path_text(given), None, partial(read_file, given))}
    sources = {
        name if run.name == "." else f"{run.name}/{name}": source
        for run in sorted(runs, key=lambda run: run.name != ".")
        for name, source in run_sources(run).items()
    }
    if not sources:
        raise NotFoundError(
            f"There is no graph in {path_text(real)}. Graphs are in event files, and in files "
            f"named *.onnx, *.mindir or *.pb.{possible_causes(diagnostics)}"
        )
    return sources


@collector_paused()
def opened(
    sources: Mapping[str, Source],
    name: str | None = None,
    function: str | None = None,
    most_nodes: int = MOST_GRAPH_NODES,
) -> Analysis:
    """By default the first graph, and of that the function which does its work."""
    name, source = _chosen(sources, name)
    try:
        model = source.read(most_nodes)
        function = model.default if function is None else function
        if function not in model.parts:
            hint = suggestion(function, model.parts)
            raise NotFoundError(f"There is no function {function!r} in {name}.{hint}")
        analysis = Analysis(source.file, name, model, function, source.diagnostics)
        if not any(node.is_counted or node.inputs for node in analysis.graph.nodes):
            raise FormatError("it holds no node")
    except (OSError, FormatError, TooLargeError) as error:
        place = source.file if source.file.endswith(name) else f"{name} in {source.file}"
        kind = TooLargeError if isinstance(error, TooLargeError) else FormatError
        raise kind(f"{place} cannot be shown: {reason(error)}.") from None
    return analysis


class Library:
    """The graphs that a server opened last. One is opened at a time, since each may be large."""

    def __init__(self, most_nodes: int) -> None:
        self._most_nodes = most_nodes
        self._kept: OrderedDict[Hashable, Analysis] = OrderedDict()
        self._lock, self._opening = threading.Lock(), threading.Lock()

    def open(self, run: Run, name: str | None = None, function: str | None = None) -> Analysis:
        sources = run_sources(run)
        name, source = _chosen(sources, name)
        key = source.file, source.state, function
        if analysis := self._known(key):
            return analysis
        with self._opening:
            analysis = self._known(key) or opened(sources, name, function, self._most_nodes)
            with self._lock:
                self._kept[key] = analysis
                # The last two stay whatever their size, so that they can be compared.
                while len(self._kept) > _KEPT_GRAPHS or (len(self._kept) > 2 and self._is_full()):
                    self._kept.popitem(last=False)
        return analysis

    def _known(self, key: Hashable) -> Analysis | None:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def _is_full(self) -> bool:
        return sum(len(one.graph.nodes) for one in self._kept.values()) > _KEPT_NODES


def _chosen(sources: Mapping[str, Source], name: str | None) -> tuple[str, Source]:
    if not sources:
        raise NotFoundError("The run has no graph.")
    name = name or next(iter(sources))
    if name not in sources:
        raise NotFoundError(f"There is no graph {name!r}.{suggestion(name, sources)}")
    return name, sources[name]


def _times(run: Run, key: SeriesKey) -> list[str]:
    return [repr(time) for time in run.history(key).written.wall_time.tolist()]


def _record(run: Run, key: SeriesKey, place: int, most_nodes: int) -> Model:
    return read_record(run.content(key, place), most_nodes)


def _wholes(folder: str, files: Mapping[str, Source]) -> dict[str, Source]:
    """MindSpore saves each graph of a model in a numbered file. Together they are one more."""
    patterns = {name: f"{found[1]}*.pb" for name in files if (found := _NUMBERED.fullmatch(name))}
    wholes = {}
    for pattern in (pattern for pattern, count in Counter(patterns.values()).items() if count > 1):
        parts = {name: files[name] for name, own in patterns.items() if own == pattern}
        state = tuple(part.state for part in parts.values())
        wholes[pattern] = Source(f"{folder}/{pattern}", state, partial(_whole, parts))
    if len(ranks := {name: files[name] for name in filter(STRATEGY.fullmatch, files)}) > 1:
        pattern, state = "parallel_strategy_*.json", tuple(part.state for part in ranks.values())
        wholes[pattern] = Source(f"{folder}/{pattern}", state, partial(_stages, ranks))
    return wholes


def _stages(ranks: Mapping[str, Source], most_nodes: int) -> Model:
    """The first rank of each stage of a pipeline. All stages have as many ranks."""
    parts, stages, count = list(ranks.values()), dict[int, Graph](), 0
    stride = max(len(parts) // _MOST_STAGES, 1)
    for part in parts[::stride]:
        graph = part.read(most_nodes).parts[""]()
        if (stage := max((stage_of(node) or 0 for node in graph.nodes), default=0)) not in stages:
            stages[stage] = graph
            check_size(count := count + sum(node.is_counted for node in graph.nodes), most_nodes)
    named = [(f"Stage {stage}", graph) for stage, graph in sorted(stages.items())]
    return Model("MindSpore parallel strategy", {"": lambda: connect_stages(joined(named))})


def _whole(parts: Mapping[str, Source], most_nodes: int) -> Model:
    graphs, count = [], 0
    for name, part in parts.items():
        try:
            graphs.append((name.removesuffix(".pb"), graph := part.read(most_nodes).parts[""]()))
        except (OSError, FormatError) as error:
            graphs.append((name, graph := Graph(Origin.MINDSPORE)))
            graph.problems.append(f"It is left out: {reason(error)}.")
        check_size(count := count + sum(node.is_counted for node in graph.nodes), most_nodes)
    return Model("MindSpore graphs", {"": partial(joined, graphs)})
