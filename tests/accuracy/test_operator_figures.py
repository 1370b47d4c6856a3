"""Figures, verdicts and generated inputs. They need no framework."""

import math

import ml_dtypes
import numpy as np
import pytest

from mindinsight.accuracy.floats import with_last_bit_flipped, with_noise
from mindinsight.accuracy.operators.devices import compared
from mindinsight.accuracy.operators.figures import figures_between
from mindinsight.accuracy.operators.generating import generated
from mindinsight.accuracy.operators.verdicts import msprobe_status
from mindinsight.core.errors import InvalidValueError
from mindinsight.formats.dumps.figures import figures_of
from mindinsight.model.dump import Value
from mindinsight.model.replay import ErrorFigures, TensorCheck, TriedCall


def test_figures_by_arithmetic():
    figures = figures_between(np.float16([1, 2 + 2**-8, -4, 2**-12]), np.float64([1, 2, -4, 0]))
    assert (figures.max_error, figures.mismatch, figures.balance) == (2**-8, 0.5, 0.5)
    assert (figures.within_hundredth, figures.within_thousandth) == (0.75, 0.5)
    assert (figures.max_ulp, figures.ulp_wrong) == (2**12, 0.5)
    assert (figures.small_wrong, figures.relative_wrong) == (1, 1 / 3)
    assert figures.rmse == pytest.approx(2**-8 / math.sqrt(3))
    assert figures.relative_error == 2**-8 / 4


def test_one_wrong_element_among_many_counts_in_full():
    exact = np.ones(200_000)
    ours = np.append(exact[1:], 0).astype(np.float16)
    assert figures_between(ours, exact).relative_error == 1


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_magnitudes(scale):
    figures = figures_between(np.float64([3, 3]) * scale, np.float64([4, 4]) * scale)
    assert (figures.relative_error, figures.cosine) == pytest.approx((0.25, 1))


def test_what_is_not_finite_must_be_so_in_both():
    exact = np.float64([1, 1e6, np.nan, -np.inf])
    assert figures_between(np.float16([1, np.inf, np.nan, -np.inf]), exact).relative_error == 0
    wrong = figures_between(np.float16([1, np.inf, np.nan, np.inf]), exact)
    assert (wrong.relative_error, wrong.non_finite_wrong) == (1, 1 / 3)


@pytest.mark.parametrize(
    ("dtype", "size", "error", "status"),
    [
        ("float32", 100, 5e-5, "pass"),
        ("float32", 100, 5e-4, "warning"),
        ("float32", 100, 5e-3, "error"),
        ("float32", 0.001, 0.5, "pass"),
        ("float16", 100, 5e-3, "warning"),
        ("float16", 100, 5e-2, "error"),
    ],
)
def test_the_rules_of_run_ut(dtype, size, error, status):
    ours = np.full(8, size * (1 + error), dtype)
    assert msprobe_status(figures_between(ours, np.full(8, size)), ours.dtype, 8) == status


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_noise_moves_only_the_last_bits(dtype):
    limits = ml_dtypes.finfo(dtype)
    exact, ones = np.array([0, np.inf, limits.min], dtype), np.ones(300, dtype)
    for change in (with_noise, with_last_bit_flipped):
        assert change(exact).tobytes() == exact.tobytes()
    step = float(limits.eps)
    assert set(with_noise(ones).astype(float)) == {1, 1 - step / 2, 1 - step}
    assert set(with_last_bit_flipped(ones).astype(float)) == {1 + step}


def like(array):
    return generated(Value(0, array.dtype.name, array.shape, figures_of([array.reshape(-1)])))


@pytest.mark.parametrize("draw", ["normal", "exponential", "uniform"])
def test_generated_floats_have_the_statistics(draw):
    real = getattr(np.random.default_rng(0), draw)(size=(200, 100)).astype(np.float32)
    made = like(real)
    assert (made.shape, made.min(), made.max()) == (real.shape, real.min(), real.max())
    assert (made.mean(), made.std()) == pytest.approx((real.mean(), real.std()), abs=0.03)
    assert np.array_equal(made, like(real))


def test_generated_indices_and_masks():
    assert set(like(np.arange(1000) % 5 + 2)) == {2, 3, 4, 5, 6}
    assert like(np.arange(4000) % 4 == 0).sum() == 1000
    assert sorted(like(np.float32([0, 0, 0, -np.inf]))) == [-np.inf, 0, 0, 0]


def replayed(operator, dtype="float32", **figures):
    check = TensorCheck(
        "replay", "forward", 0, dtype, [], "pass", "pass", "", ErrorFigures(**figures)
    )
    return [TriedCall(1, 0, operator, operator, checks=[check])]


@pytest.mark.parametrize(
    ("operator", "ours", "theirs", "expected"),
    [
        ("Torch.relu", {"mismatch": 0}, {}, "binary pass"),
        ("Torch.relu", {"mismatch": 1e-6}, {}, "binary error"),
        ("Tensor.__iadd__", {"relative_wrong": 0.01}, {}, "absolute error"),
        ("Torch.mm", {"mean_ulp": 63, "ulp_wrong": 0.9}, {"ulp_wrong": 0}, "ulp pass"),
        ("Torch.mm", {"mean_ulp": 65, "ulp_wrong": 0.04}, {"ulp_wrong": 0}, "ulp pass"),
        ("Torch.mm", {"mean_ulp": 65, "ulp_wrong": 0.06}, {"ulp_wrong": 0.07}, "ulp pass"),
        ("Torch.mm", {"mean_ulp": 65, "ulp_wrong": 0.06}, {"ulp_wrong": 0.05}, "ulp error"),
        (
            "Torch.mm",
            {"dtype": "float16", "mean_ulp": 1, "ulp_wrong": 0.002},
            {"dtype": "float16", "ulp_wrong": 0},
            "ulp error",
        ),
        ("Functional.conv2d", {"within_thousandth": 0.9995}, {}, "thousandth pass"),
        ("Functional.conv2d", {"within_thousandth": 0.998}, {}, "thousandth error"),
        ("Functional.gelu", {"rmse": 1e-6}, {"rmse": 1e-8}, "benchmark pass"),
        ("Functional.gelu", {"rmse": 0.015}, {"rmse": 0.01}, "benchmark warning"),
        ("Functional.gelu", {"rmse": 0.021}, {"rmse": 0.01}, "benchmark error"),
        ("Functional.gelu", {"max_relative": 0.09}, {"max_relative": 0.01}, "benchmark warning"),
        ("Functional.gelu", {"rmse": 0, "non_finite_wrong": 1}, {"rmse": 0}, "benchmark error"),
    ],
)
def test_the_standards_between_devices(operator, ours, theirs, expected):
    [check] = compared(replayed(operator, **ours), replayed(operator, **theirs)).checks
    assert f"{check.standard} {check.status}" == expected


def test_results_of_other_calls_are_refused():
    with pytest.raises(InvalidValueError, match="no tensor in common"):
        compared(replayed("Torch.mm"), replayed("Torch.relu"))
