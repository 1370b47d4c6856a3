"""What the analyses of a dump return."""

from dataclasses import dataclass
from typing import Literal, Optional


@dataclass(frozen=True)
class SourceLine:
    file: str
    number: int
    text: str


@dataclass(frozen=True)
class TensorFacts:
    """A count of -1 is some. `source` is the call that gave it."""

    side: Literal["input", "output"]
    slot: int
    dtype: str
    shape: list[int]
    is_stored: bool
    nan: Optional[int]
    positive_infinity: Optional[int]
    negative_infinity: Optional[int]
    zeros: Optional[int]
    min: Optional[float]
    max: Optional[float]
    mean: Optional[float]
    norm: Optional[float]
    source: Optional[str]
    source_slot: Optional[int]
    note: str


@dataclass(frozen=True)
class Growth:
    """The largest magnitude in a call's outputs, in each of some steps."""

    name: str
    steps: list[int]
    peaks: list[float]


@dataclass(frozen=True)
class NonFinite:
    """Where the first non-finite value was made. An Inf may turn into a NaN at `first_nan`.

    `passed_on` counts the later calls of the step that have one.
    """

    step: int
    rank: int
    name: str
    type: str
    phase: str
    kind: Literal["NaN", "Inf"]
    is_harmful: bool
    line: Optional[SourceLine]
    cause: str
    advice: str
    tensors: list[TensorFacts]
    first_nan: Optional[str]
    passed_on: int
    growing: list[Growth]


@dataclass(frozen=True)
class Extent:
    """One call over all steps and ranks. `step` and `rank` are where its `peak` is.

    `overflows` counts the times that it gave a non-finite value, and `made` those with finite
    inputs. `float16_share` is the peak against 65,504. It `underflows` if all of it is below 2⁻¹⁴.
    """

    name: str
    type: str
    dtype: str
    calls: int
    overflows: int
    made: int
    underflows: int
    peak: Optional[float]
    float16_share: Optional[float]
    step: int
    rank: int


@dataclass(frozen=True)
class Tested:
    """A parameter that a tensor has met. For a non-finite value, `actual` is how many."""

    parameter: str
    threshold: Optional[float]
    actual: Optional[float]


@dataclass(frozen=True)
class HitReport:
    """`place` is that of the call within its step."""

    step: int
    rank: int
    place: int
    name: str
    slot: int
    met: list[Tested]
