"""How well do a Vulkan application's shaders use the GPU's lanes?

Names are imported on first use.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

if TYPE_CHECKING:
    from mindinsight.vulkan.analyses.capture import Capture
    from mindinsight.vulkan.analyses.vision import write_csv
    from mindinsight.vulkan.files import instrument_file
    from mindinsight.vulkan.running import run

_MODULES = {
    "Capture": "vulkan.analyses.capture",
    "instrument_file": "vulkan.files",
    "run": "vulkan.running",
    "write_csv": "vulkan.analyses.vision",
}

__all__ = ["Capture", "instrument_file", "run", "write_csv"]

__getattr__ = importer(__name__, _MODULES)
