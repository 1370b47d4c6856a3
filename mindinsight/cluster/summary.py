"""All that the analysis of a job needs of one rank. It is small, so workers can send it back.

Times are nanoseconds from the profile's start. `work` is three clocks that run while the rank
computes, waits for input, or does anything else. All stand still while it only communicates.
"""

from functools import cached_property
from typing import NamedTuple, Optional

import msgspec
import numpy as np

from mindinsight.model.communication import Carried
from mindinsight.model.series import Array
from mindinsight.model.trace import ReportedStep

SUMMARY_VERSION = 1

COMPUTE, INPUT, REST = range(3)
"""The places of the three clocks."""

_TIMES = ("start", "end", "compute", "communication", "overlap", "input", "bubble", "memory")
STEP = np.dtype(
    [(name, "<i8") for name in ("number", *_TIMES)]
    + [("flops", "<f8"), ("start_work", "<i8", 3), ("end_work", "<i8", 3)]
)
"""A figure that was not recorded is NONE."""

CALL = np.dtype(
    [(name, "<i4") for name in ("sort", "step", "before")]
    + [
        (name, "<i8")
        for name in ("ready", "start", "end", "exposed", "reported_wait", "reported_transit")
    ]
    + [("ready_work", "<i8", 3), ("end_work", "<i8", 3), ("is_awaited", "?"), ("is_repeated", "?")]
)
"""A collective. It is `ready` once its input is, and `awaited` if the rank went on as it ended.

`before` is the call that it had to let finish on its stream.
"""

LOAD = np.dtype([("step", "<i4"), ("kernel", "<u4"), ("count", "<i4"), ("time", "<i8")])
"""The calls of one kernel in one step. `kernel` is a hash of its name and its sizes."""


class Sort(NamedTuple):
    """Calls on several ranks are one collective if group, tag, step and order are the same."""

    kind: str
    group: str
    tag: str
    size: Optional[int]
    peer: Optional[int] = None


class Summary(msgspec.Struct, dict=True):
    """`origin` is the profile's start by the rank's own clock. A call's `step` is a place."""

    rank: int
    origin: int
    world_size: Optional[int]
    stage: Optional[int]
    groups: dict[str, list[int]]
    sorts: list[Sort]
    links: list[Carried]
    mean_step: Optional[ReportedStep]
    """The profiler's own, which may cover more steps than it kept."""
    diagnostics: list[tuple[str, Optional[int], str]]
    tables: tuple[bytes, bytes, bytes]
    has_timeline: bool

    @cached_property
    def steps(self) -> Array:
        return np.frombuffer(self.tables[0], STEP)

    @cached_property
    def calls(self) -> Array:
        """By their starts."""
        return np.frombuffer(self.tables[1], CALL)

    @cached_property
    def loads(self) -> Array:
        return np.frombuffer(self.tables[2], LOAD)
