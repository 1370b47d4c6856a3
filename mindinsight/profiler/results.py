"""What the analyses of a profile return. Times are nanoseconds. None is "not recorded"."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Split:
    """Parts that add up to a step. Each has only the time that none before it has."""

    compute: int
    overlap: int
    communication: int
    copy: int
    input: int
    host: int
    idle: int


@dataclass(frozen=True)
class ProfileStep:
    """`compute_ns` and `communication_ns` both include the overlap. `idle_ns` has neither.

    `active_ns` runs from the first of either to the last, and `preparing_ns` precedes it.
    """

    step: int
    start_ns: int
    duration_ns: int
    compute_ns: Optional[int]
    communication_ns: int
    overlap_ns: Optional[int]
    idle_ns: Optional[int]
    split: Optional[Split]
    active_ns: Optional[int]
    preparing_ns: Optional[int]
    interval_ns: Optional[int]
    forward_backward_ns: Optional[int]
    tail_ns: Optional[int]


@dataclass(frozen=True)
class Overview:
    """Means over the steps. Shares are from 0 to 1.

    `overlap_share` is of the communication, and `matrix_share` of the kernels' time.
    `kernel_ns` is a sum, which includes `suspect_ns`. `split` is of the `split_count` steps whose
    work was recorded.
    """

    step_count: int
    split_count: int
    step_ns: Optional[int]
    split: Optional[Split]
    interval_ns: Optional[int]
    forward_backward_ns: Optional[int]
    tail_ns: Optional[int]
    utilisation: Optional[float]
    sm_efficiency: Optional[float]
    occupancy: Optional[float]
    overlap_share: Optional[float]
    matrix_share: Optional[float]
    kernel_ns: int
    suspect_ns: int


@dataclass(frozen=True)
class Operator:
    """`total_ns` and `self_ns` are the host's, or the device's if the host recorded nothing.

    `elements` is the size of all inputs of one call. `matrix_ns` is the part of `device_total_ns`
    on Tensor Cores or Cube units. `source` is the innermost line of `stack` outside the framework.
    """

    name: str
    type: str
    shapes: str
    elements: Optional[int]
    stack: str
    source: str
    unit: str
    count: int
    total_ns: int
    self_ns: int
    host_total_ns: int
    host_self_ns: int
    device_total_ns: int
    device_self_ns: int
    flops: Optional[float]
    is_matrix_eligible: bool
    matrix_ns: int


@dataclass(frozen=True)
class Kernel:
    """`operators` launched it, the one with the most time first. Means are weighted by time."""

    name: str
    operators: list[str]
    unit: str
    count: int
    total_ns: int
    mean_ns: int
    min_ns: Optional[int]
    max_ns: Optional[int]
    suspect_ns: int
    is_communication: bool
    is_matrix_eligible: bool
    uses_matrix_unit: bool
    blocks_per_sm: Optional[float]
    occupancy: Optional[float]


@dataclass(frozen=True)
class Module:
    """A module, a scope or an annotated range, with all inside it. `parent` is a place in the list.

    The operators of each are its last children. `backward_ns` is the backward pass's part of the
    device's time, or of the host's if there is no device.
    """

    name: str
    path: str
    parent: Optional[int]
    is_operator: bool
    host_ns: int
    device_ns: int
    backward_ns: int


@dataclass(frozen=True)
class Tally:
    """The calls of one name."""

    name: str
    kind: str
    count: int
    total_ns: int


@dataclass(frozen=True)
class Segment:
    """A piece of a critical path. `slice` is None for a wait between two events."""

    name: str
    kind: str
    start_ns: int
    duration_ns: int
    slice: Optional[int]
    row: Optional[int]


@dataclass(frozen=True)
class Change:
    """Time and calls in a mean step, before and after."""

    name: str
    old_ns: int
    new_ns: int
    change_ns: int
    old_count: Optional[float]
    new_count: Optional[float]


@dataclass(frozen=True)
class ProfileDifference:
    """The changes in `split` add up to that of `step`. Each list has the greatest change first."""

    step: Optional[Change]
    split: list[Change]
    modules: list[Change]
    operators: list[Change]
    kernels: list[Change]


@dataclass(frozen=True)
class Allocation:
    """A time is None where it lies outside the recording."""

    name: str
    bytes: int
    start_ns: Optional[int]
    end_ns: Optional[int]
    stack: str


@dataclass(frozen=True)
class Allocator:
    """An operator's allocations in all, and those of them that are alive at the moment."""

    name: str
    count: int
    bytes: int
    alive_bytes: int


@dataclass(frozen=True)
class Component:
    name: str
    bytes: Optional[int]
    peak_bytes: int


@dataclass(frozen=True)
class Memory:
    """One device's memory, at its peak or another moment. If `is_ordered`, times are only places.

    `unexplained_bytes` are allocated at the moment, but by nothing that was recorded.
    """

    device: str
    devices: list[str]
    is_ordered: bool
    capacity_bytes: Optional[int]
    peak_ns: int
    peak_bytes: int
    peak_reserved_bytes: Optional[int]
    moment_ns: int
    allocated_bytes: int
    reserved_bytes: Optional[int]
    unexplained_bytes: int
    components: list[Component]
    operators: list[Allocator]
    alive: list[Allocation]


@dataclass(frozen=True)
class DatasetStage:
    """`fill` is how full its output queue is in the mean, and `empty_share` how often empty."""

    name: str
    depth: int
    workers: int
    fill: Optional[float]
    empty_share: Optional[float]
    cpu_percent: Optional[float]
    is_bottleneck: bool


@dataclass(frozen=True)
class InputPipeline:
    """`wait_ns` is the time of a mean step in which nothing ran for lack of a batch."""

    wait_ns: Optional[int]
    bottleneck: Optional[str]
    stages: list[DatasetStage]
    waits: list[Tally]
    host_stages: list[Tally]
