"""MindConverter: models and PyTorch source as MindSpore scripts.

Names are imported on first use. They need the [convert] extra.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

if TYPE_CHECKING:
    from mindinsight.converter.checking.verifying import Verification
    from mindinsight.converter.conversion import convert_model, pytorch2mindspore
    from mindinsight.converter.renaming import fix_checkpoint
    from mindinsight.converter.report import Conversion
    from mindinsight.converter.source.rewriting import convert_source
    from mindinsight.converter.source.weights import load_torch_weights

_MODULES = {
    "Conversion": "converter.report",
    "Verification": "converter.checking.verifying",
    "convert_model": "converter.conversion",
    "convert_source": "converter.source.rewriting",
    "fix_checkpoint": "converter.renaming",
    "load_torch_weights": "converter.source.weights",
    "pytorch2mindspore": "converter.conversion",
}

__all__ = [
    "Conversion",
    "Verification",
    "convert_model",
    "convert_source",
    "fix_checkpoint",
    "load_torch_weights",
    "pytorch2mindspore",
]

__getattr__ = importer(__name__, _MODULES)
