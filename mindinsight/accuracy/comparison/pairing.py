"""Two steps side by side: their calls in pairs, and the distances of those calls' tensors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from mindinsight.accuracy.comparison.alignment import Match, aligned, tensor_pairs
from mindinsight.accuracy.comparison.allowance import Nature, nature_of
from mindinsight.accuracy.comparison.estimates import Distance, rough_error
from mindinsight.accuracy.comparison.kinds import is_idle, kind_of, weight_of
from mindinsight.accuracy.comparison.mapping import NameMapping
from mindinsight.accuracy.comparison.measuring import Ruler, Step
from mindinsight.model.dump import Call, Frame, Side, Value


class Link(NamedTuple):
    """A pair of tensors."""

    side: Side
    target: Value
    golden: Value
    distance: Distance


class Flow:
    """One step's data flow, and which of its calls have partners."""

    def __init__(self, frame: Frame, places: dict[str, int], partners: dict[str, Call]) -> None:
        self.frame, self.places, self.partners = frame, places, partners
        self.users = defaultdict[str, list[Call]](list)
        self.backward_of = {call.forward: call for call in frame.calls if call.forward}
        has_operators = any(not one.is_module for one in frame.calls if one.phase == "forward")
        for call in frame.calls:
            if not (call.is_module and has_operators):
                for name in dict.fromkeys(value.source[0] for value in call.inputs if value.source):
                    self.users[name].append(call)

    def maker(self, value: Value) -> Call | None:
        return self.frame.by_name.get(value.source[0]) if value.source else None

    def lone_makers(self, *values: Value) -> list[Call]:
        """The calls without partners that lead to some tensors and do some work, in their order."""
        waiting, found = list(values), dict[str, Call]()
        while waiting:
            call = self.maker(waiting.pop())
            if call and call.name not in self.partners and call.name not in found:
                found[call.name] = call
                waiting += call.inputs
        working = (call for call in found.values() if call.phase != "weight" and does_work(call))
        return sorted(working, key=lambda call: self.places.get(call.name, 0))

    def lone_gradients(self, last: Call) -> list[Call]:
        """Backward calls before another that lack a partner, though their forward has one."""
        earlier = takewhile(lambda call: call is not last, self.frame.calls)
        lone = (one for one in earlier if one.name in self.places and one.name not in self.partners)
        return [call for call in lone if call.forward in self.partners and does_work(call)]

    def gradients_of(self, weight: Call) -> list[Value]:
        own = (call for call in self.frame.calls if call.phase == "gradient")
        return [one for call in own if weight_of(call) == weight.name for one in call.outputs]

    def lone_users(self, weight: Call) -> list[Call]:
        """The calls without partners that change a weight's gradient, as a reduction does."""
        made = self.gradients_of(weight)
        return [
            call
            for call in self.frame.calls
            if call.phase == "forward"
            and call.name in self.places
            and call.name not in self.partners
            if any(one.figures == gradient.figures for one in call.inputs for gradient in made)
            if any(one.size == made[0].size for one in call.outputs) and does_work(call)
        ]

    def sharers(self, call: Call, gradient: Value) -> int:
        """If a backward call gives a tensor's whole gradient: how many calls use that. Else 0.

        In MindSpore, each user of a tensor seems to give the gradients of all its users.
        """
        forward = self.frame.by_name.get(call.forward)
        for name in (one.source[0] for one in (forward.inputs if forward else ()) if one.source):
            whole = self.backward_of.get(name)
            if whole and any(one.figures == gradient.figures for one in whole.inputs):
                return max(len(self.users[name]), 1)
        return 0


def does_work(call: Call) -> bool:
    if (kind := kind_of(call.type)).startswith("dropout") and call.inputs and call.outputs:
        return bool(rough_error(call.inputs[0], call.outputs[0]))
    return not is_idle(kind)


def _has_scratch_outputs(call: Call) -> bool:
    """Besides its result, a norm gives buffers, which some kernels never fill."""
    return call.phase == "forward" and nature_of(call.type) is Nature.NORMALIZATION


class Pairing:
    """A position is that of a match. `links` has the tensors of each."""

    def __init__(self, target: Step, golden: Step, mapping: NameMapping) -> None:
        self.steps, self.ruler = (target, golden), Ruler(target, golden)
        self.matches = aligned(target.frame, golden.frame, mapping)
        self.target, self.golden = (self._flow(side) for side in (0, 1))
        self.links = [list(self._links(match)) for match in self.matches]

    def _flow(self, side: int) -> Flow:
        pairs = [(one.golden, one.target) if side else one[:2] for one in self.matches]
        places = {own.name: at for at, (own, _) in enumerate(pairs) if own}
        partners = {own.name: other for own, other in pairs if own and other}
        return Flow(self.steps[side].frame, places, partners)

    def outputs(self, position: int) -> list[Link]:
        return [link for link in self.links[position] if link.side == "output"]

    def inputs(self, position: int) -> list[Link]:
        return [link for link in self.links[position] if link.side == "input"]

    def _links(self, match: Match) -> Iterator[Link]:
        target, golden, is_alike = match
        if not (target and golden):
            return
        inputs = tensor_pairs(target.inputs, golden.inputs, is_alike)
        is_backward = bool(target.forward)
        outputs = tensor_pairs(
            target.outputs, golden.outputs, is_alike and not is_backward, is_backward
        )
        if target.phase == "gradient":  # It only names what a backward call gave.
            inputs = []
        elif is_backward:
            outputs = [pair for pair in outputs if self._are_comparable(match, *pair)]
        elif not is_alike:  # What a fused call takes is not what the last of its parts takes.
            inputs = [pair for pair in inputs if self._have_one_source(*pair)]
        if _has_scratch_outputs(target):
            outputs = outputs[:1]
        yield from (Link("input", *pair, self.ruler.distance(*pair)) for pair in inputs)
        yield from (Link("output", *pair, self.ruler.distance(*pair)) for pair in outputs)

    def _have_one_source(self, target: Value, golden: Value) -> bool:
        ours, theirs = self.target.maker(target), self.golden.maker(golden)
        return theirs is self.target.partners.get(ours.name, ours) if ours else theirs is None

    def _are_comparable(self, match: Match, target: Value, golden: Value) -> bool:
        """For two gradients that backward calls give."""
        assert match.target
        assert match.golden
        sides = (self.target, match.target, target), (self.golden, match.golden, golden)
        sharers = {flow.sharers(call, value) for flow, call, value in sides}
        # Between modules, there may be users that were not recorded.
        if max(sharers) > 1 or (match.target.is_module and len(sharers) > 1):
            return False
        # In PyTorch, a module that uses its input twice gives that one's gradient in two parts.
        parts = {sum(one.size == value.size for one in call.outputs) for _, call, value in sides}
        if match.target.is_module and len(parts) > 1:
            return False
        forwards = ((flow, flow.frame.by_name.get(call.forward)) for flow, call, _ in sides)
        return match.is_alike or not any(
            flow.lone_makers(*call.inputs) for flow, call in forwards if call
        )
