"""Handing a training's values to the process that writes them."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from mindinsight.collect.options import Destination, Extras
from mindinsight.collect.origin import origin
from mindinsight.collect.step_encoding import Values, messages_of
from mindinsight.collect.targets import new_target
from mindinsight.collect.values import size_of
from mindinsight.collect.writer_link import WriterLink
from mindinsight.collect.writer_protocol import Command
from mindinsight.core.errors import WriteError, reason
from mindinsight.core.files import is_remote
from mindinsight.core.text import counted, path_text
from mindinsight.formats import mindspore_encoding
from mindinsight.formats.records import frame

if TYPE_CHECKING:
    from mindinsight.collect.hardware import HardwareLog

_log = logging.getLogger("mindinsight")

_SLOW_TO_ENCODE = frozenset({"image", "histogram", "tensor", "graph", "landscape"})
_ENCODE_SECONDS = 0.2
# How many seconds each call waits for a writer that makes no progress. Uploads have time limits of
# their own.
_OPEN_PATIENCE, _FLUSH_PATIENCE, _FINISH_PATIENCE, _UPLOAD_PATIENCE = 1, 5, 30, 600
# The memory that unwritten values may take: the slow ones, and all.
_MAX_BACKLOG_BYTES, _MAX_UNWRITTEN_BYTES = 256 << 20, 1 << 30
_STEP_BYTES = 512
_ROOM_FOR_ORIGIN = 1 << 20
_HANGS = "the file system does not answer"


class Recorder:
    """Records values into one folder. A forked child gets files of its own.

    Scalars, text and other small values reach the writer process before `submit` returns, so they
    survive the training's death. Arrays and graphs are queued for a thread that encodes them.

    That thread is no daemon, and ends when all is written. So Python waits for the files on every
    ordinary exit, even in a worker process that runs no exit handlers.
    """

    def __init__(
        self,
        destination: Destination,
        extras: Extras,
        raises: bool = False,
        link: WriterLink | None = None,
    ) -> None:
        """With the `link` of another recorder, it starts no process and waits for no file."""
        self.link = link or WriterLink()
        self._destination, self._extras, self._raises = destination, extras, raises
        self._is_remote = is_remote(destination.folder)
        self._begin()
        if raises:
            self.flush()
        elif link is None and self.link.wait(_OPEN_PATIENCE):
            self._pass_on_failures()

    def _begin(self) -> None:
        self._pid = os.getpid()
        self._export_folder = None
        if self._destination.exports_tensors:
            self._export_folder = f"export_{int(time.time())}/tensor"
        self._queue: list[tuple[int, float, Values]] = []
        self._queued_bytes = 0
        self._latest_step: int | None = None  # None unless one came since the thread last looked.
        self._is_running = self._is_finished = self._has_warned = False
        self._is_first = True
        self._hardware: HardwareLog | None = None
        self._unnoted: Counter[str] = Counter()
        self._omitted = self._lost_in_log = self._seen_failures = 0
        self._error: WriteError | None = None
        # Reentrant, since a signal handler of the training may record too.
        self._state_lock, self._encode_lock = threading.RLock(), threading.RLock()
        self._channel = self.link.open(new_target(self._destination))

    @property
    def lost(self) -> int:
        return self._omitted + self._channel.report.lost

    @property
    def path(self) -> Path:
        target, name = self._channel.target, self._channel.report.summary_name
        return self._destination.folder / (name or target.stem + target.suffix)

    def submit(self, step: int, values: Values, wall_time: float | None = None) -> None:
        """Record prepared values. The recorder keeps the dictionary."""
        if self._pid != os.getpid():
            self._begin()
        if self._is_first:
            self._is_first = False
            self._begin_extras(values)
        wall_time = time.time() if wall_time is None else wall_time
        slow_values = {key: values.pop(key) for key in list(values) if key[0] in _SLOW_TO_ENCODE}
        self._is_finished = False
        self._send(step, wall_time, values)
        if slow_values:
            self._enqueue(step, wall_time, slow_values)
        with self._state_lock:
            self._latest_step = step
            must_start, self._is_running = not self._is_running, True
        if must_start:
            self._start_thread()
        if self._error:
            self._raise_failure()

    def flush(self) -> None:
        """Return when all that was submitted is in the files, or when the file system hangs."""
        if self._pid == os.getpid() and not self._is_finished:
            self._send_queue()
            self.link.send(self._channel, Command.FLUSH)
            self._wait(_UPLOAD_PATIENCE if self._is_remote else _FLUSH_PATIENCE)
            self._raise_failure()

    def finish(self) -> None:
        """Flush, and mark the run as no longer live. More may be submitted afterwards."""
        if self._pid != os.getpid() or self._is_finished:
            return
        with self._encode_lock:
            self._send_queue()
            self._note_omissions()
            self._is_finished = True
            closing = frame(mindspore_encoding.closing(time.time()))
            self.link.send(self._channel, Command.FINISH, closing)
        self._wait(_UPLOAD_PATIENCE if self._is_remote else _FINISH_PATIENCE)
        if not self._raises and self.lost > self._lost_in_log:
            self._lost_in_log = self.lost
            lost, folder = counted(self.lost, "record"), path_text(self._destination.folder)
            _log.warning("MindInsight lost %s for %s in all.", lost, folder)
        self._raise_failure()

    def _begin_extras(self, values: Values) -> None:
        """Only at the first step has a script surely set its seed and imported its packages."""
        try:
            if self._extras.hardware:
                from mindinsight.collect.hardware import HardwareLog  # Others need no psutil.

                self._hardware = HardwareLog(Path(self._channel.target.staging))
            # A file with little room is for the values that were asked for.
            if (
                self._extras.origin
                and (self._destination.max_file_size or math.inf) >= _ROOM_FOR_ORIGIN
            ):
                values["origin", "origin"] = origin()
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            _log.warning("MindInsight cannot record the origin or the hardware: %s", reason(error))

    def _send(self, step: int, wall_time: float, values: Values) -> None:
        if values and self.link.unwritten_bytes > _MAX_UNWRITTEN_BYTES:
            self._omit(_HANGS)
            return
        try:
            for plugin, name in values:
                if plugin == "graph":
                    from mindinsight.collect.quotes import QuoteFilter  # Others need no msgspec.

                    quotes = QuoteFilter(self._destination.folder)
                    values[plugin, name] = quotes.graph(values[plugin, name])
            messages = messages_of(step, wall_time, values, self._export_folder)
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            self._omit(f"step {step} could not be encoded: {reason(error)}")
            return
        for command, payload in messages:
            self.link.send(self._channel, command, payload)

    def _enqueue(self, step: int, wall_time: float, values: Values) -> None:
        """With too large a backlog, the training helps. Only a hanging file system loses values."""
        if self._queued_bytes + self.link.unwritten_bytes > _MAX_BACKLOG_BYTES:
            self._send_queue()
            if not self._wait(_FLUSH_PATIENCE):
                self._omit(_HANGS)
                return
        with self._state_lock:
            self._queue.append((step, wall_time, values))
            self._queued_bytes += _STEP_BYTES + sum(map(size_of, values.values()))

    def _send_queue(self) -> None:
        with self._encode_lock:
            with self._state_lock:
                steps, self._queue = self._queue, []
                taken_bytes = self._queued_bytes
            try:
                for step in steps:
                    self._send(*step)
            finally:
                with self._state_lock:
                    self._queued_bytes -= taken_bytes

    def _start_thread(self) -> None:
        try:
            if not threading.main_thread().is_alive():
                raise RuntimeError("Python is exiting, and waits for no new thread.")
            threading.Thread(target=self._run, name="mindinsight-encoder", daemon=False).start()
        except RuntimeError:
            self._is_running = False
            self.flush()

    def _run(self) -> None:
        while True:
            time.sleep(_ENCODE_SECONDS)
            with self._state_lock:
                step, self._latest_step = self._latest_step, None
                if step is None:
                    self._is_running = False
                    return
            self._send_queue()
            load = self._hardware.scalars(step) if self._hardware else {}
            is_written = self._wait(_FINISH_PATIENCE)
            with self._encode_lock:
                if is_written and not self._is_finished:
                    self._send(step, time.time(), load)
                    self._note_omissions()

    def _wait(self, patience: float) -> bool:
        """Wait for the writer, and pass on its failures. Returns whether all is written."""
        is_written = self.link.wait(patience)
        self._pass_on_failures()
        if not is_written:
            self._fail(_HANGS)
        return is_written

    def _pass_on_failures(self) -> None:
        report = self._channel.report
        with self._state_lock:
            if report.failures > self._seen_failures:
                self._seen_failures = report.failures
                self._fail(report.cause)

    def _omit(self, cause: str) -> None:
        with self._state_lock:
            self._omitted += 1
            self._unnoted[cause] += 1
        self._fail(cause)

    def _note_omissions(self) -> None:
        with self._state_lock:
            unnoted, self._unnoted = self._unnoted, Counter()
        gaps = {("gap", cause): count for cause, count in unnoted.items()}
        for command, payload in messages_of(0, time.time(), gaps, None):
            self.link.send(self._channel, command, payload)

    def _fail(self, cause: str) -> None:
        message = f"MindInsight cannot record into {path_text(self._destination.folder)}: {cause}."
        if self._raises:
            self._error = WriteError(message)
        elif not self._has_warned:
            self._has_warned = True
            _log.warning("%s The training goes on, and recording resumes when it can.", message)

    def _raise_failure(self) -> None:
        with self._state_lock:
            error, self._error = self._error, None
        if error:
            raise error
