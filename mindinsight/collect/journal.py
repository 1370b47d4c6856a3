"""Recording on behalf of someone else's training loop, which no bad value may end."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mindinsight.collect.options import Extras, destination
from mindinsight.collect.recorder import Recorder
from mindinsight.collect.values import prepared
from mindinsight.core.errors import reason

_log = logging.getLogger("mindinsight")


def _checked(step: Any) -> int:
    if not -(2**63) <= (number := int(step)) < 2**63:
        raise ValueError(f"the step {number} does not fit into 64 bits")
    return number


class Journal:
    """One folder's values. What is left out gets one warning, and a note in the file."""

    _recorder: Recorder

    def __init__(
        self, folder: str | os.PathLike[str], suffix: str = "", parent: Journal | None = None
    ) -> None:
        """A journal with a `parent` shares its writer process, and leaves the origin to it."""
        where = destination(folder, None, None, suffix=f"{suffix}_MS", checks_bucket=False)
        self.folder = where.folder
        link = parent._recorder.link if parent else None
        self._recorder = Recorder(where, Extras(origin=parent is None), link=link)
        self._next_steps: dict[tuple[str, str], int] = {}
        self._causes: dict[str, str] = {}
        self._unnoted: Counter[str] = Counter()
        self._omitted = 0

    @property
    def lost(self) -> int:
        return self._recorder.lost + self._omitted

    def add(
        self, plugin: str, name: str, value: Any, step: Any = None, wall_time: float | None = None
    ) -> None:
        """Without a step, a value follows the last of its name."""
        with self.attempting(f"the {plugin} {name!r}"):
            content = prepared(plugin, name, value)
            step = _checked(self._next_steps.get((plugin, name), 0) if step is None else step)
            self._next_steps[plugin, name] = step + 1
            when = None if wall_time is None else float(wall_time)
            self._recorder.submit(step, {(plugin, name): content}, when)

    def restart(self, step: Any) -> None:
        """Replaces what the folder holds from this step on."""
        with self.attempting("the restart"):
            self._recorder.submit(_checked(step), {("restart", ""): 0})

    @contextmanager
    def attempting(self, what: str) -> Iterator[None]:
        """Whatever goes wrong inside is an omission."""
        try:
            yield
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            self.omit(what, reason(error).removeprefix(f"Cannot record {what}: ").rstrip("."))

    def omit(self, what: str, why: str) -> None:
        self._omitted += 1
        if what in self._causes:
            self._unnoted[what] += 1
            return
        self._causes[what] = f"{what} cannot be recorded: {why}"
        _log.warning(
            "MindInsight, in %s: %s. The training goes on.", self.folder, self._causes[what]
        )
        self._note(what, 1)

    def flush(self) -> None:
        self._recorder.flush()

    def finish(self) -> None:
        """Flush, and mark the run as finished. More may be added afterwards."""
        while self._unnoted:
            self._note(*self._unnoted.popitem())
        self._recorder.finish()

    def _note(self, what: str, count: int) -> None:
        self._recorder.submit(0, {("gap", self._causes[what]): count})
