"""Steps that repeat or go back without a resume: every point counts."""

import csv
import gzip
import math
import warnings

import numpy as np
import pytest
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from mindinsight.summary.charts import Axis
from tests.support.events import TENSORBOARD, pairs
from tests.support.launches import chart, curve, findings, launch, stats


def scalars(folder, tag="loss", **options):
    return mi.open(folder).runs["."].scalars(tag, **options)


def test_losses_without_a_step_keep_their_order(tmp_path):
    values = [math.nan if place == 40 else 100.0 - place for place in range(100)]
    with SummaryWriter(tmp_path) as writer:
        for value in values:
            writer.add_scalar("loss", value)
    np.testing.assert_array_equal(scalars(tmp_path).value, values)
    line = chart(tmp_path)
    assert line.x.tolist() == list(range(100))
    np.testing.assert_array_equal(line.points.value, values)
    assert (line.stats.count, line.stats.non_finite, line.stats.last) == (100, 1, 1)
    assert [finding.step for finding in findings(tmp_path)] == [40]


def test_several_values_at_a_step_all_count(tmp_path, fmt):
    written = [(step, step + extra) for step in range(1, 6) for extra in (0.0, 9.0, 3.0)]
    launch(tmp_path, written, fmt=fmt)
    assert pairs(scalars(tmp_path)) == written
    line = chart(tmp_path)
    assert (line.stats.count, line.stats.superseded, line.stats.min, line.stats.max) == (
        15,
        0,
        1,
        14,
    )
    assert pairs(line.points) == [(step, step + 4) for step in range(1, 6)]
    assert (line.low.tolist(), line.high.tolist()) == ([1, 2, 3, 4, 5], [10, 11, 12, 13, 14])
    assert chart(tmp_path, axis=Axis.ORDER).points.value.tolist() == [v for _, v in written]


def test_a_nan_among_a_steps_values_shows_and_is_found(tmp_path):
    launch(tmp_path, [(1, 1.0), (1, 3.0), (2, 4.0), (2, math.nan), (2, 2.0), (3, 1.0), (3, 2.0)])
    line = chart(tmp_path)
    np.testing.assert_array_equal(line.points.value, [2, math.nan, 1.5])
    assert (line.low.tolist(), line.high.tolist()) == ([1, 2, 1], [3, 4, 2])
    assert [finding.step for finding in findings(tmp_path)] == [2]


def test_the_returns_of_a_real_cleanrl_run(tmp_path, shared_data):
    with gzip.open(shared_data / "curves" / "c309.csv.gz", "rt") as file:
        rows = [(r["tag"], int(r["step"]), float(r["value"])) for r in csv.DictReader(file)]
    episodes = [row for row in rows if row[0].startswith("charts/episodic")]
    launch(tmp_path, [(step, {tag: value}) for tag, step, value in episodes])
    for name in ("charts/episodic_return", "charts/episodic_length"):
        values = np.float32([value for tag, _, value in episodes if tag == name])
        np.testing.assert_array_equal(scalars(tmp_path, name).value, values)
        found = stats(tmp_path, name)
        assert (found.count, found.min, found.max) == (3984, values.min(), values.max())


@pytest.mark.parametrize(("steps", "spacing"), [(range(50), 1), (range(10, 501, 10), 10)])
def test_a_counter_that_starts_again_in_each_epoch(tmp_path, fmt, steps, spacing):
    written = [(step, float(500 - place)) for place, step in enumerate(list(steps) * 10)]
    launch(tmp_path, written, fmt=fmt)
    assert pairs(scalars(tmp_path)) == written
    line = chart(tmp_path)
    assert line.x.tolist() == [steps[0] + spacing * place for place in range(500)]
    assert pairs(line.points) == written
    assert (line.stats.count, line.stats.superseded, line.stats.last) == (500, 0, 1)
    assert mi.diagnose(tmp_path).findings == []


@pytest.mark.parametrize("has_own_files", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        [1000, 3000, 4000, 5000, 2000],
        [1000, 3000, 2000, 5000, 4000],
        [2000, 3000, 4000, 5000, 1000],
        [3000, 4000, 5000, 1000, 2000],
        [5000, 4000, 3000, 2000, 1000],
    ],
)
def test_evaluations_that_arrive_late_are_sorted(tmp_path, steps, has_own_files):
    written = [(step, float(step)) for step in steps]
    for place, part in enumerate([[point] for point in written] if has_own_files else [written]):
        launch(tmp_path, part, at=100 * place)
    assert list(mi.open(tmp_path).runs) == ["."]
    assert pairs(scalars(tmp_path)) == sorted(written)
    line = chart(tmp_path)
    assert (pairs(line.points), line.results, line.stats.last) == (sorted(written), (), 5000)


@pytest.mark.parametrize("in_new_file", [False, True])
@pytest.mark.parametrize("interval", [1, 100])
@pytest.mark.parametrize("step", [0, 10, 1000])
def test_a_result_stands_beside_the_curve(tmp_path, step, interval, in_new_file):
    training = [(at, 2 - at / 1024) for at in range(interval, 1001, interval)]
    launch(tmp_path, training + [(step, 0.25)] * (not in_new_file))
    if in_new_file:
        launch(tmp_path, [(step, 0.25)], at=500)
    assert list(mi.open(tmp_path).runs) == ["."]
    everything = sorted([*training, (step, 0.25)], key=lambda point: point[0])
    assert pairs(scalars(tmp_path)) == everything
    line = chart(tmp_path)
    assert (line.stats.count, line.stats.superseded, line.stats.min) == (len(everything), 0, 0.25)
    assert pairs(line.points) == everything
    assert [everything[position] for position in line.results] == [(step, 0.25)]
    assert line.low is None
    assert mi.diagnose(tmp_path).findings == []


def test_a_result_that_is_nan_is_a_finding(tmp_path):
    launch(tmp_path, [(step, 1 / step) for step in range(1, 101)])
    launch(tmp_path, [(0, math.nan)], at=500)
    [finding] = findings(tmp_path)
    assert (finding.severity, finding.step, stats(tmp_path).non_finite) == ("warning", 0, 1)


def test_going_back_within_a_file_replaces_nothing(shared_data):
    """Its source writes the steps 0 to 99, and then 90 to 199."""
    folder = shared_data / "tfevents" / "pytorch-reducer" / "duplicate_steps" / "run_1"
    line = chart(folder, "dup_steps/foo")
    assert (line.stats.count, line.stats.superseded, len(line.x)) == (210, 0, 200)
    assert np.count_nonzero(line.low < line.high) == 10


def test_tags_by_step_and_by_epoch_share_a_file(tmp_path, fmt):
    by_step = [(step, {"loss": 1.0}) for step in range(1, 31)]
    for epoch in (3, 2, 1):
        by_step.insert(epoch * 10, (epoch, {"accuracy": 0.5}))
    fmt.write(tmp_path, by_step)
    assert (stats(tmp_path).count, stats(tmp_path, "accuracy").count) == (30, 3)


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ([(1, 1.0), (1, 1.0)], 1),
        ([(1, 1.0), (2, 2.0), (2, 2.0), (3, 3.0), (3, 3.0)], 3),
        ([(1, 1.0), (2, math.nan), (2, math.nan)], 2),
        # Episodes that end together may score alike.
        ([(1, 9.0), (1, 8.0), (2, 500.0), (2, 500.0)], 4),
        ([(step, 500.0) for step in (1, 2) for _ in range(16)], 32),
        (curve([0] * 10), 10),
    ],
)
def test_a_point_that_is_written_twice_counts_once(tmp_path, fmt, written, count):
    launch(tmp_path, written, fmt=fmt)
    found = stats(tmp_path)
    assert (found.count, found.duplicates, found.replaced) == (count, len(written) - count, 0)
    assert (len(scalars(tmp_path)), len(scalars(tmp_path, superseded=True))) == (
        count,
        len(written),
    )


def test_images_histograms_and_texts_follow_the_same_rule(tmp_path):
    def write(writer, tag, step, shade):
        writer.add_text(tag, f"text {shade}", step)
        writer.add_image(tag, np.full((3, 2, 2), shade, np.uint8), step)
        writer.add_histogram(tag, np.array([-255, shade]), step)  # Their peaks are all equal.

    with warnings.catch_warnings(), SummaryWriter(tmp_path) as writer:
        for tag, entries in {
            "twice": [(1, 1), (2, 2), (2, 2)],
            "several": [(1, 1), (2, 2), (2, 200)],
            "epochs": [(0, 1), (1, 2), (2, 3), (0, 4), (1, 5), (2, 6)],
            "late": [(1, 1), (3, 3), (4, 4), (2, 2)],
        }.items():
            for step, shade in entries:
                write(writer, tag, step, shade)
    run = mi.open(tmp_path).runs["."]
    expected = {
        "twice": [1, 2],
        "several": [1, 2, 2],
        "epochs": [0, 1, 2, 0, 1, 2],
        "late": [1, 2, 3, 4],
    }
    for tag, steps in expected.items():
        for entries in (run.texts(f"{tag}/text_summary"), run.images(tag), run.histograms(tag)):
            assert [entry.step for entry in entries] == steps


def test_the_table_and_the_export_count_every_point(tmp_path, client_for):
    launch(tmp_path, [(step, step + extra) for step in (1, 2) for extra in (5.0, 0.0, 7.0)])
    assert mi.open(tmp_path).table(columns=["best:loss"]).rows == {".": {"best:loss": 1}}
    request = {"runs": ["."], "tags": []}
    assert len(client_for(tmp_path).post("/api/scalars/export", json=request).text.split()) == 7


def test_steps_at_the_ends_of_their_range(tmp_path):
    ends = [2**63 - 1, -(2**63), 0, 2**63 - 1]
    TENSORBOARD.write(tmp_path, [(step, float(place), 1.0) for place, step in enumerate(ends)])
    assert scalars(tmp_path).step.tolist() == sorted(ends)
    assert chart(tmp_path).stats.count == 4
