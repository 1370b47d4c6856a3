"""Where two programs take different ways to the same result."""

from __future__ import annotations

import re
from collections.abc import Collection

from mindinsight.accuracy.comparison.allowance import Nature, is_mask, nature_of
from mindinsight.accuracy.comparison.estimates import figures_in
from mindinsight.accuracy.comparison.kinds import kind_of
from mindinsight.accuracy.comparison.measuring import is_shuffled
from mindinsight.accuracy.comparison.pairing import Flow, Link, Pairing, does_work
from mindinsight.model.dump import Call, Value

_LONGEST, _LOSS_PARTS, _NEAR, _LEAST_ERROR, _LEAST_DROP = 16, 2, 2, 0.02, 10
# What these make is judged where it is used.
_CREATING = re.compile("(as)?tensor|fromnumpy|(zeros|ones|full|empty)(like)?|arange|rand(n|int)?")


def detour(pairing: Pairing, position: int, link: Link, tolerated: float) -> list[int]:
    """The positions through which a difference passes before it has gone. Empty if it stays."""
    limit = min(tolerated, link.distance.error / _LEAST_DROP)
    passed, waiting = [position], [position] * (link.distance.error > _LEAST_ERROR)
    while waiting:
        call = pairing.matches[waiting.pop()].target
        users = pairing.target.users[call.name] if call else []
        if not users or len(passed) > _LONGEST:
            return []
        for at in (pairing.target.places.get(user.name) for user in users):
            if at is None or at in passed:
                continue
            if not _agrees(pairing.outputs(at), limit):
                passed.append(at)
                waiting.append(at)
            elif _only_dilutes(pairing, at, limit) or _is_chance(pairing, at, len(passed)):
                return []
        if not waiting:
            return passed if _has_other_form(link) or _is_rewritten(pairing, passed) else []
    return []


def _agrees(links: list[Link], limit: float) -> bool:
    has_floats = any(link.golden.is_float and link.distance.basis != "none" for link in links)
    return has_floats and all(link.distance.error <= limit for link in links)


def _only_dilutes(pairing: Pairing, position: int, limit: float) -> bool:
    """A wrong term stays wrong, however small it is in a sum."""
    target, _, is_alike = pairing.matches[position]
    is_sum = target and is_alike and nature_of(target.type) is Nature.SUM
    terms = [link for link in pairing.inputs(position) if link.golden.is_float]
    return bool(is_sum) and sum(link.distance.error > limit for link in terms) == 1


def _is_chance(pairing: Pairing, position: int, length: int) -> bool:
    """A loss averages an error away, so it vouches only for the few calls that it is made of."""
    return length > _LOSS_PARTS and all(link.golden.size == 1 for link in pairing.outputs(position))


def _has_other_form(link: Link) -> bool:
    def is_special(value: Value) -> bool:
        return not value.is_float or is_mask(value) or bool(figures_in(value).negative_infinity)

    return (
        link.target.shape != link.golden.shape
        or is_shuffled(link.target, link.golden)
        or is_special(link.target)
        or is_special(link.golden)
    )


def _is_rewritten(pairing: Pairing, passed: list[int]) -> bool:
    near = pairing.matches[max(min(passed) - _NEAR, 0) : max(passed) + _NEAR + 1]
    calls = (match.target or match.golden for match in near if not match.is_alike)
    return any(call and does_work(call) for call in calls)


def merged(pairing: Pairing, flow: Flow, other: Flow, equivalent: Collection[int]) -> set[str]:
    """The calls without partners whose work the other side does in another way."""
    lone = [call for call in flow.frame.calls if call.name not in flow.partners]
    constants, reaching, absorbed = set[str](), set[str](), set[str]()
    for call in lone:
        if all(value.source and value.source[0] in constants for value in call.inputs):
            constants.add(call.name)

    def absorbs(user: Call, call: Call) -> bool:
        if (partner := flow.partners.get(user.name)) is None:
            return user.name in absorbed
        at = flow.places[user.name]
        is_other = at in equivalent or not pairing.matches[at].is_alike
        return is_other or call.name in constants or bool(other.lone_makers(*partner.inputs))

    for call in reversed(lone):
        users = flow.users[call.name]
        if any(user.name in flow.partners or user.name in reaching for user in users):
            reaching.add(call.name)
        if any(absorbs(user, call) for user in users):
            absorbed.add(call.name)
    scopes = {flow.frame.by_name[name].scope for name in flow.partners} if lone else ()
    filled = {"/".join(scope.split("/")[:depth]) for scope in scopes for depth in range(32)}
    found = absorbed | {
        call.name
        for call in lone
        if ((call.name in reaching or call.inputs) and not does_work(call))
        or (call.is_module and call.scope in filled)
        or _only_counts(call)
        or _CREATING.fullmatch(kind_of(call.type))
    }
    idle = {name for name in flow.partners if not does_work(flow.frame.by_name[name])}
    return found | {call.name for call in lone if call.forward in found or call.forward in idle}


def _only_counts(call: Call) -> bool:
    """As PyTorch's batch norms count their batches."""
    values = [value for _, value in call.values()]
    return bool(call.inputs) and all(one.dtype == "int64" and not one.shape for one in values)
