"""MindInsight: how is my training going, why is it slow, and why is it wrong?

Names are imported on first use, so a training script loads neither the server nor a framework
that it does not ask for.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mindinsight.core.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from mindinsight.api.reading import Entry, Experiment, Run, open  # noqa: A004
    from mindinsight.collect.collector import SummaryCollector as SummaryCollector
    from mindinsight.collect.record import SummaryRecord
    from mindinsight.core.diagnostics import Diagnostic
    from mindinsight.core.errors import MindInsightError, NotFoundError, WriteError
    from mindinsight.model.series import Points
    from mindinsight.model.values import Histogram, Image, Statistics, Tensor

_MODULES = {
    "Diagnostic": "core.diagnostics",
    "Entry": "api.reading",
    "Experiment": "api.reading",
    "Histogram": "model.values",
    "Image": "model.values",
    "MindInsightError": "core.errors",
    "NotFoundError": "core.errors",
    "Points": "model.series",
    "Run": "api.reading",
    "Statistics": "model.values",
    "SummaryCollector": "collect.collector",
    "SummaryRecord": "collect.record",
    "Tensor": "model.values",
    "WriteError": "core.errors",
    "open": "api.reading",
}

# SummaryCollector is left out, so that `import *` works without MindSpore.
__all__ = [
    "Diagnostic",
    "Entry",
    "Experiment",
    "Histogram",
    "Image",
    "MindInsightError",
    "NotFoundError",
    "Points",
    "Run",
    "Statistics",
    "SummaryRecord",
    "Tensor",
    "WriteError",
    "__version__",
    "open",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mindinsight' has no attribute {name!r}")
    return getattr(import_module(f"mindinsight.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES})
