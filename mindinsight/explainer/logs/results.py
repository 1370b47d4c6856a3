"""What is asked of a log, and what it answers."""

from dataclasses import dataclass
from typing import Literal, Optional, get_args

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import Finding
from mindinsight.model.explanation import MethodScore

Outcome = Literal["TP", "FP", "FN", "TN"]
Order = Literal["id", "confidence", "uncertainty"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
ORDERS: tuple[Order, ...] = get_args(Order)
NOTHING = -1
"""In the confusion matrix, the label of a sample without a prediction, or without a truth."""


@dataclass
class Confusion:
    true: int
    predicted: int
    count: int


@dataclass
class LabelCounts:
    name: str
    true_positives: int
    false_positives: int
    false_negatives: int


@dataclass
class LogOverview:
    """`is_finished` is None for a log of MindSpore XAI, which does not mark its end."""

    sample_count: int
    counterfactual_count: int
    has_uncertainty: bool
    is_finished: Optional[bool]
    labels: list[LabelCounts]
    methods: list[str]
    benchmarks: list[str]
    scores: list[MethodScore]
    confusion: list[Confusion]
    findings: list[Finding]
    diagnostics: list[Diagnostic]
