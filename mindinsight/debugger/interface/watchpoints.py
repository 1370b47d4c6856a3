"""Conditions as classes, and what a check by them gives."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import asdict, dataclass, field, fields
from typing import ClassVar

from mindinsight.debugger import conditions
from mindinsight.debugger.checking import Hit
from mindinsight.debugger.interface.nodes import DebuggerTensor
from mindinsight.formats.dumps.figures import ATOL, RTOL


@dataclass
class ConditionBase:
    """A tensor meets a condition if it passes any of its thresholds. Percentages go to 100."""

    condition_id: ClassVar[int]
    _key: ClassVar[str]

    def __post_init__(self) -> None:
        self._rule()

    @property
    def name(self) -> str:
        return type(self).__name__.removesuffix("Condition")

    @property
    def param_names(self) -> list[str]:
        return [one.name for one in fields(self)]

    @property
    def param_dict(self) -> dict[str, float]:
        """The parameters that are set."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def _rule(self) -> conditions.Watchpoint:
        return conditions.Watchpoint(self._key, self.param_dict)


@dataclass
class OperatorOverflowCondition(ConditionBase):
    """An Ascend has recorded an overflow."""

    condition_id, _key = 2, "operator_overflow"


@dataclass
class TensorOverflowCondition(ConditionBase):
    """Some element is a NaN or an infinity."""

    condition_id, _key = 13, "tensor_overflow"


@dataclass
class TensorTooLargeCondition(ConditionBase):
    condition_id, _key = 15, "tensor_too_large"
    abs_mean_gt: float | None = None
    max_gt: float | None = None
    min_gt: float | None = None
    mean_gt: float | None = None


@dataclass
class TensorTooSmallCondition(ConditionBase):
    condition_id, _key = 16, "tensor_too_small"
    abs_mean_lt: float | None = None
    max_lt: float | None = None
    min_lt: float | None = None
    mean_lt: float | None = None


@dataclass
class TensorAllZeroCondition(ConditionBase):
    condition_id, _key = 17, "tensor_all_zero"
    zero_percentage_ge: float = 100


@dataclass
class TensorChangeAboveThresholdCondition(ConditionBase):
    """The ratio is mean |now − before| / (mean |before| + epsilon)."""

    condition_id, _key = 18, "weight_change_too_large"
    abs_mean_update_ratio_gt: float
    epsilon: float = conditions.EPSILON


@dataclass
class TensorChangeBelowThresholdCondition(ConditionBase):
    """The ratio is mean |now − before| / (mean |before| + epsilon)."""

    condition_id, _key = 19, "weight_change_too_small"
    abs_mean_update_ratio_lt: float
    epsilon: float = conditions.EPSILON


@dataclass
class TensorUnchangedCondition(ConditionBase):
    """Everywhere, |now − before| ≤ atol + rtol × |before|."""

    condition_id, _key = 20, "weight_not_changed"
    rtol: float = RTOL
    atol: float = ATOL


@dataclass
class TensorRangeCondition(ConditionBase):
    """By the share of elements within a range, or by the greatest less the least."""

    condition_id, _key = 21, "tensor_range"
    range_start_inclusive: float | None = None
    range_end_inclusive: float | None = None
    range_percentage_lt: float | None = None
    range_percentage_gt: float | None = None
    max_min_lt: float | None = None
    max_min_gt: float | None = None


class Watchpoint:
    """A condition for some tensors."""

    def __init__(self, tensors: Iterable[DebuggerTensor], condition: ConditionBase) -> None:
        self.tensors, self.condition = list(tensors), condition
        if not all(isinstance(tensor, DebuggerTensor) for tensor in self.tensors):
            raise TypeError("A watchpoint takes tensors, as select_tensors gives them.")
        if not isinstance(condition, ConditionBase):
            raise TypeError("A watchpoint takes a condition, such as TensorOverflowCondition().")


@dataclass(frozen=True, repr=False)
class WatchpointHit:
    """A tensor that met a condition, or with an `error_code` one that could not be judged."""

    tensor: DebuggerTensor
    _condition: ConditionBase
    _hit: Hit = field(compare=False)

    @property
    def error_code(self) -> int:
        return int(self._hit.obstacle)

    @property
    def error_msg(self) -> list[str]:
        return [text for bit, text in conditions.OBSTACLES.items() if bit & self.error_code]

    def get_threshold(self) -> ConditionBase:
        return self._condition

    def get_hit_detail(self) -> ConditionBase | None:
        """The condition, with the actual value for each threshold that was passed."""
        if self.error_code:
            return None
        detail, actual = copy(self._condition), {one.parameter: one.actual for one in self._hit.met}
        for name in self._condition._rule().thresholds:
            setattr(detail, name, actual.get(name))
        return detail

    def __repr__(self) -> str:
        outcome = self.get_hit_detail() or " ".join(self.error_msg)
        return f"WatchpointHit({self.tensor}: {outcome})"
