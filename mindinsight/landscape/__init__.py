"""Loss landscapes: the loss over a plane through the weights of a network.

Names are imported on first use.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

if TYPE_CHECKING:
    from mindinsight.landscape.summary_landscape import SummaryLandscape
    from mindinsight.landscape.surveying import loss_landscape
    from mindinsight.model.landscape import Landscape, Plane

_MODULES = {
    "Landscape": "model.landscape",
    "Plane": "model.landscape",
    "SummaryLandscape": "landscape.summary_landscape",
    "loss_landscape": "landscape.surveying",
}

__all__ = ["Landscape", "Plane", "SummaryLandscape", "loss_landscape"]

__getattr__ = importer(__name__, _MODULES)
