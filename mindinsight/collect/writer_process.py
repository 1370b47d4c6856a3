"""The process that writes a training's event files.

The training only writes to a pipe, which the kernel keeps when the training is killed. One thread
here empties that pipe, and another writes the files, so a file system that hangs never fills it.
This module and its imports must stay light: each recorder waits for them to load.
"""

from __future__ import annotations

import json
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from mindinsight.collect.output import Output
from mindinsight.collect.writer_protocol import MESSAGE_START, Command, Report

_READ_BYTES = 1 << 20
# Waking this process costs the training more than its message does. So after many small reads in
# quick succession, the next messages are left to gather for a moment.
_BURST_READS, _BURST_BYTES, _BURST_SECONDS = 20, 32 << 10, 0.001
_PROGRESS_SECONDS = 0.25
# After the training has ended: how long its standard error is held, and how long we go on at most.
_STDERR_SECONDS, _LINGER_SECONDS = 5, 3600
_SCHEDULER_SIGNALS = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2")


def main(training_pid: int, reply_descriptor: int) -> None:
    """Serve the pipe on standard input. The process that was started exits once we are ready."""
    for name in _SCHEDULER_SIGNALS:  # Schedulers send these to every process of a job.
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    if os.fork():  # An orphan is not killed with the training's children, nor waited for.
        os._exit(0)
    worker = serve(sys.stdin.fileno(), socket.socket(fileno=reply_descriptor), training_pid)
    # Whoever reads the training's output to its end has then waited for the files too.
    worker.join(_STDERR_SECONDS)
    with suppress(OSError):
        os.close(2)
    worker.join(_LINGER_SECONDS)
    os._exit(0)


def serve(pipe: int, replies: socket.socket, training_pid: int) -> threading.Thread:
    """Read messages until the last one. Returns the thread that may still be carrying them out."""
    worker = _Worker(replies, training_pid)
    worker.start()
    buffer = bytearray()
    for chunk in _chunks(pipe):
        buffer += chunk
        messages = _take_messages(buffer)
        worker.inbox.put(messages)
        if not worker.is_alive() or any(message[0] == Command.STOP for message in messages):
            break
    worker.inbox.put([(Command.STOP, 0, b"")])
    os.close(pipe)
    return worker


def _chunks(pipe: int) -> Iterator[bytes]:
    quick_reads, idle_since = 0, time.monotonic()
    while chunk := os.read(pipe, _READ_BYTES):
        is_quick = time.monotonic() - idle_since < _BURST_SECONDS and len(chunk) < _BURST_BYTES
        quick_reads = quick_reads + 1 if is_quick else 0
        yield chunk
        if quick_reads > _BURST_READS:
            time.sleep(_BURST_SECONDS)
        idle_since = time.monotonic()


def _take_messages(buffer: bytearray) -> list[tuple[int, int, bytes]]:
    """Remove the whole messages, each as its command, its output's number and its payload."""
    messages, offset = [], 0
    with memoryview(buffer) as view:
        while (start := offset + MESSAGE_START.size) <= len(view):
            command, number, size = MESSAGE_START.unpack_from(view, offset)
            if start + size > len(view):
                break
            offset = start + size
            messages.append((command, number, view[start:offset].tobytes()))
    del buffer[:offset]
    return messages


class _Worker(threading.Thread):
    """The thread that carries out the messages, and the only one that touches the files."""

    def __init__(self, replies: socket.socket, training_pid: int) -> None:
        super().__init__(name="mindinsight-files", daemon=True)
        self.inbox: queue.SimpleQueue[list[tuple[int, int, bytes]]] = queue.SimpleQueue()
        self._replies, self._training_pid = replies, training_pid
        self._outputs: dict[int, Output] = {}
        self._reported: dict[int, Report] = {}
        self._confirmed, self._replied_at = 0, time.monotonic()

    def run(self) -> None:
        with self._replies:
            while self._carry_out(self._waiting_messages()):
                self._show_progress()
            for output in self._outputs.values():
                output.close()

    def _waiting_messages(self) -> list[tuple[int, int, bytes]]:
        messages = list(self.inbox.get())
        for _ in range(self.inbox.qsize()):
            messages += self.inbox.get()
        return messages

    def _carry_out(self, messages: list[tuple[int, int, bytes]]) -> bool:
        """Returns whether more may follow."""
        _adopt_file_size_limit(self._training_pid)
        for (command, number), group in groupby(messages, lambda message: message[:2]):
            payloads = [message[2] for message in group]
            if command == Command.STOP:
                return False
            if command == Command.CONFIRM:
                self._confirmed = max(self._confirmed, *map(int, payloads))
                self._reply()
            elif command == Command.OPEN:
                target, report = pickle.loads(payloads[-1])
                self._outputs[number] = Output(target, report, self._show_progress)
            else:
                _write(self._outputs[number], command, payloads)
        return True

    def _show_progress(self) -> None:
        """Replies tell a slow file system from one that hangs."""
        if time.monotonic() - self._replied_at > _PROGRESS_SECONDS:
            self._reply()

    def _reply(self) -> None:
        reports = {number: output.report for number, output in self._outputs.items()}
        changes = [item for item in reports.items() if item[1] != self._reported.get(item[0])]
        self._reported, self._replied_at = reports, time.monotonic()
        with suppress(OSError):  # The training may be gone.
            self._replies.sendall(json.dumps([self._confirmed, changes]).encode() + b"\n")


def _write(output: Output, command: int, payloads: list[bytes]) -> None:
    if command == Command.SUMMARY:
        output.add_summaries(payloads)
    elif command == Command.LINEAGE:
        output.add_lineages(payloads)
    elif command == Command.EXPORT:
        for name, _, content in (payload.partition(b"\0") for payload in payloads):
            output.export(name.decode(), content)
    elif command == Command.FLUSH:
        output.flush()
    elif command == Command.FINISH:
        output.finish(payloads[-1])


def _adopt_file_size_limit(training_pid: int) -> None:
    """The files are the training's, so a limit that it sets later holds for them too."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):
            limits = resource.prlimit(training_pid, resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
