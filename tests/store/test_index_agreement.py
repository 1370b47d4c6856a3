"""What the index answers from its tables and outlines, against the points themselves.

The answers must not depend on where segments end, or on when the files were read.
"""

import math
import shutil
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.data import records
from mindinsight.doctor.following import Tracks
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.store import unloaded_store
from mindinsight.summary.charts import View, line
from tests.support.events import EPOCH, TENSORBOARD, restart_marker
from tests.support.launches import loaded

LOSS = SeriesKey(Kind.SCALAR, "loss")

# Each moves the step, and then writes some steps with some values each.
stretches = st.tuples(
    st.sampled_from(["on", "on", "file", "file", "marker"]),
    st.sampled_from([1, 1, 0, -3, -45, "zero"]),
    st.sampled_from([1, 2, 5, 70, 130]),
    st.sampled_from([1, 1, 1, 3, "twice"]),
    st.sampled_from([0, 0, 0.05]),
)


def actions(history):
    """The starts of files, the markers and the points of a history."""
    random, step = np.random.default_rng(0), 0
    for start, move, length, values_per_step, nan_fraction in history:
        step = 0 if move == "zero" else step + move
        if start != "on":
            yield start, step, None
        for place in range(length):
            step += place > 0
            count = 1 if values_per_step == "twice" else values_per_step
            values = random.integers(0, 1000, count).astype(float)
            values[random.random(count) < nan_fraction] = math.nan
            is_doubled = values_per_step == "twice" and place % 7 == 1
            for value in values.tolist() * (1 + is_doubled):
                yield "point", step, value


def write(folder, history, after_some=lambda: None):
    shutil.rmtree(folder, ignore_errors=True)
    path, pending = TENSORBOARD.path(folder), b""
    for place, (what, step, value) in enumerate([*actions(history), ("file", 0, None)]):
        if what == "marker":
            pending += restart_marker(step)
        elif what == "point":
            pending += TENSORBOARD.record(step, value, EPOCH + place)
        if what == "file" or place % 41 == 0:
            with open(path, "ab") as file:
                file.write(pending)
            pending = b""
            after_some()
        if what == "file":
            path = TENSORBOARD.path(folder, place)


def described(store):
    runs = {name: run for name, run in store.runs.items() if run.has(LOSS)}
    return {
        name: repr((run.stats(LOSS), [column.tolist() for column in run.points(LOSS).columns]))
        for name, run in runs.items()
    }


def assert_stats_describe_points(run):
    stats, points, history = run.stats(LOSS), run.points(LOSS), run.history(LOSS)
    finite = points.value[np.isfinite(points.value)]
    assert (stats.count, stats.superseded) == (len(points), len(history.written) - len(points))
    assert stats.non_finite == np.isnan(history.written.value).sum()
    assert stats.replaced == history.is_replaced.sum()
    assert stats.superseded_non_finite == np.isnan(history.written.value[history.is_replaced]).sum()
    assert (stats.min, stats.max) == ((finite.min(), finite.max()) if len(finite) else (None, None))
    np.testing.assert_array_equal(history.current.value, points.value)
    if len(points):
        assert (stats.first_step, stats.last_step) == (points.step[0], points.step[-1])
        np.testing.assert_equal(stats.last, points.value[-1])
        assert stats.in_write_order or (np.diff(points.step) >= 0).all()


def assert_chart_draws_points(run):
    points, curve = run.points(LOSS), run.curve(LOSS)
    assert (np.diff(curve.x) > 0).all()
    if not run.stats(LOSS).in_write_order and not len(curve.results):
        by_step = defaultdict(list)
        for step, value in zip(points.step.tolist(), points.value.tolist()):
            by_step[step].append(value)
        np.testing.assert_allclose(curve.points.value, [np.mean(v) for v in by_step.values()])
    for low, high in ((None, None), (20, 60)):
        drawn = line(run, "loss", View(low=low, high=high, pixels=8000))
        on_line = np.delete(np.arange(len(drawn.x)), list(drawn.results))
        shown = dict(zip(drawn.x[on_line].tolist(), drawn.points.value[on_line].tolist()))
        in_view = (curve.x >= (low or -math.inf)) & (curve.x <= (high or math.inf))
        values = [shown[x] for x in curve.x[in_view].tolist()]
        np.testing.assert_allclose(values, curve.points.value[in_view], rtol=1e-6)


@settings(max_examples=100)
@given(history=st.lists(stretches, min_size=1, max_size=5), batch_bytes=st.sampled_from([1, 3000]))
def test_answers_depend_only_on_what_the_files_hold(tmp_path, monkeypatch, history, batch_bytes):
    folder = tmp_path / "run"
    folder.mkdir(exist_ok=True)
    shutil.rmtree(tmp_path / "cold", ignore_errors=True)
    with monkeypatch.context() as patch:
        patch.setattr("mindinsight.store.outlines.MIN_OUTLINED", 40)
        patch.setattr("mindinsight.formats.event_scan.BATCH_BYTES", batch_bytes)
        live, tracks = unloaded_store(folder), Tracks()

        def follow():
            live.search()
            live.load()
            for run in filter(lambda run: run.has(LOSS), live.runs.values()):
                followed, anew = tracks.of(run, "loss"), Tracks().of(run, "loss")
                assert repr(followed.non_finite) == repr(anew.non_finite)
                np.testing.assert_array_equal(followed.recent.step, anew.recent.step)
                np.testing.assert_allclose(followed.recent.value, anew.recent.value)

        write(folder, history, follow)
    with monkeypatch.context() as patch:
        patch.setattr("mindinsight.store.outlines.MIN_OUTLINED", 40)
        patch.setattr("mindinsight.store.outlines._POINTS_IN_SLICE", 47)
        cold = unloaded_store(folder, tmp_path / "cold")
        cold.load()
    assert described(live) == described(cold)
    runs = [run for store in (live, cold) for run in store.runs.values() if run.has(LOSS)]
    for run in runs:
        assert_stats_describe_points(run)
        assert_chart_draws_points(run)
    written = sum(what == "point" for what, *_ in actions(history))
    assert sum(len(run.history(LOSS).written) for run in runs) == 2 * written


@settings(max_examples=30)
@given(history=st.lists(stretches.filter(lambda s: s[0] != "file"), min_size=1, max_size=5))
def test_within_a_file_only_markers_replace(tmp_path, history):
    expected = []
    for what, step, value in actions(history):
        if what == "marker":
            expected = [point for point in expected if point[0] < step]
        else:
            expected.append((step, repr(value)))
    write(tmp_path / "run", history)
    history = loaded(tmp_path / "run").run(".").history(LOSS)
    kept = history.written.take(~history.is_replaced)
    assert list(zip(kept.step.tolist(), map(repr, kept.value.tolist()))) == expected


@pytest.mark.parametrize(
    "steps",
    [
        np.repeat(np.arange(25_000), 4),
        np.repeat(np.arange(10), 10_000),
        np.tile(np.arange(10_000), 10),
        np.zeros(100_000, np.int64),
        np.arange(100_000) + np.random.default_rng(0).integers(0, 50, 100_000),
        np.concatenate([np.arange(60_000), np.arange(30_000, 70_000)]),
    ],
    ids=["micro-batches", "by epoch", "epochs", "no steps", "out of order", "going back"],
)
def test_a_zoomed_out_chart_keeps_spikes_and_nans(tmp_path, monkeypatch, steps):
    monkeypatch.setattr("mindinsight.formats.event_scan.BATCH_BYTES", 1 << 20)
    values = np.ones((len(steps), 1), np.float32)
    values[[33_333, 55_555, 77_777], 0] = 1000, -1000, math.nan
    TENSORBOARD.path(tmp_path).write_bytes(records("tensorboard", ["loss"], steps + 20_000, values))
    drawn = line(loaded(tmp_path).run("."), "loss", View(pixels=100))
    low, high = (drawn.points.value if edge is None else edge for edge in (drawn.low, drawn.high))
    assert (np.nanmin(low), np.nanmax(high), drawn.stats.count) == (-1000, 1000, 100_000)
    assert np.isnan(drawn.points.value).sum() == 1
    assert len(drawn.x) <= 500
