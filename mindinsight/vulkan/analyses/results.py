"""What a capture says.

An idle lane is one that a subgroup carried through an instruction for nothing.
"""

from dataclasses import dataclass
from typing import Optional

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import Finding


@dataclass
class Causes:
    """Idle lanes by why they were idle. In a hit, miss or callable shader, those that never entered
    went to another through an `indirect_call`. In any other, the subgroup was `unfilled`.
    """

    control_flow: int
    early_exit: int
    indirect_call: int
    unfilled: int


@dataclass
class ShaderSummary:
    """`simt_efficiency` is the mean share of active lanes, over all runs of its blocks.

    `instructions` and `idle_lanes` weight each block by its length. `entries` and `exits` count
    subgroups. `match` is the same for its partner in another capture of the application.
    """

    id: str
    match: str
    name: str
    stage: str
    entry: str
    pipelines: list[int]
    subgroup_size: int
    simt_efficiency: float
    invocations: int
    instructions: int
    idle_lanes: int
    entries: int
    exits: int
    causes: Optional[Causes]


@dataclass
class CallSummary:
    """One shader in one dispatch, draw or trace. `runs` is above 1 if those overlapped."""

    frame: int
    call: int
    pipeline: int
    runs: int
    invocations: int
    simt_efficiency: float
    instructions: int
    idle_lanes: int


@dataclass
class BlockCounts:
    """`label` is its id, and `count` the lanes that ran it."""

    label: int
    count: int
    subgroups: int
    instructions: int
    simt_efficiency: float
    idle_lanes: int


@dataclass
class CodeLine:
    """`count` is how often its busiest instruction ran. The figures are None where nothing did."""

    file: str
    number: int
    text: str
    count: Optional[int] = None
    simt_efficiency: Optional[float] = None
    idle_lanes: Optional[int] = None


@dataclass
class OpcodeCount:
    name: str
    count: int


@dataclass
class Branch:
    """A branch or a loop, with the lanes that it leaves idle, also in functions that it calls."""

    file: str
    line: int
    text: str
    is_loop: bool
    idle_lanes: int


@dataclass
class MapSummary:
    name: str
    pipeline: int
    width: int
    height: int
    cell_width: int
    cell_height: int
    outside: int


@dataclass
class RayPath:
    """The call sites that `count` invocations passed, from 1."""

    path: str
    count: int


@dataclass
class SiteCompaction:
    """`active` rays take `occupied` lanes, and would take `required` if each `window` of subgroups
    were repacked.
    """

    site: int
    line: Optional[int]
    window: int
    active: int
    occupied: int
    required: int


@dataclass
class ShaderDetails:
    """`source` is empty if the shader was compiled without debug information."""

    summary: ShaderSummary
    source: list[CodeLine]
    disassembly: list[CodeLine]
    blocks: list[BlockCounts]
    branches: list[Branch]
    opcodes: list[OpcodeCount]
    calls: list[CallSummary]
    maps: list[MapSummary]
    paths: list[RayPath]
    compaction: list[SiteCompaction]


@dataclass
class DeviceSummary:
    name: str
    is_software: bool
    subgroup_size: int


@dataclass
class CaptureSummary:
    """`shaders` are those that ran, the most idle lanes first. `status` is None while it runs."""

    command: list[str]
    status: Optional[int]
    analyses: list[str]
    devices: list[DeviceSummary]
    frames: int
    calls: int
    shaders: list[ShaderSummary]
    findings: list[Finding]
    diagnostics: list[Diagnostic]
