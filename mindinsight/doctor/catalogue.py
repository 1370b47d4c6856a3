"""Every rule that the doctor knows: its own, the other analyses', and those of plug-ins."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import reason
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.rules import (
    non_finite,
    numerics,
    pace,
    progress,
    repetition,
    sizes,
    units,
    upsets,
)
from mindinsight.profiler.advice import RULES as _PROFILE_RULES

ENTRY_POINTS = "mindinsight.rules"

Check = Callable[..., Iterable[Symptom]]


@dataclass(frozen=True)
class Rule:
    """Without a `check`, it is another analysis's. That can be switched off, but not tuned."""

    name: str
    check: Check | None = None

    @property
    def limits(self) -> dict[str, float]:
        """The check's numeric keyword arguments, with their defaults."""
        parameters = inspect.signature(self.check).parameters.values() if self.check else ()
        return {one.name: one.default for one in parameters if type(one.default) in (int, float)}


@dataclass(frozen=True)
class LimitFacts:
    name: str
    value: float
    default: float


@dataclass(frozen=True)
class RuleFacts:
    """`about` is the rule's docstring, which explains its limits."""

    name: str
    is_on: bool
    about: str
    limits: list[LimitFacts]


def _own(*checks: Check) -> tuple[Rule, ...]:
    return tuple(Rule(check.__name__.replace("_", "-"), check) for check in checks)


OF_CURVES = _own(
    non_finite.non_finite,
    numerics.zero_loss,
    upsets.loss_spike,
    upsets.loss_divergence,
    upsets.resume_jump,
    progress.no_learning,
    progress.no_generalisation,
    progress.plateau,
    progress.overfitting,
    progress.double_softmax,
    repetition.epoch_pattern,
    numerics.zero_learning_rate,
    numerics.loss_scale_collapse,
    numerics.gradients_add_up,
    pace.falling_throughput,
    pace.memory_growth,
)
RATE_RISE, STALLED = _own(numerics.learning_rate_rise, pace.stalled)
OF_LAYERS = _own(
    sizes.gradient_growth,
    sizes.vanishing_gradient,
    sizes.weight_growth,
    sizes.weight_collapse,
    sizes.frozen_weight,
    units.dead_units,
    units.saturated_units,
)
_OF_OTHER_ANALYSES = (
    *("gradient-spike", "layer-spike", "large-update", "small-update"),
    *("operator-overflow", "zero-weight", "all-zero", "dead-relu", "saturated-tanh"),
    *("saturated-sigmoid", "near-float16-limit"),
    *("divergence", "incomplete", "operator-error", "replay-overflow", "unstable-call"),
    *("straggler", "slow-link", "small-packets", "retransmission", "unbalanced-stages"),
    *("waiting", "no-comparison", *_PROFILE_RULES),
)


class Catalogue:
    def __init__(self) -> None:
        own = (*OF_CURVES, RATE_RISE, STALLED, *OF_LAYERS, *map(Rule, _OF_OTHER_ANALYSES))
        self.rules: dict[str, Rule] = {rule.name: rule for rule in own}
        self.plug_ins: list[Rule] = []
        self.diagnostics: list[Diagnostic] = []
        for entry in _entry_points():
            try:
                self._add(Rule(entry.name, entry.load()))
            except Exception as error:  # noqa: BLE001 - a plug-in may raise anything
                message = f"The rule {entry.name!r} is left out: {reason(error).rstrip('.')}."
                self.diagnostics.append(Diagnostic(entry.value, None, message))

    def described(self, off: Collection[str], limits: Mapping[str, float]) -> list[RuleFacts]:
        return [
            RuleFacts(
                name,
                name not in off,
                " ".join((inspect.getdoc(rule.check) or "").split()) if rule.limits else "",
                [
                    LimitFacts(limit, limits.get(f"{name}.{limit}", default), default)
                    for limit, default in rule.limits.items()
                ],
            )
            for name, rule in self.rules.items()
        ]

    def _add(self, rule: Rule) -> None:
        if rule.name in self.rules:
            raise ValueError("there is another of that name")
        _ = rule.limits  # Raises unless it is a function.
        self.rules[rule.name] = rule
        self.plug_ins.append(rule)


def _entry_points() -> Iterable[metadata.EntryPoint]:
    every: Any = metadata.entry_points()
    is_by_group = isinstance(every, Mapping)  # As it is before Python 3.12.
    found = dict.get(every, ENTRY_POINTS, ()) if is_by_group else every.select(group=ENTRY_POINTS)
    return sorted(set(found), key=lambda entry: (entry.name, entry.value))
