"""Comparing a run, value by value, with what its framework's decoder gives."""

import numpy as np

from tests.support.decoders import mindspore_values, tensorboard_values


def _paired(entries, expected):
    entries = list(entries)
    assert [(e.step, e.wall_time) for e in entries] == [(step, time) for step, time, _ in expected]
    return [(entry.value, value) for entry, (_, _, value) in zip(entries, expected)]


def _assert_scalars(run, expected):
    assert run.tags("scalar") == sorted(expected)
    for tag, points in expected.items():
        ours = run.scalars(tag, superseded=True)
        for column, values in zip((ours.step, ours.wall_time, ours.value), zip(*points)):
            np.testing.assert_array_equal(column, np.array(values))


def _each(run, kind, expected):
    assert run.tags(kind) == sorted(expected)
    for tag, values in expected.items():
        yield from _paired(getattr(run, f"{kind}s")(tag, superseded=True), values)


def assert_matches_mindspore(run):
    assert run.diagnostics == []
    _assert_scalars(run, mindspore_values(run.path, "scalar_value"))
    for ours, theirs in _each(run, "histogram", mindspore_values(run.path, "histogram")):
        assert ours.left.tolist() == [bucket.left for bucket in theirs.buckets]
        assert ours.right.tolist() == [bucket.left + bucket.width for bucket in theirs.buckets]
        assert ours.count.tolist() == [bucket.count for bucket in theirs.buckets]
        assert (ours.statistics.count, ours.statistics.nan) == (theirs.count, theirs.nan_count)
    for [ours], theirs in _each(run, "image", mindspore_values(run.path, "image")):
        assert (ours.data, ours.width, ours.height) == (
            theirs.encoded_image,
            theirs.width,
            theirs.height,
        )
    for ours, theirs in _each(run, "tensor", mindspore_values(run.path, "tensor")):
        np.testing.assert_array_equal(ours.values, np.reshape(theirs.float_data, theirs.dims))


def assert_matches_tensorboard(run):
    assert run.diagnostics == []
    _assert_scalars(run, tensorboard_values(run.path, "scalars"))
    for ours, theirs in _each(run, "histogram", tensorboard_values(run.path, "histograms")):
        # TensorBoard trims the empty buckets at both ends, and narrows edges to float32.
        filled = theirs[:, 2] > 0
        assert ours.count[ours.count > 0].tolist() == theirs[filled, 2].tolist()
        np.testing.assert_allclose(ours.left[ours.count > 0][1:], theirs[filled, 0][1:], rtol=1e-6)
    for ours, theirs in _each(run, "image", tensorboard_values(run.path, "images")):
        assert [image.data for image in ours] == list(theirs[2:])
        assert (ours[0].width, ours[0].height) == (int(theirs[0]), int(theirs[1]))
    for ours, theirs in _each(run, "text", tensorboard_values(run.path, "text")):
        assert ours == theirs.item().decode()
