"""The error that rounding, and the errors of a call's inputs, explain.

A call can magnify relative errors, as when large terms cancel. Its *gain* is estimated from its
kind and from the figures of its tensors, so it needs no elements.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from mindinsight.accuracy.comparison.estimates import SINGLE, figures_in, spread_of, unit_of
from mindinsight.accuracy.comparison.kinds import kind_of
from mindinsight.accuracy.comparison.results import Basis
from mindinsight.graph.operators import Family, family
from mindinsight.model.dump import Call, Value

MARGINS: dict[Basis, float] = {"elements": 5, "sketch": 10, "statistics": 30}
"""How far an error may exceed its estimate. The less a dump tells, the wider that must be."""
LOST = 0.25
"""After an error of this size, nothing more can be judged."""
APPROXIMATION = 3e-5
"""Kernels approximate tanh and its like, as MindSpore's for the CPU does. A module may hold one."""

_OWN_UNITS, _OPAQUE_GAIN, _MOST_GAIN = 12, 4, 100
_MASK, _SMALLEST = -1e4, 1e-300
# In a long sum of positive terms, the roundings do not cancel.
_BIAS = 1 / 32
# A step function is taken to flip no element if so few are expected to.
_UNLIKELY = 1e-4


class Nature(Enum):
    """How a kind of call treats errors. Each value matches the kinds."""

    SUM = "gradient|add|r?sub|addn|cat|stack|where|maskedfill"
    COLLECTIVE = "all(reduce|gather|toall)\\w*|reduce(scatter\\w*)?|broadcast|i?recv"
    SCALING = "mul|dropout\\w*|square|pow|cast"
    TOTAL = "(cum|nan)?sum|(index|scatter)add|trace"
    SINGULAR = "r?div|rtruediv|log(2|10|1p)?|r?sqrt|reciprocal|tan|a(sin|cos|tanh)|normalize"
    EXPONENTIAL = "exp(m1)?|(log)?softmax|sin|cos|sigmoid|tanh|logsumexp|crossentropy|bce\\w*"
    PRODUCT, NORMALIZATION, OPAQUE, PLAIN = range(4)


_PLAIN = re.compile("mean|var|std|a?(max|min)(imum)?|abs|neg|erf|clamp\\w*|clip|tri[lu]|\\w*loss")
_KINKED = re.compile(
    r"\w*relu\w*|\w*max(pool\w*|imum)?|a?min(imum)?|abs|clamp\w*|clip|h(ard)?(tanh|sigmoid|swish)|"
    "threshold|topk|sort|median|l1loss"
)
_STEPPED = re.compile("sign|round|floor(div\\w*)?|ceil|trunc|f?mod|remainder|\\w*quant\\w*")
_NATURES = {
    Family.PRODUCT: Nature.PRODUCT,
    Family.CONVOLUTION: Nature.PRODUCT,
    Family.NORMALIZATION: Nature.NORMALIZATION,
    Family.ATTENTION: Nature.OPAQUE,
    Family.RECURRENT: Nature.OPAQUE,
    Family.OTHER: Nature.OPAQUE,
    Family.STATE: Nature.OPAQUE,
}


@lru_cache(4096)
def nature_of(spelled: str) -> Nature:
    kind = kind_of(spelled)
    for nature in Nature:
        if isinstance(nature.value, str) and re.fullmatch(nature.value, kind):
            return nature
    return Nature.PLAIN if _PLAIN.fullmatch(kind) else _NATURES.get(family(kind), Nature.PLAIN)


class Operand(NamedTuple):
    """An input, with the relative error that it carries."""

    value: Value
    error: float


class Work(NamedTuple):
    """A call with all that its results depend on. `unit` is that of its coarsest type.

    `hidden` is the error of what it uses besides its operands, as a module does its weights.
    It `is_steady` if its forward pass seems to have cut off the same elements on both sides.
    """

    call: Call
    operands: Sequence[Operand]
    hidden: float
    unit: float
    is_opaque: bool
    forward: Call | None = None
    is_steady: bool = False

    @property
    def nature(self) -> Nature:
        return Nature.OPAQUE if self.is_opaque else nature_of(self.call.type)

    @property
    def carried(self) -> float:
        """A term that is small beside the others brings in that much less of its error."""
        terms = _terms(self) if self.call.phase == "forward" else ()
        others = [one.value for one in terms] if self.nature is Nature.SUM else self.call.outputs
        whole = max(map(_spread, others), default=0)
        shares = (
            one.error * _spread(one.value) / whole
            if one in terms and whole and one.error < math.inf and _spread(one.value)
            else one.error
            for one in self.operands
        )
        return max([self.hidden, *shares])


def _terms(work: Work) -> Sequence[Operand]:
    if work.nature is Nature.SUM:
        return [one for one in work.operands if one.value.is_float]
    return work.operands[2:3] if work.nature in (Nature.PRODUCT, Nature.NORMALIZATION) else ()


def is_mask(value: Value) -> bool:
    """Whether hugely negative elements, which a softmax will drop, outweigh the others."""
    own = figures_in(value)
    return own.min is not None and own.min <= _MASK and abs(own.max or 0) < -own.min / 100


def _spread(value: Value) -> float:
    return abs(figures_in(value).max or 0) if is_mask(value) else spread_of(value)


def margin_of(basis: Basis) -> float:
    return MARGINS.get(basis, 1)


def allowed_error(work: Work, result: Value, basis: Basis) -> float:
    if (carried := work.carried) > LOST:
        return math.inf
    given = max(carried, work.unit)
    if not result.is_float and not unit_of(result.dtype):
        return _flipped(work, result, carried)
    gain, terms = (_backward if work.forward else _forward)(work, result)
    own = min(work.unit, SINGLE) * (_OWN_UNITS + math.sqrt(terms) + terms * _BIAS)
    own += APPROXIMATION * (work.nature is Nature.EXPONENTIAL or work.call.is_module)
    allowed = max(gain, 1) * (margin_of(basis) * given + own)
    kind, is_backward = kind_of(work.call.type), work.call.phase == "backward"
    if _STEPPED.fullmatch(kind) or (
        is_backward and (work.nature is Nature.OPAQUE or _KINKED.fullmatch(kind))
    ):
        return allowed + _flipped(work, result, _forward_error(work))
    return allowed


def _forward_error(work: Work) -> float:
    """Only the forward pass decides on which side of a kink an element falls."""
    return work.hidden if work.forward else work.carried


def _flipped(work: Work, result: Value, error: float) -> float:
    """An element near a threshold may fall on its other side. About a share `error` of them do."""
    count = max([result.size, *(one.value.size for one in work.operands)])
    if count * error < (math.sqrt(_UNLIKELY) if work.is_steady else _UNLIKELY):
        return 0
    own = figures_in(result)
    heaviest = own.peak / own.norm if own.peak and own.norm else 1
    return 4 * math.sqrt(error * count / (result.size or 1)) + 3 * heaviest


def _forward(work: Work, result: Value) -> tuple[float, float]:
    """The gain, and how many terms are added up for each element."""
    values = [one.value for one in work.operands if one.value.is_float]
    if not values:
        return _OPAQUE_GAIN if work.nature is Nature.OPAQUE else 1, 1
    nature, spreads, out = work.nature, list(map(_spread, values)), max(_spread(result), _SMALLEST)
    terms = max(value.size for value in values) / (result.size or 1)
    if nature is Nature.PRODUCT:
        terms = _inner_length(values, result)
        return math.sqrt(terms) * math.prod(spreads[:2]) / out if values[1:] else 2, terms
    if nature is Nature.COLLECTIVE:  # The other ranks' terms are not known.
        return _OPAQUE_GAIN * max(max(spreads) / out, 1), terms
    if nature is Nature.SCALING:
        return math.prod(spreads) / out if values[1:] else 2, 1
    if nature in (Nature.SINGULAR, Nature.EXPONENTIAL, Nature.NORMALIZATION):
        is_logarithm = kind_of(work.call.type).startswith(("log", "cross", "bce"))
        return _sensitivity(nature, values) * max(is_logarithm / out, 1), terms
    gain = 1 if is_mask(result) else max(spreads) / out * (terms if nature is Nature.TOTAL else 1)
    return _OPAQUE_GAIN * max(gain, 1) if nature is Nature.OPAQUE else gain, terms


def _inner_length(values: Sequence[Value], result: Value) -> float:
    return max(math.sqrt(math.prod(one.size for one in values[:2]) / (result.size or 1)), 1)


def _sensitivity(nature: Nature, values: Sequence[Value]) -> float:
    """The gain that follows from the inputs alone."""
    if nature is Nature.EXPONENTIAL:
        return max(_spread(values[0]), 1)
    if nature is Nature.NORMALIZATION:
        spread, mean = spread_of(values[0]), figures_in(values[0]).mean or 0
        return min(spread / math.sqrt(max(spread**2 - mean**2, _SMALLEST)), _MOST_GAIN) or 1
    if nature is Nature.SINGULAR:
        own = figures_in(values[-1])
        nearest = max(own.min or 0, -(own.max or 0), _SMALLEST)
        return min(max(spread_of(values[-1]) / nearest, 1), _MOST_GAIN)
    return _OPAQUE_GAIN if nature is Nature.OPAQUE else 1


def _backward(work: Work, result: Value) -> tuple[float, float]:
    """A gradient that is far smaller than its terms suggest is mostly rounding."""
    assert work.forward
    nature, given = work.nature, [one.value for one in work.operands]
    inputs, outputs = (
        [value for value in own if value.is_float]
        for own in (work.forward.inputs, work.forward.outputs)
    )
    if not (given and inputs and outputs):
        return _OPAQUE_GAIN, 1
    norm = max(spread_of(one) * math.sqrt(one.size) for one in given)
    terms = max(one.size for one in given) / (result.size or 1)
    slopes = [1.0] if terms > 1 else []
    if nature not in (Nature.SUM, Nature.TOTAL, Nature.PLAIN, Nature.SINGULAR):
        own = [one for one in inputs if one.size == result.size and spread_of(one)]
        # A bias is only added, however small it is.
        sizes = [max(_spread(one), nature is Nature.EXPONENTIAL) for one in own if one.shape[1:]]
        slopes += [_spread(outputs[0]) / size for size in sizes if size]
    if nature is Nature.PRODUCT:
        terms = max(terms, _inner_length([given[0], inputs[0]], result))
    expected = norm * max(slopes, default=0)
    gain = expected / max(spread_of(result) * math.sqrt(result.size), _SMALLEST)
    return max(gain, 1) * _sensitivity(nature, inputs), terms
