"""TransformersCollector: a callback for the `Trainer` of Hugging Face's Transformers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from mindinsight.collect import options
from mindinsight.collect.journal import Journal
from mindinsight.collect.torch_training import NetworkNotes
from mindinsight.frameworks.transformers import TrainerCallback, settings_of


class TransformersCollector(TrainerCallback):  # type: ignore[misc]
    """Records all that the trainer logs, its arguments, the model's configuration and its graph.

    >>> Trainer(model, arguments, callbacks=[TransformersCollector("runs/a")])

    Only the first process of a job records. Each trial of a search gets a run below the folder.

    Args:
        summary_dir: The run's folder, or its s3:// or obs:// URL. It is created if need be.
        collect_graph: Trace the model's first call.
        histogram_regular: A pattern for the parameters that get a histogram with each logged loss.
    """

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        *,
        collect_graph: bool = True,
        histogram_regular: str | None = None,
    ) -> None:
        self._folder = options.destination(summary_dir, None, None).folder
        self._network = NetworkNotes(collect_graph, histogram_regular)
        self._journal: Journal | None = None
        self._trials = 0
        self._is_training = self._has_trained = False

    def on_train_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if not state.is_world_process_zero:
            return
        if self._has_trained or state.is_hyper_param_search:
            # In a file of its own, a training can be told from the last, or resume it. One that
            # was pruned or interrupted has had no end.
            self._end()
            self._journal = None
        self._has_trained = True
        if state.is_hyper_param_search:
            self._trials += 1
            self._journal = Journal(self._folder / (state.trial_name or f"trial-{self._trials}"))
        journal, self._is_training = self._opened(), True
        with journal.attempting("the trainer's arguments"):
            journal.add("config", "arguments", settings_of(args, given["model"]))
        self._network.begin(journal, given["model"])

    def on_step_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if self._journal:
            self._network.begin_step(self._journal)

    def on_step_end(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if self._journal:
            self._network.end_step(self._journal)

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if self._add(state, given["logs"]) and "loss" in given["logs"]:
            self._network.add_histograms(self._opened(), given["model"], state.global_step)

    def on_predict(self, args: Any, state: Any, control: Any, metrics: Any, **given: Any) -> None:
        self._add(state, metrics)  # The trainer does not log these.

    def on_train_end(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        self._end()

    def _add(self, state: Any, values: Mapping[str, Any]) -> bool:
        if not state.is_world_process_zero:
            return False
        journal = self._opened()
        for key, value in values.items():
            plugin = "text" if isinstance(value, str) else "scalar"
            journal.add(plugin, _tag(key), value, state.global_step)
        if not self._is_training:
            journal.finish()
        return True

    def _opened(self) -> Journal:
        self._journal = self._journal or Journal(self._folder)
        return self._journal

    def _end(self) -> None:
        self._is_training = False
        if self._journal:
            self._network.end(self._journal)
            self._journal.finish()


def _tag(key: str) -> str:
    """As in the trainer's own files for TensorBoard, so that old and new runs share charts."""
    phase, _, rest = key.partition("_")
    return f"{phase}/{rest}" if phase in ("eval", "test") and rest else f"train/{key}"
