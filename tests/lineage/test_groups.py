"""Grouping runs, and telling a gap from luck."""

import math

import numpy as np
import pytest
from scipy import stats

import mindinsight as mi
from tests.support.events import write_run
from tests.support.processes import checked


def members(groups):
    return {group.name: " ".join(group.runs) for group in groups}


def test_by_columns_and_by_a_pattern(sweep):
    table = mi.open(sweep).table()
    assert members(table.groups(["optimizer", "augment"])) == {
        "optimizer=Adam, augment=false": "adam/10",
        "optimizer=Adam, augment=true": "adam/1 adam/2",
        "optimizer=SGD, no augment": "sgd/1",
        "no optimizer, no augment": "bare",
    }
    assert members(table.groups(pattern=r"/(\d)")) == {
        "(no match)": "bare",
        "1": "adam/1 adam/10 sgd/1",
        "2": "adam/2",
    }
    assert list(members(table.groups(pattern="^adam|^sgd"))) == ["(no match)", "adam", "sgd"]


def test_values_that_look_alike_stay_apart(tmp_path):
    for index, value in enumerate([1, "1", True, 1.00001]):
        write_run(tmp_path / str(index), {"a": value})
    names = set(members(mi.open(tmp_path).table().groups("a")))
    assert names == {"a=1", "a='1'", "a=true", "a=1.00001"}


SCORES = {
    "best": [0.75, 0.875, 0.8125, 0.84375],
    "close": [0.5, 0.9375, 0.75],
    "poor": [0.25, 0.3125, 0.28125],
    "single": [0.5],
    "unstable": [1, 1, math.nan],
}


def test_scores_are_scipys(tmp_path):
    for kind, values in SCORES.items():
        for seed, value in enumerate(values):
            write_run(tmp_path / f"{kind}{seed}", {"kind": kind}, accuracy=value)
    groups = mi.open(tmp_path).table().groups("kind", metric="accuracy")
    scores = {group.name.removeprefix("kind="): group.score for group in groups}
    assert [name for name, score in scores.items() if score.is_best] == ["best"]

    values, best = SCORES["best"], scores["best"]
    interval = stats.t.interval(0.95, 3, np.mean(values), stats.sem(values))
    assert (best.mean - best.margin, best.mean + best.margin) == pytest.approx(interval)
    assert (best.median, best.std) == pytest.approx((np.median(values), np.std(values, ddof=1)))

    def welch(name):
        return stats.ttest_ind(SCORES[name], values, equal_var=False).pvalue

    # Of three tests, Holm's correction triples the least, and leaves the greatest.
    assert scores["poor"].p_value == pytest.approx(3 * welch("poor"))
    assert scores["close"].p_value == pytest.approx(welch("close"))
    assert (scores["single"].p_value, scores["single"].margin) == (None, None)
    assert (scores["unstable"].count, scores["unstable"].non_finite) == (2, 1)


def write_groups(folder, **accuracies):
    """A run whose accuracy is None stopped before its first evaluation."""
    for name, values in accuracies.items():
        for seed, value in enumerate(values):
            evaluation = {} if value is None else {"accuracy": value}
            write_run(folder / f"{name}{seed}", loss=[2, 1], **evaluation)
    return folder


@pytest.mark.parametrize(
    ("leading", "verdicts"),
    [
        ([0.9, None, None], ["best", "too_few"]),
        ([0.9, None], ["best", "too_few"]),
        ([0.9, 0.91, None, None, None], ["best", "too_few"]),
        ([0.9, 0.91, None], ["differs", "best"]),
        ([0.9], ["untested", "best_untested"]),
    ],
)
def test_a_leading_group_with_few_values(tmp_path, leading, verdicts):
    table = mi.open(write_groups(tmp_path, complete=[0.8, 0.81, 0.79], leading=leading)).table()
    scores = [group.score for group in table.groups(pattern="[a-z]+", metric="accuracy")]
    assert [score.verdict for score in scores] == verdicts
    assert [score.missing for score in scores] == [0, leading.count(None)]
    for score in scores:
        assert score.is_best == (score.rank == 1) == score.verdict.startswith("best")


def test_the_command_crowns_no_lone_survivor(tmp_path):
    write_groups(tmp_path, a=[0.9, None, None], b=[0.8, None, None])
    text = checked("groups", tmp_path, "--pattern", "[ab]", "--metric", "accuracy").stdout
    assert text.count("too few runs to tell, no value in 2 of 3 runs") == 2
    assert "No group is the best" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name a column or a pattern"),
        ({"pattern": "*/1"}, r"Write \.\* for any text"),
        ({"by": "rate", "metric": "optimizer"}, "None of these runs has a number"),
    ],
)
def test_mistakes(sweep, arguments, message):
    with pytest.raises(ValueError, match=message):
        mi.open(sweep).table().groups(**arguments)
