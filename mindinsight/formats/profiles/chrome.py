"""Chrome's trace format, as PyTorch, Ascend's tools, MindSpore and others write it.

A trace has millions of events of a few thousand sorts. Each event is only numbered by its sort and
timed. What a sort means is decided once, at the end, when all names of processes are known.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Optional, Union

import msgspec
import numpy as np
from msgspec import UNSET, Raw, UnsetType, field

from mindinsight.core.garbage import collector_paused
from mindinsight.core.numbering import Numbering
from mindinsight.formats.profiles import chrome_styles, kineto
from mindinsight.formats.profiles.chrome_styles import Sort
from mindinsight.formats.profiles.json_stream import EventStream, repaired
from mindinsight.formats.profiles.recording import FARTHEST, Recording, Style
from mindinsight.formats.profiles.times import INVALID, from_microseconds
from mindinsight.model.trace import NONE, Array, Flow, Platform, Work

_Kept = Union[Raw, UnsetType]
_Id = Union[int, str, float, None]
_Key = tuple[str, _Id, _Id, Optional[str], _Id, bytes]

# These arrows repeat what the events' own correlation numbers say.
_LAUNCH_ARROWS = frozenset(("ac2g", "async", "async_cpu_to_gpu", "HostToDevice"))
_ARROWS = {"async_npu": Flow.OPERATOR, "fwdbwd": Flow.BACKWARD, "forward_backward": Flow.BACKWARD}
_PHASES = {"s": 0, "t": 1, "f": 2}
_SILENT = ("Record Window End", "Iteration Start")
_NO_TIME = "skipped for a missing or impossible time"


class _Args(msgspec.Struct, omit_defaults=True, gc=False):
    """Apart from the first two, these make an event's sort. Others stay in the kept text."""

    correlation: Any = None
    connection_id: Any = None
    name: _Kept = UNSET
    type: _Kept = UNSET
    fullname: _Kept = UNSET
    grid: _Kept = UNSET
    block: _Kept = UNSET
    flops: _Kept = UNSET
    dims: _Kept = field(default=UNSET, name="Input Dims")
    old_dims: _Kept = field(default=UNSET, name="Input dims")
    dtypes: _Kept = field(default=UNSET, name="Input type")
    stack: _Kept = field(default=UNSET, name="Call stack")
    task_type: _Kept = field(default=UNSET, name="Task Type")
    blocks_per_sm: _Kept = field(default=UNSET, name="blocks per SM")
    occupancy: _Kept = field(default=UNSET, name="est. achieved occupancy %")


class _Event(msgspec.Struct, gc=False):
    ph: str = ""
    name: _Id = ""
    cat: Optional[str] = ""
    pid: _Id = 0
    tid: _Id = 0
    ts: Raw = Raw()
    dur: Raw = Raw()
    id: _Id = None
    args: Optional[_Args] = None


class _Styles(dict[_Key, int]):
    def __init__(self, recording: Recording) -> None:
        self._reserve = recording.reserve_style

    def __missing__(self, key: _Key) -> int:
        number = self[key] = self._reserve()
        return number


class _Reader:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._styles = _Styles(recording)
        self._encode = msgspec.json.Encoder().encode
        self._names: dict[tuple[str, Optional[str]], str] = {}
        self._open: dict[tuple[Any, ...], list[tuple[int, int, int]]] = defaultdict(list)
        self._arrows = Numbering[tuple[Any, ...]]()
        self._series = Numbering[tuple[str, str]]()
        self._first_arrow, self._first_sample = len(recording.flows), len(recording.counters)
        self._memory = kineto.MemoryEvents(recording)
        self.has_links = False

    def take(self, events: list[_Event], text: bytes) -> None:
        first = self._recording.keep_events(text, len(events))
        whole = [number for number, event in enumerate(events) if event.ph == "X"]
        self._slices([events[number] for number in whole], np.array(whole, np.int64) + first)
        skipped = _LAUNCH_ARROWS if self.has_links else ()
        others = [
            (number, event)
            for number, event in enumerate(events)
            if (event.ph != "X" and event.cat not in skipped) or event.cat == kineto.COUNTER_RANGE
        ]
        for _, event in others:
            if event.ph == "M":
                self._name(event)
        if others := [(number, event) for number, event in others if event.ph != "M"]:
            self._others(others, text, first)

    def _slices(self, events: list[_Event], numbers: Array) -> None:
        encode, styles, links, keys = self._encode, self._styles, [], []
        for event in events:
            link = None
            if (args := event.args) is not None:
                link = args.connection_id if args.correlation is None else args.correlation
                args.correlation = args.connection_id = None
            links.append(link if type(link) is int and 0 <= link < FARTHEST else NONE)
            keys.append(styles["X", event.pid, event.tid, event.cat, event.name, encode(args)])
        self.has_links = self.has_links or max(links, default=NONE) != NONE
        start = from_microseconds([event.ts for event in events])
        duration = from_microseconds([event.dur for event in events])
        valid = (start != INVALID) & (duration >= 0) & (start + duration < FARTHEST)
        self._recording.problems.count("event", _NO_TIME, int((~valid).sum()))
        self._recording.slices.extend(
            start=start[valid],
            end=(start + duration)[valid],
            style=np.array(keys, np.int32)[valid],
            link=np.array(links, np.int64)[valid],
            event=numbers[valid],
        )

    def _name(self, event: _Event) -> None:
        is_thread = event.name == "thread_name"
        key = str(event.pid), str(event.tid) if is_thread else None
        if (is_thread or event.name == "process_name") and key not in self._names and event.args:
            self._names[key] = str(_decoded(self._encode(event.args)).get("name", "")).strip()

    def _others(self, events: list[tuple[int, _Event]], text: bytes, first: int) -> None:
        times = from_microseconds([event.ts for _, event in events]).tolist()
        texts: list[Raw] = []

        def args_of(number: int) -> dict[str, Any]:
            texts[:] = texts or msgspec.json.decode(text, type=list[Raw])
            args = _decoded(bytes(texts[number])).get("args")
            return args if isinstance(args, dict) else {}

        for (number, event), time in zip(events, times):
            if time == INVALID:
                self._recording.problems.count("event", _NO_TIME)
            elif event.ph in _PHASES:
                self._arrow(event, time)
            elif event.ph == "C":
                self._counter(event, time, args_of(number))
            elif event.name == kineto.MEMORY:
                self._memory.add(time, self._style(event, "s"), args_of(number))
            elif event.cat == kineto.COUNTER_RANGE:
                kineto.add_counters(self._recording, str(event.name), time, args_of(number))
            else:
                self._range(event, time, first + number)

    def _style(self, event: _Event, phase: str) -> int:
        """Of an arrow's point only the track matters."""
        name = "" if phase == "s" else event.name
        return self._styles[phase, event.pid, event.tid, event.cat, name, b""]

    def _arrow(self, event: _Event, time: int) -> None:
        number = self._first_arrow + self._arrows[event.cat, event.id]
        flow = _ARROWS.get(event.cat or "", Flow.OTHER)
        self._recording.flows.add(number, time, self._style(event, "s"), flow, _PHASES[event.ph])

    def _counter(self, event: _Event, time: int, args: dict[str, Any]) -> None:
        whose = "".join(f" {args.pop(key)}" for key in list(args) if key.endswith("_id"))
        for key, value in args.items():
            if type(value) in (int, float) and abs(value) < 1e300 and math.isfinite(value):
                name = f"{event.name}{whose}"
                name += "" if key in (event.name, "value") or key in name else f" · {key}"
                self._recording.counters.add(self._series[str(event.pid), name], time, value)

    def _range(self, event: _Event, time: int, number: int) -> None:
        """Instants, and slices that come as a beginning and an end."""
        is_async = event.ph in "be"
        key = (event.pid, event.cat, event.id, event.name) if is_async else (event.pid, event.tid)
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

    def _sort(self, key: _Key) -> Sort:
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


def event_args(text: bytes, place: int) -> dict[str, Any]:
    """The arguments of one event in a text that `Recording.keep_events` was given."""
    args = _decoded(bytes(msgspec.json.decode(text, type=list[Raw])[place])).get("args")
    return args if isinstance(args, dict) else {}


def read_trace(
    path: Path,
    recording: Recording,
    style_of: Callable[[Sort], Optional[Style]] = chrome_styles.style_of,
) -> dict[str, Any]:
    """Returns the keys beside the events."""
    reader = _Reader(recording)
    stream = EventStream(path, _Event, recording.problems, recording.report)
    with recording.problems.reading(path), collector_paused():
        try:
            for events, text in stream:
                reader.take(events, text)
        finally:
            reader.finish(style_of)
    return stream.header
