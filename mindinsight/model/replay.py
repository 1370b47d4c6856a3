"""What replaying and perturbing a dump's calls give. Every number in it is finite."""

from dataclasses import dataclass, field
from typing import Literal, Optional

Direction = Literal["forward", "backward"]
Source = Literal["replay", "dump"]
Status = Literal["pass", "warning", "error"]
Standard = Literal["binary", "absolute", "ulp", "thousandth", "benchmark"]
Mode = Literal["add_noise", "bit_noise", "improve_precision", "no_change", "to_cpu"]
Obstacle = Literal[
    "unknown", "constant", "random", "arguments", "inputs", "size", "same", "exact", "failed"
]
Overflow = Literal["operator", "range", "exact", "inputs", "unclear"]
"""Why a result is not finite: the exact one would fit its type, or is too large for that, or is
not finite itself; or an input already was not."""

DIRECTIONS: tuple[Direction, ...] = ("forward", "backward")
STATUSES: tuple[Status, ...] = ("pass", "warning", "error")


@dataclass(frozen=True)
class ReportFacts:
    """`kind` is the command. `state` changes when the dump does, and `count` calls were chosen."""

    version: int
    kind: Literal["replay", "perturb"]
    dump: str
    state: str
    device: str
    modes: list[Mode]
    count: int


@dataclass(frozen=True)
class ErrorFigures:
    """A tensor against its reference, on the elements that are finite in both.

    `relative_error` is the norm of the difference against the greater of theirs: the Euclidean or
    the maximum norm, whichever is worse. It is 1 if they are not finite in the same places. All of
    `within_`, `_wrong` and `mismatch` are shares of the elements. None is what does not apply.
    """

    relative_error: Optional[float] = None
    cosine: Optional[float] = None
    max_error: Optional[float] = None
    within_hundredth: Optional[float] = None
    within_thousandth: Optional[float] = None
    within_ten_thousandth: Optional[float] = None
    mismatch: Optional[float] = None
    balance: Optional[float] = None
    rmse: Optional[float] = None
    small_wrong: Optional[float] = None
    max_relative: Optional[float] = None
    mean_relative: Optional[float] = None
    non_finite_wrong: Optional[float] = None
    relative_wrong: Optional[float] = None
    absolute_wrong: Optional[float] = None
    max_ulp: Optional[float] = None
    mean_ulp: Optional[float] = None
    ulp_wrong: Optional[float] = None


@dataclass(frozen=True)
class TensorCheck:
    """An output, or the gradient of an input: as it was replayed, or as the dump recorded it.

    `msprobe` is the verdict of run_ut's rules alone.
    """

    source: Source
    direction: Direction
    slot: int
    dtype: str
    shape: list[int]
    status: Status
    msprobe: Status
    message: str
    figures: ErrorFigures


@dataclass(frozen=True)
class ResultShift:
    """How far a call's outputs, or its gradients, moved in one mode.

    `change` is a relative error. `amplification` counts that in steps of their type.
    """

    mode: Mode
    direction: Direction
    change: float
    amplification: float
    status: Status


@dataclass(frozen=True)
class CallRow:
    """A call as a line of a table."""

    name: str
    operator: str
    dtype: str
    step: int
    rank: int
    inputs: Optional[Literal["real", "generated"]]
    status: Optional[Status]
    msprobe: Optional[Status]
    error: Optional[float]
    amplification: Optional[float]
    overflow: Optional[Overflow]
    obstacle: Optional[Obstacle]


@dataclass
class TriedCall:
    """It has a `status`, or else an `obstacle`. `note` has the details of what was left out.

    A replay fills `checks`, and `error` is their greatest relative error that is not excused. A
    perturbation fills `shifts`, and `error` is their greatest change. `reference` is the type of
    the exact results.
    """

    step: int
    rank: int
    name: str
    operator: str
    line: str = ""
    framework: str = ""
    dtype: str = ""
    is_real: bool = False
    reference: str = ""
    status: Optional[Status] = None
    error: Optional[float] = None
    obstacle: Optional[Obstacle] = None
    note: str = ""
    overflow: Optional[Overflow] = None
    overflow_direction: Optional[Direction] = None
    checks: list[TensorCheck] = field(default_factory=list)
    shifts: list[ResultShift] = field(default_factory=list)

    @property
    def key(self) -> tuple[int, int, str]:
        return self.step, self.rank, self.name

    @property
    def amplification(self) -> Optional[float]:
        return max((one.amplification for one in self.shifts), default=None)

    @property
    def row(self) -> CallRow:
        return CallRow(
            *(self.name, self.operator, self.dtype, self.step, self.rank),
            ("real" if self.is_real else "generated") if self.status and self.framework else None,
            self.status,
            worst([one.msprobe for one in self.checks]) if self.checks else None,
            *(self.error, self.amplification, self.overflow, self.obstacle),
        )


@dataclass(frozen=True)
class Criterion:
    """One of a standard's tests. `name` is that of a figure, and a ratio ends in `_ratio`."""

    name: str
    value: float
    status: Status


@dataclass(frozen=True)
class DeviceCheck:
    """One tensor of one device, beside the same one of another."""

    step: int
    rank: int
    name: str
    operator: str
    source: Source
    direction: Direction
    slot: int
    dtype: str
    standard: Standard
    status: Status
    criteria: list[Criterion]


@dataclass(frozen=True)
class DeviceComparison:
    """The worst come first. The numbers count the tensors that only one side has."""

    checks: list[DeviceCheck]
    only_target: int
    only_golden: int

    @property
    def counts(self) -> dict[Status, int]:
        return {one: sum(check.status == one for check in self.checks) for one in STATUSES}


def worst(statuses: list[Status]) -> Status:
    return max(statuses, key=STATUSES.index, default="pass")
