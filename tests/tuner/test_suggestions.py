"""Choosing the next trial."""

import math

import pytest

from mindinsight.tuner.space import Choice, Observation, Range
from mindinsight.tuner.suggestions import suggest

SPACE = {
    "rate": Range(1e-5, 1, is_log=True),
    "depth": Range(1, 8, is_int=True),
    "kind": Choice(("a", "b", "c")),
}


def loss(rate, depth, kind):
    """Least at 0.001, 3 and b. High rates diverge."""
    bowl = (math.log10(rate) + 3) ** 2 + (depth - 3) ** 2 / 8 + (kind != "b")
    return math.nan if rate > 0.3 else 1e18 if rate > 0.1 else bowl


@pytest.mark.parametrize("tuner", ["ucb", "ei", "pi", "tpe"])
def test_mixed_parameters_with_runs_that_blow_up(tuner):
    known = []
    for seed in range(30):
        point = suggest(SPACE, tuner, known, [], seed)
        assert point == {name: SPACE[name].admitted(value) for name, value in point.items()}
        assert type(point["depth"]) is int
        known.append(Observation(point, loss(**point)))
    # Under 3 % of the space is this good.
    assert min(one.loss for one in known if not math.isnan(one.loss)) < 0.3


def test_nothing_is_tried_twice_while_something_is_untried():
    space = {"a": Choice((1, 2, 4, 8)), "b": Range(0, 1, is_int=True)}
    points = [{"a": a, "b": b} for a in (1, 2, 4, 8) for b in (0, 1)]
    known = [Observation(point, point["a"] + point["b"]) for point in points[:6]]
    assert suggest(space, "ucb", known, [points[6]], 0) == points[7]


def test_trials_under_way_send_the_next_elsewhere():
    space = {"x": Range(0, 1)}
    known = [Observation({"x": x}, (x - 0.4) ** 2) for x in (0, 0.2, 0.7, 1)]
    first = suggest(space, "ei", known, [], 0)
    assert abs(suggest(space, "ei", known, [first], 0)["x"] - first["x"]) > 0.02
