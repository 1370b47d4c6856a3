"""The chain of events that sets the length of a step.

It is followed backwards from the step's end. A kernel waited for whatever was ready last: the work
before it on its stream, its launch, or an event of another stream. The host waited for the device
wherever it synchronised, and otherwise for whichever of its threads worked last.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Work
from mindinsight.profiler.profile import Imported
from mindinsight.profiler.results import Segment
from mindinsight.profiler.timeline import slices_between

_HOST_WORK = (Work.OPERATOR, Work.INPUT, Work.HOST_COLLECTIVE, Work.GARBAGE)
_CALLS = (Work.RUNTIME, Work.SYNC)
_HANDOVER = 30_000
"""Work that starts this soon after another stream's ended is taken to have waited for it."""


class _ByEnd:
    """Slices, to ask for the last that had ended by some time."""

    def __init__(self, slices: Array) -> None:
        self.slices = slices[np.lexsort((-slices["start"], slices["end"]))]
        self._ends = np.ascontiguousarray(self.slices["end"])

    def last_by(self, time: int, before: int) -> Any:
        """It must also have begun before a time, so that every move leads back."""
        place = int(np.searchsorted(self._ends, time, "right")) - 1
        while place >= 0 and self.slices[place]["start"] >= before:
            place -= 1
        return self.slices[place] if place >= 0 else None


class _Walk:
    def __init__(self, profile: Imported, start: int, end: int) -> None:
        self._profile, self._start = profile, start
        self._tracks = np.array(profile.header.rows)
        every = slices_between(profile, range(len(self._tracks)), start, end)
        believed = np.array([not label.doubt for label in profile.labels])[every["label"]]
        every = every[believed & (every["end"] > every["start"])]
        every["end"] = np.minimum(every["end"], end)
        work, track = profile.work[every["label"]], self._tracks[every["row"]]
        device = every[np.isin(work, DEVICE_WORK)]
        launchers = profile.tables["links"].take(device["id"])
        launchers = np.where(
            launchers["launcher"] == NONE, launchers["cause"], launchers["launcher"]
        )
        launches = profile.tables["slices"].take(launchers[launchers != NONE])
        self._launched = dict(
            zip(device["id"][launchers != NONE].tolist(), launches["end"].tolist())
        )
        # Threads that only poll the driver hold nobody up.
        threads = np.append(track[np.isin(work, _HOST_WORK)], self._tracks[launches["row"]])
        host = every[np.isin(work, _HOST_WORK + _CALLS) & np.isin(track, threads)]
        self._host = _outermost(host)
        self._syncs = _ByEnd(every[work == Work.SYNC])  # Ascend has them on a track of their own.
        self._device = _ByEnd(device)
        streams = self._tracks[device["row"]]
        self._streams = {one: _ByEnd(device[streams == one]) for one in np.unique(streams).tolist()}

    def backwards(self, time: int) -> Iterator[tuple[Any, int, int]]:
        """Each slice with its part of the path. The time between two parts is a wait."""
        kernel, (call, call_end) = self._device.last_by(time, time), self._host_before(time)
        kernel = kernel if kernel is not None and kernel["end"] >= call_end else None
        while time > self._start and (kernel is not None or call is not None):
            if kernel is not None:
                yield kernel, max(int(kernel["start"]), self._start), min(int(kernel["end"]), time)
                kernel, time = self._before_kernel(kernel)
            else:
                end = min(int(call["end"]), time)
                kernel, time = self._awaited(call, end)
                yield call, max(time, self._start), end
                if kernel is None and (latest := self._device.last_by(time, time)) is not None:
                    kernel = latest if self._host_before(time)[0] is None else None
            call, _ = self._host_before(time)

    def _host_before(self, time: int) -> tuple[Any, int]:
        place = int(np.searchsorted(self._host["start"], time)) - 1
        return (
            (self._host[place], min(int(self._host["end"][place]), time))
            if place >= 0
            else (None, 0)
        )

    def _before_kernel(self, kernel: Any) -> tuple[Any, int]:
        start = int(kernel["start"])
        launched = min(self._launched.get(int(kernel["id"]), self._start), start)
        earlier = self._streams[self._tracks[kernel["row"]]].last_by(int(kernel["end"]), start)
        other = self._device.last_by(start, start)
        is_stalled = earlier is None or start - earlier["end"] > _HANDOVER
        is_unlaunched = int(kernel["id"]) not in self._launched
        if (
            is_stalled
            and other is not None
            and (start - other["end"] <= _HANDOVER or is_unlaunched)
        ):
            earlier = other
        if is_unlaunched and is_stalled:
            launched = self._host_before(start)[1]
        if earlier is not None and earlier["end"] >= launched:
            return earlier, start
        return None, launched

    def _awaited(self, call: Any, end: int) -> tuple[Any, int]:
        """The device's work that a call waited for last, and when the call went on after it."""
        time = end
        while (sync := self._syncs.last_by(time, time)) is not None and sync["end"] > call["start"]:
            kernel = self._device.last_by(int(sync["end"]), int(sync["end"]))
            if kernel is not None and kernel["end"] > sync["start"] >= call["start"]:
                return kernel, int(kernel["end"])
            time = int(sync["start"])
        return None, int(call["start"])


def _outermost(slices: Array) -> Array:
    """By their starts, without those that lie wholly inside another."""
    slices = slices[np.lexsort((-slices["end"], slices["start"]))]
    reach = np.maximum.accumulate(slices["end"])
    kept: Array = slices[np.append(True, reach[1:] > reach[:-1])[: len(slices)]]
    return kept


def critical_path(profile: Imported, number: int) -> list[Segment]:
    """Segments that follow each other from the start of a step to its end."""
    step = profile.excerpt(number, number).steps[0]
    start, time = int(step["start"]), int(step["end"])
    if not len(profile.tables["slices"]) or step["compute"] == NONE:
        raise NotFoundError(f"The work of step {number} is not in the timeline of {profile.name}.")
    path, parts = [], list(_Walk(profile, start, time).backwards(time))
    parts.append((None, start, start))
    for one, begins, ends in parts:
        if (ends := max(min(ends, time), start)) < time:
            path.append(Segment("", "wait", ends, time - ends, None, None))
        if (begins := min(begins, ends)) < ends:
            label = profile.labels[one["label"]]
            places = int(one["id"]), int(one["row"])
            path.append(
                Segment(label.name, label.work.name.lower(), begins, ends - begins, *places)
            )
        time = begins
    return path[::-1]
