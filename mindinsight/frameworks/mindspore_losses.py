"""A MindSpore model's mean loss on fixed batches, which is asked for thousands of times."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import mindspore as ms
import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.mindspore import compiles, without_training
from mindinsight.model.series import Array

Batch = Sequence[Array]

_MOST_JOINED_BYTES = 4 << 20


def first_batches(dataset: Any, samples: int) -> list[Batch]:
    """Read once, so that shuffling and augmentation cannot make the surface rough."""
    rows = dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)
    batches = list(islice(rows, max(samples // dataset.get_batch_size(), 1)))
    if not batches:
        raise InvalidValueError("The data set of callback_fn is empty.")
    return batches


def use_device(number: int) -> None:
    if ms.get_context("device_target") != "CPU":
        ms.set_context(device_id=number)


class _Way(NamedTuple):
    """A function for a batch's loss. Each batch comes with how many of the given ones it joins."""

    function: Callable[..., Any]
    batches: list[tuple[int, list[Any]]]

    def mean(self) -> float:
        outputs = [self.function(*columns) for _, columns in self.batches]
        losses = (one[0] if isinstance(one, (tuple, list)) else one for one in outputs)
        means = [loss.asnumpy().mean(dtype=np.float64) for loss in losses]
        return float(np.average(means, weights=[count for count, _ in self.batches]))

    def timed(self) -> tuple[float, float]:
        self._replace(batches=self.batches[:1] + self.batches[-1:]).mean()  # This compiles.
        began, loss = time.perf_counter(), self.mean()
        return time.perf_counter() - began, loss


class MeanLoss:
    """It never runs the optimizer. Its first call tries compiling, and then joining batches.

    Each is kept if it is faster and gives the same loss, which joining does not for a loss that
    sums. Batch normalisation would see other batches, so then they stay apart.
    """

    def __init__(self, model: Any, batches: list[Batch]) -> None:
        self._cell, self._arrays = without_training(model.train_network), batches
        self._way: _Way | None = None

    def __call__(self, _: Any) -> float:
        self._way = self._way or self._fastest()
        return self._way.mean()

    def _joined(self, count: int) -> list[tuple[int, list[Any]]]:
        groups = (self._arrays[at : at + count] for at in range(0, len(self._arrays), count))
        join = np.concatenate if count > 1 else lambda only: only[0]
        return [(len(one), [ms.Tensor(join(column)) for column in zip(*one)]) for one in groups]

    def _changes(self) -> Iterator[dict[str, Any]]:
        if not compiles():
            yield {"function": _Compiled(self._cell)}
        is_alike = len({tuple(column.shape for column in one) for one in self._arrays}) == 1
        if is_alike and not any(hasattr(c, "moving_mean") for _, c in self._cell.cells_and_names()):
            fitting = _MOST_JOINED_BYTES // sum(one.nbytes for one in self._arrays[0])
            most = min(fitting, len(self._arrays))
            yield from ({"batches": self._joined(n)} for n in (most // 4, most) if n > 1)

    def _fastest(self) -> _Way:
        least_time, expected = (best := _Way(self._cell, self._joined(1))).timed()
        for change in self._changes():
            with suppress(Exception):  # Not every network compiles, or takes another batch size.
                seconds, loss = (way := best._replace(**change)).timed()
                if seconds < least_time and math.isclose(loss, expected, rel_tol=1e-5):
                    least_time, best = seconds, way
        return best


class _Compiled(ms.nn.Cell):  # type: ignore[misc]
    def __init__(self, cell: Any) -> None:
        super().__init__(auto_prefix=False)
        self.cell = cell

    @ms.jit  # type: ignore[untyped-decorator]
    def construct(self, *columns: Any) -> Any:
        return self.cell(*columns)
