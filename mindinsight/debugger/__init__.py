"""The debugger. The names here are its Python interface, and need no framework.

They are imported on first use, since a training that captures imports this package too.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindinsight.debugger.interface.analyzer import DumpAnalyzer
    from mindinsight.debugger.interface.nodes import DebuggerTensor, Node
    from mindinsight.debugger.interface.watchpoints import (
        ConditionBase,
        OperatorOverflowCondition,
        TensorAllZeroCondition,
        TensorChangeAboveThresholdCondition,
        TensorChangeBelowThresholdCondition,
        TensorOverflowCondition,
        TensorRangeCondition,
        TensorTooLargeCondition,
        TensorTooSmallCondition,
        TensorUnchangedCondition,
        Watchpoint,
        WatchpointHit,
    )

__all__ = [
    "ConditionBase",
    "DebuggerTensor",
    "DumpAnalyzer",
    "Node",
    "OperatorOverflowCondition",
    "TensorAllZeroCondition",
    "TensorChangeAboveThresholdCondition",
    "TensorChangeBelowThresholdCondition",
    "TensorOverflowCondition",
    "TensorRangeCondition",
    "TensorTooLargeCondition",
    "TensorTooSmallCondition",
    "TensorUnchangedCondition",
    "Watchpoint",
    "WatchpointHit",
]
_MODULES = {"DumpAnalyzer": "analyzer", "DebuggerTensor": "nodes", "Node": "nodes"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.interface.{_MODULES.get(name, 'watchpoints')}"), name)
