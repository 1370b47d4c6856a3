"""Tensor Cores, AMD's Matrix Cores and Ascend's Cube: who could use them, and who does.

No profiler records this, so it goes by the names that the vendors' libraries give their kernels.
"""

from __future__ import annotations

import re

from mindinsight.model.trace import Label, Platform, Work

UNIT_NAMES = {
    Platform.CUDA: "Tensor Cores",
    Platform.ROCM: "Matrix Cores",
    Platform.ASCEND: "Cube units",
}

_ELIGIBLE = re.compile(
    r"conv(?:olution|\dd|_tbc|_transpose)|mat_?mul|attention(?!.*mask)|(?:lstm|gru|rnn)|"
    r"(?:^|:|aclnn)_?(?:scaled_)?(?:add|badd)?b?mm(?:_|backward\d*)?$|(?:^|:)linear$|^dense$",
    re.I,
)
_TENSOR_CORES = re.compile(
    r"[hs](?:884|1688)|[ic](?:8816|1688)|16816|16832|[hgwi]mma|xmma_(?!.*ffma)|tensorop|nvjet|"
    r"flash_(?:fwd|bwd)(?!_dot|_convert)|fmha|_sdpa_|_MI\d+x\d+|xdl|mfma"
)


def is_eligible(operator: Label) -> bool:
    """Whether its arithmetic is products of matrices."""
    is_operator = operator.work in (Work.OPERATOR, Work.KERNEL)
    name = operator.type or (operator.name if operator.work is Work.OPERATOR else "")
    return is_operator and bool(_ELIGIBLE.search(name))


def uses_unit(kernel: Label) -> bool:
    if kernel.work is not Work.KERNEL:
        return False
    if kernel.unit:
        return kernel.unit == "AI Core" and bool(_ELIGIBLE.search(kernel.type or kernel.name))
    return bool(_TENSOR_CORES.search(kernel.name))
