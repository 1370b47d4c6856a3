"""A track says of a series what NumPy does, however the points arrive."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mindinsight.doctor.track import MOST_BLOCKS, RECENT, Track
from mindinsight.model.series import Points


def points_of(values, times=None):
    steps = np.arange(len(values)) * 3
    return Points(steps, steps / 10 if times is None else times, np.asarray(values, float))


def series(count, seed):
    random = np.random.default_rng(seed)
    values = random.normal(1, 0.1, count)
    values[random.integers(count, size=4)] = 9, 30, np.nan, np.inf
    gaps = np.full(count, 0.1)
    gaps[random.integers(count, size=3)] = 5, 50, 500
    return points_of(values, gaps.cumsum())


@settings(max_examples=40)
@given(st.integers(1, 40_000), st.integers(0, 99), st.lists(st.floats(0, 1), max_size=12))
def test_in_pieces_as_at_once(count, seed, shares):
    points, resumes = series(count, seed), (count // 2 * 3,)
    whole, pieced = Track.begun("", resumes).extended(points), Track.begun("", resumes)
    ends = [0, *sorted(int(share * count) for share in shares), count]
    for start, stop in zip(ends, ends[1:]):
        pieced = pieced.extended(points.take(slice(start, stop)))

    for name in ("count", "least", "constant_since", "last_step", "jumps", "pauses", "block_size"):
        assert getattr(pieced, name) == getattr(whole, name), name
    np.testing.assert_equal(pieced.non_finite, whole.non_finite)
    np.testing.assert_equal(pieced.resumes, whole.resumes)
    np.testing.assert_allclose(pieced.blocks, whole.blocks, rtol=1e-12)


def test_every_point_counts_and_the_size_is_bounded():
    values = np.random.default_rng(0).normal(size=1_000_003)
    track = Track.begun("").extended(points_of(values))
    blocks = np.split(values, range(track.block_size, len(values), track.block_size))
    assert len(blocks) <= MOST_BLOCKS
    assert len(track.recent) == RECENT
    np.testing.assert_allclose(track.blocks.mean, [block.mean() for block in blocks], atol=1e-12)
    assert track.blocks.high.tolist() == [block.max() for block in blocks]
    assert track.least == values.min()


def test_values_that_are_not_finite_are_only_counted():
    track = Track.begun("").extended(points_of([4, np.inf, 2, 2, np.nan]))
    assert track.non_finite == (3, np.inf, 2, True)
    assert (track.count, track.last, track.constant_since, track.last_step) == (3, 2, 6, 12)
