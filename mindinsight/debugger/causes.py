"""Why a call made a non-finite value, as far as its inputs' figures tell."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from mindinsight.debugger.origins import Origin
from mindinsight.model.dump import GRADIENTS, UNSEEN, Call, Figures

FLOAT16_MAX, FLOAT16_TINY = 65504.0, 2.0**-14
_HUGE = 1e15


class Cause(NamedTuple):
    text: str
    advice: str


class _Facts(NamedTuple):
    """`given` are the inputs of the forward call, also where it is the backward one that failed."""

    origin: Origin
    given: list[Figures]

    @property
    def call(self) -> Call:
        return self.origin.call

    def is_a(self, pattern: str) -> bool:
        """MindSpore names the steps of a backward pass after their forward operator's scope."""
        forward = re.findall(r"/Grad_(\w+)/", self.call.name)
        return any(re.fullmatch(pattern, kind, re.I) for kind in [self.call.type, *forward])

    @property
    def is_backward(self) -> bool:
        """An operator that a custom backward pass calls is no derivative itself."""
        own = self.call.name.removeprefix(f"{GRADIENTS}/")
        return self.call.phase == "backward" and bool(self.call.forward or "Grad" in own)

    @property
    def low(self) -> float:
        return self.given[0].min or 0 if self.given else 0

    @property
    def has_gradients(self) -> bool:
        return any(call.phase in ("backward", "gradient") for call in self.origin.frame.calls)

    @property
    def peak(self) -> float:
        own = [value.figures for value in self.call.inputs if value.figures]
        return max((one.peak or 0 for one in [*self.given, *own]), default=0)

    @property
    def aside(self) -> str:
        """A backward call's own input is only the gradient, which tells nothing."""
        first = self.given[0] if self.given and self.call.forward else None
        if first is None or first.min is None or first.max is None:
            return ""
        span = " to ".join(dict.fromkeys(f"{end:.3g}" for end in (first.min, first.max)))
        return f" In the forward pass, its input was {span}."

    def has_zero(self, place: int) -> bool:
        return any(one.zeros or one.min == 0 for one in self.given[place:][:1])


_LOG, _ROOT = r"log(2|10)?|xlogy|kl_?div", r"r?sqrt|pow|power"
_CLAMP = "Keep the input away from that value, with a clamp or a small epsilon."
_SEE_OPERATORS = "In graph mode, dump the operators with dump_config, or capture in PyNative mode."
_SMALLER = "Values have grown too large. Lower the learning rate, clip the gradients, or normalise."

_CAUSES: tuple[tuple[Callable[[_Facts], object], str, str], ...] = (
    (
        lambda f: f.origin.has_arrived or f.call.type == "Input",
        "It was already in the input, so it is from the data, or from unrecorded code",
        "Check the batch, and what prepares it.",
    ),
    (
        lambda f: f.origin.is_received,
        "It came from another rank",
        "Capture the other ranks too.",
    ),
    (
        lambda f: f.call.phase == "weight",
        "The weight was like that before any recorded call used it",
        "Capture earlier steps, and check the checkpoint that was loaded.",
    ),
    (
        lambda f: f.call.type == UNSEEN,
        "The dump has only the weights and the loss, so it cannot tell the operator",
        _SEE_OPERATORS,
    ),
    (
        lambda f: f.call.phase == "optimizer" and not f.has_gradients,
        "The dump has no gradients, so the backward pass may have made it before that",
        _SEE_OPERATORS,
    ),
    (
        lambda f: f.call.phase == "optimizer",
        "The optimizer's update is not finite, although the gradient was",
        "Lower the learning rate. Keep the weights in float32: an epsilon of 1e-8 is 0 in float16.",
    ),
    (
        lambda f: f.is_backward and f.is_a(rf"{_ROOT}|{_LOG}|\w*norm|std|c?dist|a(sin|cos|tan2)"),
        "Its derivative is infinite at an input of zero, or at the end of its range",
        f"{_CLAMP} A where() after the call does not protect its gradient.",
    ),
    (
        lambda f: f.is_a(_LOG) and f.low < 0,
        "It takes the logarithm of a negative number, {low:.3g}",
        _CLAMP,
    ),
    (
        lambda f: f.is_a(_LOG) and f.origin.kind == "Inf",
        "It takes the logarithm of zero",
        "Add a small epsilon, or use a fused form such as log_softmax.",
    ),
    (
        lambda f: f.is_a(_ROOT) and f.low < 0 and f.origin.kind == "NaN",
        "It takes a root of a negative number, {low:.3g}",
        _CLAMP,
    ),
    (
        lambda f: (
            (f.is_a(r"r?(true_?|real|floor_?)?div(ide)?") and f.has_zero(-1))
            or (f.is_a("reciprocal|rsqrt|inv") and f.has_zero(0))
        ),
        "It divides by zero",
        "Add a small epsilon to the divisor.",
    ),
    (
        lambda f: f.is_a("a(sin|cos|tanh)") and f.peak >= 1,
        "Its input leaves the range from −1 to 1",
        _CLAMP,
    ),
    (
        lambda f: (
            f.is_a(r"\w*(softmax|attention)\w*") and any(one.negative_infinity for one in f.given)
        ),
        "A row of its input is masked in every place, so it divides zero by zero",
        "Leave at least one place of each row unmasked, or mask with a large finite number.",
    ),
    (
        lambda f: f.origin.kind == "NaN" and any(one.has_infinity for one in f.given),
        "It multiplies an infinity by zero, or subtracts one from another",
        "If the infinity is a mask, use a large finite number instead.",
    ),
    (
        lambda f: any(value.dtype == "float16" for value in f.call.outputs),
        "Its result is beyond 65,504, the largest float16. Its inputs reach {peak:.3g}",
        "Run this part in float32 or bfloat16, or scale its values down. "
        "In the backward pass, lower the loss scale.",
    ),
    (
        lambda f: f.is_a("exp|expm1|exp2|sinh|cosh"),
        "It overflows on inputs of up to {peak:.3g}",
        "Subtract the greatest value first.",
    ),
    (lambda f: f.peak > _HUGE, "It overflows on inputs of up to {peak:.3g}", _SMALLER),
    (
        lambda f: any(not value.size for value in f.call.inputs[:1]),
        "Its input has no elements, so it divides zero by zero",
        "Handle the case that nothing is selected.",
    ),
    (
        lambda f: f.is_a("cross_?entropy(loss)?|nll_?loss") and f.origin.kind == "NaN",
        "It averages over no labels, as when all of them are ignored",
        "Skip such a batch, or sum the loss and divide it by a count of at least 1.",
    ),
    (
        lambda f: f.call.is_module,
        "Some operator inside this module made it",
        'Capture with level="operator" to see which.',
    ),
)


def cause_of(origin: Origin) -> Cause:
    forward = origin.frame.by_name.get(origin.call.forward, origin.call)
    facts = _Facts(origin, [value.figures for value in forward.inputs if value.figures])
    for fits, text, advice in _CAUSES:
        if fits(facts):
            return Cause(f"{text.format(low=facts.low, peak=facts.peak)}.{facts.aside}", advice)
    if not facts.given:
        return Cause("The dump does not have its inputs.", "Dump the calls before it too.")
    return Cause(
        f"Its inputs are finite, and reach {facts.peak:.3g}.",
        "Look at its inputs where the result is not finite.",
    )
