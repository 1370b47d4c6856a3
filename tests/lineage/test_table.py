"""The columns of the run table, and their order."""

import csv
import math

import numpy as np
import pytest

import mindinsight as mi
from tests.support.events import TENSORBOARD, write_run


def test_last_best_and_tail_mean(tmp_path):
    values = np.random.default_rng(0).normal(size=95).astype(np.float32)
    write_run(tmp_path, loss=values.tolist(), val_acc=values.tolist())
    row = mi.open(tmp_path).table().rows["."]
    assert (row["last:loss"], row["best:loss"]) == (values[-1], values.min())
    assert row["best:val_acc"] == values.max()
    assert row["tail:loss"] == pytest.approx(values[-10:].mean(dtype=np.float64))


def test_a_run_that_diverged_keeps_its_best(sweep):
    row = mi.open(sweep).table().rows["adam/10"]
    assert row["best:loss"] == 4
    assert math.isnan(row["last:loss"])
    assert math.isnan(row["tail:loss"])


def test_other_metrics_at_the_best_step(sweep):
    columns = ["best_step:*", "at_best:*"]
    rows = mi.open(sweep).table(objective="acc", columns=columns).rows
    assert rows["adam/1"] == {"best_step:acc": 2, "at_best:loss": 2}
    assert rows["sgd/1"] == {}
    rows = mi.open(sweep).table(objective="acc", minimize="acc", columns=columns).rows
    assert rows["adam/1"] == {"best_step:acc": 1, "at_best:loss": 3}
    with pytest.raises(ValueError, match="needs an objective"):
        mi.open(sweep).table(sort="at_best:loss")


def test_a_metric_with_other_steps_has_its_last_value_before(tmp_path):
    points = [
        (5, {"acc": 1.0}),
        (2, {"loss": 3.0}),
        (4, {"loss": 2.0}),
        (6, {"late": 9.0, "loss": 1.0}),
    ]
    TENSORBOARD.write(tmp_path, points)
    assert mi.open(tmp_path).table(objective="acc", columns="at_best:*").rows["."] == {
        "at_best:loss": 2
    }


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ([], "adam/1 adam/2 adam/10 bare sgd/1"),
        (["loss"], "sgd/1 adam/2 adam/1 bare adam/10"),
        (["-last:loss"], "bare adam/1 adam/2 sgd/1 adam/10"),
        (["rate desc", "-optimizer"], "adam/10 sgd/1 adam/2 adam/1 bare"),
        (["-odd name", "-name"], "sgd/1 bare adam/10 adam/2 adam/1"),
    ],
)
def test_sorting_puts_nan_and_missing_last(sweep, keys, order):
    assert mi.open(sweep).table(sort=keys).runs == order.split()


def test_only_what_differs(sweep):
    def differing(*runs):
        return mi.open(sweep).table(
            runs=runs, columns=["optimizer", "rate", "augment"], differing=True
        )

    assert differing("adam/1", "adam/2").columns == ["rate"]
    assert differing("adam/2", "sgd/1").columns == ["optimizer", "augment"]
    with pytest.raises(KeyError, match="Did you mean 'sgd/1'"):
        differing("sgd1")


def test_a_setting_that_is_named_like_one_of_our_columns(tmp_path):
    write_run(tmp_path, {"last:loss": "mine", "a:b": 1}, loss=2)
    row = mi.open(tmp_path).table().rows["."]
    assert (row["parameter:last:loss"], row["a:b"], row["last:loss"]) == ("mine", 1, 2)


def test_csv_keeps_text_as_text(tmp_path):
    write_run(tmp_path / "runs/=1+1", {"=x": "@SUM(1)", "b": 'a,"b"', "c": -0.1}, loss=math.inf)
    write_run(tmp_path / "runs/other", {"b": ""})
    mi.open(tmp_path / "runs").table(columns=["=x", "b", "c", "last:loss"]).to_csv(
        tmp_path / "t.csv"
    )
    text = (tmp_path / "t.csv").read_text()
    assert list(csv.reader(text.splitlines()))[:2] == [
        ["run", "'=x", "b", "c", "last:loss"],
        ["'=1+1", "'@SUM(1)", 'a,"b"', "-0.1", "Infinity"],
    ]
    assert text.endswith('other,,"",,\n')
