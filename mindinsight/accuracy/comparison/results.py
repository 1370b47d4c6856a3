"""What a comparison of two dumps returns."""

from dataclasses import dataclass
from typing import Literal, Optional

from mindinsight.debugger.results import SourceLine
from mindinsight.model.dump import Phase, Side
from mindinsight.model.values import Unbounded

Outcome = Literal["same", "differs", "incomplete"]
Basis = Literal["elements", "sketch", "statistics", "checksum", "none"]
Verdict = Literal[
    "equal", "rounding", "equivalent", "passes", "makes", "unjudged", "merged", "extra", "missing"
]
"""A call `makes` an error that its inputs do not explain, and others `passes` it on. It is
`equivalent` if later calls agree again. One without a partner is `merged` if a partner of other
calls covers its work, and otherwise `extra` in the target, or `missing` from it."""
Cause = Literal["computation", "shape", "weight", "update", "state", "input", "extra", "missing"]


@dataclass(frozen=True)
class Metrics:
    """msprobe's, and the distance in units in the last place of the coarser type.

    The two shares are of the elements within a relative error of 0.001 and of 0.005.
    """

    cosine: Optional[float]
    distance: Unbounded
    max_absolute: Unbounded
    max_relative: Unbounded
    thousandth: float
    five_thousandths: float
    mean_ulps: Optional[float]
    max_ulps: Optional[float]


@dataclass(frozen=True)
class Compared:
    """One side of a pair of tensors."""

    slot: int
    dtype: str
    shape: list[int]
    is_stored: bool
    is_finite: bool
    max: Optional[float]
    min: Optional[float]
    mean: Optional[float]
    norm: Optional[float]
    checksum: Optional[int]


@dataclass
class TensorVerdict:
    """`error` is the relative L2 error, and `allowed` is what rounding and the inputs explain.

    The target is compared with its axes in the order `axes`, if that is given.
    """

    side: Side
    target: Compared
    golden: Compared
    basis: Basis
    error: Optional[Unbounded]
    allowed: Unbounded
    verdict: Verdict
    metrics: Optional[Metrics]
    axes: Optional[list[int]]


@dataclass
class CallVerdict:
    """A name is None where that side lacks the call. A place is that of a call in its step.

    `error` and `allowed` are those of the output that comes nearest to its limit.
    """

    name: Optional[str]
    golden_name: Optional[str]
    place: Optional[int]
    golden_place: Optional[int]
    type: str
    phase: Phase
    verdict: Verdict
    error: Optional[Unbounded]
    allowed: Optional[Unbounded]


@dataclass
class CallPair(CallVerdict):
    tensors: list[TensorVerdict]


@dataclass(frozen=True)
class Divergence:
    """`name` is the golden call's only if the `cause` is that it is missing.

    `position` is its place among the pairs of its step. `group` has the calls without partners
    that lead to the first tensor which differs, and `error` is that tensor's.
    """

    name: str
    golden_name: Optional[str]
    step: int
    rank: int
    position: int
    phase: Phase
    cause: Cause
    error: Unbounded
    allowed: Unbounded
    group: list[str]
    line: Optional[SourceLine]
    golden_line: Optional[SourceLine]
    message: str
    advice: str


@dataclass(frozen=True)
class StepOutcome:
    """One rank's step. Of the golden dump's `calls`, so many were `covered`.

    A step is None where that side lacks it.
    """

    step: Optional[int]
    rank: int
    golden_step: Optional[int]
    golden_rank: int
    verdict: Outcome
    calls: int
    covered: int
    extra: int
    first_divergence: Optional[Divergence]
