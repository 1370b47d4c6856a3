"""The call that made a step's first non-finite value, apart from those that passed it on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from mindinsight.model.dump import Call, Frame, Value

Kind = Literal["NaN", "Inf"]

# What these give is what they were told to, or whatever the memory held.
_FILLING = re.compile(
    r"(new_)?(full|fill|empty|tensor|as_tensor)(_?(like|v2|scalar|tensor|diagonal))?|masked_?fill\w*|"
    r"where|select(v2)?|setitem|index_(put|fill)|scatter\w*|pad|tri[ul]|from_numpy|constant",
    re.IGNORECASE,
)
_LATE = {"gradient": 1, "optimizer": 2}
_UNSET = re.compile(r"(new_)?empty\w*", re.IGNORECASE)
_TOLD = re.compile(r"\binf\b")
_COLLECTIVE = re.compile(r"(all_?(reduce|gather)|reduce_?scatter|broadcast|i?recv|receive)", re.I)


class Origin(NamedTuple):
    """It `arrived` if it was already in the call's input, which no recorded call gave.

    `first_nan` is the call at which an Inf turned into a NaN. A value that reached neither the
    step's loss nor a gradient is not `harmful`.
    """

    frame: Frame
    call: Call
    kind: Kind
    has_arrived: bool = False
    first_nan: Call | None = None
    is_harmful: bool = True

    @property
    def is_received(self) -> bool:
        return bool(_COLLECTIVE.search(self.call.type))


def _has(values: Iterable[Value], kind: Kind) -> bool:
    known = [value.figures for value in values if value.figures]
    return any(one.nan if kind == "NaN" else one.has_infinity for one in known)


def _results(call: Call) -> list[Value]:
    """MindSpore's operators have further outputs that are only scratch space."""
    if _UNSET.fullmatch(call.type):
        return []
    return (
        call.outputs[:1] if call.type.startswith(("BatchNorm", "FusedBatchNorm")) else call.outputs
    )


def makes(call: Call, kind: Kind) -> bool:
    """An Inf that a call was told to write is a mask, and no fault."""
    if not _has(_results(call), kind) or _has(call.inputs, "NaN"):
        return False
    if kind == "NaN":
        return True
    is_mask = bool(_FILLING.fullmatch(call.type) or _TOLD.search(call.settings))
    is_mask = is_mask or call.type == "Input" or (call.phase == "weight" and not _is_positive(call))
    return not is_mask and not _has(call.inputs, "Inf")


def _is_positive(call: Call) -> bool:
    return any(value.figures and value.figures.positive_infinity for value in call.outputs)


def origin_in(frame: Frame) -> Origin | None:
    """What made the loss, a gradient or a weight non-finite, or else any such value."""
    # A weight's gradient may be recorded before the end of the call that gave it.
    calls = sorted(frame.calls, key=lambda call: _LATE.get(call.phase, 0))
    if (origin := _origin_among(frame, calls)) is None:
        return None
    trained = {call.forward for call in calls if call.forward}
    if not trained:
        return origin
    losses = [call for call in calls if call.name in trained and _is_scalar(call)][-1:]
    ends = [*losses, *(call for call in calls if call.phase != "forward")]
    if not any(_has(_results(call), "NaN") or _has(_results(call), "Inf") for call in ends):
        # An infinite loss is harm enough, also where it is outside the captured modules.
        return origin._replace(is_harmful=origin.is_harmful and origin.kind == "Inf" and not losses)
    needed = _origin_among(frame, _without_asides(calls, trained))
    return needed if needed and not needed.has_arrived else origin


def _is_scalar(call: Call) -> bool:
    return bool(call.outputs) and not call.outputs[0].shape


def _without_asides(calls: list[Call], trained: set[str]) -> list[Call]:
    """An aside, such as a metric, is not differentiated, and feeds nothing that is."""
    needed = set(trained)
    for call in reversed(calls):
        if call.phase != "forward" or call.name in needed:
            needed |= {call.name, *(value.source[0] for value in call.inputs if value.source)}
    return [call for call in calls if call.name in needed]


def _origin_among(frame: Frame, calls: list[Call]) -> Origin | None:
    infinite: list[Call] = []
    for place, call in enumerate(calls):
        is_passed = _has(call.inputs, "NaN") and (_has(_results(call), "NaN") or not call.outputs)
        if is_passed or makes(call, "NaN"):
            origin = (_arrival if is_passed else _making)(frame, call, infinite)
            # The loss may have been infinite before any of this.
            earlier = call.phase != "forward" and _first_infinity(frame, calls[:place], infinite)
            is_earlier = earlier and earlier.is_harmful and earlier.call.phase == "forward"
            return earlier._replace(first_nan=call) if earlier and is_earlier else origin
        if call.phase == "backward" and (outer := _overflowing_around(frame, call)):
            return Origin(frame, outer, "Inf")
        infinite += [call] * makes(call, "Inf")
    return _first_infinity(frame, calls, infinite)


def _making(frame: Frame, call: Call, infinite: list[Call]) -> Origin:
    earlier = _infinity_behind(frame, call, infinite) or _overflowing_around(frame, call)
    return Origin(frame, earlier, "Inf", False, call) if earlier else Origin(frame, call, "NaN")


def _first_infinity(frame: Frame, calls: list[Call], infinite: list[Call]) -> Origin | None:
    if not infinite:
        return None
    forward = [call for call in calls if call.phase == "forward"]
    last = list(filter(_is_scalar, forward))[-1:] + forward[-1:]
    ends = (call for call in calls if call.phase not in ("forward", "weight"))
    hurt = next((call for call in [*last, *ends] if _has(_results(call), "Inf")), None)
    if hurt is None:
        return Origin(frame, infinite[0], "Inf", is_harmful=False)
    is_maker = any(hurt is one for one in infinite)
    maker = hurt if is_maker else _infinity_behind(frame, hurt, infinite)
    # A network's result may be masked on purpose.
    return Origin(frame, maker or infinite[0], "Inf", is_harmful=maker is not None)


def _around(frame: Frame, call: Call, kind: Kind) -> Call | None:
    """The innermost module around a call that was not given such a value itself.

    It has made the value between its children.
    """
    outer = (
        one
        for one in frame.calls
        if one.is_module and one.phase == call.phase and one is not call
        if f"{call.scope}/".startswith(f"{one.scope}/".lstrip("/")) and not _has(one.inputs, kind)
    )
    return max(outer, key=lambda one: len(one.scope), default=None)


def _overflowing_around(frame: Frame, call: Call) -> Call | None:
    """A module's first input is data. Only a softmax gets a mask there."""
    first = [value for value in call.inputs[:1] if not value.source]
    is_given = call.is_module and _has(first, "Inf") and "softmax" not in call.type.lower()
    return _around(frame, call, "Inf") if is_given else None


def _arrival(frame: Frame, call: Call, infinite: list[Call]) -> Origin:
    if outer := _around(frame, call, "NaN"):
        return Origin(frame, outer, "NaN")
    if call.phase != "forward" and infinite:
        return Origin(frame, infinite[0], "Inf", False, call)
    # An optimizer's inputs are dumped after it has changed them.
    return Origin(frame, call, "NaN", has_arrived=call.phase != "optimizer")


def _infinity_behind(frame: Frame, call: Call, makers: list[Call]) -> Call | None:
    """The first maker that the call's infinite inputs lead back to. A mask leads to none."""
    names, found = {one.name for one in makers}, set[str]()
    forward = frame.by_name.get(call.forward)
    waiting, seen, is_lost = [call, *[forward] * bool(forward)], set[str](), False
    while waiting:
        for value in (one for one in waiting.pop().inputs if _has([one], "Inf")):  # type: ignore[union-attr]
            source = frame.by_name.get(value.source[0]) if value.source else None
            if source is None:
                is_lost |= bool(value.figures and value.figures.positive_infinity)
            elif source.name in names:
                found |= {source.name, source.forward}
            elif source.name not in seen:
                seen.add(source.name)
                waiting.append(source)
    return next(
        (one for one in makers if one.name in found), makers[-1] if is_lost and makers else None
    )


def first_origin(frames: Iterable[Frame]) -> Origin | None:
    """The first that does harm, or else the first of all. The frames go by step.

    Among the ranks of that step, one that made it comes before those that received it.
    """
    harmless, found = None, list[Origin]()
    for frame in frames:
        if found and frame.step > found[0].frame.step:
            break
        if origin := origin_in(frame):
            found += [origin] * origin.is_harmful
            harmless = harmless or origin

    def order(one: Origin) -> tuple[bool, int, int]:
        names = [call.name for call in one.frame.calls]
        return (
            one.is_received or one.has_arrived,
            _LATE.get(one.call.phase, 0),
            names.index(one.call.name),
        )

    return min(found, key=order, default=harmless)
