"""Chrome's trace format, as PyTorch, Ascend's tools, MindSpore and others write it.

A trace has millions of events of a few thousand sorts. Each event is only numbered by its sort and
timed. What a sort means is decided once, at the end, when all names of processes are known.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Optional

import msgspec
import numpy as np
from msgspec import Raw

from mindinsight.core.garbage import collector_paused
from mindinsight.core.numbering import Numbering
from mindinsight.formats.profiles import chrome_styles, kineto
from mindinsight.formats.profiles.chrome_events import (
    EventDecoder,
    Events,
    Head,
    Id,
    compiled_scan,
    decode_event,
)
from mindinsight.formats.profiles.chrome_styles import Sort
from mindinsight.formats.profiles.json_stream import EventStream, repaired
from mindinsight.formats.profiles.recording import Recording, Style
from mindinsight.formats.times import FARTHEST, INVALID
from mindinsight.model.trace import NONE, Flow, Platform, Work

# These arrows repeat what the events' own correlation numbers say.
_LAUNCH_ARROWS = frozenset(("ac2g", "async", "async_cpu_to_gpu", "HostToDevice"))
_ARROWS = {"async_npu": Flow.OPERATOR, "fwdbwd": Flow.BACKWARD, "forward_backward": Flow.BACKWARD}
_PHASES = {"s": 0, "t": 1, "f": 2}
_SILENT = ("Record Window End", "Iteration Start")
_NO_TIME = "skipped for a missing or impossible time"


class _Styles(dict[Head, int]):
    def __init__(self, recording: Recording) -> None:
        self._reserve = recording.reserve_style

    def __missing__(self, key: Head) -> int:
        number = self[key] = self._reserve()
        return number


class _Reader:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._styles = _Styles(recording)
        self._names: dict[tuple[str, Optional[str]], str] = {}
        self._open: dict[tuple[Any, ...], list[tuple[int, int, int]]] = defaultdict(list)
        self._arrows = Numbering[tuple[Any, ...]]()
        self._series = Numbering[tuple[str, str]]()
        self._first_arrow, self._first_sample = len(recording.flows), len(recording.counters)
        self._memory = kineto.MemoryEvents(recording)
        self.has_links = False

    def take(self, events: Events, text: bytes) -> None:
        first = self._recording.keep_events(text, len(events.head))
        self._slices(events, first)
        skipped = _LAUNCH_ARROWS if self.has_links else ()
        is_other = [
            (head.ph != "X" and head.cat not in skipped) or head.cat == kineto.COUNTER_RANGE
            for head in events.heads
        ]
        places = np.flatnonzero(np.array(is_other, bool)[events.head])
        for place, head, time in zip(
            *(column.tolist() for column in (places, events.head[places], events.start[places]))
        ):
            self._other(events.heads[head], time, events.text_of(place), first + place)

    def _slices(self, events: Events, first: int) -> None:
        styles = [self._styles[head] if head.ph == "X" else NONE for head in events.heads]
        style = np.array(styles, np.int32)[events.head]
        start, end = events.start, events.start + events.duration
        is_valid = (start != INVALID) & (events.duration >= 0) & (end < FARTHEST)
        self._recording.problems.count("event", _NO_TIME, int((style[~is_valid] != NONE).sum()))
        kept = np.flatnonzero(is_valid & (style != NONE))
        link = events.link[kept]
        self.has_links = self.has_links or bool((link != NONE).any())
        self._recording.slices.extend(
            start=start[kept], end=end[kept], style=style[kept], link=link, event=kept + first
        )

    def _other(self, event: Head, time: int, text: bytes, number: int) -> None:
        if event.ph == "M":
            self._name(event)
        elif time == INVALID:
            self._recording.problems.count("event", _NO_TIME)
        elif event.ph in _PHASES:
            self._arrow(event, time, decode_event(text).id)
        elif event.ph == "C":
            self._counter(event, time, _args_of(text))
        elif event.name == kineto.MEMORY:
            self._memory.add(time, self._style(event, "s"), _args_of(text))
        elif event.cat == kineto.COUNTER_RANGE:
            kineto.add_counters(self._recording, str(event.name), time, _args_of(text))
        else:
            self._range(event, time, decode_event(text).id, number)

    def _name(self, event: Head) -> None:
        is_thread = event.name == "thread_name"
        key = str(event.pid), str(event.tid) if is_thread else None
        if (is_thread or event.name == "process_name") and key not in self._names:
            self._names[key] = str(_decoded(event.args).get("name", "")).strip()

    def _style(self, event: Head, phase: str) -> int:
        """Of an arrow's point only the track matters."""
        name = "" if phase == "s" else event.name
        return self._styles[Head(phase, event.pid, event.tid, event.cat, name, b"")]

    def _arrow(self, event: Head, time: int, identity: Id) -> None:
        number = self._first_arrow + self._arrows[event.cat, identity]
        flow = _ARROWS.get(event.cat or "", Flow.OTHER)
        self._recording.flows.add(number, time, self._style(event, "s"), flow, _PHASES[event.ph])

    def _counter(self, event: Head, time: int, args: dict[str, Any]) -> None:
        whose = "".join(f" {args.pop(key)}" for key in list(args) if key.endswith("_id"))
        for key, value in args.items():
            if type(value) in (int, float) and abs(value) < 1e300 and math.isfinite(value):
                name = f"{event.name}{whose}"
                name += "" if key in (event.name, "value") or key in name else f" · {key}"
                self._recording.counters.add(self._series[str(event.pid), name], time, value)

    def _range(self, event: Head, time: int, identity: Id, number: int) -> None:
        """Instants, and slices that come as a beginning and an end."""
        is_async = event.ph in "be"
        key = (event.pid, event.cat, identity, event.name) if is_async else (event.pid, event.tid)
        slices, problems = self._recording.slices, self._recording.problems
        if event.ph in ("B", "b"):
            self._open[key].append((time, self._style(event, "b" if is_async else "X"), number))
        elif event.ph in ("E", "e"):
            if self._open[key] and self._open[key][-1][0] <= time:
                start, style, number = self._open[key].pop()
                slices.add(start, time, style, NONE, number)
            else:
                problems.count("event", "skipped for ending what never began")
        elif event.ph not in ("i", "I", "n", "R"):
            problems.count("event", "skipped for a phase that has no view", first=repr(event.ph))
        elif not str(event.name).startswith(_SILENT):
            slices.add(time, time, self._style(event, "i"), NONE, number)

    def finish(self, style_of: Callable[[Sort], Optional[Style]]) -> None:
        recording = self._recording
        recording.problems.count(
            "event", "skipped for never ending", sum(map(len, self._open.values()))
        )
        sorts = {number: (key[0], self._sort(key)) for key, number in self._styles.items()}
        places: dict[tuple[str, str], Style] = {}
        for number, (phase, sort) in sorted(sorts.items(), key=lambda item: item[1][0] == "s"):
            style = recording.styles[number] = _in_phase(style_of(sort), phase)
            if phase == "s":
                recording.styles[number] = places.get((sort.pid, sort.tid))
            elif style and phase == "X" and style.label.work not in (Work.SCOPE, Work.OTHER):
                places[sort.pid, sort.tid] = style
        recording.platform = _platform(recording, (sort for _, sort in sorts.values()))
        self._memory.finish()
        self._number_counters()

    def _sort(self, key: Head) -> Sort:
        _, pid, tid, category, name, args = key
        process, thread = (self._names.get((str(pid), one), "") for one in (None, str(tid)))
        category = (category or "").lower()
        return Sort(str(pid), str(tid), process, thread, category, str(name), _decoded(args))

    def _number_counters(self) -> None:
        """Until now they were numbered within this file, by the number of their process."""
        if self._series:
            series, counters = self._recording.series, self._recording.counters
            named = [(self._names.get((pid, None), "Counters"), name) for pid, name in self._series]
            column, own = counters["series"], slice(self._first_sample, None)
            column[own] = np.array([series[one] for one in named])[column[own]]
            counters["series"] = column


def _in_phase(style: Optional[Style], phase: str) -> Optional[Style]:
    """Instants and asynchronous ranges are no work. The latter do not nest in their thread."""
    if style is None or phase not in "ib":
        return style
    track = style.track._replace(name="Asynchronous", key="") if phase == "b" else style.track
    return Style(track, msgspec.structs.replace(style.label, work=Work.OTHER))


def _platform(recording: Recording, sorts: Iterable[Sort]) -> Platform:
    named = next(filter(None, map(chrome_styles.platform_of, sorts)), recording.platform)
    return Platform.CUDA if named is Platform.CPU and recording.has(Work.KERNEL) else named


def _decoded(text: bytes) -> dict[str, Any]:
    try:
        value = msgspec.json.decode(text or b"null")
    except (msgspec.DecodeError, UnicodeError):
        value = json.loads(repaired(text) or b"null")
    return value if isinstance(value, dict) else {}


def _args_of(event: bytes) -> dict[str, Any]:
    args = _decoded(event).get("args")
    return args if isinstance(args, dict) else {}


def event_args(text: bytes, place: int) -> dict[str, Any]:
    """The arguments of one event in a text that `Recording.keep_events` was given."""
    return _args_of(bytes(msgspec.json.decode(text, type=list[Raw])[place]))


def read_trace(
    path: Path,
    recording: Recording,
    style_of: Callable[[Sort], Optional[Style]] = chrome_styles.style_of,
) -> dict[str, Any]:
    """Returns the keys beside the events."""
    reader = _Reader(recording)
    decode = EventDecoder(compiled_scan())
    stream = EventStream(path, decode, decode_event, recording.problems, recording.report)
    with recording.problems.reading(path), collector_paused():
        try:
            for events, text in stream:
                reader.take(events, text)
        finally:
            reader.finish(style_of)
    return stream.header
