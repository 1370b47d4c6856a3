"""Evaluating the loss at points of a plane: in this process, and in others that help it."""

from __future__ import annotations

import os
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.workers import WorkerError
from mindinsight.frameworks.adapter import adapter
from mindinsight.model.landscape import Plane, Weights

Point = tuple[float, float]

_POINTS_A_TASK, _TASKS_AHEAD = 4, 2


class Subject(NamedTuple):
    """A network, and what gives its loss with the weights that it has at the moment."""

    network: Any
    loss: Callable[[Any], Any]
    batch_statistics: bool


class Meter:
    """Within `with`, the network is in evaluation mode. Afterwards it is as it was."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self.adapter = subject, adapter(subject.network)

    def __enter__(self) -> Meter:
        with ExitStack() as stack:
            stack.enter_context(self.adapter.evaluating(self._subject.batch_statistics))
            self.load = stack.enter_context(self.adapter.borrowed())
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def loss(self, weights: Weights) -> float:
        self.load(weights)
        value = self.adapter.array(self._subject.loss(self._subject.network))
        if value.size != 1:
            raise InvalidValueError(
                f"Expected the loss to be one number, not of the shape {value.shape}."
            )
        return float(value.item())


class Crew:
    """Each of the `helpers` makes a subject of its own in a new process. This one never waits
    for them to start, so they cannot slow a short job down by more than the cores that they take.
    """

    def __init__(self, meter: Meter, helpers: Sequence[Callable[[], Subject]] = ()) -> None:
        self.meter, self._makers = meter, helpers
        self._helpers: list[tuple[Any, str, Future[None]]] = []
        self._stack = ExitStack()

    def __enter__(self) -> Crew:
        with self._stack:
            self._folder = self._stack.enter_context(tempfile.TemporaryDirectory())
            for maker in self._makers:
                self._hire(maker)
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def losses(self, plane: Plane, points: dict[int, Point]) -> Iterator[tuple[int, float]]:
        """Each point's key with its loss, as they are done."""
        waiting = deque(points.items())
        running: dict[Future[list[tuple[int, float]]], str] = {}
        file = self._saved(pickle.dumps(plane)) if self._helpers else ""
        try:
            while waiting or running:
                for pool, maker, started in self._helpers:
                    is_free = list(running.values()).count(maker) < _TASKS_AHEAD
                    if waiting and is_free and started.done():
                        started.result()
                        task = [waiting.pop() for _ in range(min(_POINTS_A_TASK, len(waiting)))]
                        running[pool.submit(_help, maker, file, task)] = maker
                if waiting:
                    key, point = waiting.popleft()
                    yield key, self.meter.loss(plane.at(*point))
                for done in wait(running, 0 if waiting else None, FIRST_COMPLETED).done:
                    del running[done]
                    yield from done.result()
        except BrokenExecutor:
            raise WorkerError("A worker died, perhaps for lack of memory. Use fewer.") from None

    def _hire(self, maker: Callable[[], Subject]) -> None:
        import cloudpickle
        import loky

        try:
            file = self._saved(cloudpickle.dumps(maker))
        except (pickle.PicklingError, TypeError) as error:
            raise InvalidValueError(
                f"The network and its loss cannot be sent to a worker: {reason(error)}."
            ) from error
        threads = max(loky.cpu_count() // (len(self._makers) + 1), 1)
        pool = loky.ProcessPoolExecutor(1, env={"OMP_NUM_THREADS": str(threads)})
        self._stack.callback(pool.shutdown, kill_workers=True)
        self._helpers.append((pool, file, pool.submit(_start, file)))

    def _saved(self, content: bytes) -> str:
        handle, name = tempfile.mkstemp(dir=self._folder)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        return name


@lru_cache(maxsize=1)
def _meter(maker: str) -> Meter:
    """A helper's network is its own, so it is never put back."""
    return Meter(pickle.loads(Path(maker).read_bytes())()).__enter__()


@lru_cache(maxsize=1)
def _plane(file: str) -> Plane:
    plane: Plane = pickle.loads(Path(file).read_bytes())
    return plane


def _start(maker: str) -> None:
    _meter(maker)


def _help(maker: str, plane: str, task: list[tuple[int, Point]]) -> list[tuple[int, float]]:
    return [(key, _meter(maker).loss(_plane(plane).at(*point))) for key, point in task]
