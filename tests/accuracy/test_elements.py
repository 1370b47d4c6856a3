"""The C pass over two tensors gives what NumPy does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindinsight.accuracy.comparison import elements


@given(
    st.integers(1, 5000),
    st.sampled_from(["float32", "float16"]),
    st.sampled_from([1e-7, 1e-3, 1]),
    st.sampled_from([0, 1e-30, np.nan, np.inf]),
)
def test_both_paths_agree(count, dtype, noise, odd):
    random = np.random.default_rng(count)
    golden = random.normal(size=count) * 10.0 ** random.integers(-6, 2, count)
    target = golden * random.normal(1, noise, count)
    golden[::7], target[::11] = 0, 0
    golden[count // 2] = target[count // 2] = odd
    arguments = [target.astype(dtype)], [golden.astype(dtype)], dtype, 100

    assert elements.gaps_of
    quick = elements.measured(*arguments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elements, "gaps_of", None)
        plain = elements.measured(*arguments)
    assert quick.error == pytest.approx(plain.error, rel=1e-5)
    assert vars(quick.metrics) == pytest.approx(vars(plain.metrics), rel=1e-5, abs=1e-7)
