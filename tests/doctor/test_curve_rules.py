"""Each rule on a curve with its fault, and on one that only resembles it."""

import math
import os
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mindinsight as mi
from tests.support.curves import falling, spiked, told, write
from tests.support.events import EPOCH, TENSORBOARD, restart_marker

STEPS = np.arange(1, 601)
NOISE = np.random.default_rng(1).normal(0, 1, 600)


def only(folder, **options):
    [finding] = mi.diagnose(folder, **options).findings
    return finding


@pytest.mark.parametrize("noise", [0, 0.03, 0.3])
def test_a_falling_loss_has_no_finding(tmp_path, noise):
    assert told(write(tmp_path, loss=falling(noise=noise), lr=np.full(600, 0.1))) == []


def test_not_finite(tmp_path):
    odd = np.where(STEPS >= 431, np.nan, 1)
    found = only(write(tmp_path, loss=falling() * odd, accuracy=odd))
    assert (found.severity, found.rule, found.step) == ("error", "non-finite", 431)
    assert found.message == (
        "loss becomes NaN at step 431, and its last value is not finite either. "
        "The same happens to accuracy."
    )


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (np.zeros(600), [("zero-loss", 1)]),
        (np.where(STEPS > 200, 0, falling()), [("zero-loss", 201)]),
        (np.append(falling(), np.zeros(20_000)), [("zero-loss", 601)]),
        (np.maximum(1 - STEPS / 200, 0), []),
        (np.round(np.exp(-STEPS / 30), 4), []),
    ],
    ids=["from the start", "at once", "long ago", "a hinge", "rounded"],
)
def test_a_loss_of_exactly_zero(tmp_path, loss, expected):
    assert told(write(tmp_path, loss=loss)) == expected


def test_a_result_at_step_0_is_no_earlier_nan(tmp_path):
    with mi.SummaryWriter(tmp_path) as writer:
        for step in range(30):
            writer.add_scalar("loss", math.nan if step > 20 else 1 / (step + 1), step)
        writer.add_hparams({"rate": 1}, {"hparam/error": math.nan})
    assert only(tmp_path).message.endswith("The same happens to hparam/error.")


def test_gradients_may_overflow_while_a_scale_is_sought(tmp_path):
    norm = np.where(STEPS % 200 == 3, np.inf, 1 + NOISE / 10)
    assert told(write(tmp_path / "a", loss=falling(), grad_norm=norm)) == [("non-finite", 3)]
    scale = np.full(600, 1024)
    assert told(write(tmp_path / "b", loss=falling(), grad_norm=norm, loss_scale=scale)) == []


def test_a_spike(tmp_path):
    found = only(write(tmp_path, loss=spiked(300)))
    assert (found.rule, found.step) == ("loss-spike", 300)
    assert found.message.endswith("to 50 at step 300, and is back by step 301.")


def test_one_spike_among_a_hundred_thousand_points(tmp_path):
    loss = np.ones(100_000)
    loss[54_320] = 1000
    assert ("loss-spike", 54_321) in told(write(tmp_path, loss=loss))


def test_the_hard_batches_of_a_heavy_tail_are_no_spikes(tmp_path):
    assert told(write(tmp_path, loss=falling() * np.exp(NOISE))) == []


def test_divergence(tmp_path):
    found = only(write(tmp_path, loss=falling() * 1.03 ** np.maximum(STEPS - 400, 0)))
    assert (found.severity, found.rule) == ("error", "loss-divergence")
    assert 400 <= found.step <= 440


def test_no_learning_and_guessing(tmp_path):
    found = only(write(tmp_path, loss=math.log(10) + NOISE / 100))
    assert found.rule == "no-learning"
    assert "Guessing among 10 classes" in found.message


@pytest.mark.parametrize(
    "others", [{"reward": STEPS}, {"d_loss": NOISE}, {"lr": STEPS / 1e6}], ids=lambda one: min(one)
)
def test_a_loss_that_need_not_fall_or_not_yet(tmp_path, others):
    assert told(write(tmp_path, loss=2 + NOISE / 100, **others)) == []


def test_a_plateau(tmp_path):
    found = only(write(tmp_path, loss=np.interp(STEPS, [1, 150], [3, 1]) + NOISE / 100))
    assert (found.severity, found.rule) == ("info", "plateau")
    assert found.step == pytest.approx(150, abs=20)


def test_overfitting_with_the_validation_in_its_own_folder(tmp_path):
    write(tmp_path / "train", epoch_loss=falling(30))
    write(tmp_path / "validation", epoch_loss=1 + (np.arange(1, 31) - 12) ** 2 / 200)
    found = only(tmp_path)
    assert (found.rule, found.run) == ("overfitting", "train")
    assert found.step == pytest.approx(12, abs=1)


def test_overfitting_by_a_score(tmp_path):
    score = np.interp(np.arange(1, 31), [1, 15, 30], [0.5, 0.9, 0.8])
    assert only(write(tmp_path, loss=falling(30), val_acc=score)).rule == "overfitting"


def test_nothing_carries_over(tmp_path):
    scalars = {"loss": falling(), "val_loss": np.linspace(2.3, 3, 30)}
    assert told(write(tmp_path, **scalars)) == [("no-generalisation", None)]


def test_a_softmax_too_many(tmp_path):
    floor = -math.log(math.e / (math.e + 9))
    loss = floor + (math.log(10) - floor) * np.exp(-(STEPS - 1) / 100)
    assert told(write(tmp_path, loss=loss))[0] == ("double-softmax", None)


def test_batches_in_the_same_order(tmp_path):
    found = only(write(tmp_path, loss=falling() * (1 + NOISE[STEPS % 47] / 8)))
    assert (found.rule, "every 47 steps" in found.message) == ("epoch-pattern", True)


def test_the_waves_of_a_schedule_are_no_such_pattern(tmp_path):
    assert told(write(tmp_path, loss=falling() * (1 + np.cos(STEPS / 15) / 8))) == []


def test_a_rate_of_zero(tmp_path):
    early, timely = (np.interp(STEPS, [1, end], [0.1, 0]) for end in (300, 600))
    assert told(write(tmp_path / "a", loss=falling(), lr=early)) == [("zero-learning-rate", 300)]
    assert told(write(tmp_path / "b", loss=falling(), lr=timely)) == []
    groups = {"lr/pg1": np.zeros(600), "lr/pg2": np.ones(600)}
    assert told(write(tmp_path / "c", loss=falling(), **groups)) == []


def test_a_loss_scale_that_collapses(tmp_path):
    scale = 2.0 ** np.clip(516 - STEPS, 0, 16)
    found = only(write(tmp_path, loss=falling(), loss_scale=scale))
    assert (found.severity, found.rule, found.step) == ("error", "loss-scale-collapse", 500)


def test_falling_throughput_by_a_tag_and_by_the_clock(tmp_path):
    speed = np.where(STEPS > 300, 40, 100)
    by_tag = only(write(tmp_path / "a", loss=falling(), samples_per_second=speed))
    assert by_tag.message == "samples_per_second falls from 100 to 40, from step 301 on."
    times = EPOCH + (100 / speed).cumsum()
    TENSORBOARD.write(tmp_path / "b", zip(STEPS.tolist(), falling(), times))
    by_clock = only(tmp_path / "b")
    assert by_clock.rule == "falling-throughput"
    assert "2.5× as long" in by_clock.message


def test_memory_that_grows_and_memory_that_settles(tmp_path):
    leak, cache = 1000 + STEPS, np.where(STEPS > 250, 2000, 1000)
    assert only(write(tmp_path / "a", loss=falling(), memory=leak)).rule == "memory-growth"
    assert told(write(tmp_path / "b", loss=falling(), memory=cache)) == []


@pytest.mark.parametrize(("factor", "expected"), [(1, []), (1.6, [("resume-jump", 301)])])
def test_a_resume(tmp_path, factor, expected):
    loss = falling() * np.interp(STEPS, [300, 301, 340], [1, factor, 1])
    points = list(zip(STEPS.tolist(), loss))
    TENSORBOARD.write(tmp_path, points[:300])
    TENSORBOARD.path(tmp_path, 1).write_bytes(
        restart_marker(301) + TENSORBOARD.records(points[300:])
    )
    assert told(tmp_path) == expected


def test_only_a_record_that_was_never_closed_has_stalled(tmp_path):
    def age():
        for path in tmp_path.iterdir():
            os.utime(path, (time.time() - 3600,) * 2)

    with mi.SummaryRecord(tmp_path) as record:
        for step, loss in enumerate(falling(50), 1):
            record.add_value("scalar", "loss", loss)
            record.record(step)
        record.flush()
        assert told(tmp_path) == []
        age()
        assert told(tmp_path) == [("stalled", 50)]
    age()
    assert told(tmp_path) == []


_VALUES = st.lists(st.floats(width=32) | st.sampled_from([0, 1, 2.3]), min_size=1, max_size=30)
_TAGS = "loss val_loss val_acc lr loss_scale grad_norm grad_norm/a fps memory"


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(_TAGS.split()), _VALUES, min_size=1), st.integers(1, 12))
def test_any_numbers_are_judged_without_a_failure(tmp_path_factory, scalars, repeats):
    scalars = {tag: np.repeat(values, repeats) for tag, values in scalars.items()}
    rules = [rule for rule, _ in told(write(tmp_path_factory.mktemp("run"), **scalars))]
    assert "non-finite" in rules or np.isfinite(scalars.get("loss", 0)).all()
