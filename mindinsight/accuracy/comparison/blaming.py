"""The call that is at fault. It may come before the one at which a difference shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mindinsight.accuracy.comparison.judging import PLAIN_ERROR, Ruling, is_running_statistic
from mindinsight.accuracy.comparison.pairing import Flow, Link, Pairing, does_work
from mindinsight.accuracy.comparison.results import Cause
from mindinsight.model.dump import Call


class Blame(NamedTuple):
    """`link` is the tensor that differs. `pairing` may be that of the step before."""

    pairing: Pairing
    cause: Cause
    call: Call
    link: Link
    group: Sequence[Call] = ()


def blamed(
    pairing: Pairing, position: int, rulings: list[Ruling], shown: Link, before: Pairing | None
) -> Blame:
    target, golden, is_alike = pairing.matches[position]
    assert target
    assert golden
    is_reshaped = shown.target.size != shown.golden.size
    if target.phase == "weight":
        if before is None or is_reshaped:
            return Blame(pairing, "weight", target, shown)
        ours, theirs = before.target.lone_users(target), before.golden.lone_users(golden)
        return _lone(before, shown, ours, theirs) or Blame(pairing, "update", target, shown)
    wrong = (one.link for one in rulings if one.verdict == "makes" and one.link.side == "input")
    if link := next(wrong, None):
        # Where a dump does not tell weights, only the result tells them from statistics.
        is_state = shown.side == "input" or any(one.source for one in target.inputs[1:])
        cause: Cause = (
            "state" if is_state and is_running_statistic(target, link.target) else "input"
        )
        return _behind_input(pairing, target, golden, link) or Blame(pairing, cause, target, link)
    group = [] if is_alike else pairing.target.lone_makers(*target.inputs)
    if not is_alike and (link := _other_entry(pairing, target, golden)):
        return Blame(pairing, "input", group[0] if group else target, link, group)
    return Blame(pairing, "shape" if is_reshaped else "computation", target, shown, group)


def blamed_at_the_end(pairing: Pairing) -> tuple[int, Blame] | None:
    """One network goes on to change what the other gives as its result, with that position."""
    for position, (target, golden, _) in enumerate(pairing.matches):
        links = pairing.outputs(position)[:1]
        if not (target and golden and links and target.is_inside and golden.is_inside):
            continue
        ours, theirs = _inner_users(pairing.target, target), _inner_users(pairing.golden, golden)
        if bool(ours) == bool(theirs):
            continue
        flow, last = (pairing.target, ours[0]) if ours else (pairing.golden, theirs[0])
        group = [last]
        while last.name not in flow.partners and (users := _inner_users(flow, last)):
            group.append(last := users[0])
        if last.name in flow.partners or not (last.outputs and last.outputs[0].is_float):
            continue
        pair = (last.outputs[0], links[0].golden) if ours else (links[0].target, last.outputs[0])
        link, working = (
            Link("output", *pair, pairing.ruler.distance(*pair)),
            filter(does_work, group),
        )
        if pair[0].size == pair[1].size and link.distance.error > PLAIN_ERROR:
            cause: Cause = "extra" if ours else "missing"
            return position, Blame(pairing, cause, next(working, last), link, group)
    return None


def _inner_users(flow: Flow, call: Call) -> list[Call]:
    return [one for one in flow.users[call.name] if one.is_inside]


def _other_entry(pairing: Pairing, target: Call, golden: Call) -> Link | None:
    """A fused call's first input, if it is not what the first of its parts takes."""
    firsts = (
        (flow.lone_makers(*call.inputs[:1]) or [call])[0].inputs[:1]
        for flow, call in ((pairing.target, target), (pairing.golden, golden))
    )
    for ours, theirs in zip(*firsts):
        is_alike = (ours.size, ours.is_float) == (theirs.size, theirs.is_float)
        if is_alike and target.phase == "forward":
            link = Link("input", ours, theirs, pairing.ruler.distance(ours, theirs))
            return link if link.distance.error > PLAIN_ERROR else None
    return None


def _behind_input(pairing: Pairing, target: Call, golden: Call, link: Link) -> Blame | None:
    ours, theirs = pairing.target.lone_makers(link.target), pairing.golden.lone_makers(link.golden)
    # Autograd adds gradients up unseen, so one that is cut off need not be among the makers.
    if any(cut := [pairing.target.lone_gradients(target), pairing.golden.lone_gradients(golden)]):
        ours, theirs = (
            [call for call in makers if not call.forward] + own
            for makers, own in zip((ours, theirs), cut)
        )
    elif not ours and (maker := _unjudged_maker(pairing, link)):
        return Blame(pairing, "computation", maker, link)
    return _lone(pairing, link, ours, theirs)


def _unjudged_maker(pairing: Pairing, link: Link) -> Call | None:
    """The backward call that gave a gradient, if its results could not be compared there."""
    maker = pairing.target.maker(link.target)
    if maker and maker.forward and maker.name in pairing.target.partners:
        return None if pairing.outputs(pairing.target.places[maker.name]) else maker
    return None


def _lone(pairing: Pairing, link: Link, ours: list[Call], theirs: list[Call]) -> Blame | None:
    if ours:
        return Blame(pairing, "computation" if theirs else "extra", ours[0], link, ours)
    return Blame(pairing, "missing", theirs[0], link, theirs) if theirs else None
