"""A profile, whichever tool recorded it. Times are integer nanoseconds.

A slice is a stretch of time on a track. All that it shares with others of its sort is its label.
"""

from enum import Enum, IntEnum
from typing import NamedTuple, Optional

import msgspec

from mindinsight.model.communication import Exchange

NONE = -1
"""Stands for no slice, step, label or value in a column of numbers."""

MODULE_PREFIX = "nn.Module: "
INPUT_WAIT = "Waiting for input"
GARBAGE_COLLECTION = "Python GC"
KEY_NODE = "global_step"
"""The names of ranges that we both record and read."""


class Work(IntEnum):
    """What a slice is. Of two that cover the same time, the earlier sort encloses the later."""

    STEP = 0
    PASSES = 1
    """The forward and backward pass of a step."""
    MODULE = 2
    ANNOTATION = 3
    INPUT = 4
    """Waiting for a batch."""
    PYTHON = 5
    GARBAGE = 6
    OPERATOR = 7
    HOST_COLLECTIVE = 8
    RUNTIME = 9
    """A call of the device's driver, or a stage of the framework."""
    SYNC = 10
    """A call that waits for the device."""
    KERNEL = 11
    COLLECTIVE = 12
    COPY = 13
    SCOPE = 14
    """Drawn over the device's work, and never counted as work."""
    GAP = 15
    """The device idles. The name is the reason."""
    OTHER = 16


DEVICE_WORK = (Work.KERNEL, Work.COLLECTIVE, Work.COPY)


class Doubt(IntEnum):
    """Why the times of a slice are not believed."""

    NO = 0
    TOO_LONG = 1
    MISPLACED = 2


class Flow(IntEnum):
    """What an arrow between two slices means."""

    OTHER = 0
    LAUNCH = 1
    OPERATOR = 2
    """From an operator to device work that another thread launched for it."""
    BACKWARD = 3


class Platform(str, Enum):
    CPU = "CPU"
    CUDA = "CUDA"
    ROCM = "ROCm"
    ASCEND = "Ascend"
    MTIA = "MTIA"
    OTHER = "other"


class Label(msgspec.Struct, frozen=True, array_like=True, cache_hash=True):
    """`type` and `scope` are given where an operator's own name or record holds them.

    `unit` is the part of the device that ran it. `flops` are those of one call.
    """

    name: str
    work: Work
    type: str = ""
    scope: str = ""
    shapes: str = ""
    dtypes: str = ""
    stack: str = ""
    unit: str = ""
    grid: tuple[int, ...] = ()
    block: tuple[int, ...] = ()
    blocks_per_sm: Optional[float] = None
    occupancy: Optional[float] = None
    flops: Optional[float] = None
    is_backward: bool = False
    doubt: Doubt = Doubt.NO
    exchange: Optional[Exchange] = None


class Track(NamedTuple):
    """A thread, a stream, or a line of notes. `device` is None on the host.

    The work of a stream runs one piece after the other. `key` tells tracks of one name apart.
    """

    group: str
    name: str
    device: Optional[int] = None
    is_stream: bool = False
    key: str = ""


class Device(NamedTuple):
    name: str
    memory: Optional[int] = None
    multiprocessors: Optional[int] = None


HOST = "Host"
IDLE = "Device idle"
"""The group of the track that has the gaps."""


class Pool(NamedTuple):
    """Memory that is accounted together. If `is_ordered`, its times only give the order."""

    device: str
    component: str = ""
    is_ordered: bool = False


class Total(NamedTuple):
    """A sum that a profiler wrote itself. `by` is `type`, `name` or `shape`."""

    by: str
    label: Label
    calls: int
    host_ns: int = 0
    host_self_ns: int = 0
    device_ns: int = 0
    device_self_ns: int = 0


class ReportedStep(NamedTuple):
    """A step's figures as a profiler worked them out. Both kinds of work include the overlap."""

    compute_ns: int
    communication_ns: int
    overlap_ns: int
    duration_ns: Optional[int] = None
    bubble_ns: int = 0
    """The part of the communication that waits for another stage of a pipeline."""


class DatasetOperator(msgspec.Struct):
    """`fill` has samples of how full its output queue is, from 0 to 1."""

    id: int
    type: str
    workers: int
    children: list[int]
    fill: list[float] = []
    cpu_percent: Optional[float] = None


class Curve(msgspec.Struct):
    """Samples of the input pipeline. `chart` names the chart that they share with others."""

    chart: str
    name: str
    x: list[float]
    y: list[float]


class StepMarks(msgspec.Struct):
    """What we note beside MindSpore's profiler. Times are nanoseconds since 1970.

    Each of `clock_offsets` turns them into a monotonic clock's, as older releases of MindSpore use.
    A step is its number, start and end. `cpu` has the percent of a core that was used in each.
    """

    version: int = 1
    clock_offsets: list[int] = []
    steps: list[tuple[int, int, int]] = []
    inputs: list[tuple[int, int]] = []
    collections: list[tuple[int, int]] = []
    cpu: list[float] = []


MARKS_FILE = "mindinsight_steps.json"


class Pipeline(msgspec.Struct):
    """`wait_ns` is the mean wait for a batch, where the dataset engine itself timed it."""

    operators: list[DatasetOperator] = []
    curves: list[Curve] = []
    wait_ns: Optional[int] = None
