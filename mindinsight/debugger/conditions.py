"""What a watchpoint can ask of a tensor."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from enum import IntFlag
from typing import Any, Literal, NamedTuple

import msgspec

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import suggestion
from mindinsight.formats.dumps.figures import ATOL, RTOL
from mindinsight.model.dump import Call

Target = Literal["tensor", "weight", "gradient", "activation"]
Test = Literal["overflow", "record", "figures", "unchanged", "change", "range"]

EPSILON = 1e-9
ACTIVATIONS = re.compile(r"relu(6|v2)?|leaky_?relu|[gse]e?lu|silu|tanh|sigmoid", re.IGNORECASE)
COMPARISONS: dict[str, Callable[[Any, float], Any]] = {
    "gt": operator.gt,
    "lt": operator.lt,
    "ge": operator.ge,
}


class Obstacle(IntFlag):
    """Why a tensor could not be judged. These are MindSpore's error bits."""

    NAN = 1
    INF = 2
    NO_PREVIOUS_STEP = 4
    OUT_OF_MEMORY = 8
    NO_HISTORY = 16
    NO_VALUE = 32


OBSTACLES = {
    Obstacle.NAN: "It has a NaN.",
    Obstacle.INF: "It has an infinity.",
    Obstacle.NO_PREVIOUS_STEP: "The dump does not have it in an earlier step.",
    Obstacle.OUT_OF_MEMORY: "It does not fit into the memory limit.",
    Obstacle.NO_VALUE: "The dump does not have its elements.",
}


class Condition(NamedTuple):
    """A parameter whose default is None is off until it is given. Those that are on are OR-ed."""

    target: Target
    test: Test
    parameters: dict[str, float | None]
    advice: str


def _figures(way: str) -> dict[str, float | None]:
    return dict.fromkeys(f"{name}_{way}" for name in ("abs_mean", "max", "min", "mean"))


_RANGE: dict[str, float | None] = dict.fromkeys(
    (
        *("range_start_inclusive", "range_end_inclusive"),
        *("range_percentage_lt", "range_percentage_gt", "max_min_lt", "max_min_gt"),
    )
)
_FIRST = "Follow its inputs back to the first call that has one."
_LARGE = "Lower the learning rate, or add normalisation."
_SMALL = "Check the initialisation, and the scale of the inputs."
_RANGE_ADVICE = "Check the scale of its inputs. A saturated or dead unit passes no gradient on."

CONDITIONS = {
    "tensor_overflow": Condition("tensor", "overflow", {}, _FIRST),
    "operator_overflow": Condition(
        "tensor", "record", {}, "Run it in float32, or lower the loss scale."
    ),
    "tensor_too_large": Condition("tensor", "figures", _figures("gt"), _LARGE),
    "tensor_too_small": Condition("tensor", "figures", _figures("lt"), _SMALL),
    "tensor_all_zero": Condition(
        "tensor",
        "figures",
        {"zero_percentage_ge": 100},
        "Check its inputs, and any mask or cast before it.",
    ),
    "tensor_range": Condition("tensor", "range", _RANGE, _RANGE_ADVICE),
    "activation_range": Condition("activation", "range", _RANGE, _RANGE_ADVICE),
    "weight_initialization": Condition(
        "weight",
        "figures",
        {"zero_percentage_ge": 100, "max_gt": None, "min_lt": None},
        "Initialise it at random, or check that the checkpoint was loaded.",
    ),
    "weight_overflow": Condition(
        "weight", "overflow", {}, "Look at its gradient in the step before."
    ),
    "weight_too_large": Condition(
        "weight", "figures", _figures("gt"), "Add weight decay, or lower the learning rate."
    ),
    "weight_too_small": Condition(
        "weight", "figures", _figures("lt"), "Lower the weight decay, and check its initialisation."
    ),
    "weight_not_changed": Condition(
        "weight",
        "unchanged",
        {"rtol": RTOL, "atol": ATOL, "equal_nan": 0},
        "Check that it requires a gradient, that the optimizer has it, and that the loss uses it.",
    ),
    "weight_change_too_large": Condition(
        "weight",
        "change",
        {"abs_mean_update_ratio_gt": 0.1, "epsilon": EPSILON},
        "Lower the learning rate, or clip the gradients.",
    ),
    "weight_change_too_small": Condition(
        "weight",
        "change",
        {"abs_mean_update_ratio_lt": 1e-4, "epsilon": EPSILON},
        "Raise the learning rate, and look at its gradient.",
    ),
    "gradient_exploding": Condition(
        "gradient", "overflow", {}, "Clip the gradients, or lower the loss scale."
    ),
    "gradient_too_large": Condition(
        "gradient", "figures", _figures("gt"), "Clip the gradients, or lower the learning rate."
    ),
    "gradient_vanishing": Condition(
        "gradient",
        "figures",
        _figures("lt"),
        "Look for saturated or dead activations after it. Residual connections help.",
    ),
}


class Watchpoint(msgspec.Struct, frozen=True):
    """`nodes` are names or scopes, and none is all. `types` is a choice among operators.

    A `lenient` one passes over what healthy trainings have too, such as masks and zero biases.
    """

    condition: str
    parameters: dict[str, float] = {}
    nodes: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    is_lenient: bool = False
    is_on: bool = True

    def __post_init__(self) -> None:
        if self.condition not in CONDITIONS:
            hint = suggestion(self.condition, CONDITIONS) or f" There are: {', '.join(CONDITIONS)}."
            raise InvalidValueError(f"There is no condition {self.condition!r}.{hint}")
        known = CONDITIONS[self.condition].parameters
        for name, value in self.parameters.items():
            if name not in known:
                offered = ", ".join(known) or "none"
                raise InvalidValueError(f"{self.condition} has no {name!r}. It has: {offered}.")
            if not math.isfinite(value) or ("percentage" in name and not 0 <= value <= 100):
                raise InvalidValueError(f"{name} cannot be {value}.")
        if known and not self.thresholds and self.kind.test != "unchanged":
            raise InvalidValueError(f"{self.condition} needs one of: {', '.join(known)}.")
        low, high = (
            self.settings.get(f"range_{end}_inclusive", math.nan) for end in ("start", "end")
        )
        if any("range_percentage" in name for name in self.thresholds) and not low <= high:
            raise InvalidValueError("A share needs a range, whose start is not after its end.")

    @property
    def kind(self) -> Condition:
        return CONDITIONS[self.condition]

    @property
    def settings(self) -> dict[str, float]:
        defaults = {name: one for name, one in self.kind.parameters.items() if one is not None}
        return {**defaults, **self.parameters}

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: one for name, one in self.settings.items() if name[-2:] in COMPARISONS}

    def covers(self, call: Call) -> bool:
        target = self.kind.target
        if not self.is_on:
            return False
        if target == "activation":
            is_target = call.phase == "forward" and bool(ACTIVATIONS.fullmatch(call.type))
        else:
            phases = {"weight": ("weight",), "gradient": ("backward", "gradient")}.get(target)
            is_target = phases is None or call.phase in phases
        if not is_target or (self.types and call.type.lower() not in self.types):
            return False
        scope = f"{call.scope}/"
        return not self.nodes or any(
            one == call.name or scope.startswith(f"{one}/") for one in self.nodes
        )


def _activation(types: tuple[str, ...], low: float, high: float, **share: float) -> Watchpoint:
    ends = {"range_start_inclusive": low, "range_end_inclusive": high}
    return Watchpoint("activation_range", {**ends, **share}, (), types, is_lenient=True)


# The ranges are those in which float32 can still tell tanh and the sigmoid from their limits.
NON_FINITE = Watchpoint("tensor_overflow", is_lenient=True)
RECOMMENDED = {
    "non-finite": NON_FINITE,
    "operator-overflow": Watchpoint("operator_overflow", is_lenient=True),
    "zero-weight": Watchpoint("weight_initialization", is_lenient=True),
    "frozen-weight": Watchpoint("weight_not_changed", {"rtol": 0, "atol": 0}, is_lenient=True),
    "large-update": Watchpoint(
        "weight_change_too_large", {"abs_mean_update_ratio_gt": 1}, is_lenient=True
    ),
    "vanishing-gradient": Watchpoint("gradient_vanishing", {"abs_mean_lt": 1e-9}, is_lenient=True),
    "all-zero": Watchpoint("tensor_all_zero", is_lenient=True),
    "dead-relu": _activation(("relu", "reluv2", "relu6"), -1, 0, range_percentage_gt=99.9),
    "saturated-tanh": _activation(("tanh",), -0.99999995, 0.99999995, range_percentage_lt=0.1),
    "saturated-sigmoid": _activation(("sigmoid",), 9.2e-8, 0.99999991, range_percentage_lt=0.1),
}
"""By the rule of the finding that each gives."""
