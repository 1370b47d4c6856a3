"""ProfileCollector: the MindSpore callback that profiles chosen steps."""

from __future__ import annotations

import os
from typing import Any

from mindinsight.collect.callback import Callback
from mindinsight.collect.profiling import DEFAULT_STEPS, ProfileRecord


class ProfileCollector(Callback):  # type: ignore[misc]
    """Takes the arguments of `ProfileRecord`. Put it last among the callbacks.

    >>> model.train(5, data, callbacks=[ProfileCollector("runs/a", steps=(3, 7))])

    The time from the end of one step to the beginning of the next counts as waiting for input.
    When the dataset is sunk to the device, it counts epochs.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        steps: tuple[int, int] | None = DEFAULT_STEPS,
        *,
        memory: bool = True,
        shapes: bool = True,
        stacks: bool = False,
    ) -> None:
        super().__init__()
        self._record = ProfileRecord(
            folder, steps, framework="mindspore", memory=memory, shapes=shapes, stacks=stacks
        )

    @property
    def path(self) -> os.PathLike[str] | None:
        """The profile, once it is written."""
        return self._record.path

    def __enter__(self) -> ProfileCollector:
        self._record.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._record.__exit__(*exception)

    def on_train_epoch_begin(self, run_context: Any) -> None:
        self._record.wait_for_input()

    def on_train_step_begin(self, run_context: Any) -> None:
        self._record.got_input()

    def on_train_step_end(self, run_context: Any) -> None:
        self._record.step()
        self._record.wait_for_input()

    def on_train_epoch_end(self, run_context: Any) -> None:
        self._record.got_input()
