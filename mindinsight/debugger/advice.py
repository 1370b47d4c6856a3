"""The findings about a dump."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from mindinsight.core.findings import Finding, Severity
from mindinsight.core.links import tab_link
from mindinsight.core.text import counted
from mindinsight.debugger.checking import Hit, check
from mindinsight.debugger.conditions import RECOMMENDED, Watchpoint
from mindinsight.debugger.dump import Dump
from mindinsight.debugger.overflows import line_of
from mindinsight.debugger.results import NonFinite, SourceLine
from mindinsight.model.dump import FROZEN, Frame, Line

_PASSES = {
    "backward": " in the backward pass",
    "gradient": " in the backward pass",
    "optimizer": " in the optimizer",
}
_FINDS = {
    "operator-overflow": "{} has a record of an overflow",
    "zero-weight": "The weight {} is all zeros",
    "all-zero": "{} gives only zeros",
    "dead-relu": "{} is dead: {actual:.4g} % of its results are zero",
    "saturated-tanh": "{} is saturated",
    "saturated-sigmoid": "{} is saturated",
    "vanishing-gradient": "The gradient of {} has a mean magnitude of {actual:.2g}",
    "frozen-weight": "The weight {} does not change",
    "large-update": "The weight {} changes by {actual:.3g} times its size",
}
"""A cause comes before what it may lead to."""
_NEAR_FLOAT16 = (
    Watchpoint("tensor_too_large", {"max_gt": 32752}),
    Watchpoint("tensor_too_small", {"min_lt": -32752}),
)


def link(dump: Dump, step: int, rank: int, name: str) -> str:
    """The page's address of a call."""
    return tab_link("debug", dump=dump.name, view="inspect", step=step, rank=rank, call=name)


def _at(line: Line | SourceLine | None) -> str:
    if line is None:
        return ""
    file = "/".join(PurePath(line.file).parts[-2:]).replace("//", "/")
    return f", at {file}:{line.number}" + f" ({line.text})" * bool(line.text)


def findings(dump: Dump, first: NonFinite | None) -> list[Finding]:
    """Once a value is non-finite, all else follows from that, so later steps are left out."""
    last = first.step if first and first.is_harmful else None
    frames = (frame for frame in dump.frames() if last is None or frame.step <= last)
    rules = list(_FINDS)
    hits: dict[int, list[Hit]] = defaultdict(list)
    for hit in check(dump, [*map(RECOMMENDED.__getitem__, rules), *_NEAR_FLOAT16], frames):
        hits[min(hit.watchpoint, len(rules))] += [hit] * bool(hit.met)
    found = [_non_finite(dump, first)] if first else []
    for number, rule in enumerate(rules):
        if own := _lasting(dump, hits[number], last) if rule == "frozen-weight" else hits[number]:
            found.append(_finding(dump, rule, own))
    return [
        *found,
        *_near_limit(dump, hits[len(rules)] if last is None else []),
        *_switched_off(dump),
    ]


def _lasting(dump: Dump, hits: list[Hit], last: int | None) -> list[Hit]:
    """Those of weights that rest in every step in which others change."""
    counts = Counter((hit.rank, hit.call.name) for hit in hits)
    frames = (one for one in (dump.frames() if hits else ()) if last is None or one.step <= last)
    steps = Counter(frame.rank for frame in frames if dump.has_trained(frame))
    return [hit for hit in hits if counts[hit.rank, hit.call.name] == steps[hit.rank]]


def _switched_off(dump: Dump) -> Iterator[Finding]:
    """That may well be meant, as in fine-tuning."""
    frame = next(dump.frames(), Frame(0, 0, []))
    weights = [call for call in frame.calls if call.phase == "weight"]
    if (frozen := [call for call in weights if call.settings == FROZEN]) and weights[len(frozen) :]:
        name, line = frozen[0].name, line_of(frame, frozen[0])
        yield Finding(
            "frozen-weight",
            "info",
            f"The weight {name} does not change, since it requires no gradient"
            f"{_at(line)}.{_others(len(frozen))}",
            "If it is meant to learn, set its requires_grad.",
            link(dump, frame.step, frame.rank, name),
            frame.rank,
            frame.step,
            name,
        )


def _others(count: int) -> str:
    return f" The same holds for {counted(count - 1, 'other')}." * (count > 1)


def _non_finite(dump: Dump, one: NonFinite) -> Finding:
    where = f"step {one.step}" + f" on rank {one.rank}" * (len(dump.ranks) > 1)
    maker = one.name + _PASSES.get(one.phase, "")
    message = f"The first {one.kind} is from {maker} in {where}{_at(one.line)}. {one.cause}"
    message += f" It becomes a NaN in {one.first_nan}." * bool(one.first_nan)
    message += " It reaches neither the loss nor a gradient." * (not one.is_harmful)
    for growth in one.growing[:1]:
        message += (
            f" Before that, {growth.name} grew from {growth.peaks[0]:.3g} in step "
            f"{growth.steps[0]} to {growth.peaks[-1]:.3g}."
        )
    address = link(dump, one.step, one.rank, one.name)
    severity: Severity = "error" if one.is_harmful else "info"
    return Finding(
        "non-finite", severity, message, one.advice, address, one.rank, one.step, one.name
    )


def _finding(dump: Dump, rule: str, hits: list[Hit]) -> Finding:
    """A backward pass's first hit is where its gradient begins to vanish."""
    first, names = hits[0], {hit.call.name for hit in hits}
    steps = {hit.step for hit in hits if hit.call.name == first.call.name}
    message = _FINDS[rule].format(
        first.call.name.removeprefix("Gradients/"), actual=first.met[0].actual
    )
    when = f"step {first.step}" + f", and likewise in {len(steps) - 1:,} more" * (len(steps) > 1)
    message += f" in {when}{_at(line_of(dump.frame(first.step, first.rank), first.call))}."
    message += _others(len(names))
    address = link(dump, first.step, first.rank, first.call.name)
    advice = RECOMMENDED[rule].kind.advice
    return Finding(
        rule, "warning", message, advice, address, first.rank, first.step, first.call.name
    )


def _near_limit(dump: Dump, hits: list[Hit]) -> Iterator[Finding]:
    for hit in hits:
        value, actual = hit.call.value("output", hit.slot), abs(hit.met[0].actual or 0)
        # A mask is often the most negative number itself.
        if value and value.dtype == "float16" and actual < 65000:
            yield Finding(
                "near-float16-limit",
                "warning",
                f"{hit.call.name} reaches {actual:,.0f} in step {hit.step}{_at(hit.call.line)}. "
                "float16 ends at 65,504.",
                "Run this part in float32 or bfloat16, or scale its values down.",
                link(dump, hit.step, hit.rank, hit.call.name),
                hit.rank,
                hit.step,
                hit.call.name,
            )
            return
