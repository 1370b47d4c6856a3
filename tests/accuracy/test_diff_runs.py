"""Two runs against the spread over seeds, their pace, and the gates."""

import numpy as np
import pytest

from mindinsight import MindInsightError
from mindinsight.accuracy import difference
from tests.support.curves import falling, write
from tests.support.events import EPOCH, TENSORBOARD
from tests.support.launches import launch
from tests.support.traces import training


def noisy(seed):
    return falling(seed=seed, noise=0.2)


@pytest.fixture
def golden(tmp_path):
    for seed in range(5):
        write(tmp_path / f"base-{seed}", {"rate": 0.1, "seed": seed}, loss=noisy(seed))
    write(tmp_path / "base-9", {"rate": 0.5, "seed": 9}, loss=5 * noisy(9))
    return tmp_path / "base-0"


def test_other_seeds_part_from_the_golden_run_but_not_from_the_spread(tmp_path, golden):
    for seed in range(10, 20):
        found = difference(write(tmp_path / f"new/{seed}", loss=noisy(seed)), golden)
        assert found.curves[0].parting_step is not None
        assert (found.spread.parting_step, found.failures(["curves", "worse"])) == (None, [])
    assert [name.rpartition("/")[2] for name in found.spread.seeds] == [
        f"base-{seed}" for seed in range(5)
    ]


@pytest.mark.parametrize(("factor", "failed"), [(1.6, ["curves", "worse"]), (0.5, ["curves"])])
def test_a_curve_that_leaves_the_spread(tmp_path, golden, factor, failed):
    loss = noisy(10) * np.where(np.arange(600) >= 300, factor, 1)
    found = difference(write(tmp_path / "new", loss=loss), golden)
    assert (found.spread.parting_step, found.failures(["curves", "worse"])) == (301, failed)


def test_two_seeds_are_no_spread(tmp_path, golden):
    found = difference(tmp_path / "base-1", golden, seeds=[tmp_path / "base-2"])
    assert (found.spread, "needs 3 seeds" in found.diagnostics[0].message) == (None, True)


def test_a_slower_step(tmp_path):
    for name, seconds in (("slow", 0.75), ("fast", 0.5)):
        TENSORBOARD.write(tmp_path / name, [(i, 1.0, EPOCH + seconds * i) for i in range(20)])
    found = difference(tmp_path / "slow", tmp_path / "fast")
    assert (found.time.step_ns, found.time.factor) == (750_000_000, 1.5)
    assert (found.failures("slower"), found.failures("slower", 0.6)) == (["slower"], [])
    with pytest.raises(MindInsightError, match="'dumps' cannot be judged"):
        found.failures("dumps")


def test_two_profiles_tell_where_the_time_went(tmp_path):
    for name, product in (("slow", 60), ("fast", 20)):
        training(product=product).save(write(tmp_path / name, loss=noisy(0)) / "trace.json")
    time = difference(tmp_path / "slow", tmp_path / "fast").time
    assert (time.profile.step.old_ns, time.profile.step.new_ns) == (80_000, 120_000)
    assert (time.profile.kernels[0].name, time.profile.kernels[0].change_ns) == ("sgemm", 40_000)


def test_an_earlier_training_by_its_name(tmp_path):
    launch(tmp_path / "a", [(step, 1.0) for step in range(5)])
    launch(tmp_path / "a", [(step, 2.0) for step in range(5)], at=1000)
    [curve] = difference(tmp_path / "a", tmp_path / "a@20231114-221320").curves
    assert (curve.target[0], curve.golden[0]) == (2, 1)
