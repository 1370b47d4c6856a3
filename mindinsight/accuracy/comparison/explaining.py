"""The first divergence of a step, in words."""

from __future__ import annotations

import math
from typing import NamedTuple

from mindinsight.accuracy.comparison.estimates import figures_in
from mindinsight.accuracy.comparison.judging import Ruling
from mindinsight.accuracy.comparison.measuring import is_shuffled
from mindinsight.accuracy.comparison.pairing import Link, Pairing
from mindinsight.accuracy.comparison.results import Cause, Divergence
from mindinsight.debugger.overflows import line_of
from mindinsight.model.dump import Call

_ADVICE: dict[Cause, str] = {
    "computation": "Compare the two source lines and the calls' settings. If they agree, check the "
    "operator itself with mindinsight replay.",
    "shape": "Compare padding, strides, axes and the sizes of the two layers.",
    "weight": "Load one checkpoint into both, or call seed_all before building them, and dump "
    "from the first step.",
    "update": "Compare the optimizers, their learning rates and clipping, and whether the ranks' "
    "gradients are reduced.",
    "input": "Feed both the same batch, and look at what lies between this call and the one "
    "before: slices, transposes, masks and constants.",
    "extra": "Remove it, or see why the golden run does without it.",
    "missing": "Add it to the target, or see why the golden run has it.",
}
_HALF_ROUNDING, _MOST_GROUP = (1e-4, 1e-2), 20


class _Blame(NamedTuple):
    cause: Cause
    call: Call
    link: Link
    group: list[Call]


def divergence(
    pairing: Pairing, position: int, rulings: list[Ruling], steps_before: int | None
) -> Divergence:
    """`steps_before` is how long ago the last step that was compared is."""
    target, golden, _ = pairing.matches[position]
    assert target
    assert golden
    shown = max(
        (one for one in rulings if one.verdict == "makes"),
        key=lambda one: (one.link.side == "output", one.link.distance.error),
    )
    blame = _blamed(pairing, position, rulings, shown.link, steps_before is not None)
    frames, is_missing = [step.frame for step in pairing.steps], blame.cause == "missing"
    golden_call = blame.call if is_missing else pairing.target.partners.get(blame.call.name, golden)
    message = _message(pairing, position, blame, shown)
    if blame.cause == "update" and steps_before and steps_before > 1:
        message += " The steps in between were not compared, so the cause may lie in those."
    return Divergence(
        blame.call.name,
        None if blame.cause == "extra" else golden_call.name,
        frames[0].step,
        frames[0].rank,
        position,
        blame.call.phase,
        blame.cause,
        shown.link.distance.error,
        shown.allowed,
        [call.name for call in blame.group[:_MOST_GROUP]],
        line_of(frames[0], target if is_missing else blame.call),
        line_of(frames[1], golden_call),
        message,
        _ADVICE[blame.cause],
    )


def _blamed(
    pairing: Pairing, position: int, rulings: list[Ruling], shown: Link, has_history: bool
) -> _Blame:
    target, golden, is_alike = pairing.matches[position]
    assert target
    assert golden
    if target.phase == "weight":
        is_reshaped = shown.target.size != shown.golden.size
        return _Blame("update" if has_history and not is_reshaped else "weight", target, shown, [])
    for link in (
        one.link for one in rulings if one.verdict == "makes" and one.link.side == "input"
    ):
        ours, theirs = (
            pairing.target.lone_makers(link.target),
            pairing.golden.lone_makers(link.golden),
        )
        maker = pairing.target.maker(link.target)
        at = maker and pairing.target.places.get(maker.name)
        if ours:
            return _Blame("computation" if theirs else "extra", ours[0], link, ours)
        if maker and maker.forward and at and not pairing.outputs(at):
            return _Blame("computation", maker, link, [])
        if theirs:
            return _Blame("missing", theirs[0], link, theirs)
        return _Blame("input", target, link, [])
    group = [] if is_alike else pairing.target.lone_makers(*target.inputs)
    cause: Cause = "computation" if shown.target.size == shown.golden.size else "shape"
    return _Blame(cause, target, shown, group)


def _message(pairing: Pairing, position: int, blame: _Blame, shown: Ruling) -> str:
    target, golden, is_alike = pairing.matches[position]
    assert target
    assert golden
    name, amount = blame.call.name, _amount(pairing, blame.link)
    if blame.cause == "weight":
        return f"The weight {name} differs before any call uses it: {amount}."
    if blame.cause == "update":
        return f"The weight {name} was updated differently, though its gradients agreed: {amount}."
    if blame.cause == "input":
        what = "gradient" if target.phase == "backward" else f"input {blame.link.target.slot}"
        return f"The {what} of {name} differs, though no recorded call changed it: {amount}."
    effect = f"so {target.name} gets another input: {amount}"
    if blame.cause == "missing":
        return f"The target lacks the golden run's {name}, {effect}."
    if blame.cause == "extra":
        return f"The golden run lacks {name}, {effect}."
    if blame.call is not target:
        return f"{name} hands {target.name} something else than the golden run does: {amount}."
    parts = [f"{name} gives another result from inputs that agree: {amount}."]
    if not is_alike:
        parts.append(f"It is {target.type}, where the golden run has {golden.type}.")
    elif target.settings != golden.settings and target.type == golden.type:
        ours, theirs = (f"({one.settings})" if one.settings else "none" for one in (target, golden))
        parts.append(f"Its settings are {ours}, and the golden ones {theirs}.")
    elif _HALF_ROUNDING[0] < shown.link.distance.error < _HALF_ROUNDING[1] > 100 * shown.allowed:
        parts.append("An error of this size may come from half precision or TF32 inside it.")
    return " ".join(parts)


def _amount(pairing: Pairing, link: Link) -> str:
    target, golden, error = link.target, link.golden, link.distance.error
    if target.size != golden.size:
        return f"its shape is {list(target.shape)}, and the golden one {list(golden.shape)}"
    if link.distance.basis == "checksum":
        return "the checksums differ"
    if math.isinf(error):
        is_finite = figures_in(target).is_finite, figures_in(golden).is_finite
        if is_finite[0] == is_finite[1]:
            return "the non-finite values are not the same"
        return f"only the {'golden run' if is_finite[0] else 'target'} has non-finite values"
    if order := pairing.ruler.reordering(target, golden):
        return f"it is the golden one with its axes in the order {list(order)}"
    if error > 0.1 and is_shuffled(target, golden):
        return "its elements seem to be the same, in another order"
    ours, theirs = figures_in(target).norm, figures_in(golden).norm
    cosine = link.distance.metrics and link.distance.metrics.cosine
    if ours and theirs and cosine and 1 - cosine < (ours / theirs - 1) ** 2 * 1e-4 and error > 1e-3:
        return f"it is {ours / theirs:.4g} times the golden one"
    about = "" if link.distance.basis == "elements" else "about "
    return f"the relative error is {about}{error:.2g}"
