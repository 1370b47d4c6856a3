"""A dump that is open: its steps, and the elements of its tensors."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError, TooLargeError, reason
from mindinsight.core.text import path_text, size_text, suggestion
from mindinsight.formats.dumps.arrays import Layout, layout_of
from mindinsight.formats.dumps.figures import pieces_of, verified
from mindinsight.formats.dumps.places import Place, Root, places_of
from mindinsight.formats.dumps.reading import read_frame
from mindinsight.model.dump import Call, Frame, Side, Value
from mindinsight.model.series import Array
from mindinsight.store.cache import Cache

FRAME_VERSION = 3
# A call with its figures takes about 2 kB, and an eighth of the memory is for those.
_CALLS_A_MB, _MOST_CALLS = 64, 200_000


class Dump(ABC):
    """`keys` are its steps with their ranks, in order."""

    name: str
    format: str
    folder: Path | None = None

    def __init__(self, memory_mb: int) -> None:
        self.memory = memory_mb << 20
        self._has_trained: dict[tuple[int, int], bool] = {}

    @property
    @abstractmethod
    def keys(self) -> list[tuple[int, int]]: ...

    @abstractmethod
    def _frame(self, step: int, rank: int) -> Frame: ...

    @abstractmethod
    def _array(self, frame: Frame, value: Value) -> Array: ...

    @property
    def steps(self) -> list[int]:
        return sorted({step for step, _ in self.keys})

    @property
    def ranks(self) -> list[int]:
        return sorted({rank for _, rank in self.keys})

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Each problem once, at its first step."""
        found: dict[str, Diagnostic] = {}
        for problem in (problem for frame in self.frames() for problem in frame.problems):
            found.setdefault(problem[2], Diagnostic(*problem))
        return list(found.values())

    def steps_of(self, rank: int) -> list[int]:
        return [step for step, own in self.keys if own == rank]

    def frame(self, step: int, rank: int) -> Frame:
        steps = self.steps_of(rank)
        if steps[(at := bisect_left(steps, step)) : at + 1] != [step]:
            raise NotFoundError(f"{self.name} has no step {step} of rank {rank}.")
        return self._frame(step, rank)

    def frames(self, rank: int | None = None) -> Iterator[Frame]:
        return (self._frame(*key) for key in self.keys if rank in (None, key[1]))

    def before(self, frame: Frame) -> Frame | None:
        """The same rank's last step that the dump has."""
        at = bisect_left(steps := self.steps_of(frame.rank), frame.step)
        return self._frame(steps[at - 1], frame.rank) if at else None

    def has_trained(self, frame: Frame) -> bool:
        """Whether any weight differs from the step before."""
        if (key := (frame.step, frame.rank)) not in self._has_trained:
            before, weights = (
                self.before(frame),
                (one for one in frame.calls if one.phase == "weight"),
            )
            pairs = (
                (value_in(before, one.name, "output", 0), one.value("output", 0)) for one in weights
            )
            self._has_trained[key] = any(
                old and new and old.figures != new.figures for old, new in pairs
            )
        return self._has_trained[key]

    def array(self, frame: Frame, value: Value) -> Array:
        """It may be mapped, so that only what is looked at is read."""
        if value.stored is None:
            raise NotFoundError("The dump has only the statistics of this tensor.")
        return self._array(frame, value)

    def pieces(self, frame: Frame, value: Value) -> Iterable[Array]:
        return pieces_of(self.array(frame, value))

    def check_room(self, size: int) -> None:
        if size > self.memory:
            limit = size_text(self.memory)
            raise TooLargeError(f"That takes {size_text(size)}, and the debugger may use {limit}.")


def call_in(frame: Frame, name: str) -> Call:
    if (call := frame.by_name.get(name)) is None:
        hint = suggestion(name, list(frame.by_name)[:5000])
        raise NotFoundError(f"There is no call {name!r} in step {frame.step}.{hint}")
    return call


def value_in(frame: Frame | None, name: str, side: Side, slot: int) -> Value | None:
    call = frame and frame.by_name.get(name)
    return call.value(side, slot) if call else None


class FileDump(Dump):
    """Other tools' steps are cached with their figures, so each tensor is read once for those."""

    folder: Path

    def __init__(self, name: str, root: Root, cache: Cache, memory_mb: int) -> None:
        super().__init__(memory_mb)
        self.name, self.format, self.folder = name, root.format, Path(root.path)
        self.root, self.places, self.cache = root, places_of(root), cache
        self._steps: dict[int, list[int]] = {}
        for step, rank in self.places:
            self._steps.setdefault(rank, []).append(step)
        self._kept: OrderedDict[tuple[int, int], Frame] = OrderedDict()
        self._most_calls, self._calls = min(memory_mb * _CALLS_A_MB, _MOST_CALLS), 0
        self._lock = threading.Lock()

    @property
    def keys(self) -> list[tuple[int, int]]:
        return list(self.places)

    def steps_of(self, rank: int) -> list[int]:
        return self._steps.get(rank, [])

    def unread(self) -> list[Place]:
        """The steps whose figures are still to be worked out."""
        foreign = (place for place in self.places.values() if place.format != "MindInsight")
        return [
            place for place in foreign if not self.cache.profile_path(_identity(place)).exists()
        ]

    def _frame(self, step: int, rank: int) -> Frame:
        with self._lock:
            if frame := self._kept.get((step, rank)):
                self._kept.move_to_end((step, rank))
                return frame
        frame = cached_frame(self.places[step, rank], self.cache)
        with self._lock:
            self._calls += len(self._kept.setdefault((step, rank), frame).calls)
            while self._calls > self._most_calls and len(self._kept) > 2:
                self._calls -= len(self._kept.popitem(last=False)[1].calls)
        return frame

    def _array(self, frame: Frame, value: Value) -> Array:
        with self._reading(frame, value) as layout:
            return layout.mapped()

    def pieces(self, frame: Frame, value: Value) -> Iterator[Array]:
        with self._reading(frame, value) as layout:
            if layout.strides is not None:
                self.check_room(value.size * layout.dtype.itemsize)
            yield from verified(layout.pieces(), value.figures)

    @contextmanager
    def _reading(self, frame: Frame, value: Value) -> Iterator[Layout]:
        assert value.stored
        folder = self.places[frame.step, frame.rank].folder
        try:
            if (layout := layout_of(folder, value)).shape != value.shape:
                raise FormatError("it has changed")
            yield layout
        except (OSError, FormatError) as error:
            place = path_text(folder / value.stored.file)
            raise FormatError(f"{place} cannot be read: {reason(error)}.") from None


def _identity(place: Place) -> object:
    return "frame", FRAME_VERSION, place


def cached_frame(place: Place, cache: Cache) -> Frame:
    if place.format == "MindInsight":
        return read_frame(place)
    frame: Frame | None = cache.read_entry(_identity(place), Frame)
    if frame is None:
        frame = read_frame(place)
        cache.write_entry(_identity(place), msgspec.msgpack.encode(frame))
    return frame
