"""What the results of all calls come to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mindinsight.accuracy.operators.known import is_lowered
from mindinsight.core.findings import Finding, Severity
from mindinsight.core.links import tab_link
from mindinsight.core.text import counted
from mindinsight.model.replay import STATUSES, Obstacle, Overflow, TriedCall

OBSTACLES: dict[Obstacle, str] = {
    "unknown": "not among the known operators",
    "constant": "no tensor among the inputs",
    "random": "draws random numbers",
    "arguments": "an argument is not in the dump",
    "inputs": "a tensor cannot be read or generated",
    "size": "more elements than allowed",
    "same": "no arithmetic on floats",
    "exact": "no wider type to compare with",
    "failed": "the framework refused the call",
}
_OVERFLOWS: dict[Overflow, tuple[str, str]] = {
    "operator": (
        "The operator is at fault: the exact result fits its type.",
        "Run this operator in a wider type, and report it to the makers of the kernel.",
    ),
    "range": (
        "Its inputs are finite, but the exact result is too large for its type.",
        "Scale the inputs down, or run it in a type with more range, such as bfloat16 or float32.",
    ),
    "exact": (
        "Its inputs are at fault: they are finite, but the result is not, even in float64.",
        "Keep the inputs within the operator's domain, for example with an epsilon or a clamp.",
    ),
    "unclear": (
        "Its inputs were finite, and the replay could not tell the cause.",
        "Capture this step with tensors=True, and replay that.",
    ),
}
_MOST_OPERATORS = 10


def severity_order(call: TriedCall) -> tuple[int, float]:
    """The worst first, and those that were not tried last."""
    size = call.amplification if call.shifts else call.error
    return -STATUSES.index(call.status) if call.status else 1, -(size or 0)


def findings_of(calls: Sequence[TriedCall], place: dict[str, str]) -> list[Finding]:
    """`place` has the page's settings that show these results."""
    flagged = defaultdict(list)
    for call in sorted(calls, key=severity_order):
        if call.status in ("warning", "error"):
            flagged[call.operator, call.dtype].append(call)
    worst = [_flagged(own, place) for own in list(flagged.values())[:_MOST_OPERATORS]]
    return [*_overflow(calls, place), *worst]


def _finding(
    rule: str, severity: Severity, texts: tuple[str, str], call: TriedCall, place: dict[str, str]
) -> Finding:
    link = tab_link("accuracy", **place, view="operators", search=call.name)
    return Finding(rule, severity, *texts, link, call.rank, call.step, call.name)


def _overflow(calls: Sequence[TriedCall], place: dict[str, str]) -> Iterator[Finding]:
    """The first. A step's backward pass comes after its forward one, and in reverse."""
    origins = [
        (call.step, (is_late := call.overflow_direction == "backward"), -at if is_late else at)
        for at, call in enumerate(calls)
        if call.overflow in _OVERFLOWS
    ]
    if origins and (call := calls[abs(min(origins)[2])]).overflow:
        cause, advice = _OVERFLOWS[call.overflow]
        message = (
            f"{call.name} makes NaN or Inf in its {call.overflow_direction} pass, in step "
            f"{call.step}. {cause}"
        )
        severity: Severity = "error" if call.overflow == "operator" else "warning"
        yield _finding("replay-overflow", severity, (message, advice), call, place)


def _flagged(calls: list[TriedCall], place: dict[str, str]) -> Finding:
    call = calls[0]
    rule, describe = ("unstable-call", _shift) if call.shifts else ("operator-error", _error)
    problem, evidence, advice = describe(call)
    message = (
        f"{call.operator} in {call.dtype} is {problem} in {counted(len(calls), 'call')}. "
        f"The worst is {call.name}, in step {call.step}{call.line and f', at {call.line}'}. "
        f"{evidence}"
    )
    severity: Severity = "error" if call.status == "error" else "warning"
    return _finding(rule, severity, (message, advice), call, place)


def _error(call: TriedCall) -> tuple[str, str, str]:
    flagged = [one for one in call.checks if one.status == call.status]
    check = max(flagged, key=lambda one: one.figures.relative_error or 0)
    tensor = "Output" if check.direction == "forward" else "The gradient of input"
    advice = "Run it in a wider type. To report the kernel, --scripts writes a small example."
    if all(one.source == "dump" for one in flagged) and len(flagged) < len(call.checks):
        advice = (
            "Only what the dump recorded is this far off, so look at the device that made it: its "
            "kernel, or a setting such as TF32. --scripts writes a small example to run there."
        )
    elif check.dtype == "float32" and is_lowered(call.operator):
        advice += (
            " On a GPU, rule out TF32 first: PyTorch allows it in convolutions by default, and "
            "NVIDIA_TF32_OVERRIDE=0 switches it off."
        )
    return "inaccurate", f"{tensor} {check.slot}: {check.message}", advice


def _shift(call: TriedCall) -> tuple[str, str, str]:
    shift = max(call.shifts, key=lambda one: one.change)
    results = "outputs" if shift.direction == "forward" else "gradients"
    evidence = (
        f"With {shift.mode} its {results} move by {shift.change:.2g}, which is "
        f"{shift.amplification:,.0f} steps of their type."
    )
    advice = (
        "It magnifies the rounding of its inputs. Compute it and them in a wider type, or avoid "
        "the difference of nearly equal numbers."
        if any(one.mode.endswith("noise") and one.status != "pass" for one in call.shifts)
        else "The operator itself loses digits. Run it in a wider type, or with another kernel."
    )
    return "unstable", evidence, advice
