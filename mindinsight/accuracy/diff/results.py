"""What `difference` returns."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, Optional

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.model.series import Floats, Integers

Status = Literal["differs", "missing", "extra"]
"""What is `missing` is only in the golden one, and what is `extra` only in the target."""
TensorStatus = Literal["differs", "shape", "missing", "extra", "rounding", "same"]

SECTIONS = ("settings", "packages", "environment")


@dataclass(frozen=True, eq=False)
class CurveFigures:
    """Over the `count` steps that both have. Steps are the target's, the golden one's plus `shift`.

    The means and the greatest are of the finite differences. `bias` is the mean with its sign.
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
    first_unequal_step: Optional[int]
    parting_step: Optional[int]
    rejoining_step: Optional[int]
    non_finite_step: Optional[int]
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
class Difference:
    """A part that the two do not both have is None. `tensors` come with the worst first."""

    target: str
    golden: str
    curves: list[CurveDifference]
    settings: Optional[ValueChanges]
    packages: Optional[ValueChanges]
    environment: Optional[ValueChanges]
    tensors: Optional[list[TensorPair]]
    diagnostics: list[Diagnostic]

    @property
    def sections(self) -> dict[str, ValueChanges]:
        return {name: own for name in SECTIONS if (own := getattr(self, name))}

    @property
    def differs(self) -> list[str]:
        """The names of the parts that do."""
        found = {
            "curves": any(curve.parting_step is not None for curve in self.curves),
            **{name: bool(section.changes) for name, section in self.sections.items()},
            "tensors": not all(pair.agrees for pair in self.tensors or ()),
        }
        return [name for name, does in found.items() if does]
