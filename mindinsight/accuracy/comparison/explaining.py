"""The first divergence of a step, in words."""

from __future__ import annotations

import math
from collections.abc import Sequence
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
    pairing: Pairing
    cause: Cause
    call: Call
    link: Link
    group: Sequence[Call] = ()


def divergence(
    pairing: Pairing, position: int, rulings: list[Ruling], before: Pairing | None
) -> Divergence:
    """It shows at a position. The blame may fall on an earlier call, also of the step `before`."""
    shown = max(
        (one for one in rulings if one.verdict == "makes"),
        key=lambda one: (one.link.side == "output", one.link.distance.error),
    )
    blame = _blamed(pairing, position, rulings, shown.link, before)
    message, own = _message(pairing, position, blame, shown), blame.pairing
    frames = [step.frame for step in own.steps]
    if blame.cause == "update" and before and frames[0].step > before.target.frame.step + 1:
        message += " The steps in between were not compared, so the cause may lie in those."
    at = (own.golden if blame.cause == "missing" else own.target).places[blame.call.name]
    target, golden, _ = own.matches[at]
    near = own.matches[position if own is pairing else at]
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


def _blamed(
    pairing: Pairing, position: int, rulings: list[Ruling], shown: Link, before: Pairing | None
) -> _Blame:
    target, golden, is_alike = pairing.matches[position]
    assert target
    assert golden
    is_reshaped = shown.target.size != shown.golden.size
    if target.phase == "weight":
        if before is None or is_reshaped:
            return _Blame(pairing, "weight", target, shown)
        ours, theirs = before.target.lone_users(target), before.golden.lone_users(golden)
        return _lone(before, shown, ours, theirs) or _Blame(pairing, "update", target, shown)
    wrong = (one.link for one in rulings if one.verdict == "makes" and one.link.side == "input")
    if link := next(wrong, None):
        return _behind_input(pairing, target, golden, link) or _Blame(
            pairing, "input", target, link
        )
    group = [] if is_alike else pairing.target.lone_makers(*target.inputs)
    return _Blame(pairing, "shape" if is_reshaped else "computation", target, shown, group)


def _behind_input(pairing: Pairing, target: Call, golden: Call, link: Link) -> _Blame | None:
    ours, theirs = pairing.target.lone_makers(link.target), pairing.golden.lone_makers(link.golden)
    # Autograd adds gradients up unseen, so one that is cut off need not be among the makers.
    if any(cut := [pairing.target.lone_gradients(target), pairing.golden.lone_gradients(golden)]):
        ours, theirs = (
            [call for call in makers if not call.forward] + own
            for makers, own in zip((ours, theirs), cut)
        )
    elif not ours and (maker := _unjudged_maker(pairing, link)):
        return _Blame(pairing, "computation", maker, link)
    return _lone(pairing, link, ours, theirs)


def _unjudged_maker(pairing: Pairing, link: Link) -> Call | None:
    """The backward call that gave a gradient, if its results could not be compared there."""
    maker = pairing.target.maker(link.target)
    if maker and maker.forward and maker.name in pairing.target.partners:
        return None if pairing.outputs(pairing.target.places[maker.name]) else maker
    return None


def _lone(pairing: Pairing, link: Link, ours: list[Call], theirs: list[Call]) -> _Blame | None:
    if ours:
        return _Blame(pairing, "computation" if theirs else "extra", ours[0], link, ours)
    return _Blame(pairing, "missing", theirs[0], link, theirs) if theirs else None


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
