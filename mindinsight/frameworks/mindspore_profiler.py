"""MindSpore's profiler. It marks no waits, and on a CPU no steps, so we note those beside it."""

from __future__ import annotations

import logging
import os
import time
from pathlib import Path
from typing import Any

import mindspore as ms
import msgspec

from mindinsight.frameworks.profiling import Range, Wanted
from mindinsight.model.trace import MARKS_FILE, StepMarks

_log = logging.getLogger("mindinsight")

_SAMPLING_MS = 10


class _DatasetProfiler:
    """The dataset engine's own, which MindSpore starts for a GPU or an Ascend but not for a CPU."""

    def __init__(self) -> None:
        from mindspore import _c_dataengine, dataset

        self._config = dataset.config
        self._interval = self._config.get_monitor_sampling_interval()
        self._manager = _c_dataengine.GlobalContext.profiling_manager()
        self._is_working = True
        self._config.set_monitor_sampling_interval(_SAMPLING_MS)
        self.call("init")

    def call(self, method: str, *arguments: str) -> None:
        try:
            if self._is_working:
                getattr(self._manager, method)(*arguments)
        except RuntimeError as error:
            self._is_working = False
            _log.warning("The dataset pipeline is not profiled: %s", str(error).strip()[:200])

    def save(self, folder: Path) -> None:
        self.call("save", str(folder))
        self._config.set_monitor_sampling_interval(self._interval)


class MindSporeProfiler:
    def __init__(self, wanted: Wanted) -> None:
        self._folder, self._marks = wanted.folder, StepMarks()
        self._begun: dict[str, tuple[int, int, int]] = {}
        target = ms.get_context("device_target")
        self._is_modern = hasattr(ms.profiler, "profile")
        self._profile = (self._modern if self._is_modern else self._legacy)(wanted, target)
        self._datasets = _DatasetProfiler() if target == "CPU" else None

    def _modern(self, wanted: Wanted, target: str) -> Any:
        sorts = ms.profiler.ProfilerActivity
        return ms.profiler.profile(
            activities=[sorts.CPU, *{"Ascend": [sorts.NPU], "GPU": [sorts.GPU]}.get(target, [])],
            start_profile=False,
            schedule=ms.profiler.schedule(wait=0, warmup=0, active=1, repeat=1),
            profile_memory=wanted.memory,
            record_shapes=wanted.shapes,
            with_stack=wanted.stacks,
            data_process=True,
            on_trace_ready=ms.profiler.tensorboard_trace_handler(str(wanted.folder)),
        )

    def _legacy(self, wanted: Wanted, target: str) -> Any:
        options = {"profile_memory": wanted.memory} if target == "Ascend" else {}
        return ms.Profiler(output_path=str(wanted.folder), start_profile=False, **options)

    def start(self) -> None:
        self._earlier = set(self._folder.glob("*_ascend_ms"))
        self._profile.start()
        if self._datasets:
            self._datasets.call("start")

    def begin(self, sort: Range, step: int) -> None:
        self._begun[sort] = step, time.time_ns(), time.process_time_ns()

    def end(self, sort: Range) -> None:
        if sort not in self._begun:
            return
        (step, start, used), end, marks = self._begun.pop(sort), time.time_ns(), self._marks
        if sort == "step":
            marks.steps.append((step, start, end))
            marks.cpu.append(100 * (time.process_time_ns() - used) / max(end - start, 1))
        else:
            (marks.inputs if sort == "input" else marks.collections).append((start, end))

    def stop(self) -> Path:
        if self._datasets:
            self._datasets.call("stop")
        if self._is_modern:
            self._profile.step()  # To its schedule, all our steps are one.
            self._profile.stop()
        else:
            self._profile.analyse()  # It stops by itself. In 2.0, stop() fails on a CPU.
        made = set(self._folder.glob("*_ascend_ms")) - self._earlier
        own = [path for path in made if f"_{os.getpid()}_" in path.name]
        folder = max(own or made, default=self._folder / "profiler")
        folder.mkdir(exist_ok=True)
        if self._datasets:
            self._datasets.save(folder)
        self._marks.clock_offsets = [
            time.clock_gettime_ns(getattr(time, clock)) - time.time_ns()
            for clock in ("CLOCK_MONOTONIC", "CLOCK_MONOTONIC_RAW")
            if hasattr(time, clock)
        ]
        (folder / MARKS_FILE).write_bytes(msgspec.json.encode(self._marks))
        return folder
