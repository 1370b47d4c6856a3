"""Which points stand."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mindinsight as mi
from mindinsight.model.series import Kind, SeriesKey
from tests.support.events import EPOCH, TENSORBOARD, pairs, restart_marker, stored


def stats(folder, tag="loss"):
    return stored(folder).stats(SeriesKey(Kind.SCALAR, tag))


def test_a_resumed_training_is_one_curve(tmp_path, fmt):
    first = [(step, 1.0) for step in range(10, 151, 10)]
    second = [(step, 2.0) for step in range(110, 201, 10)]
    fmt.write(tmp_path, second, created=60)
    fmt.write(tmp_path, first)
    run = mi.open(tmp_path).runs["."]
    assert pairs(run.scalars("loss")) == first[:10] + second
    assert pairs(run.scalars("loss", superseded=True)) == first + second
    figures = stats(tmp_path)
    assert (figures.count, figures.superseded, figures.restarts) == (20, 5, (110,))


def test_going_back_is_judged_for_each_tag(tmp_path, fmt):
    by_step = [(step, {"loss": 1.0}) for step in range(1, 31)]
    for epoch in (3, 2, 1):
        by_step.insert(epoch * 10, (epoch, {"accuracy": 0.5}))
    fmt.write(tmp_path, by_step)
    assert (stats(tmp_path).count, stats(tmp_path, "accuracy").count) == (30, 3)


@pytest.mark.parametrize("in_new_file", [False, True])
def test_a_restart_marker_holds_for_every_tag(tmp_path, in_new_file):
    path = TENSORBOARD.write(tmp_path, [(step, {"loss": 1, "rare": 1}) for step in range(10)])
    with open(TENSORBOARD.path(tmp_path, 1) if in_new_file else path, "ab") as file:
        file.write(restart_marker(5) + TENSORBOARD.record(7, 2.0))
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("rare").step.tolist() == [0, 1, 2, 3, 4]
    assert run.scalars("loss").step.tolist() == [0, 1, 2, 3, 4, 7]
    assert stats(tmp_path).restarts == (5,)


@pytest.mark.parametrize(
    ("steps", "standing", "restarts"),
    [
        ([1, 2, 2, 3], [0, 2, 3], ()),
        ([0, 0, 0, 0], [3], ()),
        ([1, 2, 3, 1, 2, 3, 1, 2], [6, 7], (1,)),
    ],
)
def test_repeated_steps(tmp_path, fmt, steps, standing, restarts):
    written = [(step, float(position)) for position, step in enumerate(steps)]
    fmt.write(tmp_path, written)
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("loss").value.tolist() == standing
    assert pairs(run.scalars("loss", superseded=True)) == written
    figures = stats(tmp_path)
    assert (figures.superseded, figures.restarts) == (len(steps) - len(standing), restarts)
    assert (figures.min, figures.max) == (min(standing), max(standing))


@pytest.mark.parametrize(("later_steps", "growth"), [([10, 11], [3, 4]), ([3, 4], [5, 6])])
def test_an_older_file_that_grows_after_a_newer_one_appears(tmp_path, fmt, later_steps, growth):
    older = fmt.write(tmp_path, [(1, 1.0, EPOCH), (2, 1.0, EPOCH + 1)])
    experiment = mi.open(tmp_path)
    fmt.write(tmp_path, [(step, 1.0, EPOCH + 10) for step in later_steps], created=10)
    experiment.reload()
    fmt.append(older, [(step, 1.0, EPOCH + 20) for step in growth])
    experiment.reload()
    for reading in (experiment, mi.open(tmp_path, workspace=tmp_path / "cold")):
        assert reading.runs["."].scalars("loss").step.tolist() == sorted(
            [1, 2, *later_steps, *growth]
        )


# A point's step, a restart marker's step, or the start of a new file.
histories = st.lists(
    st.tuples(st.sampled_from(["point"] * 6 + ["marker", "file"]), st.integers(-2, 12))
)


@given(history=histories)
def test_against_replaying_the_rule(tmp_path, history):
    folder = tmp_path / "run"
    shutil.rmtree(folder, ignore_errors=True)
    created, expected = 0, []
    experiment = mi.open(TENSORBOARD.write(folder, [(-9, -1.0, EPOCH - 1)]).parent)
    for position, (what, step) in enumerate(history):
        if what == "file":
            created += 1
            continue
        expected = [point for point in expected if point[0] < step]
        with open(TENSORBOARD.path(folder, created), "ab") as file:
            if what == "marker":
                file.write(restart_marker(step))
            else:
                expected.append((step, position))
                file.write(TENSORBOARD.record(step, position, EPOCH + position))
        if position % 3 == 0:
            experiment.reload()
    experiment.reload()
    for reading in (experiment, mi.open(folder)):
        assert pairs(reading.runs["."].scalars("loss")) == [(-9, -1), *expected]
