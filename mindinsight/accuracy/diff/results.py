"""What `difference` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Optional

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.findings import Finding
from mindinsight.model.direction import GoalSource
from mindinsight.model.series import Floats, Integers
from mindinsight.model.values import Unbounded
from mindinsight.profiler.results import ProfileDifference

Status = Literal["differs", "missing", "extra"]
"""What is `missing` is only in the golden one, and what is `extra` only in the target."""
TensorStatus = Literal["differs", "shape", "missing", "extra", "rounding", "same"]

SECTIONS = ("settings", "code", "packages", "pipeline", "environment")
GATES = ("curves", "worse", "slower", *SECTIONS, "graph", "tensors", "dumps")
SLOWER = 0.1

Outcome = Literal["passed", "failed", "incomplete"]
GapReason = Literal[
    "target_short",
    "golden_short",
    "unpaired",
    "left_out",
    "unparsed",
    "non_finite",
    "seeds",
    "direction",
    "unreadable",
    "empty",
    "uncommitted",
    "partial",
]


@dataclass(frozen=True)
class Gap:
    """Something that the comparison did not cover, and the gates that cannot pass because of it."""

    gates: list[str]
    reason: GapReason
    message: str


@dataclass(frozen=True, eq=False)
class CurveFigures:
    """Over the `count` steps that both have. Steps are the target's, the golden one's plus `shift`.

    The means and the greatest are of the finite differences. `bias` is the mean with its sign.
    `coverage` is the fraction of all steps of either side that both have. `ends_worse` is None if
    the ends differ and `goal` is not known.
    """

    tag: str
    golden_tag: str
    tolerance: float
    shift: int
    count: int
    first_step: int
    last_step: int
    target_only: int
    golden_only: int
    coverage: float
    goal: Optional[Literal["minimize", "maximize"]]
    goal_source: GoalSource
    first_unequal_step: Optional[int]
    parting_step: Optional[int]
    rejoining_step: Optional[int]
    non_finite_step: Optional[int]
    ends_worse: Optional[bool]
    bias: Optional[float]
    mean_absolute: Optional[float]
    max_absolute: Optional[float]
    mean_relative: Optional[float]
    max_relative: Optional[float]


@dataclass(frozen=True, eq=False)
class CurveDifference(CurveFigures):
    """`difference` is the target less the golden one, and `relative` that over its magnitude."""

    step: Integers = field(repr=False)
    target: Floats = field(repr=False)
    golden: Floats = field(repr=False)
    difference: Floats = field(repr=False)
    relative: Floats = field(repr=False)

    @property
    def figures(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(CurveFigures)}

    @property
    def columns(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self) if not one.repr}


@dataclass(frozen=True)
class ValueChange:
    name: str
    status: Status
    target: Any
    golden: Any


@dataclass(frozen=True)
class ValueChanges:
    same: int
    changes: list[ValueChange]


@dataclass(frozen=True)
class TensorPair:
    """`name` is the target's, if it has the tensor. The figures are of the finite pairs.

    `relative_error` is the norm of the difference over the golden one's. `non_finite` counts the
    places in which they differ and one is not finite.
    """

    name: str
    status: TensorStatus
    golden_name: Optional[str] = None
    dtype: Optional[str] = None
    golden_dtype: Optional[str] = None
    shape: Optional[list[int]] = None
    golden_shape: Optional[list[int]] = None
    is_transposed: bool = False
    unequal_share: Optional[float] = None
    non_finite: Optional[int] = None
    max_absolute: Optional[float] = None
    relative_error: Optional[float] = None
    cosine: Optional[float] = None

    @property
    def agrees(self) -> bool:
        """A square matrix that only agrees once it is transposed `differs`."""
        return self.status in ("same", "rounding")


@dataclass(frozen=True)
class Spread:
    """The target against the golden run and its other `seeds`, in windows that begin at `step`.

    Another seed's mean would lie from `low` to `high` with a chance of 95 %. `coverage` is the
    fraction of the windows that enough seeds have.
    """

    seeds: list[str]
    coverage: float
    parting_step: Optional[int]
    ends_worse: Optional[bool]
    step: list[int] = field(repr=False)
    target: list[Unbounded] = field(repr=False)
    low: list[Unbounded] = field(repr=False)
    high: list[Unbounded] = field(repr=False)


@dataclass(frozen=True)
class NodeChange:
    name: str
    type: str
    status: Status
    change: str


@dataclass(frozen=True)
class GraphChange:
    added: int
    removed: int
    changed: int
    unchanged: int
    nodes: list[NodeChange]
    link: str


@dataclass(frozen=True)
class TimeChange:
    """A step's median time by the clock, and where the change went if both have a profile."""

    step_ns: Optional[int]
    golden_step_ns: Optional[int]
    profile: Optional[ProfileDifference]
    link: Optional[str]

    @property
    def factor(self) -> Optional[float]:
        """The clock covers all steps, so it counts before the profiles."""
        if self.step_ns and self.golden_step_ns:
            return self.step_ns / self.golden_step_ns
        step = self.profile and self.profile.step
        return step.new_ns / step.old_ns if step and step.old_ns else None


@dataclass(frozen=True)
class DumpChange:
    """What `compare` says."""

    verdict: Literal["same", "differs", "incomplete"]
    findings: list[Finding]


@dataclass(frozen=True)
class Difference:
    """A part that the two do not both have is None. `tensors` come with the worst first.

    One curve is compared. `uncompared_tags` are the other curves that both sides have.
    """

    target: str
    golden: str
    curves: list[CurveDifference]
    spread: Optional[Spread]
    settings: Optional[ValueChanges]
    code: Optional[ValueChanges]
    packages: Optional[ValueChanges]
    pipeline: Optional[ValueChanges]
    environment: Optional[ValueChanges]
    graph: Optional[GraphChange]
    time: Optional[TimeChange]
    tensors: Optional[list[TensorPair]]
    dumps: Optional[DumpChange]
    diagnostics: list[Diagnostic]
    gaps: list[Gap]
    uncompared_tags: list[str]

    @property
    def sections(self) -> dict[str, ValueChanges]:
        return {name: own for name in SECTIONS if (own := getattr(self, name))}

    @property
    def differs(self) -> list[str]:
        """The names of the parts that do."""
        return [name for name, does in self._verdicts().items() if does]

    def outcomes(self, gates: Iterable[str], slower: float = SLOWER) -> dict[str, Outcome]:
        """Each gate's outcome. One that found nothing but has `gaps` is `incomplete`.

        The gates are the parts, `worse` for the end of the curve, and `slower` by that fraction.

        Raises:
            InvalidValueError: A name is no gate, or a side lacks the part that it is about.
        """
        fails, factor = self._verdicts(), self.time and self.time.factor
        if self.curves:
            fails["worse"] = bool((self.spread or self.curves[0]).ends_worse)
        if factor:
            fails["slower"] = factor > 1 + slower
        uncovered = {gate for gap in self.gaps for gate in gap.gates}
        outcomes: dict[str, Outcome] = {}
        for name in [gates] if isinstance(gates, str) else gates:
            if name not in GATES:
                raise InvalidValueError(f"{name!r} is no gate. Use: {', '.join(GATES)}.")
            if name not in fails:
                raise InvalidValueError(
                    f"The gate {name!r} cannot be judged: one side lacks its record."
                )
            if fails[name]:
                outcomes[name] = "failed"
            else:
                outcomes[name] = "incomplete" if name in uncovered else "passed"
        return outcomes

    def failures(self, gates: Iterable[str], slower: float = SLOWER) -> list[str]:
        """The gates that did not pass, be they `failed` or `incomplete`. See `outcomes`."""
        outcomes = self.outcomes(gates, slower)
        return [name for name, outcome in outcomes.items() if outcome != "passed"]

    def _verdicts(self) -> dict[str, bool]:
        """For each part that both have, whether it differs."""
        found = {name: bool(section.changes) for name, section in self.sections.items()}
        if self.curves:
            found = {"curves": (self.spread or self.curves[0]).parting_step is not None, **found}
        if self.graph:
            found["graph"] = bool(self.graph.nodes)
        if self.tensors is not None:
            found["tensors"] = not all(pair.agrees for pair in self.tensors)
        if self.dumps:
            found["dumps"] = self.dumps.verdict == "differs"
        return found
