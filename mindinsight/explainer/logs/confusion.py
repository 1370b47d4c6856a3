"""Which label was taken for which."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from mindinsight.explainer.logs.index import LogIndex
from mindinsight.explainer.logs.results import NOTHING
from mindinsight.model.series import Array


def pairs(index: LogIndex) -> Array:
    """Rows of a sample, a true label and a predicted one.

    With several labels, each that was missed is paired with each that was wrongly predicted.
    """
    found = [pair for sample, rows in index.predictions.items() for pair in _pairs(sample, rows)]
    return np.array(found, np.int64).reshape(-1, 3)


def _pairs(sample: int, rows: list[tuple[Any, ...]]) -> Iterator[tuple[int, int, int]]:
    missed, wrong = list[int](), list[int]()
    for _, label, is_true, is_predicted, *_ in rows:
        if is_true and is_predicted:
            yield sample, label, label
        elif is_true or is_predicted:
            (missed if is_true else wrong).append(label)
    if missed or wrong:
        yield from product([sample], missed or [NOTHING], wrong or [NOTHING])
