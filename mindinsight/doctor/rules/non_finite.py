"""NaN and infinite values: on a curve, beside it, or in a stretch that a resume replaced."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mindinsight.accuracy.gradients.sources import LAYOUT
from mindinsight.core.findings import SEVERITIES, Severity
from mindinsight.core.text import counted, listed
from mindinsight.doctor import roles
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.track import NonFinite
from mindinsight.doctor.vitals import Vitals
from mindinsight.model.gradients import FIGURES
from mindinsight.model.series import Kind, Points, SeriesKey

_MAX_TAGS = 200
_ADVICE = (
    "If values grow before that, lower the learning rate or clip the gradients. If it is "
    "sudden, look at that step's batch, and for a log, a root or a division of zero."
)


def non_finite(vitals: Vitals) -> Iterator[Symptom]:
    """One for all scalars, since the others mostly follow from the first."""
    run, is_monitored = vitals.run, vitals.run.has(LAYOUT)
    tags = [
        tag
        for kind, tag in run.snapshot.non_finite
        if kind is Kind.SCALAR and not (is_monitored and tag.partition("/")[0] in FIGURES)
    ]
    tags = sorted(tags, key=lambda tag: (not roles.roles_of(tag), tag))[:_MAX_TAGS]
    off_curves = [symptom for tag in tags for symptom in _off_curve(vitals, tag)]
    symptoms = [_on_curves(vitals, tags), max(off_curves, key=_severity, default=None)]
    if found := sorted(filter(None, symptoms), key=_severity, reverse=True):
        yield replace(found[0], message=" ".join(symptom.message for symptom in found))


def _severity(symptom: Symptom) -> int:
    return SEVERITIES.index(symptom.severity)


def _kind(value: float) -> str:
    return "NaN" if math.isnan(value) else "infinite"


def _is_loss(vitals: Vitals, tag: str) -> bool:
    return (vitals.run, tag) in vitals.places.get("loss", ()) or "loss" in roles.roles_of(tag)


def _on_curves(vitals: Vitals, tags: Sequence[str]) -> Symptom | None:
    run = vitals.run
    odd = {tag: first for tag in tags if (first := vitals.track_of(run, tag).non_finite)}
    graded = {tag: grade for tag in odd if (grade := _grade(vitals, tag, odd[tag]))}
    if not graded:
        return None
    loss = (place := vitals.place("loss")) and place[1]
    tag = min(graded, key=lambda tag: (-SEVERITIES.index(graded[tag]), tag != loss, odd[tag].step))
    step, value, total, is_lasting = odd.pop(tag)
    message = f"{tag} becomes {_kind(value)} at step {step:,}"
    message += (
        ", and its last value is not finite either."
        if is_lasting
        else f", and is finite again after {counted(total, 'such value')}."
    )
    # A lone value is a result, such as that of `add_hparams`, whose step says nothing.
    curves = (other for other in odd if run.stats(SeriesKey(Kind.SCALAR, other)).count > 1)
    if earlier := sorted((odd[other].step, other) for other in curves if odd[other].step < step):
        message += f" {earlier[0][1]} is not finite before that, at step {earlier[0][0]:,}."
    elif odd:
        message += f" The same happens to {listed(list(odd))}."
    return Symptom(graded[tag], message, _ADVICE, tag, step)


def _grade(vitals: Vitals, tag: str, odd: NonFinite) -> Severity | None:
    """A loss scale is found by letting gradients overflow now and then."""
    track, is_scaled = vitals.track_of(vitals.run, tag), bool(vitals.place("loss_scale"))
    if _is_loss(vitals, tag):
        return "warning" if is_scaled and not odd.is_lasting else "error"
    if "gradient_norm" in roles.roles_of(tag):
        is_stuck = odd.is_lasting and not (track.count and track.recent.step[-1] > odd.step)
        return "warning" if is_stuck and odd.total > 2 else None if is_scaled else "info"
    if not odd.is_lasting:
        return "info" if not track.count or odd.step < track.first_step else "warning"
    return "error" if track.count and not vitals.place("loss") else "warning"


def _off_curve(vitals: Vitals, tag: str) -> Iterator[Symptom]:
    if "gradient_norm" in roles.roles_of(tag) and vitals.place("loss_scale"):
        return
    run, key = vitals.run, SeriesKey(Kind.SCALAR, tag)
    stats, on_curve = run.stats(key), vitals.track_of(run, tag).non_finite
    if on_curve and on_curve.total == stats.non_finite:
        return
    curve, replaced = run.read(key, lambda series: series.sketch(-math.inf, math.inf, pixels=1))
    if first := _first_non_finite(replaced.points):
        step, value = first
        resume = max(restart for restart in stats.restarts if restart <= step)
        message = (
            f"{tag} became {_kind(value)} at step {step:,}, and the training was then resumed "
            f"from step {resume:,}."
        )
        if not on_curve:
            is_past = (stats.last_step or 0) >= step
            message += " It has recovered" + (
                "." if is_past else " so far, but is not past that step."
            )
        advice = f"The cause may still be there. {_ADVICE}"
        yield Symptom("warning" if _is_loss(vitals, tag) else "info", message, advice, tag, step)
    if first := _first_non_finite(curve.results):
        step, value = first
        message = f"{tag} has a result beside its curve that is {_kind(value)}, at step {step:,}."
        advice = "Check the checkpoint and the data that were evaluated."
        yield Symptom("warning", message, advice, tag, step)


def _first_non_finite(points: Points) -> tuple[int, float] | None:
    positions = np.flatnonzero(~np.isfinite(points.value))
    if not len(positions):
        return None
    return int(points.step[positions[0]]), float(points.value[positions[0]])
