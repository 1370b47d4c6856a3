"""Each condition against plain NumPy."""

import math
import operator
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mindinsight.core.errors import InvalidValueError
from mindinsight.debugger.checking import check
from mindinsight.debugger.conditions import CONDITIONS, Obstacle, Watchpoint
from mindinsight.debugger.library import open_dump
from tests.support.dumps import step_folder, write_dump

CALLS = {
    "tensor": "Add.add",
    "weight": "Parameter.fc_weight",
    "gradient": "MatMul.Gradients_matmul",
    "activation": "ReLU.relu",
}
# Quarters are exact in every type, so a figure often equals its threshold.
NUMBERS = st.integers(-12, 12).map(lambda number: number / 4)
ELEMENTS = st.one_of(
    *[NUMBERS] * 12, st.just(0.0), st.sampled_from([math.nan, math.inf, -math.inf])
)


def figures(old, new, given):
    low, high = (given.get(f"range_{end}_inclusive", 0) for end in ("start", "end"))
    return {
        "abs_mean": np.abs(new).mean(),
        "max": new.max(),
        "min": new.min(),
        "mean": new.mean(),
        "max_min": new.max() - new.min(),
        "zero_percentage": 100 * (new == 0).sum() / new.size,
        "range_percentage": 100 * ((new >= low) & (new <= high)).sum() / new.size,
        "abs_mean_update_ratio": np.abs(new - old).mean() / (np.abs(old).mean() + 1e-9),
    }


def by_numpy(name, old, new, given):
    """The parameters that are met with their actual values, or else the error bits."""
    if name.endswith(("overflow", "exploding")):
        counts = {"NaN": np.isnan(new), "+Inf": new == np.inf, "-Inf": new == -np.inf}
        return {key: found.sum() for key, found in counts.items() if found.any()}
    for array in [new, old] if "change" in name else [new]:
        if not np.isfinite(array).all() and not given.get("equal_nan"):
            return np.isnan(array).any() + 2 * np.isinf(array).any()
    if name == "weight_not_changed":
        is_same = np.allclose(new, old, given["rtol"], given["atol"], bool(given["equal_nan"]))
        return {"mean_change": None} if is_same else {}
    actual = figures(old, new, given)
    return {
        key: actual[key[:-3]]
        for key, limit in given.items()
        if key[:-3] in actual and getattr(operator, key[-2:])(actual[key[:-3]], limit)
    }


def parameter(name):
    if "percentage" in name:
        return st.sampled_from([0, 25, 50, 100])
    return {
        "range_start_inclusive": st.sampled_from([-1, 0]),
        "range_end_inclusive": st.sampled_from([0, 0.5, 3]),
        "epsilon": st.just(1e-9),
        "equal_nan": st.sampled_from([0, 1]),
        "rtol": st.sampled_from([1e-5, 0.5]),
        "atol": st.sampled_from([1e-8, 0.25]),
    }.get(name, NUMBERS)


@pytest.mark.parametrize("name", sorted(CONDITIONS.keys() - {"operator_overflow"}))
@settings(max_examples=40)
@given(data=st.data())
def test_a_condition_agrees_with_numpy(name, data):
    dtype = data.draw(st.sampled_from([np.float16, np.float32, np.float64]))
    tensors = arrays(
        dtype, data.draw(st.sampled_from([(), (4,), (2, 4), (2, 1024)])), elements=ELEMENTS
    )
    old = data.draw(tensors)
    new = data.draw(st.one_of(tensors, st.just(old), st.just(old + dtype(0.25))))
    chosen = {key: data.draw(parameter(key), key) for key in CONDITIONS[name].parameters}
    with np.errstate(all="ignore"):
        expected = by_numpy(name, np.float64(old), np.float64(new), chosen)
    with tempfile.TemporaryDirectory() as folder:
        key = CALLS[CONDITIONS[name].target]
        dump = open_dump(write_dump(Path(folder), {key: old}, {key: new}), 64)
        hits = [hit for hit in check(dump, [Watchpoint(name, chosen)]) if hit.step == 1]
    if not isinstance(expected, dict):
        assert [hit.obstacle for hit in hits] == [expected]
        return
    found = {one.parameter: one.actual for hit in hits for one in hit.met}
    assert found.keys() == expected.keys()
    assert "mean_change" in found or found == pytest.approx(expected)


def names_hit(folder, watchpoint):
    return [(hit.call.name, hit.obstacle) for hit in check(open_dump(folder, 64), [watchpoint])]


def test_an_overflow_record(tmp_path):
    write_dump(tmp_path, {"Add.first": np.ones(2), "Mul.second": np.ones(2)})
    (step_folder(tmp_path) / "Opdebug.Node_OpDebug.2.0.9").touch()
    assert names_hit(tmp_path, Watchpoint("operator_overflow")) == [("second", 0)]


def test_a_condition_is_for_its_kind_of_tensor(tmp_path):
    write_dump(tmp_path, dict.fromkeys(CALLS.values(), np.ones(2)))
    large = {"max_gt": 0}
    assert len(names_hit(tmp_path, Watchpoint("tensor_too_large", large))) == 4
    assert names_hit(tmp_path, Watchpoint("weight_too_large", large)) == [("fc_weight", 0)]
    assert names_hit(tmp_path, Watchpoint("tensor_too_large", large, ("relu",))) == [("relu", 0)]
    assert names_hit(tmp_path, Watchpoint("tensor_too_large", large, is_on=False)) == []
    first = [("fc_weight", Obstacle.NO_PREVIOUS_STEP)]
    assert names_hit(tmp_path, Watchpoint("weight_not_changed")) == first


def test_statistics_are_not_read_twice(tmp_path, monkeypatch):
    write_dump(tmp_path, {"Add.add": np.arange(5.0)})
    open_dump(tmp_path, 64)
    monkeypatch.delattr("mindinsight.formats.dumps.arrays.Layout.pieces")
    assert names_hit(tmp_path, Watchpoint("tensor_too_large", {"abs_mean_gt": 1.9})) == [("add", 0)]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("tensor_to_large", {}, "Did you mean 'tensor_too_large'"),
        ("tensor_too_large", {}, "needs one of: abs_mean_gt"),
        ("tensor_too_large", {"max_lt": 1}, "has no 'max_lt'"),
        ("tensor_too_large", {"max_gt": math.nan}, "cannot be nan"),
        ("tensor_all_zero", {"zero_percentage_ge": 101}, "cannot be 101"),
        ("tensor_range", {"range_percentage_lt": 5}, "needs a range"),
    ],
)
def test_a_bad_watchpoint(name, parameters, message):
    with pytest.raises(InvalidValueError, match=message):
        Watchpoint(name, parameters)
