"""Taking a snapshot of a number, an array, or a MindSpore or PyTorch tensor."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.model.values import Tensor

_NARROW_FLOATS = ("bfloat16", "float8")


def snapshot(value: Any) -> Tensor:
    """A copy in host memory, so the training may go on changing the original.

    Floats that NumPy lacks are widened to float32, which holds them exactly.
    """
    name = str(getattr(value, "dtype", "")).lower().rpartition(".")[2]
    is_narrow = name.startswith(_NARROW_FLOATS)
    if hasattr(value, "asnumpy"):
        array = (value.astype("float32") if is_narrow else value).asnumpy()
    elif hasattr(value, "detach"):
        tensor = value.detach().to_dense()
        array = (tensor.float() if is_narrow else tensor).cpu().numpy()
    else:
        array = value
    copy = np.array(array, dtype=np.float32 if is_narrow else None, order="C")
    if copy.dtype.kind not in "biuf":
        raise TypeError(f"expected real numbers, but got {type(value).__name__} of {copy.dtype}")
    return Tensor(copy, name if is_narrow else copy.dtype.name)
