"""Following errors through a step, to tell the calls that make one from those that pass it on."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mindinsight.accuracy.comparison import allowance
from mindinsight.accuracy.comparison.allowance import LOST, Operand, Work, margin_of
from mindinsight.accuracy.comparison.detours import detour
from mindinsight.accuracy.comparison.estimates import SINGLE, figures_in, spread_of, unit_of
from mindinsight.accuracy.comparison.kinds import kind_of, weight_of
from mindinsight.accuracy.comparison.measuring import Ruler
from mindinsight.accuracy.comparison.pairing import Link, Pairing
from mindinsight.accuracy.comparison.results import Verdict
from mindinsight.model.dump import Call, Side, Value

Noise = Mapping[tuple[str, Side, int], float]
"""How far a second golden run is from the first, for each of the first one's tensors."""

PLAIN_ERROR = 0.05
"""Where nothing finer is known: no rounding or convention makes an error of this size."""

_NOISE_MARGIN, _VIEW_GAIN, _DETOUR_GAIN = 4, 4, 10
# Values that differ by less are the same, unless they are gradients.
_NEGLIGIBLE = 1e-8
# Adam takes full steps along gradients that are only rounding, as a third of a qkv bias has.
_BIAS_DRIFT = 0.85
# MindSpore's Adam adds its epsilon before the bias correction, which makes it 32 times PyTorch's.
_ADAM_EPSILON = 3.2e-7


class Carried(NamedTuple):
    """A relative error. It `is_faulty` if it goes back to a call that made more than rounding."""

    error: float = 0
    is_faulty: bool = False


def _greatest(errors: Iterable[Carried]) -> Carried:
    error, is_faulty = 0.0, False
    for one in errors:
        error, is_faulty = max(error, one.error), is_faulty or one.is_faulty
    return Carried(error, is_faulty)


class Ruling(NamedTuple):
    link: Link
    allowed: float
    verdict: Verdict


@dataclass
class History:
    """What a rank's earlier steps leave behind. Errors are by the names of the target's weights."""

    pairing: Pairing | None = None
    weights: dict[str, Carried] = field(default_factory=dict)
    gradients: dict[str, Carried] = field(default_factory=dict)
    running: Carried = field(default_factory=Carried)


class Judge:
    """`rulings` has those of each position's tensors. The history is brought up to this step."""

    def __init__(self, pairing: Pairing, noise: Noise, history: History) -> None:
        self._pairing, self._noise, self._history = pairing, noise, history
        self._tensors: dict[tuple[str, int], Carried] = {}
        self._calls: dict[str, Carried] = {}
        self._scopes: dict[str, Carried] = {}
        calls = pairing.target.frame.calls
        self._modules = {call.scope: call for call in calls if call.is_module and not call.forward}
        # Weights that a dump shows only as inputs have drifted by what the optimizer made of it.
        has_weights = any(call.phase == "weight" for call in calls)
        error, is_faulty = history.running
        self._running = Carried(error if has_weights else math.sqrt(error), is_faulty)
        self._has_gradients, self.equivalent = False, set[int]()
        self.rulings = [self._judged(position) for position in range(len(pairing.matches))]
        history.pairing, history.running = pairing, self._running

    def _judged(self, position: int) -> list[Ruling]:
        target, golden, _ = self._pairing.matches[position]
        if target is None:
            return []
        self._has_gradients |= target.phase in ("backward", "gradient")
        forward = self._pairing.target.places.get(target.forward)
        if forward in self.equivalent:
            self.equivalent.add(position)
        unit = self._unit(target, golden)
        if golden is None or position in self.equivalent:
            rulings = [
                Ruling(link, math.inf, "equivalent") for link in self._pairing.links[position]
            ]
        elif target.phase == "weight":
            rulings = [
                self._weight(position, link, unit) for link in self._pairing.outputs(position)
            ]
        else:
            rulings = self._call(position, target, golden, unit)
        given = self._given(target)
        unseen = Carried(max(given.error, unit), given.is_faulty)
        for value in target.outputs:
            self._tensors.setdefault((target.name, value.slot), unseen)
        own = (self._tensors[target.name, value.slot] for value in target.outputs)
        self._calls[target.name] = _greatest([given, *own])
        return rulings

    def _unit(self, target: Call, golden: Call | None) -> float:
        """The calls that a fused one stands for may have worked in a coarser type."""
        calls = [target]
        if golden:
            calls += [golden, *filter(None, map(self._pairing.golden.maker, golden.inputs))]
        units = (unit_of(value.dtype) for call in calls for _, value in call.values())
        return max(units, default=0)

    def _given(self, call: Call) -> Carried:
        """What its inputs carry, by the target's data flow alone."""
        is_forward = call.phase == "forward"
        own = (self._expected(one) for one in call.inputs if one.source or not is_forward)
        return _greatest([self._calls.get(call.forward, Carried()), *own])

    def _call(self, position: int, target: Call, golden: Call, unit: float) -> list[Ruling]:
        inputs = {
            link.target.slot: self._input(golden, link, unit)
            for link in self._pairing.inputs(position)
        }
        carried = [self._operand(value, inputs.get(value.slot)) for value in target.inputs]
        hidden = self._hidden(target)
        operands = [Operand(value, one.error) for value, one in zip(target.inputs, carried)]
        is_opaque = target.is_module or not operands or not self._pairing.matches[position].is_alike
        forward = self._pairing.target.frame.by_name.get(target.forward)
        work = Work(target, operands, hidden.error, unit, is_opaque, forward)
        if forward and _has_same_zeros(self._pairing, forward):
            work = work._replace(is_steady=True)
        if target.phase == "gradient":
            work = self._behind_gradient(work)
        is_faulty = _greatest([hidden, *carried]).is_faulty
        links = self._pairing.outputs(position)
        outputs = [self._output(position, work, link, is_faulty) for link in links]
        if outputs and all(one.verdict != "makes" for one in outputs):
            left = max(one.link.distance.error for one in outputs)
            for slot, one in inputs.items():
                error = one.link.distance.error
                counts_later = is_running_statistic(target, one.link.target) and error > PLAIN_ERROR
                if one.verdict == "makes" and left < error / _DETOUR_GAIN and not counts_later:
                    inputs[slot] = one._replace(verdict="equivalent")
        return [*inputs.values(), *outputs]

    def _expected(self, value: Value) -> Carried:
        """A backward call's results may be parts of one tensor, which a dump mixes up."""
        maker = self._pairing.target.maker(value)
        slots = [one.slot for one in maker.outputs] if maker and maker.forward else []
        sources = [value.source or ("", 0), *((maker.name, slot) for slot in slots if maker)]
        return _greatest(self._tensors.get(source, self._running) for source in sources)

    def _input(self, golden: Call, link: Link, unit: float) -> Ruling:
        """It may be a view of what its maker gave, and a small part of that."""
        expected, maker = self._expected(link.target), self._pairing.target.maker(link.target)
        whole = max(map(spread_of, maker.outputs), default=0) if maker else 0
        gain = _VIEW_GAIN * max(whole / (spread_of(link.target) or 1), 1)
        allowed = margin_of(link.distance.basis) * gain * max(expected.error, unit)
        allowed += allowance.APPROXIMATION * (golden.is_module and maker is None)
        if not link.target.is_float and maker is None and not expected.is_faulty:
            allowed = 0
        return self._ruling(golden, link, allowed, expected.is_faulty)

    def _operand(self, value: Value, ruling: Ruling | None) -> Carried:
        expected = self._expected(value)
        if ruling is None or ruling.verdict == "makes":
            return expected
        distance = ruling.link.distance
        known = expected.error if value.source and distance.basis != "elements" else 0
        return Carried(max(distance.error, known), ruling.verdict == "passes")

    def _hidden(self, call: Call) -> Carried:
        errors = [self._calls.get(call.forward, Carried())]
        if call.is_module:
            errors.append(self._scopes.get(call.scope, Carried()))
        is_shared = allowance.nature_of(call.type) is allowance.Nature.COLLECTIVE
        if is_shared or not call.inputs or call.phase in ("gradient", "optimizer"):
            errors.append(self._running)
        return _greatest(errors)

    def _behind_gradient(self, work: Work) -> Work:
        """A weight's gradient is the sum of what its users' backward calls give.

        Where those cannot be compared, it is judged as a result of the first such call.
        """
        flow, weight = self._pairing.target, weight_of(work.call)
        if parts := self._parts_of(work.call, flow.users[weight]):
            return work._replace(operands=parts, hidden=0, is_opaque=False)
        module = self._modules.get(weight.rpartition(".")[0].replace(".", "/"))
        user = next(iter(flow.users[weight]), module)
        while user and user.name not in flow.partners and flow.users[user.name]:
            user = flow.users[user.name][0]
        if not (user and (backward := flow.backward_of.get(user.name))):
            return work
        links = (
            self._pairing.inputs(flow.places[backward.name]) if backward.name in flow.places else []
        )
        operands = [Operand(link.target, link.distance.error) for link in links]
        return work._replace(operands=operands, forward=user, is_opaque=True)

    def _parts_of(self, gradient: Call, users: list[Call]) -> list[Operand]:
        flow, parts = self._pairing.target, list[Operand]()
        size = sum(value.size for value in gradient.outputs)
        for user in users:
            backward = flow.backward_of.get(user.name)
            at = flow.places.get(backward.name) if backward and not user.is_module else None
            links = [] if at is None else self._pairing.outputs(at)
            if not (own := [link for link in links if link.target.size == size]):
                return []
            parts += [Operand(link.target, link.distance.error) for link in own]
        return parts

    def _output(self, position: int, work: Work, link: Link, is_faulty: bool) -> Ruling:
        golden, distance = self._pairing.matches[position].golden, link.distance
        assert golden
        allowed = allowance.allowed_error(work, link.golden, distance.basis)
        ruling = self._ruling(golden, link, allowed, is_faulty)
        given = max(work.carried, work.unit)
        if ruling.verdict == "makes":
            ruling = self._unless_detour(position, ruling, given)
        elif ruling.verdict == "rounding" and self._is_lost(work.call, ruling):
            ruling = ruling._replace(verdict="unjudged")
        if ruling.verdict != "equivalent":
            is_exact = distance.basis == "elements" and not allowance.is_mask(link.golden)
            error = distance.error if is_exact else max(distance.error, min(work.carried, LOST))
            self._note(work.call, ruling, error)
        return ruling

    def _is_lost(self, call: Call, ruling: Ruling) -> bool:
        """Gradients are often this far apart in half precision, also where they are clipped."""
        is_forward = call.phase == "forward" and (call.scope or not self._has_gradients)
        is_far = ruling.allowed == math.inf and ruling.link.distance.error > LOST
        return bool(is_forward) and is_far and not _is_slight(call, ruling.link)

    def _weight(self, position: int, link: Link, unit: float) -> Ruling:
        target, golden, _ = self._pairing.matches[position]
        assert target
        assert golden
        before = self._history.weights.get(target.name, Carried())
        gradient = self._history.gradients.get(target.name, self._history.running)
        allowed = margin_of(link.distance.basis) * unit + 2 * before.error
        if link.distance.error > allowed:
            share = 4 * math.sqrt(max(gradient.error, unit))
            share += _BIAS_DRIFT * (len(link.golden.shape) < 2)
            allowed += max(map(self._update, (0, 1), (target, golden))) * min(share, 2)
        ruling = self._ruling(golden, link, allowed, before.is_faulty or gradient.is_faulty)
        if ruling.verdict == "makes":
            ruling = self._unless_detour(position, ruling, unit)
        if ruling.verdict != "equivalent":
            self._history.weights[target.name] = self._note(target, ruling, link.distance.error)
        return ruling

    def _update(self, side: int, weight: Call) -> float:
        """How far one side's weight has moved since the last step that was compared."""
        before = self._history.pairing.steps[side] if self._history.pairing else None
        old = before.frame.by_name.get(weight.name) if before else None
        if not (before and old and old.outputs):
            return 0
        ruler = Ruler(before, self._pairing.steps[side])
        moved, change = ruler.distance(old.outputs[0], weight.outputs[0]), weight.outputs[0].change
        known = change.difference / change.before if change and change.before else 0
        return min(max(moved.error, known), 2)  # A sketch may happen to see little of it.

    def _unless_detour(self, position: int, ruling: Ruling, given: float) -> Ruling:
        distance = ruling.link.distance
        tolerated = (
            _DETOUR_GAIN * margin_of(distance.basis) * max(given, self._running.error, SINGLE)
        )
        passed = detour(self._pairing, position, ruling.link, tolerated)
        self.equivalent.update(passed)
        return ruling._replace(verdict="equivalent") if passed else ruling

    def _ruling(self, golden: Call, link: Link, allowed: float, is_faulty: bool) -> Ruling:
        distance = link.distance
        noise = self._noise.get((golden.name, link.side, link.golden.slot), 0)
        allowed += distance.blur + _NOISE_MARGIN * noise
        if distance.basis == "none":
            return Ruling(link, allowed, "unjudged")
        if distance.error == 0:
            return Ruling(link, allowed, "equal")
        if distance.error > allowed and not _is_negligible(golden, link):
            return Ruling(link, allowed, "makes")
        plain = _DETOUR_GAIN * max(unit_of(link.target.dtype), unit_of(link.golden.dtype))
        is_passed = is_faulty and distance.error > plain + distance.blur
        return Ruling(link, allowed, "passes" if is_passed else "rounding")

    def _note(self, call: Call, ruling: Ruling, error: float) -> Carried:
        value = ruling.link.target
        own = Carried(error, ruling.verdict in ("makes", "passes"))
        self._tensors[call.name, value.slot] = own
        if call.phase == "gradient":
            weight, gradients = weight_of(call), self._history.gradients
            least = Carried(_ADAM_EPSILON / (spread_of(value) or _ADAM_EPSILON))
            gradients[weight] = _greatest([own, least, gradients.get(weight, Carried())])
        wider = own
        if _is_slight(call, ruling.link) and not own.is_faulty:
            wider = Carried(error * min(spread_of(value), 1) if error < math.inf else 0)
        self._running = _greatest([self._running, wider])
        parts = call.scope.split("/")
        for scope in (
            ("/".join(parts[:depth]) for depth in range(len(parts) + 1)) if any(wider) else ()
        ):
            self._scopes[scope] = _greatest([wider, self._scopes.get(scope, Carried())])
        return own


def is_running_statistic(call: Call, value: Value) -> bool:
    return kind_of(call.type) == "batchnorm" and len(value.shape) == 1 and value.source is None


def _is_slight(call: Call, link: Link) -> bool:
    """A bias, or its gradient, may be all rounding, and yet count for nothing."""
    return len(link.target.shape) < 2 or _is_negligible(call, link)


def _is_negligible(call: Call, link: Link) -> bool:
    scale = 1.0
    if call.phase in ("backward", "gradient"):
        scale = min(max(map(spread_of, call.inputs), default=0), 1)
    return link.distance.largest <= _NEGLIGIBLE * scale


def _has_same_zeros(pairing: Pairing, forward: Call) -> bool:
    """For a ReLU, that all but rules out that an element fell on the other side of its kink."""
    at = pairing.target.places.get(forward.name)
    if at is None or kind_of(forward.type) != "relu":
        return False
    zeros = [
        figures_in(one).zeros for link in pairing.outputs(at) for one in (link.target, link.golden)
    ]
    return None not in zeros and len(set(zeros)) == 1
