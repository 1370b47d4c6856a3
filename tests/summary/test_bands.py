"""The curves of groups, and scalars as the x axis."""

import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mindinsight as mi
from mindinsight.summary import bands
from mindinsight.summary.charts import View, line
from tests.support.events import MINDSPORE, stored, write_run


def assert_matches_numpy(curve, series):
    """`series` has a dictionary from step to value for each run."""
    steps = sorted(set().union(*series))
    table = np.array([np.interp(steps, list(s), list(s.values()), np.nan, np.nan) for s in series])
    assert curve.x.tolist() == steps
    assert curve.count.tolist() == np.isfinite(table).sum(axis=0).tolist()
    own = [sum(step in one for one in series) for step in steps]
    assert (curve.count - curve.interpolated).tolist() == own
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # One run has no standard deviation.
        expected = [np.nanmean(table, 0), np.nanstd(table, 0, ddof=1)]
    expected += list(np.nanquantile(table, [0, 0.25, 0.5, 0.75, 1], 0))
    names = ["mean", "std", "min", "lower_quartile", "median", "upper_quartile", "max"]
    np.testing.assert_allclose([getattr(curve, name) for name in names], expected, 1e-9, 1e-9)


@pytest.mark.parametrize("kind", ["strict", "lax", "duplicate_steps"])
def test_real_runs_match_numpy(shared_data, kind):
    folder = shared_data / "tfevents" / "pytorch-reducer"
    experiment = mi.open(folder)
    group = {one.name: one for one in experiment.table().groups(pattern="(.*)/run")}[kind]
    assert len(group.runs) == 3
    peers = [EventAccumulator(str(folder / run), {"scalars": 0}).Reload() for run in group.runs]
    tags = set().union(*(peer.Tags()["scalars"] for peer in peers))
    assert tags
    for tag in tags:
        written = [peer.Scalars(tag) for peer in peers if tag in peer.Tags()["scalars"]]
        series = [
            {
                step: np.mean([event.value for event in events if event.step == step])
                for step in sorted({event.step for event in events})
            }
            for events in written
        ]
        assert_matches_numpy(experiment.table(runs=group.runs).curve(tag), series)


runs = st.dictionaries(st.integers(0, 30), st.floats(-100, 100), min_size=1, max_size=12)


@given(st.lists(runs, min_size=1, max_size=5))
def test_any_steps_match_numpy(series):
    series = [dict(sorted(one.items())) for one in series]
    members = [bands.Curve(np.array(list(one)), np.array(list(one.values()))) for one in series]
    assert_matches_numpy(bands.group_curve(members), series)


def test_a_run_that_diverges_or_ends_leaves_the_count(tmp_path):
    write_run(tmp_path / "a", loss=[1, 2, 3, 4])
    write_run(tmp_path / "b", loss=[3, 4, math.nan, math.inf])
    write_run(tmp_path / "c", loss=[5])
    curve = mi.open(tmp_path).table().curve("loss")
    assert curve.mean.tolist() == [3, 3, 3, 4]
    assert (curve.count.tolist(), curve.non_finite.tolist()) == ([3, 2, 1, 1], [0, 0, 1, 1])
    low, high = curve.edges(bands.Band.CONFIDENCE)
    assert (low[0], high[0]) == pytest.approx(stats.t.interval(0.95, 2, 3, stats.sem([1, 3, 5])))
    assert np.isnan(low[2:]).all()


def test_a_spike_survives_however_many_steps_a_group_has():
    random = np.random.default_rng(0)
    members = [
        bands.Curve(np.arange(40_000) * 20 + run, random.random(40_000)) for run in range(20)
    ]
    members[7].y[12_345] = 1000
    drawn = bands.drawn(members, View(pixels=200), is_median=False, band=bands.Band.RANGE)
    assert len(drawn.x) < 2500
    assert (drawn.high.max(), drawn.x[drawn.high.argmax()]) == (1000, 12_345 * 20 + 7)
    assert (drawn.count[0], drawn.count.max(), drawn.count[-1]) == (1, 20, 1)


def test_a_scalar_as_the_x_axis(tmp_path):
    points = [(step, {"loss": step / 2}) for step in range(1, 8)]
    points += [(2, {"tokens": 100, "rate": 1}), (4, {"rate": 3}), (6, {"tokens": 500, "rate": 2})]
    MINDSPORE.write(tmp_path, points)
    by_tokens, by_rate = (
        line(stored(tmp_path), "loss", View.along(x, 0)) for x in ("tokens", "rate")
    )
    assert by_tokens.x.tolist() == [100, 200, 300, 400, 500]
    assert by_tokens.points.value.tolist() == [1, 1.5, 2, 2.5, 3]
    assert (by_tokens.unplaced, by_tokens.turns_back, by_rate.turns_back) == (2, False, True)
    assert line(stored(tmp_path), "loss", View.along("absent", 0)).unplaced == 7
    found = mi.open(tmp_path).runs["."].scalar_at("tokens", [1, 3])
    np.testing.assert_array_equal(found, [math.nan, 200])


def test_groups_line_up_by_a_scalar(tmp_path):
    write_run(tmp_path / "small batch", samples=[10, 20, 30, 40], loss=[4, 3, 2, 1])
    write_run(tmp_path / "large batch", samples=[20, 40], loss=[5, 3])
    curve = mi.open(tmp_path).table().curve("loss", x="samples")
    assert (curve.x.tolist(), curve.mean.tolist()) == ([10, 20, 30, 40], [4, 4, 3, 2])
