"""The threads that index folders. One that hangs in a file system holds up no other folder."""

from __future__ import annotations

import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.patience import GIVE_UP_SECONDS, blocked_file
from mindinsight.store.folder import Folder

# The scanner, NumPy and file access all release the interpreter lock, so threads use the cores.
# More than four would only wait for the disk, and each holds a batch in memory.
_THREADS = min(os.cpu_count() or 1, 4)
_CHECK_SECONDS = 0.1
# After this long in `open()`, another thread takes over the queue.
_REPLACE_SECONDS = 1
_MAX_BLOCKED_THREADS = 64


class Indexer:
    """One thread calls `enqueue` and `work_off`. Any thread may call the rest."""

    def __init__(self) -> None:
        self._queue: OrderedDict[Folder, None] = OrderedDict()
        self._in_hand: dict[threading.Thread, Folder] = {}
        self._failures: list[BaseException] = []
        self._changed = threading.Condition()

    @property
    def queued(self) -> list[Folder]:
        with self._changed:
            return list(self._queue)

    @property
    def blocked(self) -> dict[Folder, Diagnostic]:
        """The folders that wait for a file which does not open."""
        with self._changed:
            openings = {folder: folder.opening for folder in self._in_hand.values()}
        return {
            folder: blocked_file(str(opening[0]))
            for folder, opening in openings.items()
            if opening and time.monotonic() > opening[1] + GIVE_UP_SECONDS
        }

    def enqueue(self, folders: Iterable[Folder]) -> None:
        """In place of all that waits. A folder that is still in hand is left to its thread."""
        with self._changed:
            in_hand = set(self._in_hand.values())
            self._queue = OrderedDict.fromkeys(f for f in folders if f not in in_hand)

    def prefer(self, folders: Iterable[Folder]) -> None:
        """Move those that wait to the front, the last one first."""
        with self._changed:
            for folder in folders:
                if folder in self._queue:
                    self._queue.move_to_end(folder, last=False)

    def work_off(self, while_waiting: Callable[[], None], patience: float = math.inf) -> None:
        """Index the queue. Once it is empty, wait at most `patience` seconds for the rest."""
        threads: list[threading.Thread] = []
        deadline = math.inf
        try:
            while time.monotonic() < deadline:
                with self._changed:
                    threads = [thread for thread in threads if thread in self._in_hand]
                    self._add_threads(threads)
                    if all(self._has_waited(thread, GIVE_UP_SECONDS) for thread in threads):
                        break
                    if not self._queue:
                        deadline = min(deadline, time.monotonic() + patience)
                    self._changed.wait(_CHECK_SECONDS)
                while_waiting()
        finally:
            self.enqueue(())  # On Ctrl-C, finish only the folders in hand.
        failures, self._failures = self._failures, []
        if failures:
            raise failures[0]

    def _has_waited(self, thread: threading.Thread, seconds: float) -> bool:
        opening = self._in_hand[thread].opening
        return opening is not None and time.monotonic() > opening[1] + seconds

    def _add_threads(self, threads: list[threading.Thread]) -> None:
        working = sum(not self._has_waited(thread, _REPLACE_SECONDS) for thread in threads)
        room = _MAX_BLOCKED_THREADS - len(self._in_hand)
        for _ in range(min(_THREADS - working, len(self._queue), room)):
            # As a daemon, a thread that hangs does not keep the process from ending.
            thread = threading.Thread(target=self._work, name="mindinsight-index", daemon=True)
            thread.start()
            self._in_hand[thread] = self._queue.popitem(last=False)[0]
            threads.append(thread)

    def _work(self) -> None:
        thread = threading.current_thread()
        with self._changed:
            folder = self._in_hand[thread]
        while True:
            try:
                folder.update()
            except BaseException as error:  # noqa: BLE001 - raised again in `work_off`
                self._failures.append(error)
            with self._changed:
                if not self._queue:
                    del self._in_hand[thread]
                    self._changed.notify()
                    return
                folder = self._in_hand[thread] = self._queue.popitem(last=False)[0]
