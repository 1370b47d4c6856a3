"""What the profiler's routes answer, beside the results of its analyses."""

from dataclasses import dataclass
from typing import Optional

from mindinsight.core.findings import Finding
from mindinsight.profiler import results


@dataclass
class ListedProfile:
    name: str
    bytes: int
    digest: str
    """Changes whenever one of its files does."""


@dataclass
class ListedJob:
    name: str
    profiles: list[str]
    digest: str


@dataclass
class ProfileList:
    profiles: list[ListedProfile]
    jobs: list[ListedJob]


@dataclass
class StepPlace:
    step: int
    start: int
    end: int


@dataclass
class ProfileDevice:
    name: str
    memory: Optional[int]


@dataclass
class ProfileFacts:
    format: str
    platform: str
    rank: Optional[int]
    devices: list[ProfileDevice]
    has_device: bool
    matrix_unit: Optional[str]
    views: list[str]
    kernel_lists: list[str]
    steps: list[int]
    graph_run: Optional[str]
    """The nearest run around the profile that has a graph."""


@dataclass
class ProfileSummary:
    overview: results.Overview
    steps: list[results.ProfileStep]
    findings: list[Finding]


@dataclass
class ModuleTree:
    modules: list[results.Module]


@dataclass
class SampledCurve:
    chart: str
    name: str
    x: list[float]
    y: list[float]


@dataclass
class MemoryAnswer:
    """`memory` lists only the first operators and allocations."""

    memory: results.Memory
    operator_count: int
    alive_count: int
    curves: list[SampledCurve]


@dataclass
class InputAnswer:
    pipeline: results.InputPipeline
    curves: list[SampledCurve]


@dataclass
class TimelineTrack:
    group: str
    name: str
    is_host: bool
    first_row: int
    rows: int


@dataclass
class TimelineCounter:
    group: str
    name: str
    least: float
    most: float
    row: int


@dataclass
class TimelineLayout:
    tracks: list[TimelineTrack]
    counters: list[TimelineCounter]
    span: int
    steps: list[StepPlace]


@dataclass
class TimelineRow:
    """An entry that counts several slices has the `id` and `label` of the longest.

    `total` is the sum of their durations.
    """

    row: int
    start: list[int]
    end: list[int]
    id: list[int]
    label: list[int]
    count: list[int]
    total: list[float]


@dataclass
class TimelineSamples:
    row: int
    start: list[int]
    end: list[int]
    least: list[float]
    most: list[float]


@dataclass
class TimelineLabel:
    id: int
    name: str
    kind: str
    is_suspect: bool


@dataclass
class TimelineArrow:
    source_row: int
    start: int
    target_row: int
    end: int


@dataclass
class Viewport:
    """`arrows` is null if there are too many."""

    rows: list[TimelineRow]
    counters: list[TimelineSamples]
    labels: list[TimelineLabel]
    arrows: Optional[list[TimelineArrow]]


@dataclass
class SliceBrief:
    id: int
    name: str
    kind: str
    row: int
    start: int
    end: int


@dataclass
class SliceArgument:
    name: str
    value: str


@dataclass
class SliceDetails(SliceBrief):
    track: str
    step: Optional[int]
    is_suspect: bool
    shapes: str
    dtypes: str
    scope: str
    stack: str
    args: list[SliceArgument]
    parent: Optional[SliceBrief]
    launcher: Optional[SliceBrief]
    owner: Optional[SliceBrief]
    targets: list[SliceBrief]


@dataclass
class SliceHit:
    count: int
    place: int
    slice: Optional[SliceBrief]


@dataclass
class Tallies:
    tallies: list[results.Tally]


@dataclass
class CriticalPath:
    segments: list[results.Segment]
