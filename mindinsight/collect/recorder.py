"""Handing steps from the training thread to a thread that writes them."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mindinsight.collect.options import Destination, Extras
from mindinsight.collect.origin import origin
from mindinsight.collect.output import Output, Step
from mindinsight.collect.values import size_of
from mindinsight.core.errors import reason

if TYPE_CHECKING:
    from mindinsight.collect.hardware import HardwareLog

_log = logging.getLogger("mindinsight")

_WRITE_SECONDS = 0.2
# Past this backlog the training helps with the writing: values are never dropped for speed.
_MOST_BACKLOG_BYTES = 256 << 20
_STEP_BYTES = 512
_ROOM_FOR_ORIGIN = 1 << 20


class Recorder:
    """A queue in front of an Output. A forked child gets a queue and files of its own.

    The thread is no daemon, and ends when it has nothing to do. So Python waits for it on every
    ordinary exit, even in a worker process that runs no exit handlers.
    """

    _state_lock: threading.Lock
    _is_running: bool
    _is_first: bool

    def __init__(self, destination: Destination, extras: Extras, raises: bool = False) -> None:
        self._extras = extras
        self._destination = destination
        self._raises = raises
        self._begin()
        self._raise_failure()

    @property
    def lost(self) -> int:
        return self._output.lost

    @property
    def path(self) -> Path:
        return self._output.summary.path

    def submit(
        self, step: int, values: dict[tuple[str, str], Any], wall_time: float | None = None
    ) -> None:
        """Queue prepared values. The recorder keeps the dictionary."""
        if self._process != os.getpid():
            self._begin()
        if self._is_first:
            self._is_first = False
            self._begin_extras(values)
        size = _STEP_BYTES + sum(map(size_of, values.values()))
        with self._state_lock:
            self._queue.append(Step(step, time.time() if wall_time is None else wall_time, values))
            self._backlog += size
            must_start, self._is_running = not self._is_running, True
        if must_start:
            self._start_thread()
        if self._backlog > _MOST_BACKLOG_BYTES:
            self._drain()
        self._raise_failure()

    def flush(self) -> None:
        """Return when all that was submitted is in the files."""
        if self._process == os.getpid():
            self._drain()
            self._raise_failure()

    def finish(self) -> None:
        """Flush, and mark the run as no longer live. More may be submitted afterwards."""
        if self._process == os.getpid():
            self._drain()
            with self._write_lock:
                self._output.finish()
            self._raise_failure()

    def _begin(self) -> None:
        self._process = os.getpid()
        self._output = Output(self._destination, warns=not self._raises)
        self._queue: deque[Step] = deque()
        self._backlog = 0
        self._is_running = False
        self._is_first = True
        self._hardware: HardwareLog | None = None
        self._state_lock = threading.Lock()
        self._write_lock = threading.Lock()

    def _begin_extras(self, values: dict[tuple[str, str], Any]) -> None:
        """Only at the first step has a script surely set its seed and imported its packages."""
        try:
            if self._extras.hardware:
                from mindinsight.collect.hardware import HardwareLog  # Others need no psutil.

                self._hardware = HardwareLog(self._destination.folder)
            # A file with little room is for the values that were asked for.
            if (
                self._extras.origin
                and (self._destination.max_file_size or math.inf) >= _ROOM_FOR_ORIGIN
            ):
                values["origin", "origin"] = origin()
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            _log.warning("MindInsight cannot record the origin or the hardware: %s", reason(error))

    def _start_thread(self) -> None:
        try:
            if not threading.main_thread().is_alive():
                raise RuntimeError("Python is exiting, and waits for no new thread.")
            threading.Thread(target=self._run, name="mindinsight-writer", daemon=False).start()
        except RuntimeError:
            self._is_running = False
            self._drain()

    def _run(self) -> None:
        while True:
            time.sleep(_WRITE_SECONDS)
            with self._state_lock:
                if not self._queue:
                    self._is_running = False
                    return
            self._drain()

    def _drain(self) -> None:
        with self._write_lock:
            with self._state_lock:
                steps, self._queue, self._backlog = self._queue, deque(), 0
            self._output.write(steps)
            if steps and self._hardware and (load := self._hardware.scalars(steps[-1].step)):
                self._output.write([Step(steps[-1].step, time.time(), load)])

    def _raise_failure(self) -> None:
        if self._raises and (error := self._output.error):
            self._output.error = None
            raise error
