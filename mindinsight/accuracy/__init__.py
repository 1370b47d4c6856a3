"""Accuracy: where do two runs first differ?

Names are imported on first use, so a training script loads only what it records with.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

if TYPE_CHECKING:
    from mindinsight.accuracy.comparison.comparison import Comparison
    from mindinsight.accuracy.comparison.library import compare
    from mindinsight.accuracy.diff.comparing import difference
    from mindinsight.accuracy.diff.results import Difference
    from mindinsight.accuracy.gradients.library import Gradients, open_gradients
    from mindinsight.accuracy.gradients.similarity import Similarity
    from mindinsight.accuracy.moving.debugger import PrecisionDebugger
    from mindinsight.accuracy.operators.report import OperatorReport, open_operator_report
    from mindinsight.accuracy.operators.trying import perturb, replay
    from mindinsight.collect.gradient_monitor import GradientMonitor
    from mindinsight.frameworks.seeds import seed_all

_MODULES = {
    "Comparison": "accuracy.comparison.comparison",
    "Difference": "accuracy.diff.results",
    "GradientMonitor": "collect.gradient_monitor",
    "Gradients": "accuracy.gradients.library",
    "OperatorReport": "accuracy.operators.report",
    "PrecisionDebugger": "accuracy.moving.debugger",
    "Similarity": "accuracy.gradients.similarity",
    "compare": "accuracy.comparison.library",
    "difference": "accuracy.diff.comparing",
    "open_gradients": "accuracy.gradients.library",
    "open_operator_report": "accuracy.operators.report",
    "perturb": "accuracy.operators.trying",
    "replay": "accuracy.operators.trying",
    "seed_all": "frameworks.seeds",
}

__all__ = [
    "Comparison",
    "Difference",
    "GradientMonitor",
    "Gradients",
    "OperatorReport",
    "PrecisionDebugger",
    "Similarity",
    "compare",
    "difference",
    "open_gradients",
    "open_operator_report",
    "perturb",
    "replay",
    "seed_all",
]


__getattr__ = importer(__name__, _MODULES)
