"""SummaryCollector: one MindSpore callback that records a whole training."""

from __future__ import annotations

import logging
import os
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from mindinsight.collect import lineage, options
from mindinsight.collect.callback import Callback
from mindinsight.collect.graphs import NetworkGraph
from mindinsight.collect.landscape_plan import WeightKeeper
from mindinsight.collect.passed_losses import PassedLosses, mean_of
from mindinsight.collect.profile_collector import ProfileCollector
from mindinsight.collect.recorder import Recorder
from mindinsight.collect.schedule import Schedule, step_offset
from mindinsight.collect.values import prepared
from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.secrets import masked
from mindinsight.core.text import listed
from mindinsight.formats import lineage_encoding
from mindinsight.frameworks import mindspore
from mindinsight.frameworks.arrays import snapshot
from mindinsight.optimizer.hyper_config import VARIABLE, HyperConfig

_log = logging.getLogger("mindinsight")

_DEFAULT_HISTOGRAMS = 5
_LOSS = "loss/auto"


class SummaryCollector(Callback):  # type: ignore[misc]
    """Records a training into `summary_dir`. It takes the arguments of MindSpore's own.

    >>> model.train(5, data, callbacks=[SummaryCollector("runs/a")])

    With MINDINSIGHT_PROFILE set, it also profiles those steps as a `ProfileCollector` does.

    Args:
        summary_dir: The run's folder, or its s3:// or obs:// URL. It is created if need be.
        collect_freq: Record the first step and every `collect_freq`-th, and the loss also where it
            stops being finite. When the dataset is sunk to the device, it counts epochs.
        num_process: Ignored: one process does the writing.
        collect_specified_data: Switches for what is recorded: `collect_metric`,
            `collect_graph`, `collect_train_lineage`, `collect_eval_lineage`,
            `collect_input_data`, `collect_dataset_graph`, `collect_origin` and
            `collect_hardware` (off unless set); `histogram_regular`, a pattern for the
            parameters that get histograms (None: the first five); and `collect_landscape`, whose
            `intervals` name the steps or epochs at which the weights are kept.
        keep_default_action: Whether what `collect_specified_data` leaves out is recorded.
        custom_lineage_data: Your own hyper-parameters, each a number or text.
        collect_tensor_freq: Like `collect_freq`, for TensorSummary. None: about 20 in all.
        max_file_size: Bytes that a file may hold. What no longer fits is counted as lost.
        export_options: `{"tensor_format": "npy"}` also saves each tensor as a `.npy` file.
    """

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        collect_freq: int = 10,
        num_process: int = 32,
        collect_specified_data: Mapping[str, Any] | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: Mapping[str, str | float] | None = None,
        collect_tensor_freq: int | None = None,
        max_file_size: int | None = None,
        export_options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._frequency = options.positive("collect_freq", collect_freq)
        # Older releases of MindSpore have other arguments in this place, which must not get lost.
        options.positive("num_process", num_process)
        if collect_tensor_freq is not None:
            options.positive("collect_tensor_freq", collect_tensor_freq)
        self._tensor_frequency = collect_tensor_freq
        self._selection = options.selection(collect_specified_data, keep_default_action)
        self._values: dict[tuple[str, str], Any] = {}
        self._failed: set[str] = set()
        if custom_lineage_data is not None:
            options.checked("custom_lineage_data", custom_lineage_data, Mapping)
        tuned = self._attempt("the tuned parameters", _tuned_parameters)
        if custom := {**(tuned or {}), **(custom_lineage_data or {})}:
            self._add("custom_lineage_data", "custom_lineage_data", custom)
        wanted = (bool(self._selection.get(f"collect_{name}")) for name in ("origin", "hardware"))
        where = options.destination(summary_dir, max_file_size, export_options)
        landscape = self._selection.get("collect_landscape")
        self._keeper = WeightKeeper(where.folder, landscape) if landscape else None
        self._recorder = Recorder(where, options.Extras(*wanted))
        self._step = 0
        self._passed = PassedLosses()
        self._graph: NetworkGraph | None = None
        self._recorded_graph = b""
        self._profile = ProfileCollector(summary_dir, steps=None)

    @property
    def lost(self) -> int:
        """How many records could not be written, or were in a file that vanished."""
        return self._recorder.lost

    def __enter__(self) -> SummaryCollector:
        self._profile.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._profile.__exit__(*exception)
        if self._graph:
            self._graph.cancel()
        self._attempt("the loss", self._submit_onsets)
        self._recorder.finish()

    def on_train_begin(self, run_context: Any) -> None:
        state = run_context.original_args()
        if sum(type(other).__name__ == "SummaryCollector" for other in state.list_callback) > 1:
            raise InvalidValueError("A training takes one SummaryCollector, but got several.")
        self._is_sunk = bool(state.dataset_sink_mode)
        self._is_on_host = mindspore.runs_on_cpu()
        total = state.epoch_num * (1 if self._is_sunk else state.batch_num)
        self._schedule = Schedule(self._frequency, self._tensor_frequency, total)
        self._tick = 0
        self._offset: int | None = None
        self._optimizer = mindspore.find_optimizer(state)
        self._read_rates: Callable[[], list[float]] | None = None
        self._peak_rate: float | None = None
        self._first_epoch = 1
        self._emitted: dict[tuple[str, str], Any] = {}
        self._try("collect_graph", self._watch_network, state)

    def on_train_epoch_begin(self, run_context: Any) -> None:
        self._profile.on_train_epoch_begin(run_context)

    def on_train_step_begin(self, run_context: Any) -> None:
        self._profile.on_train_step_begin(run_context)
        mindspore.take_operator_values()  # What an evaluation emitted is not this step's.

    def on_train_step_end(self, run_context: Any) -> None:
        state = run_context.original_args()
        is_first = self._offset is None
        if self._offset is None:
            self._offset = step_offset(
                state.cur_step_num, state.cur_epoch_num, state.batch_num, self._step
            )
        self._step = state.cur_step_num + self._offset
        self._emitted = mindspore.take_operator_values()
        if is_first:
            self._describe_training(state)
        if not self._is_sunk:
            self._collect_step(state)
        self._keep_weights("step", self._step, state)
        self._profile.on_train_step_end(run_context)

    def on_train_epoch_end(self, run_context: Any) -> None:
        self._profile.on_train_epoch_end(run_context)
        state = run_context.original_args()
        if self._is_sunk:
            self._collect_step(state)
        self._keep_weights("epoch", state.cur_epoch_num, state)
        # Model.fit withholds its evaluations from callbacks of this name, but leaves the results.
        if results := state.get("eval_results"):
            self._collect_evaluation(state, results)

    def on_train_end(self, run_context: Any) -> None:
        self._try("collect_train_lineage", self._add_train_lineage, run_context.original_args())
        self._submit()
        if self._keeper and (missing := self._keeper.missing):
            _log.warning("collect_landscape has no weights of %s.", listed(missing))

    def on_eval_step_end(self, run_context: Any) -> None:
        mindspore.take_operator_values()

    def on_eval_end(self, run_context: Any) -> None:
        state = run_context.original_args()
        if not state.get("eval_results"):
            self._collect_evaluation(state, state.metrics)

    def _describe_training(self, state: Any) -> None:
        self._first_epoch = state.cur_epoch_num
        self._try("collect_graph", self._add_graph, state)
        self._try("collect_dataset_graph", self._add_pipeline, state)
        self._attempt("the learning rate", self._find_rates)
        # Recorded now and again at the end, so a training that crashes or still runs has them.
        self._try("collect_train_lineage", self._add_train_lineage, state)
        self._submit()

    def _collect_step(self, state: Any) -> None:
        self._tick += 1
        is_due = self._schedule.is_due(self._tick)
        if not is_due and self._selection.get("collect_metric"):
            self._passed.hold(self._step, time.time(), _first(state.net_outputs))
        if is_due or self._passed.is_full or self._is_on_host:
            self._attempt("the loss", self._submit_onsets)
        if is_due:
            self._try("collect_metric", self._add_metrics, state)
            if not self._is_sunk:  # A sunk batch never reaches the host.
                self._try("collect_input_data", self._add_input, state)
            if "histogram_regular" in self._selection:
                self._attempt("parameter histograms", self._add_histograms, state)
        for (plugin, name), tensor in self._emitted.items():
            if self._schedule.is_tensor_due(self._tick) if plugin == "tensor" else is_due:
                self._attempt(f"the {plugin} {name!r}", self._add, plugin, name, tensor)
        self._submit()

    def _collect_evaluation(self, state: Any, results: Mapping[str, Any]) -> None:
        if self._selection.get("collect_metric"):
            for name, value in results.items():
                self._attempt(f"the metric {name!r}", self._add_result, name, value)
        self._try("collect_eval_lineage", self._add_evaluation_lineage, state)
        self._submit()

    def _keep_weights(self, unit: str, number: int, state: Any) -> None:
        if self._keeper:
            self._attempt("the weights for a landscape", self._keeper.passed, unit, number, state)

    def _find_rates(self) -> None:
        if self._optimizer is not None:
            read = mindspore.learning_rate_reader(self._optimizer)
            self._peak_rate, self._read_rates = read()[0], read

    def _submit_onsets(self) -> None:
        for step, wall_time, loss in self._passed.onsets():
            values = {("scalar", _LOSS): prepared("scalar", _LOSS, loss)}
            self._recorder.submit(step, values, wall_time)

    def _add_loss(self, state: Any) -> None:
        self._passed.note(loss := _loss(state))
        self._add("scalar", _LOSS, loss)

    def _add_metrics(self, state: Any) -> None:
        self._attempt("the loss", self._add_loss, state)
        for group, rate in enumerate(self._read_rates() if self._read_rates else []):
            self._add("scalar", f"learning_rate{f'_{group}' if group else ''}/auto", rate)
            if group == 0:
                self._peak_rate = max(rate, self._peak_rate or 0)

    def _add_input(self, state: Any) -> None:
        batch = _first(state.train_dataset_element)
        shape: tuple[int, ...] = getattr(batch, "shape", ())
        if len(shape) == 4 and (shape[1] in (1, 3) or shape[3] in (1, 3)):
            self._add("image", "input_data/auto", batch)

    def _add_histograms(self, state: Any) -> None:
        pattern = self._selection["histogram_regular"]
        trained = getattr(self._optimizer, "parameters", None) or state.network.trainable_params()
        if pattern is None:
            chosen = list(trained)[:_DEFAULT_HISTOGRAMS]
        else:
            chosen = [parameter for parameter in trained if re.match(pattern, parameter.name)]
        if not chosen:
            raise InvalidValueError(f"no parameter's name matches {pattern!r}")
        for parameter in chosen:
            self._add("histogram", f"{parameter.name}/auto", parameter)

    def _add_result(self, name: str, value: Any) -> None:
        values, tag = snapshot(value).values, f"eval/{name.removeprefix('eval_')}"
        self._add("scalar" if values.size == 1 else "tensor", tag, values)

    def _watch_network(self, state: Any) -> None:
        self._graph = NetworkGraph(mindspore.called_network(state))

    def _add_graph(self, state: Any) -> None:
        if self._graph:
            self._graph.cancel()
            graph = mindspore.compiled_graph(state.train_network) or self._graph.take()
            if graph != self._recorded_graph:
                self._add("graph", "graph", graph)
                self._recorded_graph = graph

    def _add_pipeline(self, state: Any) -> None:
        stages = masked(mindspore.dataset_pipeline(state.train_dataset))
        self._add("dataset_graph", "pipeline", lineage_encoding.pipeline(stages))

    def _add_train_lineage(self, state: Any) -> None:
        loss = self._attempt("the loss", _loss, state)
        epochs = self._first_epoch - 1 + state.epoch_num
        described = lineage.train_lineage(state, epochs, self._peak_rate, loss)
        self._add("train_lineage", "train", described)

    def _add_evaluation_lineage(self, state: Any) -> None:
        self._add("eval_lineage", "evaluation", lineage.evaluation_lineage(state))

    def _add(self, plugin: str, name: str, value: Any) -> None:
        self._values[plugin, name] = prepared(plugin, name, value)

    def _submit(self) -> None:
        if self._values:
            values, self._values = self._values, {}
            self._recorder.submit(self._step, values)

    def _try(self, switch: str, collect: Callable[[Any], None], state: Any) -> None:
        if self._selection.get(switch):
            self._attempt(f"what {switch} asks for", collect, state)

    def _attempt(self, what: str, collect: Callable[..., Any], *arguments: Any) -> Any:
        """One part that fails is reported once. The training and the other parts go on."""
        try:
            return collect(*arguments)
        except Exception as error:  # noqa: BLE001 - MindSpore raises many types
            if what not in self._failed:
                self._failed.add(what)
                _log.warning("MindInsight cannot record %s: %s", what, reason(error))
            return None


def _tuned_parameters() -> dict[str, Any]:
    return dict(HyperConfig().custom_lineage_data or {}) if VARIABLE in os.environ else {}


def _first(outputs: Any) -> Any:
    return outputs[0] if isinstance(outputs, (list, tuple)) and outputs else outputs


def _loss(state: Any) -> float:
    """The mean of the network's first output, as in MindSpore."""
    return mean_of(_first(state.net_outputs))
