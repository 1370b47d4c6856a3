import numpy as np
import pytest
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.model.values import histogram_of
from mindinsight.summary.distributions import PERCENTILES, distribution
from tests.support.events import TENSORBOARD, stored, tensorboard_record


def read(folder, kind=Kind.HISTOGRAM, low=None, high=None, limit=60):
    return distribution(stored(folder), SeriesKey(kind, "h"), low, high, limit)


def record(folder, kind, arrays):
    with mi.SummaryRecord(folder) as summary:
        for step, array in enumerate(arrays):
            summary.add_value(kind.value, "h", array)
            summary.record(step)


@pytest.mark.parametrize("writer", ["ours", "pytorch"])
def test_only_zeros_and_ones_are_two_bars(tmp_path, writer):
    values = np.array([0.0] * 30 + [1.0] * 10)
    if writer == "ours":
        record(tmp_path, Kind.HISTOGRAM, [values])
    else:
        with SummaryWriter(tmp_path) as summary:
            summary.add_histogram("h", values, 0)
    result = read(tmp_path)
    [counts] = result.counts
    assert (result.edges[0], result.edges[-1]) == (0, 1)
    assert (counts[0], counts[-2:].sum()) == pytest.approx((30, 10))
    assert not counts[1:-2].any()


def test_empty_buckets_far_out_do_not_stretch_the_axis(tmp_path):
    histogram = {
        "min": -0.5,
        "max": 1.5,
        "num": 7,
        "bucket_limit": [-1e20, -1, 0, 2, 1e20],
        "bucket": [0, 0, 3, 4, 0],
    }
    TENSORBOARD.path(tmp_path).write_bytes(tensorboard_record(tag="h", histo=histogram))
    result = read(tmp_path)
    assert (result.edges[0], result.edges[-1]) == (-0.5, 1.5)
    assert result.counts[0].sum() == pytest.approx(7)


@pytest.mark.parametrize("kind", [Kind.HISTOGRAM, Kind.TENSOR])
def test_percentiles_are_within_a_bucket_of_numpys(tmp_path, kind):
    values = np.random.default_rng(0).normal(size=20_000)
    record(tmp_path, kind, [values])
    [found] = read(tmp_path, kind).percentiles
    np.testing.assert_allclose(found, np.percentile(values, PERCENTILES), atol=np.ptp(values) / 64)


@pytest.mark.parametrize("kind", [Kind.HISTOGRAM, Kind.TENSOR])
def test_choosing_steps_hides_no_blow_up(tmp_path, kind):
    arrays = np.ones((300, 4))
    arrays[101, 0], arrays[207, 1] = -1e6, np.nan
    record(tmp_path, kind, arrays)
    result = read(tmp_path, kind, limit=10)
    assert {0, 101, 207, 299} <= set(result.points.step.tolist())
    assert (len(result.points), result.steps_in_range) == (10, 300)
    assert read(tmp_path, kind, 20, 24.5).points.step.tolist() == [20, 21, 22, 23, 24]


@pytest.mark.parametrize(
    "values", [[3, 3], [0, 0], [np.nan, np.inf], [], [-1e308, 1e308], [5e-324, 0]]
)
def test_degenerate_values_keep_their_count(tmp_path, values):
    record(tmp_path, Kind.HISTOGRAM, [np.array(values, float)])
    result = read(tmp_path)
    assert np.isfinite(result.edges).all()
    assert result.counts[0].sum() == pytest.approx(np.isfinite(values).sum())
    assert result.statistics[0].count == len(values)


def test_counting_agrees_with_numpy():
    values = np.random.default_rng(3).normal(100, 2, 5000)
    counts, edges = np.histogram(values, 64)
    ours = histogram_of(values)
    assert ours.count.tolist() == counts.tolist()
    np.testing.assert_allclose(ours.left, edges[:-1])
