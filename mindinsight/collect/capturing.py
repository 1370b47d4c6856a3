"""capture: the tensors of a network's calls, for the debugger."""

from __future__ import annotations

import logging
import math
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from mindinsight.collect import live
from mindinsight.collect.dump_writer import DumpWriter
from mindinsight.collect.targets import own_rank
from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.files import absolute
from mindinsight.core.output_folders import local_folder
from mindinsight.core.text import suggestion
from mindinsight.debugger.origins import origin_in
from mindinsight.formats.dumps.figures import change_of, figures_of, pieces_of
from mindinsight.formats.dumps.own import tensors_name
from mindinsight.frameworks.networks import is_torch
from mindinsight.frameworks.step_record import Observer, StepRecord
from mindinsight.model.dump import UNSEEN, Call, Frame, Stored, Value
from mindinsight.model.series import Array

T = TypeVar("T")

_log = logging.getLogger("mindinsight")


@dataclass(frozen=True)
class Choices:
    """The keyword arguments of `capture`."""

    tensors: bool = False
    level: Literal["operator", "module"] = "operator"
    steps: Collection[int] | None = None
    ranks: Collection[int] | None = None
    scopes: Sequence[str] = ()
    keep_last: int | None = None
    max_size: int | None = None
    overwrite: bool | Literal["keep"] = False
    live: bool | None = None
    auto_step: bool = True

    def __post_init__(self) -> None:
        if self.level not in ("operator", "module"):
            raise InvalidValueError(f"level is 'operator' or 'module', not {self.level!r}.")
        if self.keep_last is not None and self.keep_last < 1:
            raise InvalidValueError("keep_last must be at least 1.")
        if (
            isinstance(self.steps, int)
            or isinstance(self.ranks, int)
            or isinstance(self.scopes, str)
        ):
            raise InvalidValueError("steps, ranks and scopes each take a list, or a range.")


class _ResumableRecord(StepRecord):
    """An observer can begin on it again, and it still has each weight once."""

    _weights: list[tuple[str, Any]] | None = None

    def add_weights(self) -> list[tuple[str, Any]]:
        if self._weights is None:
            self._weights = super().add_weights()
        return self._weights


class Capture:
    """What `capture` returns. A failure is logged and ends the capture, but not the training."""

    def __init__(
        self, network: Any, folder: str | os.PathLike[str] | None, choices: Choices
    ) -> None:
        self._network, self._choices, self._observer_class = network, choices, _observer_of(network)
        self._is_live = live.is_enabled() if choices.live is None else choices.live
        if folder is None and not self._is_live:
            raise InvalidValueError("capture needs a folder, unless it is live.")
        self.path = None if folder is None else absolute(local_folder(folder, "A dump"))
        self._last = math.inf if choices.steps is None else _greatest(choices.steps)
        self._writer: DumpWriter | None = None
        self._link: live.Link | None = None
        self._record: StepRecord | None = None
        self._number = self._rank = self._written = 0
        self._is_automatic, self._has_run, self._is_open = choices.auto_step, False, False
        self._is_chosen = self._is_held = self._is_watched = False
        self._held: dict[int, bytes] = {}
        self._held_size = 0
        self._kept = deque[tuple[Frame, dict[int, bytes]]](maxlen=choices.keep_last)
        self._weights: dict[str, Array] = {}

    def __enter__(self) -> Capture:
        self.open()
        self.begin_step()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def step(self) -> None:
        """End a step, and begin the next."""
        self.end_step()
        self._end_if_told()
        self.begin_step()

    def batches(self, loader: Iterable[T]) -> Iterator[T]:
        """Yields a loader's batches. Each is a step, and the loading is left out."""
        self._is_automatic, self._observer.is_resting = False, True
        for batch in loader:
            self._observer.is_resting = False
            yield batch
            self.step()
            self._observer.is_resting = True
        self._observer.is_resting = False

    def open(self) -> None:
        choices, is_fine = self._choices, self._choices.level == "operator"
        self._observer = self._observer_class(self._network, is_fine, self._on_root, self._fail)
        try:
            known = [name for name, _ in self._observer.modules()]
            for scope in (scope for scope in choices.scopes if scope not in known):
                raise InvalidValueError(
                    f"The network has no module {scope!r}.{suggestion(scope, known)}"
                )
            rank = self._observer.rank()
            self._rank = int(own_rank()) if rank is None else rank
            is_wanted = choices.ranks is None or self._rank in choices.ranks
            if is_wanted and self.path and not self._number:
                self._writer = DumpWriter(
                    self.path, self._rank, choices.overwrite, choices.max_size
                )
                self._number = self._writer.last_step
        except BaseException:
            self._observer.close()
            raise
        self._link = live.Link(self._rank) if is_wanted and self._is_live else None

    def close(self) -> None:
        self.end_step(is_last=True)
        self._observer.close()
        if self._link:
            self._link.close()
        is_awaited = self._choices.keep_last is None or self._choices.steps is not None
        if self._writer and not self._written and is_awaited:
            _log.warning(
                "Nothing was captured into %s. The last step was %d.", self.path, self._number
            )

    @property
    def must_end(self) -> bool:
        """Whether the live debugger was told to terminate the training."""
        return bool(self._link and self._link.must_end)

    def begin_step(self, number: int | None = None) -> None:
        self._number = self._number + 1 if number is None else number
        self._record, self._has_run, self._is_open = None, False, True
        self._held, self._held_size, steps = {}, 0, self._choices.steps
        self._is_chosen = bool(self._writer) and (steps is None or self._number in steps)
        self._is_watched = bool(self._link and self._link.begin_step(self._number, self._held))
        self._is_held = self._is_watched or self._choices.keep_last is not None
        if self._is_chosen or self._is_watched:
            if self._writer and not self._is_held:
                self._observer.safely(self._writer.begin_step)
            self._record = _ResumableRecord(
                self._observer, self._choices.scopes, self._measure, self._on_call
            )
            self._observer.begin(self._record)
        elif not self._link and (not self._writer or self._number > self._last):
            self._observer.close()  # Nothing is left to count steps for.
            self._weights.clear()

    def resume_step(self) -> None:
        """Go on with the step that has just ended. Its next end writes it anew."""
        if self._record and self._writer:
            self._is_open = True
            self._observer.begin(self._record)

    def end_step(self, result: Any = None, is_last: bool = False) -> None:
        """`result` is the loss of a step whose calls could not be seen."""
        if not self._is_open:
            return
        record, frame, self._is_open = self._observer.record, None, False
        if record:
            self._observer.safely(self._complete, record, result)
            frame = self._frame()
        self._observer.end()
        # After the last `step()`, a new one has begun in which nothing happens.
        if is_last and not (
            self._has_run or (frame and any(c.phase != "weight" for c in frame.calls))
        ):
            self._number -= 1
            self._discard()
            return
        if frame and self._is_chosen:
            self._observer.safely(self._save, frame)
        if self._link:
            self._link.end_step(frame if self._is_watched else None)

    def _complete(self, record: StepRecord, result: Any) -> None:
        if not any(call.phase == "forward" for call in record.calls.values()):
            record.add(UNSEEN, [], {}, result, None)
        if not record.has_updates:
            record.add_updates("Optimizer", None)

    def _discard(self) -> None:
        if self._writer and self.path:
            self._writer.close()
            (self.path / tensors_name(self._number + 1, self._rank)).unlink(missing_ok=True)

    def _frame(self) -> Frame:
        return Frame(
            self._number, self._rank, list(self._record.calls.values()) if self._record else []
        )

    def _on_root(self) -> None:
        if self._has_run and self._is_automatic:
            self.step()
        self._has_run = True

    def _on_call(self, call: Call) -> None:
        if self._link and self._is_watched:
            self._link.after_call(call, self._frame)

    def _end_if_told(self) -> None:
        if self.must_end:
            raise SystemExit("The training was terminated from the debugger.")

    def _measure(self, value: Value, array: Array, weight: str | None) -> None:
        flat = np.ascontiguousarray(array).reshape(-1)
        value.figures, offset = figures_of(pieces_of(flat)), None
        if self._is_watched or (self._is_held and self._choices.tensors):
            offset, self._held_size = self._held_size, self._held_size + flat.nbytes
            self._held[offset] = flat.tobytes()
        elif self._choices.tensors and self._writer:
            offset = self._writer.add(self._number, flat.view(np.uint8).data)
        if offset is not None:
            value.stored = Stored(tensors_name(self._number, self._rank), offset)
        if weight is not None:
            old = self._weights.get(weight)
            if old is not None and (old.shape, old.dtype) == (flat.shape, flat.dtype):
                value.change = change_of(pieces_of(old), _replacing(old, flat))
            else:
                self._weights[weight] = flat.copy()

    def _save(self, frame: Frame) -> None:
        if not (writer := self._writer):
            return
        held = self._held if self._choices.tensors else {}
        if self._choices.keep_last is not None:
            self._kept.append((frame, held))
            if (origin := origin_in(frame)) and origin.is_harmful:
                while self._kept:
                    writer.write_held(*self._kept.popleft())
                message = "%s is not finite in step %d. To see why, run: mindinsight debug %s"
                _log.warning(message, origin.call.name, frame.step, self.path)
                self._writer = None
            return
        if self._is_held:
            writer.write_held(deepcopy(frame), held)  # The debugger still has the tensors.
        else:
            writer.end_step(frame)
        self._written += 1
        if self._written == 1:
            steps = self._choices.steps
            writer.announce(None if steps is None else len(steps) - 1)

    def _fail(self, error: Exception) -> None:
        _log.warning(
            "Capturing failed in step %d, and has stopped: %s", self._number, reason(error)
        )
        writer, link, self._writer, self._link = self._writer, self._link, None, None
        with suppress(OSError):
            if writer:
                writer.close()
        if link:
            link.close()


def _replacing(old: Array, new: Array) -> Iterator[Array]:
    """Each piece replaces the old one once it has been used, while it is still in the cache."""
    for kept, piece in zip(pieces_of(old), pieces_of(new)):
        yield piece
        kept[:] = piece


def _greatest(steps: Collection[int]) -> int:
    return max([*steps[:1], *steps[-1:]] if isinstance(steps, range) else steps, default=0)


def _observer_of(network: Any) -> type[Observer]:
    if is_torch(network):
        from mindinsight.frameworks.torch_observer import TorchObserver

        return TorchObserver
    from mindinsight.frameworks.mindspore_observer import MindSporeObserver

    return MindSporeObserver


def capture(network: Any, folder: str | os.PathLike[str] | None = None, **choices: Any) -> Capture:
    """Record what each call of a MindSpore cell or a PyTorch module takes and gives.

    >>> with capture(network, "dumps/a", steps=range(10, 13)):
    ...     for batch in loader:
    ...         train(batch)

    Args:
        network: Its modules name the calls. Operators outside it, like the loss, count too.
        folder: Where the dump goes. A live capture needs none.
        tensors: Keep every element, and not only statistics.
        level: `"operator"`, or `"module"`, which is cheaper.
        steps: Only these, counted from 1.
        ranks: Only these.
        scopes: Only these modules, by their dotted names, with all that is in them.
        keep_last: Hold so many steps in memory, and write them only when a value turns non-finite.
        max_size: Past so many bytes, only statistics are written. So it is on a nearly full disk.
        overwrite: For the dump of an earlier process in the folder. True deletes it, "keep" moves
            it into the subfolder `previous-N`, and with False it is an error.
        live: Attach to `mindinsight start --enable-debugger`. By default ENABLE_MS_DEBUGGER says.
        auto_step: Each call of the network begins a step. Without it, `step()` or `batches()` does.
    """
    return Capture(network, folder, Choices(**choices))
