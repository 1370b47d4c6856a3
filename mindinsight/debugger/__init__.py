"""The debugger. The names here are its Python interface, and need no framework.

They are imported on first use, since a training that captures imports this package too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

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
_MODULES = {
    **dict.fromkeys(__all__, "debugger.interface.watchpoints"),
    **dict.fromkeys(("DebuggerTensor", "Node"), "debugger.interface.nodes"),
    "DumpAnalyzer": "debugger.interface.analyzer",
}
__getattr__ = importer(__name__, _MODULES)
