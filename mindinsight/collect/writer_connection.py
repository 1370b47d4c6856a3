"""The training's connection to one writer process."""

from __future__ import annotations

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mindinsight.collect.writer_process import serve
from mindinsight.collect.writer_protocol import MESSAGE_START, Command, Report
from mindinsight.core.errors import reason

_log = logging.getLogger("mindinsight")

_PIPE_BYTES = 1 << 20
_ATOMIC_BYTES = 4096 if sys.platform == "linux" else 512  # PIPE_BUF
_STANDARD_SIGNALS = range(1, 32)
_SET_PIPE_SIZE = 1031  # fcntl.F_SETPIPE_SZ, which Python 3.9 lacks
_POLL_SECONDS = 0.005
# The standard library comes first, so that no script of the user's is imported in its place.
_PROGRAM = """\
import sys
sys.path[:] = [*filter(None, sys.path), *sys.argv[3:]]
from mindinsight.collect.writer_process import main
main(int(sys.argv[1]), int(sys.argv[2]))
"""


class Connection:
    """Starts a writer process, sends it messages and reads its replies, from any thread.

    The process ends with the pipe: after `STOP`, when this object is deleted, or with the training.
    """

    def __init__(self) -> None:
        self.reports: dict[int, Report] = {}
        """The latest of each output, by its number."""
        self._sent = self._confirmed = self._asked = 0
        self._heard_at = 0.0
        self._unread = b""
        # Reentrant, since a signal handler of the training may record too.
        self._send_lock, self._receive_lock = threading.RLock(), threading.RLock()
        source, self._pipe = os.pipe()
        self._replies, writers_socket = socket.socketpair()
        self._replies.settimeout(_POLL_SECONDS)
        writers_socket.setblocking(True)
        weakref.finalize(self, _close, self._pipe, self._replies).atexit = False
        _enlarge(self._pipe)
        _start_writer(source, writers_socket)

    @property
    def unwritten_bytes(self) -> int:
        """How much was sent that the writer has not confirmed."""
        return self._sent - self._confirmed

    def send(self, command: Command, number: int, payload: bytes) -> None:
        """Raises `OSError` if the writer has died. It never waits for a file system."""
        message = MESSAGE_START.pack(command, number, len(payload)) + payload
        with self._send_lock:
            if command != Command.CONFIRM:
                self._sent += len(message)
            if len(message) <= _ATOMIC_BYTES:
                os.write(self._pipe, message)
            else:
                _write_uninterrupted(self._pipe, message)

    def wait(self, patience: float) -> bool:
        """Wait until all that was sent is written. Raises `OSError` if the writer has died.

        Returns False once the writer has made no progress for `patience` seconds. Those count from
        when anybody began to wait, so calls in a row do not add up.
        """
        with self._send_lock:
            goal = self._sent
            if self._confirmed >= goal:
                return True
            if self._confirmed >= self._asked:
                self._heard_at = time.monotonic()
            self._asked = goal
            self.send(Command.CONFIRM, 0, str(goal).encode())
        while True:
            self._receive()
            if self._confirmed >= goal:
                return True
            if time.monotonic() - self._heard_at > patience:
                return False

    def _receive(self) -> None:
        with suppress(socket.timeout):
            if not self._replies.recv(1, socket.MSG_PEEK):  # It waits here, without the lock.
                if self.unwritten_bytes:
                    raise BrokenPipeError
                return
            with self._receive_lock:
                *lines, self._unread = (self._unread + self._replies.recv(1 << 16)).split(b"\n")
                for confirmed, reports in map(json.loads, lines):
                    self.reports.update({number: Report(*fields) for number, fields in reports})
                    self._confirmed, self._heard_at = confirmed, time.monotonic()


def _start_writer(source: int, replies: socket.socket) -> None:
    try:
        _start_process(source, replies)
    except (OSError, subprocess.CalledProcessError) as error:
        if os.name == "posix":
            _log.warning(
                "MindInsight cannot start its writer process, so a kill can lose the last values. "
                "A thread writes instead. The cause: %s",
                reason(error) if isinstance(error, OSError) else f"exit status {error.returncode}",
            )
        arguments = source, replies, os.getpid()
        threading.Thread(target=serve, args=arguments, name="mindinsight-pipe", daemon=True).start()
    else:
        os.close(source)
        replies.close()


def _start_process(source: int, replies: socket.socket) -> None:
    if os.name != "posix" or not sys.executable or getattr(sys, "frozen", False):
        raise OSError("there is no Python to run it")
    package_parent = str(Path(__file__).parents[2])
    import_path = [package_parent, *filter(os.path.isabs, map(str, sys.path))]
    arguments = [str(os.getpid()), str(replies.fileno()), *import_path]
    subprocess.run(
        [sys.executable, "-S", "-c", _PROGRAM, *arguments],
        stdin=source,
        stdout=subprocess.DEVNULL,
        pass_fds=[replies.fileno()],
        cwd="/",
        start_new_session=True,  # Launchers kill a training's whole process group.
        check=True,
    )


def _enlarge(pipe: int) -> None:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, _SET_PIPE_SIZE, _PIPE_BYTES)


def _write_uninterrupted(pipe: int, message: bytes) -> None:
    """A signal handler that raised or recorded in mid-message would garble all later ones."""
    with _signals_blocked():
        rest = memoryview(message)
        while rest:
            rest = rest[os.write(pipe, rest) :]


@contextmanager
def _signals_blocked() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, _STANDARD_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _close(pipe: int, replies: socket.socket) -> None:
    os.close(pipe)
    replies.close()
