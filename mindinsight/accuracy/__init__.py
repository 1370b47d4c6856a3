"""Accuracy: where do two runs first differ?

Names are imported on first use, so a training script loads only what it records with.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindinsight.accuracy.comparison.comparison import Comparison
    from mindinsight.accuracy.comparison.library import compare

_MODULES = {
    "Comparison": "accuracy.comparison.comparison",
    "compare": "accuracy.comparison.library",
}

__all__ = ["Comparison", "compare"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mindinsight.accuracy' has no attribute {name!r}")
    return getattr(import_module(f"mindinsight.{_MODULES[name]}"), name)
