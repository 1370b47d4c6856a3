"""The first non-finite value with what led to it, and how near each call is to the limits."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from mindinsight.debugger.causes import FLOAT16_MAX, FLOAT16_TINY, cause_of
from mindinsight.debugger.dump import Dump
from mindinsight.debugger.inspecting import users_of
from mindinsight.debugger.origins import Origin, first_origin, makes
from mindinsight.debugger.results import Extent, Growth, NonFinite, SourceLine, TensorFacts
from mindinsight.model.dump import GRADIENTS, Call, Figures, Frame, Side, Value

_STEPS_BEFORE, _GROWTH, _MOST_GROWING = 10, 100, 5
_FIGURES = ("nan", "positive_infinity", "negative_infinity", "zeros", "min", "max", "mean", "norm")


def tensor_facts(side: Side, value: Value) -> TensorFacts:
    figures = {name: getattr(value.figures, name, None) for name in _FIGURES}
    source, slot = value.source or (None, None)
    return TensorFacts(
        side,
        value.slot,
        value.dtype,
        list(value.shape),
        value.stored is not None,
        **figures,
        source=source,
        source_slot=slot,
        note=value.note,
    )


def line_of(frame: Frame, call: Call) -> SourceLine | None:
    """A weight, and its gradient, go by the first call that uses the weight."""
    calls = [call]
    if call.phase in ("weight", "gradient"):
        weight = call.name.removeprefix(f"{GRADIENTS}/")
        calls += [user for user, _ in users_of(frame, weight) if user.phase == "forward"]
        calls += filter(None, [frame.by_name.get(weight.rpartition(".")[0])])
    return next((SourceLine(*line) for one in calls if (line := one.line)), None)


def _figures(call: Call) -> list[Figures]:
    return [value.figures for value in call.outputs if value.figures and value.is_float]


def is_finite(call: Call) -> bool:
    return all(one.is_finite for one in _figures(call))


def _peak(call: Call) -> float | None:
    return max((one.peak for one in _figures(call) if one.peak is not None), default=None)


def first_non_finite(dump: Dump) -> NonFinite | None:
    if (origin := first_origin(dump.frames())) is None:
        return None
    frame, call = origin.frame, origin.call
    later = frame.calls[[one.name for one in frame.calls].index(call.name) + 1 :]
    return NonFinite(
        frame.step,
        frame.rank,
        call.name,
        call.type,
        call.phase,
        origin.kind,
        origin.is_harmful,
        line_of(frame, call),
        *cause_of(origin),
        [tensor_facts(*pair) for pair in call.values()],
        origin.first_nan.name if origin.first_nan else None,
        sum(not is_finite(one) for one in later),
        _growing(dump, origin),
    )


def _growing(dump: Dump, origin: Origin) -> list[Growth]:
    """Those that began to grow first come first."""
    rank, last = origin.frame.rank, origin.frame.step
    steps = [step for step in dump.steps_of(rank) if step <= last][-_STEPS_BEFORE - 1 :]
    peaks: dict[str, dict[int, float]] = defaultdict(dict)
    for step in steps:
        for call in dump.frame(step, rank).calls:
            if step == last and call.name == origin.call.name:
                break
            if is_finite(call) and (peak := _peak(call)):
                peaks[call.name][step] = peak
    found = []
    for name, own in peaks.items():
        values = list(own.values())
        if (
            len(values) > 1
            and values[-1] > _GROWTH * max(values[0], *values[:-1][:2])
            and values[-1] > 1
        ):
            since = next(step for step, peak in own.items() if peak > _GROWTH * values[0])
            found.append((since, -values[-1] / values[0], name, Growth(name, list(own), values)))
    return [growth for *_, growth in sorted(found)[:_MOST_GROWING]]


def _is_maker(frame: Frame, call: Call) -> bool:
    """A backward call also takes what its forward one took and gave."""
    forward = frame.by_name.get(call.forward)
    if call.phase == "weight" or (forward and not is_finite(forward)):
        return False
    return makes(call, "NaN") or makes(call, "Inf")


def extents(dump: Dump) -> list[Extent]:
    """Those that made the most overflows first, and then the largest."""
    found: dict[str, Extent] = {}
    for frame in dump.frames():
        for call in (call for call in frame.calls if _figures(call) or call.has_overflow_record):
            dtype = next((value.dtype for value in call.outputs if value.is_float), "")
            own = found.get(call.name) or Extent(
                call.name, call.type, dtype, 0, 0, 0, 0, None, None, frame.step, frame.rank
            )
            if (peak := _peak(call)) is not None and peak > (own.peak or -1):
                own = replace(
                    own,
                    peak=peak,
                    float16_share=peak / FLOAT16_MAX,
                    step=frame.step,
                    rank=frame.rank,
                )
            is_odd = call.has_overflow_record or not is_finite(call)
            is_maker = is_odd and (call.has_overflow_record or _is_maker(frame, call))
            found[call.name] = replace(
                own,
                calls=own.calls + 1,
                overflows=own.overflows + is_odd,
                made=own.made + is_maker,
                underflows=own.underflows + (0 < (peak or 0) < FLOAT16_TINY),
            )
    return sorted(found.values(), key=lambda one: (-one.made, -(one.peak or 0)))
