"""Explaining an image classifier of MindSpore or PyTorch: which pixels speak for a class?

Names are imported on first use.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mindinsight.core.lazy import importer

if TYPE_CHECKING:
    from mindinsight.explainer.benchmarks.faithfulness import Faithfulness
    from mindinsight.explainer.benchmarks.localization import Localization
    from mindinsight.explainer.benchmarks.sensitivity import (
        ClassSensitivity,
        Robustness,
        WeightRandomization,
    )
    from mindinsight.explainer.counterfactuals import HierarchicalOcclusion
    from mindinsight.explainer.logs.explanations import Explanations
    from mindinsight.explainer.methods.base import Attribution
    from mindinsight.explainer.methods.gradients import (
        Deconvolution,
        GradCAM,
        Gradient,
        GuidedBackprop,
        IntegratedGradients,
    )
    from mindinsight.explainer.methods.noise import RandomMap, SmoothGrad
    from mindinsight.explainer.methods.perturbations import RISE, Occlusion
    from mindinsight.explainer.runner import ImageClassificationRunner
    from mindinsight.explainer.uncertainty import MonteCarloDropout, Uncertainty

_MODULES = {
    "Attribution": "explainer.methods.base",
    "ClassSensitivity": "explainer.benchmarks.sensitivity",
    "Deconvolution": "explainer.methods.gradients",
    "Explanations": "explainer.logs.explanations",
    "Faithfulness": "explainer.benchmarks.faithfulness",
    "GradCAM": "explainer.methods.gradients",
    "Gradient": "explainer.methods.gradients",
    "GuidedBackprop": "explainer.methods.gradients",
    "HierarchicalOcclusion": "explainer.counterfactuals",
    "ImageClassificationRunner": "explainer.runner",
    "IntegratedGradients": "explainer.methods.gradients",
    "Localization": "explainer.benchmarks.localization",
    "MonteCarloDropout": "explainer.uncertainty",
    "Occlusion": "explainer.methods.perturbations",
    "RISE": "explainer.methods.perturbations",
    "RandomMap": "explainer.methods.noise",
    "Robustness": "explainer.benchmarks.sensitivity",
    "SmoothGrad": "explainer.methods.noise",
    "Uncertainty": "explainer.uncertainty",
    "WeightRandomization": "explainer.benchmarks.sensitivity",
}

__all__ = [
    "RISE",
    "Attribution",
    "ClassSensitivity",
    "Deconvolution",
    "Explanations",
    "Faithfulness",
    "GradCAM",
    "Gradient",
    "GuidedBackprop",
    "HierarchicalOcclusion",
    "ImageClassificationRunner",
    "IntegratedGradients",
    "Localization",
    "MonteCarloDropout",
    "Occlusion",
    "RandomMap",
    "Robustness",
    "SmoothGrad",
    "Uncertainty",
    "WeightRandomization",
]

__getattr__ = importer(__name__, _MODULES)
