"""Accuracy: where do two runs first differ?

Names are imported on first use, so a training script loads only what it records with.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindinsight.accuracy.gradients.library import Gradients, open_gradients
    from mindinsight.accuracy.gradients.similarity import Similarity
    from mindinsight.collect.gradient_monitor import GradientMonitor

_MODULES = {
    "GradientMonitor": "collect.gradient_monitor",
    "Gradients": "accuracy.gradients.library",
    "Similarity": "accuracy.gradients.similarity",
    "open_gradients": "accuracy.gradients.library",
}

__all__ = ["GradientMonitor", "Gradients", "Similarity", "open_gradients"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mindinsight.accuracy' has no attribute {name!r}")
    return getattr(import_module(f"mindinsight.{_MODULES[name]}"), name)
