"""What a run under the Vulkan layer leaves: the description of its counters."""

from typing import Literal, Optional, get_args

import msgspec

Analysis = Literal["efficiency", "counts", "divergence", "executions", "rays", "entries"]
ANALYSES: tuple[Analysis, ...] = get_args(Analysis)
PipelineKind = Literal["compute", "graphics", "ray-tracing"]
PIPELINE_KINDS: tuple[PipelineKind, ...] = get_args(PipelineKind)
PLANES = ("instructions", "executions", "subgroups")
"""The heat maps of a pipeline."""

STAGE_WORDS = 2
"""Before a stage's counters: the size of its subgroups, and whether a count overflowed."""
FIGURES = ("lanes", "subgroups", "entered", "alive")
"""Each is 64 bits. The last two are those for `divergence`."""


class Device(msgspec.Struct):
    name: str
    is_software: bool
    subgroup_size: int


class Stage(msgspec.Struct):
    """A shader in a pipeline. Its counters begin at the word `start` of each call's.

    `counters` has one for each block of the module, or -1. Blocks that always run together share.
    """

    digest: str
    entry: str
    stage: str
    start: int
    figures: int
    counters: list[int]

    @property
    def words(self) -> int:
        return STAGE_WORDS + 2 * self.figures * (max(self.counters, default=-1) + 1)


class HeatMap(msgspec.Struct):
    """Summed over a pipeline's calls of one size. A cell covers `cell` invocations each way.

    `frame` and `call` are those of the first. `outside` counts what fell off the map.
    """

    file: str
    size: tuple[int, int]
    cell: tuple[int, int]
    frame: int
    call: int
    outside: int = 0


class Compaction(msgspec.Struct):
    """At one call site, `active` rays take `occupied` lanes. Repacked within each `window` of
    subgroups, they would take `required`.
    """

    site: int
    window: int
    active: int
    occupied: int
    required: int


class Rays(msgspec.Struct):
    """One call's. A path is the call sites that an invocation passed, from 1, such as `1 2 2`."""

    frame: int
    call: int
    paths: dict[str, int]
    compaction: list[Compaction]
    truncated: int


class Pipeline(msgspec.Struct):
    number: int
    kind: PipelineKind
    device: int
    stages: list[Stage] = []
    maps: list[HeatMap] = []
    rays: list[Rays] = []


class Manifest(msgspec.Struct):
    """`status` is the application's, and None until it has ended."""

    version: int
    command: list[str]
    analyses: list[Analysis]
    status: Optional[int] = None
    devices: list[Device] = []
    pipelines: list[Pipeline] = []
    problems: list[str] = []
