"""A departure that lasts to the final point fails the gates, and noise there does not."""

import numpy as np
import pytest

from mindinsight.accuracy import difference
from tests.accuracy.test_diff_gates import GATES, PASSED, changed, numbered, of_logs, of_runs
from tests.server.test_routes import ask
from tests.support.curves import falling, write
from tests.support.processes import run

SMOOTH = 2 * np.exp(-np.arange(1000) / 200) + 0.1


def ending_in(values, *last):
    return np.append(values[: -len(last)], last)


@pytest.mark.parametrize("blown_up", [1, 2, 3, 7, 30])
@pytest.mark.parametrize("value", [0.2, 1e6, 1e300])
def test_a_blow_up_in_the_last_steps(tmp_path, blown_up, value):
    target = ending_in(SMOOTH, *[value] * blown_up)
    result = of_logs(tmp_path, numbered(target), numbered(SMOOTH))
    assert (result.failures(GATES), result.curves[0].parting_step) == (GATES, 1001 - blown_up)


@pytest.mark.parametrize(
    ("target", "golden"),
    [
        (ending_in(2 / np.arange(1, 21), 50), 2 / np.arange(1, 21)),
        (ending_in(np.ones(4), 50), np.ones(4)),
        (ending_in(SMOOTH, *3.0 ** np.arange(30)), SMOOTH),
        (changed(SMOOTH, [*range(809, 1000, 10)], 1e6), SMOOTH),
        (changed(1.2 * SMOOTH, [950], 1e6), SMOOTH),
        (1.2 * SMOOTH, changed(SMOOTH, [950], 1e6)),
        (ending_in(falling(1000, 1, 0.2), 5), falling(1000, 2, 0.2)),
    ],
    ids=[
        "20 points",
        "4 points",
        "exponential",
        "the last of many spikes",
        "worse throughout, with a spike",
        "worse than a golden curve with a spike",
        "noisy",
    ],
)
def test_large_differences_do_not_pass_for_noise(tmp_path, target, golden):
    assert of_runs(tmp_path, target, golden).failures(GATES) == GATES


@pytest.mark.parametrize(("tag", "failed"), [("loss", ["curves"]), ("accuracy", GATES)])
def test_a_final_drop_is_worse_only_if_higher_is_better(tmp_path, tag, failed):
    assert of_runs(tmp_path, ending_in(SMOOTH, 0.01), SMOOTH, tag).failures(GATES) == failed


@pytest.mark.parametrize("length", [20, 1000])
def test_a_spike_that_recovers_at_the_last_point(tmp_path, length):
    golden = SMOOTH[:length]
    assert of_runs(tmp_path, changed(golden, [length - 2], 1e6), golden).outcomes(GATES) == PASSED


def test_noise_that_passes_the_tolerance_at_the_last_point(tmp_path):
    target = ending_in(falling(1000, 1, 0.005), 1.02 * falling(1000, noise=0)[-1])
    assert of_runs(tmp_path, target, falling(1000, noise=0)).outcomes(GATES) == PASSED


def test_the_last_digit_of_a_log(tmp_path):
    golden = SMOOTH.round(2)
    target = ending_in(golden, 0.12)
    assert of_logs(tmp_path, numbered(target), numbered(golden)).outcomes(GATES) == PASSED


def test_healthy_trainings_with_other_batches_are_not_worse(tmp_path):
    for seed in range(20):
        sides = (numbered(falling(1000, seed + offset, 0.2)) for offset in (0, 100))
        assert of_logs(tmp_path, *sides).failures("worse") == []


@pytest.mark.parametrize(
    ("last", "failed"),
    [([1e6], GATES), ([1.5], GATES), ([0.5] * 200, GATES), ([0.35], [])],
    ids=["huge", "diluted by its window", "two windows", "noise"],
)
def test_the_end_against_seeds(tmp_path, last, failed):
    for seed in range(4):
        write(tmp_path / f"seed{seed}", loss=falling(5000, seed, 0.2))
    target = write(tmp_path / "new", loss=ending_in(falling(5000, 9, 0.2), *last))
    result = difference(target, tmp_path / "seed0")
    assert (len(result.spread.seeds), result.failures(GATES)) == (4, failed)


def test_the_curves_that_were_not_compared_are_named(tmp_path, client_for):
    shared = {"损失": [2, 1], "验证损失": [3, 2, 1], "epoch": 1, "val_acc": 0.5}
    sides = write(tmp_path / "a", **shared, only_here=1), write(tmp_path / "b", **shared)
    others = ["val_acc", "验证损失", "epoch"]
    assert difference(*sides).uncompared_tags == others
    text = run("diff", *sides, "--fail-on", "curves").stdout
    assert f"Not compared: 3 curves that both have\n  {', '.join(others)}." in text
    assert text.endswith("Passes: curves\nOf the curves, only 损失 was checked.\n")
    answer = ask(client_for(tmp_path), "/api/diff", target={"run": "a"}, golden={"run": "b"})
    assert answer["uncompared_tags"] == others


def test_a_log_in_chinese_is_compared_by_its_training_loss(tmp_path):
    line = "step {} 训练损失\N{FULLWIDTH COLON}{} 验证损失: 2.5\n"
    for name, last in (("target", 9.5), ("golden", 0.5)):
        text = "".join(line.format(*point) for point in enumerate([2.5, 1.5, last]))
        (tmp_path / f"{name}.log").write_text(text, encoding="utf-8")
    result = difference(tmp_path / "target.log", tmp_path / "golden.log")
    assert [(curve.tag, curve.parting_step) for curve in result.curves] == [("训练损失", 2)]
    assert result.uncompared_tags == ["验证损失"]
