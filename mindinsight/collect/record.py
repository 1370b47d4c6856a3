"""SummaryRecord: recording from any framework, or from none."""

from __future__ import annotations

import atexit
import logging
import operator
import os
from collections.abc import Callable, Mapping
from typing import Any

from mindinsight.collect.graphs import NetworkGraph
from mindinsight.collect.options import Extras, checked, destination, positive
from mindinsight.collect.recorder import Recorder
from mindinsight.collect.values import prepared
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import is_remote
from mindinsight.core.text import path_text
from mindinsight.frameworks import mindspore

_log = logging.getLogger("mindinsight")


class SummaryRecord:
    """Writes values to an event file in `log_dir`. It takes the arguments of MindSpore's own.

    >>> with SummaryRecord("runs/a") as record:
    ...     record.add_value("scalar", "loss", 0.31)
    ...     record.record(step=1)

    Args:
        log_dir: The run's folder, or its s3:// or obs:// URL. It is created if need be.
        file_prefix: The start of the file's name.
        file_suffix: The end of the file's name.
        num_process: Ignored: one process does the writing.
        network: A MindSpore cell or a PyTorch module, whose graph is recorded once it has run.
        max_file_size: Bytes that a file may hold. What no longer fits is counted as lost.
        raise_exception: Raise `WriteError` when writing fails, instead of warning once.
        export_options: `{"tensor_format": "npy"}` also saves each tensor as a `.npy` file.
        collect_origin: Record the command line, seed, package versions, host and git commit.
        collect_hardware: Record the load of processors, memory, disks, network and accelerators.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str],
        file_prefix: str = "events",
        file_suffix: str = "_MS",
        num_process: int = 32,
        network: Any = None,
        max_file_size: int | None = None,
        raise_exception: bool = False,
        export_options: Mapping[str, Any] | None = None,
        *,
        collect_origin: bool = True,
        collect_hardware: bool = False,
    ) -> None:
        positive("num_process", num_process)
        where = destination(log_dir, max_file_size, export_options, file_prefix, file_suffix)
        extras = Extras(
            checked("collect_origin", collect_origin, bool),
            checked("collect_hardware", collect_hardware, bool),
        )
        self._recorder = Recorder(where, extras, checked("raise_exception", raise_exception, bool))
        self._graph = None if network is None else NetworkGraph(network)
        self._step = 0
        self._values: dict[tuple[str, str], Any] = {}
        self._replaced: set[str] = set()
        self._has_graph = self._is_closed = False
        self._is_training = True
        atexit.register(self.close)

    def __enter__(self) -> SummaryRecord:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def log_dir(self) -> str:
        """The path of the event file. The name is MindSpore's."""
        path = self._recorder.path
        return path_text(path) if is_remote(path) else str(path)

    @property
    def lost(self) -> int:
        """How many records could not be written, or were in a file that vanished."""
        return self._recorder.lost

    def set_mode(self, mode: str) -> None:
        """What MindSpore's summary operators emit is recorded in `train` mode, not in `eval`."""
        if mode not in ("train", "eval"):
            raise InvalidValueError(f"The mode must be 'train' or 'eval', not {mode!r}.")
        self._is_training = mode == "train"

    def add_value(self, plugin: str, name: str, value: Any) -> None:
        """Copy a value for the next `record`. A second one of the same name replaces the first.

        `plugin` is `scalar`, `image`, `histogram`, `tensor`, `text` or `config`, or one of
        MindSpore's for graphs, lineage and landscapes.
        """
        plugin = "landscape" if plugin == "LANDSCAPE" else plugin
        content = prepared(plugin, name, value)
        if (plugin, name) in self._values and name not in self._replaced:
            self._replaced.add(name)
            _log.warning("%r was added twice for one step. Only the last value is kept.", name)
        self._values[plugin, name] = content

    def add_graph(self, network: Any, inputs: Any, name: str = "graph") -> None:
        """Record a cell's or a module's graph now, by calling it once in evaluation mode.

        `inputs` is its argument, a tuple of them, or a mapping of keyword arguments.
        """
        if self._is_closed:
            _log.warning("The graph is not recorded: %s is closed.", self.log_dir)
            return
        graph = NetworkGraph(network)
        graph.run(inputs)
        try:
            model = graph.take()
        except InvalidValueError as error:
            raise InvalidValueError(f"Cannot record the graph {name!r}: {error}.") from None
        self._recorder.submit(self._step, {("graph", name): prepared("graph", name, model)})

    def record(
        self,
        step: int,
        train_network: Any = None,
        plugin_filter: Callable[[str], bool] | None = None,
    ) -> bool:
        """Hand the added values to the writer, with their step. Returns False after `close`."""
        step = operator.index(step)
        if not -(2**63) <= step < 2**63:
            raise InvalidValueError(f"The step {step} does not fit into 64 bits.")
        if self._is_closed:
            _log.warning("Step %d is not recorded: %s is closed.", step, self.log_dir)
            return False
        self._step = step
        if train_network is not None and not self._has_graph:
            self._follow(train_network)
        if self._graph and self._graph.is_ready:
            self._values.update(self._take_graph())
        for (plugin, name), tensor in mindspore.take_operator_values().items():
            if self._is_training:
                self.add_value(plugin, name, tensor)
        values, self._values = self._values, {}
        if plugin_filter:
            values = {key: value for key, value in values.items() if plugin_filter(key[0])}
        if values:
            self._recorder.submit(step, values)
        return True

    def flush(self) -> None:
        """Return when everything recorded so far is in the file."""
        self._recorder.flush()

    def close(self) -> None:
        """Flush, and mark the run as finished. This also happens when Python exits."""
        if self._is_closed:
            return
        self._is_closed = True
        atexit.unregister(self.close)
        if self._values:
            names = ", ".join(repr(name) for _, name in self._values)
            _log.warning("%s had no step: add_value must be followed by record(step).", names)
        if self._graph and (graph := self._take_graph()):
            self._recorder.submit(self._step, graph)
        self._recorder.finish()

    def _follow(self, network: Any) -> None:
        if self._graph is None or self._graph.network is not network:
            if self._graph:
                self._graph.cancel()
            self._graph = NetworkGraph(network)

    def _take_graph(self) -> dict[tuple[str, str], Any]:
        graph, self._graph, self._has_graph = self._graph, None, True
        try:
            return {("graph", "graph"): graph.take()} if graph else {}
        except InvalidValueError as error:
            _log.warning("MindInsight cannot record the network's graph: %s.", error)
            return {}
