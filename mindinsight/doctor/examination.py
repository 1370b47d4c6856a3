"""Applying the rules to one run, again and again as it grows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mindinsight.accuracy.gradients.library import Gradients, of_run
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError, reason
from mindinsight.core.findings import SEVERITIES
from mindinsight.core.text import path_text
from mindinsight.doctor import catalogue as rules
from mindinsight.doctor import claims
from mindinsight.doctor.catalogue import Catalogue, Rule
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.following import Tracks
from mindinsight.doctor.layers import Layers
from mindinsight.doctor.needs import unmet_needs
from mindinsight.doctor.results import Claim, Need, Recognised, Source, Symptom
from mindinsight.doctor.roles import ROLES
from mindinsight.doctor.rules.pace import Pulse
from mindinsight.doctor.stories import Timeline, first_trouble, gravity
from mindinsight.doctor.vitals import RuleInput, Vitals
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run

_REGROWTH = 1.1
"""A live run's layers are read whole. So that waits until its files have grown by this factor."""
_MOST_OF_PLUG_IN = 100


class Examination:
    """`update` costs next to nothing while the run is unchanged."""

    def __init__(self, run: Run, choices: Choices, catalogue: Catalogue) -> None:
        self.run, self.choices, self._catalogue = run, choices, catalogue
        self.tags: list[Recognised] = []
        self.timeline = Timeline()
        self.has_gradients = self.is_validation = self.has_curves = False
        self.must_fall = True
        self.unmet_needs: list[Need] = []
        self._state: object = None
        self._tracks = Tracks()
        self._of_curves: list[Claim] = []
        self._of_layers: list[Claim] = []
        self._layers_seen: tuple[int, object] = 0, None
        self._pulse: Pulse | None = None
        self._was_live = False
        self._failures: dict[str, Diagnostic] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._failures.values())

    def update(self, validation: Run | None, is_validation: bool, now: float) -> list[Claim]:
        is_live = self.run.live_until > now
        state = self.run.snapshot, validation and validation.snapshot, is_validation, is_live
        if state != self._state:
            self._was_live |= is_live and self._state is not None
            vitals = Vitals(self.run, self._tracks, self.choices.tags, validation, is_validation)
            self._failures.pop("", None)
            try:
                with np.errstate(all="ignore"):
                    self._examine(vitals, is_live)
            except (FormatError, NotFoundError, OSError) as error:  # Its files may just have gone.
                self._fail("", f"It cannot be examined: {reason(error)}")
            self._state, self._tracks = state, self._tracks if is_live else Tracks()
        silence = now - self.run.modified
        stalls = self._apply(
            [rules.STALLED] * bool(self._pulse), self._pulse, silence, self._was_live
        )
        return [*self._of_curves, *self._of_layers, *stalls]

    def _examine(self, vitals: Vitals, is_live: bool) -> None:
        places = ((role, vitals.place(role)) for role in ROLES)
        self.tags = [Recognised(role, place[1]) for role, place in places if place]
        self.is_validation, self._pulse = vitals.is_validation, Pulse.of(vitals)
        layers = Layers(vitals)
        self.has_curves, self.must_fall = _has_curves(self.run), vitals.must_fall
        self.unmet_needs = unmet_needs(layers) if self.has_curves and not self.is_validation else []
        if (clock := vitals.clock) and clock.count:
            self.timeline = Timeline(clock.first_step, clock.last_step, clock.span / clock.count)
        found = [*self._apply(rules.OF_CURVES, vitals), *self._of_plug_ins(vitals)]
        size, known = self._layers_seen
        if not is_live or self.run.size >= _REGROWTH * size or known != {one.id for one in found}:
            self._of_layers = self._in_layers(layers, found)
            self._layers_seen = self.run.size, {one.id for one in found}
        if (trouble := first_trouble([*found, *self._of_layers])) is not None:
            found += self._apply([rules.RATE_RISE], vitals, trouble)
        self._of_curves = found

    def _in_layers(self, layers: Layers, of_curves: list[Claim]) -> list[Claim]:
        """A monitor's findings are added unless one of ours has said the same."""
        found = list(self._apply(rules.OF_LAYERS, layers, source="layers"))
        self.has_gradients = layers.is_monitored or bool(layers.gradient_sizes)
        told = {one.rule for one in found}
        is_scaled = bool(layers.vitals.place("loss_scale"))
        odd_steps = [
            one.step or 0 for one in of_curves if one.rule == "non-finite" and gravity(one)
        ]
        for finding in gradients.findings if (gradients := self._gradients(layers)) else ():
            is_known = finding.rule == "non-finite" and (
                any(step <= (finding.step or 0) for step in odd_steps)
                or (is_scaled and finding.severity != "error")
            )
            if finding.rule not in told and not is_known:
                found.append(claims.of_finding(finding, self.run.name, "layers"))
        return found

    def _gradients(self, layers: Layers) -> Gradients | None:
        try:
            return of_run(self.run) if layers.is_monitored else None
        except FormatError:  # The first step is not written yet, or its damage has a diagnostic.
            return None

    def _apply(
        self, own: Iterable[Rule], *given: Any, source: Source = "curves"
    ) -> Iterator[Claim]:
        for rule in own:
            if rule.check and rule.name not in self.choices.off:
                for symptom in rule.check(*given, **self.choices.limits_of(rule)):
                    yield claims.of_symptom(symptom, rule.name, self.run.name, source)

    def _of_plug_ins(self, vitals: Vitals) -> Iterator[Claim]:
        for rule in self._catalogue.plug_ins:
            self._failures.pop(rule.name, None)
            checked = Rule(rule.name, _guarded(rule, self.choices.limits_of(rule)))
            try:
                yield from list(self._apply([checked], RuleInput(vitals), source="plug-in"))
            except Exception as error:  # noqa: BLE001 - a plug-in may raise anything
                cause = f"{type(error).__name__}: {reason(error)}"
                self._fail(rule.name, f"The rule {rule.name!r} failed with {cause}")

    def _fail(self, key: str, message: str) -> None:
        self._failures[key] = Diagnostic(path_text(self.run.path), None, f"{message.rstrip('.')}.")


def _has_curves(run: Run) -> bool:
    """A lone value, such as Lightning's `hp_metric`, is no curve."""
    keys = (
        SeriesKey(kind, tag) for kind in (Kind.SCALAR, Kind.HISTOGRAM) for tag in run.tags(kind)
    )
    return any(run.stats(key).count > 1 for key in keys)


def _guarded(rule: Rule, limits: dict[str, float]) -> rules.Check:
    """A plug-in's check, whose symptoms are made sure of."""

    def check(run: RuleInput) -> Iterator[Symptom]:
        assert rule.check
        given: Any = rule.check(run, **limits)
        for count, one in enumerate([given] if isinstance(given, Symptom) else given or ()):
            if not isinstance(one, Symptom) or one.severity not in SEVERITIES:
                raise TypeError(f"it must yield symptoms that are {', '.join(SEVERITIES)}")
            if count == _MOST_OF_PLUG_IN:
                raise ValueError(f"it may yield at most {_MOST_OF_PLUG_IN} symptoms for a run")
            texts = {name: str(value) for name, value in vars(one).items() if value is not None}
            step = None if one.step is None else int(one.step)
            link = one.link if one.link[:1] == "/" != one.link[1:2] else ""
            yield replace(one, **{**texts, "step": step, "link": link})  # type: ignore[arg-type]

    return check
