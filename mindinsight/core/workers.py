"""Mapping a pure function over many items: on this machine's cores, or on a Dask cluster.

Either way a worker that dies costs a retry. A local one does not run the user's script again, so
that needs no `__main__` guard, and it ends when its parent's pipe closes.
"""

from __future__ import annotations

import gc
import os
import pickle
import re
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from mindinsight.core.errors import MindInsightError
from mindinsight.core.jobs import IMPORT_ROOT
from mindinsight.core.symlinks import with_policy

T = TypeVar("T")
R = TypeVar("R")

_ATTEMPTS = 2
_MOST_PROCESSES = 8
_CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?)://)?(?:[\w.-]+|\[[\w:%]+\]):(\d{1,5})")
_DIED = "the worker that read it died again and again, perhaps for lack of memory"


class WorkerError(MindInsightError):
    """Stands in for the result of an item. As an exception, it says that there are no workers."""


def mapped(
    function: Callable[[T], R], items: Sequence[T], scheduler: str | None = None
) -> Iterator[tuple[int, R | WorkerError]]:
    """Each item's place with its result, as they are done."""
    if not items:
        return iter(())
    function = with_policy(function)
    return _on_cluster(function, items, scheduler) if scheduler else _on_cores(function, items)


def _on_cluster(
    function: Callable[[T], R], items: Sequence[T], scheduler: str
) -> Iterator[tuple[int, R | WorkerError]]:
    try:
        import distributed
    except ImportError:
        raise WorkerError("--scheduler needs the [cluster] extra.") from None
    if not (found := _ADDRESS.fullmatch(scheduler)) or int(found[1]) >= 2**16:
        raise WorkerError(f"{scheduler!r} is no scheduler's address, such as tcp://host:8786.")
    failures = (OSError, distributed.TimeoutError)  # That is no OSError before Python 3.11.
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, *failures):
        raise WorkerError(f"The Dask scheduler at {scheduler} cannot be reached.") from None
    with client:
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
        except failures:
            raise WorkerError(f"The Dask scheduler at {scheduler} has no worker.") from None
        # Dask would look into a tuple or a list for tasks of its own.
        calls = [pickle.dumps((function, item)) for item in items]
        places = {
            future: place for place, future in enumerate(client.map(_call, calls, pure=False))
        }
        for future in distributed.as_completed(list(places), loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = WorkerError(_DIED)
            except Exception as error:  # noqa: BLE001 - it may be anything, from another machine
                result = WorkerError(f"its worker failed ({error!r}). Has it this MindInsight?")
            yield places.pop(future), result


def _call(call: bytes) -> Any:
    function, item = pickle.loads(call)
    return function(item)


class _Worker:
    """A copy of this process starts at once. A fresh interpreter is safe whatever this one does."""

    def __init__(self, is_copy: bool) -> None:
        self._process: subprocess.Popen[bytes] | BaseProcess
        (their_input, to), (back, their_output) = os.pipe(), os.pipe()
        self._to, self._back = os.fdopen(to, "wb"), os.fdopen(back, "rb")
        if is_copy:
            ends = their_input, their_output, (to, back)
            self._process = get_context("fork").Process(target=_serve, args=ends, daemon=True)
            self._process.start()
        else:
            command = [sys.executable, "-m", __name__]
            self._process = subprocess.Popen(
                command, stdin=their_input, stdout=their_output, cwd=IMPORT_ROOT
            )
        os.close(their_input)
        os.close(their_output)

    def call(self, function: Callable[[T], R], item: T) -> R:
        pickle.dump((function, item), self._to)
        self._to.flush()
        result: R = pickle.load(self._back)
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        process = self._process
        (process.join if isinstance(process, BaseProcess) else process.wait)()
        with suppress(OSError), self._to, self._back:
            pass


def _may_be_copied() -> bool:
    """A copy would inherit the locks that other threads hold, and frameworks have many threads."""
    is_alone = threading.active_count() == 1 and not {"torch", "mindspore"} & sys.modules.keys()
    return is_alone and sys.platform == "linux"


def _on_cores(
    function: Callable[[T], R], items: Sequence[T]
) -> Iterator[tuple[int, R | WorkerError]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, _MOST_PROCESSES, len(items))
    workers = [_Worker(_may_be_copied()) for _ in range(count)]
    idle, is_over = deque(workers), threading.Event()

    def run(place: int) -> tuple[int, R | WorkerError]:
        worker, result = idle.pop(), cast("R | WorkerError", WorkerError(_DIED))
        for _ in range(_ATTEMPTS):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                result = worker.call(function, items[place])
                break
            if is_over.is_set():
                break
            workers.append(worker := _Worker(is_copy=False))
        idle.append(worker)
        return place, result

    pool = ThreadPoolExecutor(count)
    try:
        for future in as_completed([pool.submit(run, place) for place in range(len(items))]):
            yield future.result()
    finally:
        is_over.set()
        for worker in workers:
            worker.kill()
        pool.shutdown(cancel_futures=True)
        for worker in workers:
            worker.kill()  # One may have been started meanwhile.
            worker.close()


def _serve(source: int = 0, target: int = 1, unused: Sequence[int] = ()) -> None:
    for end in unused:
        os.close(end)
    gc.freeze()  # What is here now will stay.
    ending = suppress(EOFError, BrokenPipeError, KeyboardInterrupt)
    with ending, os.fdopen(source, "rb") as calls, os.fdopen(target, "wb") as results:
        while True:
            function, item = pickle.load(calls)
            pickle.dump(function(item), results)
            results.flush()


if __name__ == "__main__":
    _serve()
