"""Looking into files of which one may never open, as on a network file system that hangs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.text import path_text

T = TypeVar("T")

GIVE_UP_SECONDS = 5
_CHECK_SECONDS = 0.25


def blocked_file(path: str) -> Diagnostic:
    message = (
        f"The file system has not answered for over {GIVE_UP_SECONDS} s. This is read once it does."
    )
    return Diagnostic(path_text(path), None, message)


class PatientReader(Generic[T]):
    """Applies a quick function to paths, in a thread that is left behind if a call hangs."""

    def __init__(self, read: Callable[[str], T]) -> None:
        self._read = read
        self._left_behind: dict[str, threading.Thread] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        hanging = self._left_behind.copy().items()
        return [blocked_file(path) for path, thread in hanging if thread.is_alive()]

    def read_all(self, paths: Iterable[str]) -> dict[str, T]:
        """The result lacks the paths that hang. They are not tried again while they do."""
        hanging = {path: t for path, t in self._left_behind.items() if t.is_alive()}
        self._left_behind = hanging
        wanted = [path for path in paths if path not in hanging]
        results: dict[str, T] = {}
        remaining = iter(wanted)
        while wanted:
            worker = _Worker(self._read, remaining, results)
            worker.start()
            if (path := worker.wait()) is None:
                break
            hanging[path] = worker
        return results


class _Worker(threading.Thread, Generic[T]):
    def __init__(self, read: Callable[[str], T], paths: Iterator[str], results: dict[str, T]):
        super().__init__(name="mindinsight-look", daemon=True)
        self._read, self._paths, self._results = read, paths, results
        self._current: tuple[str, float] | None = None
        self._is_abandoned = False
        self._failure: Exception | None = None

    def run(self) -> None:
        try:
            for path in self._paths:
                self._current = path, time.monotonic()
                result = self._read(path)
                if self._is_abandoned:
                    return
                self._results[path] = result
        except Exception as error:  # noqa: BLE001 - raised again in `wait`
            self._failure = error

    def wait(self) -> str | None:
        """Until all is read, or else return the path that hangs."""
        while self.is_alive():
            self.join(_CHECK_SECONDS)
            current = self._current
            if self.is_alive() and current and time.monotonic() > current[1] + GIVE_UP_SECONDS:
                self._is_abandoned = True
                return current[0]
        if self._failure:
            raise self._failure
        return None
