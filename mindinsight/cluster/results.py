"""What the analyses of a job return. Times are nanoseconds, and mostly of a mean step."""

from dataclasses import dataclass
from typing import Literal, Optional

Cause = Literal["input", "host", "device", "work", "link"]


@dataclass(frozen=True)
class Clock:
    """How far a rank's clock is ahead of the first rank's. All three are None if unknown."""

    rank: int
    profile: str
    offset_ns: Optional[int]
    drift_ppm: Optional[float]
    uncertainty_ns: Optional[int]
    shared: int
    """The collectives that it has in common with others."""
    late_ns: Optional[int]
    """In the mean of those, how long after the first rank it arrives."""


@dataclass(frozen=True)
class RankMeans:
    """`own_ns` is a step without the time of only communicating. `memory_bytes` is of its peaks."""

    rank: int
    step_ns: Optional[int]
    own_ns: Optional[int]
    compute_ns: Optional[int]
    communication_ns: Optional[int]
    overlap_ns: Optional[int]
    wait_ns: Optional[int]
    idle_ns: Optional[int]
    memory_bytes: Optional[int]
    flops: Optional[int]


@dataclass(frozen=True)
class Hop:
    """One rank waits for another."""

    rank: int
    awaited: int
    kind: str
    group: str
    wait_ns: int


@dataclass(frozen=True)
class Straggler:
    """`excess_ns` is what it takes longer than its peers in each of its `steps`.

    `gain_ns` is what a mean step of all wins without it. `chain` leads from a far rank to this one.
    """

    rank: int
    cause: Cause
    steps: list[int]
    excess_ns: int
    gain_ns: int
    step_without_ns: int
    chain: list[Hop]


@dataclass(frozen=True)
class Collective:
    """The calls of one kind and size in one group. Times are those of a mean rank.

    `wait_ns` and `transfer_ns` are None if no other rank's call was found. `bandwidth` is bytes a
    second of the transfer. `last_rank` keeps the others waiting longest.
    """

    kind: str
    group: str
    size: Optional[int]
    count: float
    total_ns: int
    wait_ns: Optional[int]
    transfer_ns: Optional[int]
    exposed_ns: int
    bandwidth: Optional[float]
    last_rank: Optional[int]
    reported_wait_ns: Optional[int]
    reported_transit_ns: Optional[int]


@dataclass(frozen=True)
class RankGroup:
    """`slowness` is its transfers' time against that of like groups."""

    name: str
    ranks: list[int]
    kinds: list[str]
    count: float
    wait_ns: Optional[int]
    transfer_ns: Optional[int]
    slowness: Optional[float]


@dataclass(frozen=True)
class Link:
    """All that went from one rank to another in the chosen steps."""

    source: int
    target: int
    transport: str
    size: int
    time_ns: int
    bandwidth: float
    is_slow: bool


@dataclass(frozen=True)
class PipelineStage:
    """The bubble is the wait for other stages. Both it and `collective_ns` are not overlapped."""

    stage: int
    ranks: list[int]
    step_ns: int
    compute_ns: int
    collective_ns: int
    bubble_ns: int
    collective_share: float
    bubble_share: float


@dataclass(frozen=True)
class Journey:
    """One rank in one step, on the common clock. The lists have an entry for each call."""

    rank: int
    stage: Optional[int]
    start_ns: int
    end_ns: int
    kinds: list[str]
    collectives: list[int]
    """Equal numbers on several ranks are one collective."""
    awaited: list[bool]
    """Whether the rank stood still for it. The others run beside its work."""
    starts: list[int]
    waits: list[int]
    ends: list[int]
