"""Importance, on studies whose truth is known."""

import math

import numpy as np
import pytest
from scipy import stats

import mindinsight as mi
from tests.support.events import write_run


def study(folder, count, loss, seed=0):
    random = np.random.default_rng(seed)
    for index in range(count):
        settings = dict(zip(["u_shaped", "linear", "idle1", "idle2"], random.random(4).tolist()))
        settings.update(idle3=str(random.choice(["x", "y", "z"])), fixed=1, path=f"out/{index}")
        write_run(folder / str(index), settings, loss=loss(settings) + random.normal(0, 0.05))
    return mi.open(folder).table()


def bowl(settings):
    return 4 * (settings["u_shaped"] - 0.5) ** 2 + settings["linear"]


@pytest.mark.parametrize(("count", "seed"), [(40, 0), (40, 1), (60, 2), (200, 3)])
def test_the_two_real_parameters_come_first(tmp_path, count, seed):
    table = study(tmp_path, count, bowl, seed)
    result = table.importance("loss")
    found = {one.name: one for one in result.parameters}
    assert set(list(found)[:2]) == {"u_shaped", "linear"}
    assert [name for name in found if found[name].is_clear] == list(found)[:2]
    assert (result.verdict, result.runs, result.identifiers) == ("ok", count, ("path",))
    assert "fixed" not in found

    # Correlation alone would miss the U.
    assert abs(found["u_shaped"].correlation) < 0.35
    columns = [[row[name] for row in table.rows.values()] for name in ("linear", "last:loss")]
    assert found["linear"].correlation == pytest.approx(stats.spearmanr(*columns).statistic)
    assert found["idle3"].correlation is None


def test_a_choice_that_makes_runs_diverge(tmp_path):
    result = study(tmp_path, 30, lambda s: math.nan if s["idle3"] == "y" else 1).importance("loss")
    assert result.parameters[0].name == "idle3"
    assert result.non_finite > 5


def test_noise_explains_nothing(tmp_path):
    result = study(tmp_path, 40, lambda _: 0).importance("loss")
    assert result.verdict == "unexplained"
    assert not any(one.is_clear for one in result.parameters)


@pytest.mark.parametrize(("count", "has_correlation"), [(2, False), (9, True)])
def test_too_few_runs(tmp_path, count, has_correlation):
    result = study(tmp_path, count, bowl).importance("loss")
    assert result.verdict == "too_few_runs"
    assert "too few to tell" in result.message
    assert {one.importance for one in result.parameters} == {None}
    assert any(one.correlation is not None for one in result.parameters) == has_correlation
