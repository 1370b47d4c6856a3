"""The first divergence of a step, in words."""

from __future__ import annotations

import math

from mindinsight.accuracy.comparison.blaming import Blame, blamed, blamed_at_the_end
from mindinsight.accuracy.comparison.estimates import figures_in
from mindinsight.accuracy.comparison.judging import PLAIN_ERROR, Ruling
from mindinsight.accuracy.comparison.kinds import kind_of
from mindinsight.accuracy.comparison.measuring import is_shuffled
from mindinsight.accuracy.comparison.pairing import Link, Pairing
from mindinsight.accuracy.comparison.results import Cause, Divergence
from mindinsight.core.text import listed
from mindinsight.debugger.overflows import line_of
from mindinsight.model.dump import Call

_ADVICE: dict[Cause, str] = {
    "computation": "Compare the two source lines and the calls' settings. If they agree, check the "
    "operator itself with mindinsight replay.",
    "shape": "Compare padding, strides, axes and the sizes of the two layers.",
    "weight": "Load one checkpoint into both, or call seed_all before building them, and dump "
    "from the first step.",
    "update": "Compare the optimizers, their learning rates, clipping and zero_grad, and whether "
    "the ranks' gradients are reduced.",
    "state": "Compare the two layers' momentum, and load the running statistics with the weights.",
    "input": "Feed both the same batch, and look at what lies between this call and the one "
    "before: slices, transposes, masks and constants.",
    "extra": "Remove it. If it is meant, as a loss scale is, dump both runs with it or without it.",
    "missing": "Add it to the target, or see why the golden run has it.",
}
_HALF_ROUNDING, _MOST_GROUP = (1e-4, 1e-2), 20


def divergence(
    pairing: Pairing, rulings: list[list[Ruling]], before: Pairing | None
) -> Divergence | None:
    """`rulings` has those of each position. The blame may fall on a call of the step `before`."""
    for position, own in enumerate(rulings):
        if wrong := [one for one in own if one.verdict == "makes"]:
            shown = max(wrong, key=lambda one: (one.link.side == "output", one.link.distance.error))
            blame = blamed(pairing, position, own, shown.link, before)
            message = _message(pairing, position, blame, shown)
            if blame.cause == "update" and before:
                message = _of_update(pairing, position, blame, before)
            return _located(blame, position if blame.pairing is pairing else None, shown, message)
    if found := blamed_at_the_end(pairing):
        position, blame = found
        side = "target" if blame.cause == "extra" else "golden run"
        message = (
            f"Only the {side} goes on to {blame.call.name}, so the networks give other results: "
            f"{_amount(pairing, blame.link)}."
        )
        return _located(blame, position, Ruling(blame.link, PLAIN_ERROR, "makes"), message)
    return None


def _located(blame: Blame, shown_at: int | None, shown: Ruling, message: str) -> Divergence:
    own = blame.pairing
    frames = [step.frame for step in own.steps]
    at = (own.golden if blame.cause == "missing" else own.target).places[blame.call.name]
    target, golden, _ = own.matches[at]
    near = own.matches[at if shown_at is None else shown_at]
    calls = target or near.target, golden or near.golden
    lines = [line_of(frame, call) if call else None for frame, call in zip(frames, calls)]
    return Divergence(
        blame.call.name,
        golden.name if golden else None,
        frames[0].step,
        frames[0].rank,
        at,
        blame.call.phase,
        blame.cause,
        shown.link.distance.error,
        shown.allowed,
        [call.name for call in blame.group[:_MOST_GROUP]],
        lines[0],
        lines[1],
        message,
        _ADVICE[blame.cause],
    )


def _of_update(pairing: Pairing, position: int, blame: Blame, before: Pairing) -> str:
    sides = zip((before.target, before.golden), pairing.matches[position][:2])
    ours, theirs = (bool(weight and flow.gradients_of(weight)) for flow, weight in sides)
    why = "though no call of the step before made an error"
    if ours != theirs:
        why = f"and got no gradient in the {'golden run' if ours else 'target'}"
    text = f"The weight {blame.call.name} was updated differently, {why}: "
    text += f"{_amount(pairing, blame.link)}."
    if pairing.target.frame.step > before.target.frame.step + 1:
        text += " The steps in between were not compared, so the cause may lie in those."
    return text


def _message(pairing: Pairing, position: int, blame: Blame, shown: Ruling) -> str:
    target, golden, is_alike = pairing.matches[position]
    assert target
    assert golden
    name, amount = blame.call.name, _amount(pairing, blame.link)
    if blame.cause == "weight":
        return f"The weight {name} differs before any call uses it: {amount}."
    if blame.cause == "state":
        return f"The running statistics of {name} differ: {amount}."
    if blame.cause == "input":
        what = "gradient" if target.phase == "backward" else f"input {blame.link.target.slot}"
        return f"The {what} of {name} differs, though no recorded call changed it: {amount}."
    change = "is updated differently" if target.phase == "weight" else "gets another input"
    effect = f"so {target.name} {change}: {amount}"
    if blame.cause == "missing":
        return f"The target lacks the golden run's {name}, {effect}."
    if blame.cause == "extra":
        return f"The golden run lacks {name}, {effect}."
    if blame.call is not target:
        return f"{name} does something else than the golden run does, {effect}."
    parts = [f"{name} gives another result from inputs that agree: {amount}."]
    if not is_alike:
        theirs = [call.type for call in (*pairing.golden.lone_makers(*golden.inputs), golden)]
        parts.append(f"In its place, the golden run has {listed(theirs)}.")
    elif _has_other_settings(target, golden):
        own, other = (f"{one.type}({one.settings})" for one in (target, golden))
        parts.append(f"It is called as {own}, and in the golden run as {other}.")
    elif _HALF_ROUNDING[0] < shown.link.distance.error < _HALF_ROUNDING[1] > 100 * shown.allowed:
        parts.append("An error of this size may come from half precision or TF32 inside it.")
    return " ".join(parts)


def _has_other_settings(target: Call, golden: Call) -> bool:
    """Those of a reshape may spell one shape in two ways."""
    shapes = {value.shape for call in (target, golden) for value in call.outputs}
    is_respelt = kind_of(target.type) == "reshape" and len(shapes) == 1
    return target.type == golden.type and target.settings != golden.settings and not is_respelt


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
