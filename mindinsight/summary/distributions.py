"""How the values of a histogram or tensor series are distributed, over steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mindinsight.model.series import Floats, Integers, Kind, Points, SeriesKey
from mindinsight.model.values import Histogram, Statistics, histogram_of
from mindinsight.store.run import Run
from mindinsight.summary.reduction import peaks

PERCENTILES = (0, 1, 5, 25, 50, 75, 95, 99, 100)
# The grid has about two cells for the root of the count, so that few values do not look ragged.
_GRID_CELLS = (20, 64)
# Finer than the grid, so that putting a tensor's histogram on the grid blurs it little.
_TENSOR_BUCKETS = 1024


@dataclass(frozen=True, eq=False)
class Distribution:
    """For each point one row of `counts` between the shared `edges`, and of `percentiles`."""

    points: Points
    x: Integers
    """Each point's place on the step axis."""
    steps_in_range: int
    edges: Floats
    counts: list[Floats]
    percentiles: list[Floats]
    statistics: list[Statistics]


def distribution(
    run: Run, key: SeriesKey, low: float | None, high: float | None, limit: int
) -> Distribution:
    """Up to `limit` steps of a range. Where there are more, those with extreme values are kept."""
    history = run.history(key)
    start = 0 if low is None else np.searchsorted(history.x, low, "left")
    stop = len(history.x) if high is None else np.searchsorted(history.x, high, "right")
    in_range = history.positions[start:stop]
    chosen = peaks(history.written.value[in_range], limit)
    positions = in_range[chosen]
    histograms = [filled(h) for h in _histograms(run, key, positions.tolist())]
    edges = _grid(histograms)
    return Distribution(
        points=history.written.take(positions),
        x=history.x[start + chosen],
        steps_in_range=len(in_range),
        edges=edges,
        counts=[_on_grid(histogram, edges) for histogram in histograms],
        percentiles=[_percentiles(histogram) for histogram in histograms],
        statistics=[histogram.statistics for histogram in histograms],
    )


def filled(histogram: Histogram) -> Histogram:
    """Only the buckets that hold something, narrowed to the recorded minimum and maximum."""
    left, right, figures = histogram.left, histogram.right, histogram.statistics
    if figures.min is not None and figures.max is not None and figures.min <= figures.max:
        # Writers that leave both at 0 have recorded no extremes.
        is_recorded = figures.min or figures.max or np.count_nonzero(histogram.count) == 1
        if is_recorded:
            left, right = (np.clip(edges, figures.min, figures.max) for edges in (left, right))
    keep = (histogram.count > 0) & np.isfinite(left) & np.isfinite(right)
    return Histogram(left[keep], right[keep], histogram.count[keep], figures)


def _histograms(run: Run, key: SeriesKey, positions: list[int]) -> Iterator[Histogram]:
    for content in run.contents(key, positions):
        yield histogram_of(content.values, _TENSOR_BUCKETS) if key.kind is Kind.TENSOR else content


def _grid(histograms: list[Histogram]) -> Floats:
    low = min((h.left.min() for h in histograms if len(h.left)), default=0.0)
    high = max((h.right.max() for h in histograms if len(h.right)), default=0.0)
    if high <= low:
        margin = abs(low) / 2 or 0.5
        low, high = low - margin, low + margin
    most = max((h.count.sum() for h in histograms), default=0)
    share = np.linspace(0, 1, int(np.clip(2 * np.sqrt(most), *_GRID_CELLS)) + 1)
    edges: Floats = low * (1 - share) + high * share
    return edges


def _on_grid(histogram: Histogram, edges: Floats) -> Floats:
    """Spread each bucket evenly over the cells that it covers."""
    inner = edges[1:-1, None]
    with np.errstate(all="ignore"):
        width = histogram.right - histogram.left
        spread = np.nan_to_num(np.clip((inner - histogram.left) / width, 0, 1))
    below = (np.where(width > 0, spread, inner > histogram.left) * histogram.count).sum(axis=1)
    counts: Floats = np.diff(below, prepend=0, append=histogram.count.sum())
    return counts


def _percentiles(histogram: Histogram) -> Floats:
    """Estimated by spreading each bucket evenly."""
    if not len(histogram.count):
        return np.full(len(PERCENTILES), np.nan)
    reached = np.cumsum(histogram.count)
    ranks = np.array(PERCENTILES) / 100 * reached[-1]
    bucket = np.minimum(np.searchsorted(reached, ranks), len(reached) - 1)
    share = 1 - (reached[bucket] - ranks) / histogram.count[bucket]
    values: Floats = histogram.left[bucket] * (1 - share) + histogram.right[bucket] * share
    return values
