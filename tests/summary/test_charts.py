"""Reducing and smoothing hide nothing."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindinsight as mi
from mindinsight.summary.charts import Axis, View, line
from mindinsight.summary.reduction import at_most, peaks, per_pixel
from mindinsight.summary.smoothing import smoothed
from tests.support.events import EPOCH, MINDSPORE, stored

NAN, INF = math.nan, math.inf
any_values = st.lists(
    st.floats(-9, 9) | st.sampled_from([NAN, INF, -INF]), min_size=1, max_size=200
)


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """100,000 points of noise around 1, with one of each kind of surprise."""
    values = np.random.default_rng(0).normal(1, 0.01, 100_000)
    values[[54_321, 54_322, 70_000, 70_001, 70_002]] = 1000, -5, NAN, INF, -INF
    folder = tmp_path_factory.mktemp("long")
    with mi.SummaryRecord(folder) as record:
        for step, value in enumerate(values.tolist()):
            record.add_value("scalar", "loss", value)
            record.record(step)
    return stored(folder), values.astype(np.float32)


@pytest.mark.parametrize("pixels", [1, 50, 1500])
@pytest.mark.parametrize("zoom", [(None, None), (0, 80_000), (54_000, 70_500), (54_320.5, 70_002)])
@pytest.mark.parametrize("options", [{}, {"smoothing": 0.99}, {"is_log": True}])
def test_surprises_show_at_every_zoom(long_run, zoom, pixels, options):
    run, values = long_run
    points = line(run, "loss", View(Axis.STEP, *zoom, pixels, **options)).points
    assert {54_321, 54_322, 70_000, 70_001, 70_002} <= set(points.step.tolist())
    assert len(points) <= 4 * pixels + 7
    np.testing.assert_array_equal(points.value, values[points.step])


def test_each_pixel_reaches_its_true_extremes_within_one_pixel(long_run):
    run, values = long_run
    points = line(run, "loss", View(low=0, high=50_000, pixels=500)).points
    for start in range(0, 50_000, 100):
        near = points.value[(points.step >= start - 100) & (points.step < start + 200)]
        assert near.max() >= values[start : start + 100].max()
        assert near.min() <= values[start : start + 100].min()


def test_zooming_in_gives_every_point_and_both_neighbours(long_run):
    points = line(long_run[0], "loss", View(low=1000.5, high=1100.5, pixels=200)).points
    assert points.step.tolist() == list(range(1000, 1102))


@pytest.mark.parametrize("axis", [Axis.RELATIVE, Axis.WALL, Axis.ORDER])
def test_the_spike_shows_on_the_other_axes(long_run, axis):
    assert 1000 in line(long_run[0], "loss", View(axis, pixels=100)).points.value


def test_axes_and_restarts(tmp_path):
    points = [(step, 1.0, EPOCH + time) for time, step in enumerate([1, 2, 3, 2, 3, 4])]
    MINDSPORE.write(tmp_path, points[:3])
    MINDSPORE.write(tmp_path, points[3:], created=3)
    found = {axis: line(stored(tmp_path), "loss", View(axis, x_tag="loss")) for axis in Axis}
    assert {axis.value: (one.x.tolist(), one.restarts) for axis, one in found.items()} == {
        "step": ([1, 2, 3, 4], [2]),
        "relative": ([0, 3, 4, 5], [3]),
        "wall": ([EPOCH + t for t in (0, 3, 4, 5)], [EPOCH + 3]),
        "order": ([1, 2, 3, 4, 5, 6], [4]),
        "scalar": ([1, 1, 1, 1], [1]),
    }


def test_a_clock_that_was_set_back(tmp_path):
    MINDSPORE.write(tmp_path, [(1, 1.0, 50), (2, 2.0, 10), (3, 3.0, NAN), (4, 4.0, 20)])
    assert line(stored(tmp_path), "loss", View(Axis.WALL)).points.step.tolist() == [2, 4, 1]


@given(values=any_values, pixels=st.integers(1, 8))
def test_per_pixel_against_brute_force(values, pixels):
    values = np.array(values * pixels)
    x, width = np.arange(len(values)), len(values) // pixels
    kept = per_pixel(x, [values], 0, len(values), pixels)
    for start in range(0, len(values), width):
        whole, drawn = (
            values[start : start + width],
            values[kept[(kept >= start) & (kept < start + width)]],
        )
        finite = whole[np.isfinite(whole)]
        wanted = [
            *whole[~np.isfinite(whole)],
            *([finite.min(), finite.max()] if len(finite) else []),
        ]
        assert np.isin(np.nan_to_num(wanted, nan=99), np.nan_to_num(drawn, nan=99)).all()


@given(values=any_values, limit=st.integers(1, 40))
def test_at_most_keeps_the_ends_and_the_extremes(values, limit):
    values = np.array(values)
    kept = at_most(values, limit)
    assert 0 < len(kept) <= limit
    assert (np.diff(kept) > 0).all()
    if limit >= 4:
        assert (kept[0], kept[-1]) == (0, len(values) - 1)
        finite = values[np.isfinite(values)]
        assert not len(finite) or {finite.min(), finite.max()} <= set(values[kept])


def test_peaks_keep_a_blow_up_and_a_nan():
    values = np.ones(1000)
    values[[123, 699, 700]] = 50, 1e9, NAN
    assert {0, 123, 699, 700, 999} <= set(peaks(values, 10).tolist())
    assert len(peaks(values, 10)) == 10


def by_definition(values, weight):
    total = mass = 0.0
    for value in values:
        if math.isfinite(value):
            total, mass = total * weight + value, mass * weight + 1
        yield total / mass if math.isfinite(value) else value


@pytest.mark.parametrize("weight", [1e-200, 0.01, 0.6, 0.99, 0.9999])
def test_smoothing_is_the_weighted_mean(weight):
    values = np.random.default_rng(1).normal(5, 1, 30_000)
    values[[0, 77, 78, 500]] = NAN, INF, -INF, 1e30
    np.testing.assert_allclose(
        smoothed(values, weight), list(by_definition(values, weight)), rtol=1e-9
    )


def test_smoothing_does_not_depend_on_what_follows():
    values = np.random.default_rng(2).random(5000)
    np.testing.assert_array_equal(smoothed(values, 0.9)[:500], smoothed(values[:500], 0.9))


def test_a_constant_stays_exactly_constant():
    assert set(smoothed(np.full(5000, 1e-4), 0.95)) == {1e-4}
