"""A training that slows down, stops, or fills its memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mindinsight.doctor import wording
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.track import Pause, Track
from mindinsight.doctor.trend import medians
from mindinsight.doctor.vitals import Vitals
from mindinsight.doctor.wording import number, times
from mindinsight.model.series import Floats, Integers, Kind, SeriesKey

_WINDOWS, _LEAST_POINTS = 20, 20
_ORIGIN = SeriesKey(Kind.LINEAGE, "origin")


def falling_throughput(
    vitals: Vitals, *, factor: float = 1.5, seconds: float = 5
) -> Iterator[Symptom]:
    """Steps end up `factor` times as slow. By the clock, that must have cost so many `seconds`."""
    if rate := vitals.track("throughput", _LEAST_POINTS):
        if found := _slowing(rate.blocks.step, 1 / rate.blocks.mean, factor):
            step, early, late = found
            what = f"{rate.tag} falls from {number(1 / early)} to {number(1 / late)}"
            yield _slow(f"{what}, from step {step:,} on.", rate.tag, step)
    elif (clock := vitals.clock) and clock.count >= _LEAST_POINTS and vitals.must_fall:
        blocks = clock.blocks
        paces = np.diff(blocks.time) / np.diff(blocks.step)
        if found := _slowing(blocks.step[:-1], paces, factor):
            step, early, late = found
            if (late - early) * (clock.last_step - step) >= seconds:
                what = f"A step takes {wording.seconds(early)} at first, and {times(late / early)}"
                message = f"{what} as long in the end. It slows down from step {step:,} on."
                yield _slow(message, clock.tag, step)


def _slowing(steps: Integers, paces: Floats, factor: float) -> tuple[int, float, float] | None:
    """The first window is left out, since a loader's queue is still full then."""
    starts, levels = medians(paces, min(_WINDOWS, len(paces) // 3))
    third = max(len(levels) // 3, 2)
    early, late = float(np.median(levels[1:third])), float(np.median(levels[-3:]))
    if not 0 < factor * early <= levels[-3:].min() < np.inf:
        return None
    since = np.flatnonzero(levels[:-1] <= early + (late - early) / 5)[-1] + 1
    return int(steps[starts[since]]), early, late


def _slow(message: str, tag: str, step: int) -> Symptom:
    advice = (
        "Look for a list or a graph that grows with each step, for a disk or a device that is "
        "shared, and for throttling. Profile early and late steps, and compare them."
    )
    return Symptom("warning", message, advice, tag, step)


def memory_growth(vitals: Vitals, *, share: float = 0.1) -> Iterator[Symptom]:
    """After the first fifth of the steps it grows by this `share`, and in every quarter."""
    tracks = (vitals.track_of(*place) for place in vitals.places.get("memory", ()))
    growing = [found for track in tracks if (found := _growth(track, share))]
    if growing:
        _, tag, (first, last), (before, after) = max(growing)
        yield Symptom(
            "warning",
            f"{tag} grows steadily, from {number(before)} at step {first:,} to {number(after)} at "
            f"step {last:,}.",
            "Look for what keeps tensors from step to step, such as a loss that is summed or "
            "listed without .item(), or a cache without a limit.",
            tag,
            first,
        )


def _growth(track: Track, share: float) -> tuple[float, str, list[int], list[float]] | None:
    if track.count < 10:
        return None
    blocks = track.blocks.part(slice(len(track.blocks.step) // 5, None))
    parts = np.array_split(np.arange(len(blocks.step)), 4)
    levels = np.array([np.median(blocks.mean[part]) for part in parts])
    rise = levels[-1] - levels[0]
    if levels[0] <= 0 or rise < 0.75 * share * levels[0] or np.diff(levels).min() < rise / 8:
        return None
    ends = [0, -1]
    return rise / levels[0], track.tag, blocks.step[ends].tolist(), blocks.mean[ends].tolist()


class Pulse(NamedTuple):
    """All that `stalled` needs, so that it can be judged again as time passes."""

    tag: str
    last_step: int
    usual: float
    """The seconds between two values."""
    pauses: tuple[Pause, ...]
    is_open: bool
    """Its writer would have marked the training's end, and has not."""
    is_closed: bool

    @staticmethod
    def of(vitals: Vitals) -> Pulse | None:
        if not ((clock := vitals.clock) and clock.count >= 3) or vitals.is_validation:
            return None
        usual = float(np.median(np.diff(clock.recent.wall_time[-1000:])))
        key = SeriesKey(Kind.SCALAR, clock.tag)
        last = [file for file in vitals.run.snapshot.files if file.has(key)][-1]
        pauses = tuple(one for one in clock.pauses if one.step > clock.first_step)  # Compiling.
        is_open = last.has(_ORIGIN) and not last.is_closed
        return Pulse(clock.tag, clock.last_step, usual, pauses, is_open, last.is_closed)


def stalled(
    pulse: Pulse, silence: float, was_seen_growing: bool, *, seconds: float = 300, factor: float = 5
) -> Iterator[Symptom]:
    """Nothing is written for so many `seconds`, and `factor` times as long as ever before."""
    gaps = sorted([pulse.usual, *(one.seconds for one in pulse.pauses)], reverse=True)
    pace = f"A value usually comes every {wording.seconds(max(pulse.usual, 0))}."
    advice = (
        "py-spy dump --pid PID shows where a process waits. Look for a collective that one rank "
        "never reaches, a dead loader process, or a kill for lack of memory."
    )
    if silence >= max(seconds, factor * gaps[0]) and not pulse.is_closed:
        since = f"Nothing has been written since step {pulse.last_step:,}"
        if pulse.is_open:
            message = f"{since}, and the training did not end: it hangs, or was killed. {pace}"
            yield Symptom("warning", message, advice, pulse.tag, pulse.last_step)
        elif was_seen_growing:
            message = f"{since}. Its writer marks no end, so it has finished, or hangs. {pace}"
            yield Symptom("info", message, advice, pulse.tag, pulse.last_step)
    elif pulse.pauses and pulse.pauses[0].seconds >= max(seconds, 2 * factor * gaps[1]):
        time, step = pulse.pauses[0]
        message = f"After step {step:,}, nothing was written for {wording.seconds(time)}. {pace}"
        advice = (
            "If no evaluation or checkpoint explains it, check the data's disk and the network."
        )
        yield Symptom("info", message, advice, pulse.tag, step)
