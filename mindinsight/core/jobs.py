"""Heavy work in processes of its own, with progress and a way to cancel it.

A process is a fresh interpreter, so it needs no `__main__` guard in anyone's script, and its memory
goes back to the system when it is done. It ends as soon as its parent does.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.symlinks import with_policy

State = Literal["waiting", "running", "done", "failed", "cancelled"]

# `python -m` imports from its working folder first, which must not be a folder of users' files.
IMPORT_ROOT = Path(__file__).resolve().parents[2]


def importing_environment() -> dict[str, str]:
    """For a child process that imports this package, and works in a folder of its own."""
    paths = filter(None, (str(IMPORT_ROOT), os.environ.get("PYTHONPATH")))
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}


class Job:
    """Calls `function(*arguments, report)`, where `report` takes the share that is done."""

    def __init__(self, slots: threading.Semaphore, function: Callable[..., None], *arguments: Any):
        self.state: State = "waiting"
        self.progress, self.error = 0.0, ""
        self.finished = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        call = pickle.dumps((with_policy(function), arguments))
        threading.Thread(target=self._run, args=(slots, call), daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if not self.finished.is_set():
                self.state = "cancelled"
                self.finished.set()
                if self._process:
                    self._process.kill()

    def _run(self, slots: threading.Semaphore, call: bytes) -> None:
        with slots:
            try:
                self._supervise(call)
            except OSError as error:
                self.error = reason(error)
        with self._lock:
            if self.state != "cancelled":
                self.state = "failed" if self.error else "done"
            self.finished.set()

    def _supervise(self, call: bytes) -> None:
        with self._lock:
            if self.state == "cancelled":
                return
            pipe, command = subprocess.PIPE, [sys.executable, "-m", __name__]
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=IMPORT_ROOT)
            self._process, self.state = process, "running"
        with process:
            assert process.stdin
            assert process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(call)
                process.stdin.flush()
            for line in process.stdout:
                self.progress, self.error = msgspec.json.decode(line)
            if (status := process.wait()) and not self.error:
                cause = "was killed, perhaps for lack of memory" if status < 0 else "failed"
                self.error = f"the process that reads it {cause}. The server's log may say more"


def _serve() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    def report(share: float, error: str = "") -> None:
        sys.stdout.buffer.write(msgspec.json.encode((share, error)) + b"\n")
        sys.stdout.buffer.flush()

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        function(*arguments, report)
    except (MindInsightError, OSError) as error:
        report(0, reason(error).encode(errors="backslashreplace").decode())


if __name__ == "__main__":
    _serve()
