"""Accuracy: where do two runs first differ? Names are imported on first use."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindinsight.accuracy.operators.report import OperatorReport, open_operator_report
    from mindinsight.accuracy.operators.trying import perturb, replay

_MODULES = {
    "OperatorReport": "accuracy.operators.report",
    "open_operator_report": "accuracy.operators.report",
    "perturb": "accuracy.operators.trying",
    "replay": "accuracy.operators.trying",
}

__all__ = ["OperatorReport", "open_operator_report", "perturb", "replay"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"mindinsight.{_MODULES[name]}"), name)
