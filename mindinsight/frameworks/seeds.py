"""The seed that a training gave its framework."""

from __future__ import annotations

import sys


def global_seed() -> int | None:
    """MindSpore's if one was set, and otherwise PyTorch's, which always has one."""
    for module, function in (("mindspore", "get_seed"), ("torch", "initial_seed")):
        read = getattr(sys.modules.get(module), function, None)
        if read and (seed := read()) is not None:
            return int(seed)
    return None
