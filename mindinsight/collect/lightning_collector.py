"""LightningCollector: a callback for Lightning's `Trainer`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from mindinsight.collect import options
from mindinsight.collect.journal import Journal
from mindinsight.collect.torch_training import NetworkNotes
from mindinsight.collect.writer import SummaryWriter
from mindinsight.frameworks import lightning


class _Listener(lightning.Logger):  # type: ignore[misc]
    """Only a logger hears what `self.log` says, with its step, and each value once.

    It answers for the trainer's own first logger, so folders and the progress bar stay the same.
    """

    def __init__(self, trainer: Any, journal: Journal | None) -> None:
        super().__init__()
        self._journal = journal
        self._version = trainer.logger.version if trainer.logger else None
        self._root: str = trainer.default_root_dir

    @property
    def name(self) -> str:
        return ""

    @property
    def version(self) -> Any:
        return self._version

    @property
    def save_dir(self) -> str:
        return self._root

    @cached_property
    def experiment(self) -> Any:
        """What a module's own `self.logger.experiment.add_image(…)` writes to."""
        return SummaryWriter(self._journal.folder) if self._journal else lightning.no_experiment()

    def close(self) -> None:
        if "experiment" in vars(self):
            self.experiment.close()

    def log_metrics(self, metrics: Mapping[str, Any], step: int | None = None) -> None:
        if self._journal:
            for tag, value in metrics.items():
                self._journal.add("scalar", tag, value, step)

    def log_hyperparams(self, params: Any, *args: Any, **kwargs: Any) -> None:
        if self._journal:
            self._journal.add("config", "hparams", params)


class LightningCollector(lightning.Callback):  # type: ignore[misc]
    """Records the loss, the learning rates, all that is logged, hyper-parameters and the graph.

    >>> Trainer(callbacks=[LightningCollector("runs/a")]).fit(module, loader)

    The trainer's `log_every_n_steps` says how often. Only the first process of a job records.

    Args:
        summary_dir: The run's folder, or its s3:// or obs:// URL. It is created if need be.
        collect_graph: Trace the module's first call.
        histogram_regular: A pattern for the parameters that get a histogram with each loss.
    """

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        *,
        collect_graph: bool = True,
        histogram_regular: str | None = None,
    ) -> None:
        super().__init__()
        self._folder = options.destination(summary_dir, None, None).folder
        self._network = NetworkNotes(collect_graph, histogram_regular)
        # These two exist only while the trainer runs: before that, it may pickle its callbacks.
        self._listener: _Listener | None = None
        self._journal: Journal | None = None
        self._step = 0
        self._rates: list[Any] = []
        self._losses: list[Any] = []
        """Of the batches that the step has accumulated so far."""

    def on_fit_start(self, trainer: Any, pl_module: Any) -> None:
        """Not in `setup`, in which a checkpoint's folder is named after the loggers."""
        if self._listener is None:
            self._journal = Journal(self._folder) if trainer.is_global_zero else None
            self._listener = _Listener(trainer, self._journal)
            trainer.loggers = [*trainer.loggers, self._listener]

    on_validation_start = on_test_start = on_fit_start

    def on_train_start(self, trainer: Any, pl_module: Any) -> None:
        if self._journal:
            self._network.begin(self._journal, pl_module)

    def on_train_batch_start(
        self, trainer: Any, pl_module: Any, batch: Any, batch_idx: int
    ) -> None:
        if self._journal:
            self._step = trainer.global_step
            with self._journal.attempting("the learning rates"):
                self._rates = lightning.learning_rates(trainer)
            self._network.begin_step(self._journal)

    def on_train_batch_end(
        self, trainer: Any, pl_module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        if (journal := self._journal) is None:
            return
        self._network.end_step(journal)
        with journal.attempting("the loss"):
            if (loss := lightning.loss_of(trainer, outputs)) is not None:
                self._losses.append(loss)
        if trainer.global_step == self._step:
            return
        losses, self._losses = self._losses, []
        if not self._is_due(trainer):
            return
        if losses:
            with journal.attempting("the loss"):
                journal.add("scalar", "loss/auto", sum(losses) / len(losses), self._step)
        for number, rate in enumerate(self._rates):
            name = f"learning_rate_{number}" if number else "learning_rate"
            journal.add("scalar", f"{name}/auto", rate, self._step)
        self._network.add_histograms(journal, pl_module, self._step)

    def on_exception(self, trainer: Any, pl_module: Any, exception: BaseException) -> None:
        self._end(trainer)

    def teardown(self, trainer: Any, pl_module: Any, stage: str) -> None:
        self._end(trainer)

    def _is_due(self, trainer: Any) -> bool:
        """The first step, and each at which the trainer logs."""
        before, after, every = self._step, trainer.global_step, trainer.log_every_n_steps
        return bool(every and (not before or after // every > before // every))

    def _end(self, trainer: Any) -> None:
        trainer.loggers = [logger for logger in trainer.loggers if logger is not self._listener]
        if self._listener:
            self._listener.close()
        if self._journal:
            self._network.end(self._journal)
            self._journal.finish()
        self._listener = self._journal = None
        self._losses = []
