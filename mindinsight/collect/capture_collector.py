"""CaptureCollector: the MindSpore callback that captures chosen steps."""

from __future__ import annotations

import os
from typing import Any

from mindinsight.collect.callback import Callback
from mindinsight.collect.capturing import Capture, Choices
from mindinsight.core.output_folders import local_folder


class CaptureCollector(Callback):  # type: ignore[misc]
    """Takes the arguments of `capture`, without the network.

    >>> model.train(5, data, callbacks=[CaptureCollector("dumps/a", keep_last=3)])

    In graph mode it sees only the weights and the loss. `dump_config` is for the operators there.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None, **choices: Any) -> None:
        super().__init__()
        self._folder = None if folder is None else local_folder(folder, "A dump")
        self._choices = Choices(**{**choices, "auto_step": False})
        self._capture: Capture | None = None
        self._depth = 0

    def __enter__(self) -> CaptureCollector:
        self._depth += 1  # `Model.fit` enters it again for each evaluation.
        return self

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if self._capture and not self._depth:
            capture, self._capture = self._capture, None
            capture.close()

    def on_train_step_begin(self, run_context: Any) -> None:
        if self._capture is None:
            capture = Capture(run_context.original_args().network, self._folder, self._choices)
            capture.open()
            self._capture = capture
        self._capture.begin_step()

    def on_train_step_end(self, run_context: Any) -> None:
        if self._capture:
            self._capture.end_step(run_context.original_args().net_outputs)
            if self._capture.must_end:
                run_context.request_stop()
