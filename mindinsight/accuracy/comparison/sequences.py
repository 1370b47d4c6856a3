"""The best pairing of two sequences that keeps the order of both."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mindinsight.model.series import Array

WINDOW = 2048
"""Long sequences are paired piece by piece. A gap of more than half a window may be misread."""

Scores = Callable[[int, slice], Array]
"""What one item of the first gains by being paired with each of some of the second."""


def paired(count: int, other_count: int, scores: Scores) -> list[tuple[int, int]]:
    """Only positive scores pair. Of equally good partners, the later is taken."""
    pairs, row, column = list[tuple[int, int]](), 0, 0
    while row < count and column < other_count:
        rows = range(row, min(row + WINDOW, count))
        columns = slice(column, min(column + WINDOW, other_count))
        found = _best(rows, columns, scores)
        if (rows.stop, columns.stop) == (count, other_count):
            return pairs + found
        # Those near the window's end may have had better partners outside it.
        pairs += (sure := found[: (len(found) + 1) // 2])
        if sure:
            row, column = sure[-1][0] + 1, sure[-1][1] + 1
        elif count - row > other_count - column:
            row += WINDOW // 2
        else:
            column += WINDOW // 2
    return pairs


def _best(rows: range, columns: slice, scores: Scores) -> list[tuple[int, int]]:
    width = columns.stop - columns.start
    totals = np.zeros(width + 1)
    is_paired, is_above = np.zeros((2, len(rows), width), bool)
    for at, row in enumerate(rows):
        own = scores(row, columns)
        with_pair, above = np.where(own > 0, totals[:-1] + own, -1), totals[1:].copy()
        totals[1:] = np.maximum.accumulate(np.maximum(with_pair, above))
        is_paired[at], is_above[at] = with_pair == totals[1:], above == totals[1:]
    pairs, at, column = [], len(rows) - 1, width - 1
    while at >= 0 and column >= 0:
        if is_paired[at, column]:
            pairs.append((rows[at], columns.start + column))
            at, column = at - 1, column - 1
        elif is_above[at, column]:
            at -= 1
        else:
            column -= 1
    return pairs[::-1]
