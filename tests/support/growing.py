"""Large files that grow, whose every value is known from its step."""

import numpy as np

from benchmarks.data import EPOCH, FILE_NAMES, records, tag_names

TAGS = tag_names(3)


def values_at(steps):
    return (steps[:, None] % 1000 * np.arange(1, len(TAGS) + 1)).astype(np.float32)


def grow(folder, start, stop):
    folder.mkdir(parents=True, exist_ok=True)
    path, steps = folder / FILE_NAMES["tensorboard"], np.arange(start, stop)
    with open(path, "ab") as file:
        file.write(records("tensorboard", TAGS, steps, values_at(steps)))
    return path


def assert_whole(run, stop):
    steps = np.arange(stop)
    assert run.tags() == TAGS
    for tag, values in zip(TAGS, values_at(steps).T):
        points = run.scalars(tag, superseded=True)
        np.testing.assert_array_equal(points.step, steps)
        np.testing.assert_array_equal(points.value, values)
        np.testing.assert_array_equal(points.wall_time, EPOCH + steps / 10)
