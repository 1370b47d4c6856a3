"""What is known of one explained sample."""

from dataclasses import dataclass, field
from typing import Literal, Optional

Goal = Literal["keep", "remove"]


@dataclass
class Prediction:
    """What the network thinks of one label. The last three are Monte Carlo dropout's.

    A label that is neither true nor predicted is the likeliest, where none is above one half.
    """

    label: int
    is_true: bool
    is_predicted: bool
    probability: Optional[float]
    deviation: Optional[float] = None
    low: Optional[float] = None
    high: Optional[float] = None


@dataclass
class SaliencyMap:
    """`image` is the path of a grey picture, below the log's folder."""

    method: str
    label: int
    image: str
    completeness_error: Optional[float] = None


@dataclass
class CounterfactualLayer:
    """Each box is its left, top, width and height."""

    probability: Optional[float]
    boxes: list[list[int]]


@dataclass
class Counterfactual:
    """A region that is enough to `keep` a prediction, or that changes it if we `remove` it.

    Each layer is finer than the last. What is hidden is covered by `gaussian:RADIUS`, a blur, or
    by the colour `#rrggbb`.
    """

    label: int
    goal: Goal
    cover: str
    layers: list[CounterfactualLayer]


@dataclass
class Sample:
    """`id` counts from 0 in the order of the data. `image` is a path below the log's folder."""

    id: int
    image: Optional[str] = None
    predictions: list[Prediction] = field(default_factory=list)
    maps: list[SaliencyMap] = field(default_factory=list)
    counterfactuals: list[Counterfactual] = field(default_factory=list)


@dataclass
class MethodScore:
    """A method's mean score over `count` maps, and for each label. None where there was none."""

    method: str
    benchmark: str
    total: Optional[float]
    by_label: list[Optional[float]]
    count: Optional[int] = None
    standard_error: Optional[float] = None
