"""Accuracy: where do two runs first differ?

Names are imported on first use, so a training script loads only what it records with.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindinsight.accuracy.diff.comparing import difference
    from mindinsight.accuracy.diff.results import Difference
    from mindinsight.accuracy.moving.debugger import PrecisionDebugger
    from mindinsight.frameworks.seeds import seed_all

_MODULES = {
    "Difference": "accuracy.diff.results",
    "PrecisionDebugger": "accuracy.moving.debugger",
    "difference": "accuracy.diff.comparing",
    "seed_all": "frameworks.seeds",
}

__all__ = ["Difference", "PrecisionDebugger", "difference", "seed_all"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mindinsight.accuracy' has no attribute {name!r}")
    return getattr(import_module(f"mindinsight.{_MODULES[name]}"), name)
