"""Profiling chosen steps of a training, with the framework's own profiler."""

from __future__ import annotations

import atexit
import gc
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.output_folders import output_folder, writable_folder
from mindinsight.core.text import path_text, step_range
from mindinsight.core.uploads import publish, staging_folder
from mindinsight.frameworks.profiling import Profiler, Range, Wanted, framework_of

T = TypeVar("T")

VARIABLE = "MINDINSIGHT_PROFILE"
DEFAULT_STEPS = (3, 7)

_log = logging.getLogger("mindinsight")


def chosen_steps(steps: tuple[int, int] | None) -> tuple[int, int] | None:
    """The variable comes first. None is no profile."""
    text = os.environ.get(VARIABLE, "").strip().lower()
    if text in ("0", "off"):
        return None
    if text in ("1", "on"):
        steps = steps or DEFAULT_STEPS
    elif text:
        try:
            first, last = step_range(text, VARIABLE)
            return _checked((first or 1, last or 0))
        except InvalidValueError as error:
            _log.warning("%s=%s is ignored. %s", VARIABLE, text, error)
    return None if steps is None else _checked(steps)


def _checked(steps: tuple[int, int]) -> tuple[int, int]:
    is_pair = isinstance(steps, (tuple, list)) and [type(one) for one in steps] == [int, int]
    if not (is_pair and 1 <= steps[0] <= steps[1]):
        raise InvalidValueError(
            f"The steps to profile must be a first and a last, counted from 1, not {steps}."
        )
    return steps


class ProfileRecord:
    """Profiles some steps of a loop of your own, in PyTorch or MindSpore.

    >>> with ProfileRecord("runs/a", steps=(3, 7), network=model) as profile:
    ...     for batch in profile.batches(loader):
    ...         train(batch)

    A failure of the profiler is logged, and the training goes on.

    Args:
        folder: A folder, which is created if need be, or its s3:// or obs:// URL.
        steps: The first and the last, counted from 1. MINDINSIGHT_PROFILE overrides it, as `10:20`,
            `on` or `off`. With None, only that variable switches profiling on.
        network: Tells the framework, and gives PyTorch's modules their names.
        framework: `"torch"` or `"mindspore"`, if both are imported and there is no network.
        memory: Record allocations.
        shapes: Record the shapes of operators' inputs.
        stacks: Record Python's call stacks, which slows the host much.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        steps: tuple[int, int] | None = DEFAULT_STEPS,
        network: Any = None,
        *,
        framework: str | None = None,
        memory: bool = True,
        shapes: bool = True,
        stacks: bool = False,
    ) -> None:
        self.path: Path | None = None
        """The profile, once it is written."""
        self._steps = chosen_steps(steps)
        self._framework = self._steps and framework_of(network, framework)
        self._folder = writable_folder(folder) if self._steps else output_folder(folder)
        self._wanted = Wanted(self._folder, network, memory, shapes, stacks)
        self._profiler: Profiler | None = None
        self._depth = 0
        self._done, self._is_in_step, self._is_running = 0, False, False

    def __enter__(self) -> ProfileRecord:
        self._depth += 1  # `Model.fit` enters a callback again for each evaluation.
        if self._steps and self.path is None and self._depth == 1:
            self._guarded(self._prepare)
        return self

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        is_early = self._profiler and self._steps and self._done < self._steps[0]
        if self._is_running:
            self._guarded(self._stop)
        if is_early and self._steps and exception[:1] in ((), (None,)):
            _log.warning(
                "No whole step was profiled: it begins at step %d, and the training ended after "
                "%d. Steps are counted by batches() or step().",
                self._steps[0],
                self._done,
            )
        self._profiler = None

    def batches(self, loader: Iterable[T]) -> Iterator[T]:
        """Yields a loader's batches. Each begins a step, and the wait for it is marked."""
        self.wait_for_input()  # Starting a loader's workers is part of the wait.
        for batch in loader:
            self.got_input()
            yield batch
            self._end_step()
            self.wait_for_input()
        self.got_input()

    def step(self) -> None:
        """Call it at the end of each step, where `batches` is not used."""
        self._end_step()
        self._begin_step()

    def wait_for_input(self) -> None:
        self._begin_step()
        self._mark("input", is_begin=True)

    def got_input(self) -> None:
        self._mark("input", is_begin=False)

    def _prepare(self) -> None:
        self._wanted = self._wanted._replace(folder=staging_folder(self._folder))
        self._wanted.folder.mkdir(parents=True, exist_ok=True)
        if self._framework == "torch":
            from mindinsight.frameworks.torch_profiler import TorchProfiler

            self._profiler = TorchProfiler(self._wanted)
        else:
            from mindinsight.frameworks.mindspore_profiler import MindSporeProfiler

            self._profiler = MindSporeProfiler(self._wanted)
        self._begin_step()

    def _begin_step(self) -> None:
        if self._profiler and self._steps and not self._is_in_step:
            if self._done + 1 == self._steps[0]:
                self._guarded(self._start)
            self._is_in_step = True
            self._mark("step", is_begin=True)

    def _end_step(self) -> None:
        self._mark("step", is_begin=False)
        self._done, self._is_in_step = self._done + 1, False
        if self._is_running and self._steps and self._done >= self._steps[1]:
            self._guarded(self._stop)

    def _mark(self, sort: Range, is_begin: bool) -> None:
        if self._is_running and self._profiler and is_begin:
            self._profiler.begin(sort, self._done + 1)
        elif self._is_running and self._profiler:
            self._profiler.end(sort)

    def _note_collection(self, phase: str, facts: dict[str, int]) -> None:
        if facts["generation"]:  # The youngest generation takes microseconds, very often.
            self._mark("garbage", is_begin=phase == "start")

    def _start(self) -> None:
        assert self._profiler
        self._profiler.start()
        self._is_running = True
        gc.callbacks.append(self._note_collection)

    def _stop(self) -> None:
        assert self._profiler
        gc.callbacks.remove(self._note_collection)
        profiler, self._profiler, self._is_running = self._profiler, None, False
        self.path = publish(profiler.stop(), self._wanted.folder, self._folder)

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:  # noqa: BLE001 - no profile is worth a training
            _log.warning("Profiling into %s failed: %s", path_text(self._folder), reason(error))
            self._profiler = None


def annotate_nvtx(network: Any = None) -> bool:
    """Name PyTorch's operators, modules and steps for Nsight Systems, until the process ends.

    A step ends with each step of the first optimizer. Returns False, and warns, without CUDA.
    """
    from mindinsight.frameworks.torch_profiler import emit_nvtx

    if end := emit_nvtx(network):
        atexit.register(end)
    else:
        _log.warning("There are no NVTX annotations, since PyTorch has no CUDA device here.")
    return end is not None
