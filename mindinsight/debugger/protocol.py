"""What a training and the server tell each other. The training posts a Report, and gets Orders."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.debugger.conditions import Watchpoint
from mindinsight.debugger.dump import Dump
from mindinsight.formats.dumps.arrays import numpy_type
from mindinsight.model.dump import Frame, Value
from mindinsight.model.series import Array

PATH = "/v1/exchange"
SILENCE_SECONDS = 10
"""After so long without contact, a training goes on and the server gives it up."""
TOKEN_VARIABLE = "MINDINSIGHT_DEBUGGER_TOKEN"
KEPT_FRAMES, KEPT_STEPS = 50, 2
"""The server keeps the calls of so many steps, and a training the tensors."""

State = Literal["running", "paused", "ended"]
Action = Literal["pause", "continue", "step", "run-to", "terminate"]
Wanted = tuple[int, int]
"""A tensor, by its step and its offset."""


class Command(msgspec.Struct):
    """`step` takes a `count`, `run-to` a `call`, and `pause` may give its `reason`."""

    action: Action
    count: int = 1
    call: str = ""
    reason: str = ""


class Report(msgspec.Struct):
    """`call` is the last before a pause within a step. An empty tensor's bytes are gone."""

    session: str
    name: str
    state: State = "running"
    step: int = 0
    call: str = ""
    reason: str = ""
    frames: list[Frame] = []
    tensors: list[tuple[Wanted, bytes]] = []


class Orders(msgspec.Struct):
    commands: list[Command]
    watchpoints: list[Watchpoint]
    wanted: list[Wanted]


def token_path(workspace: Path, port: int) -> Path:
    """Where the server leaves the token for trainings of the same user."""
    return workspace / f"debugger-{port}.token"


class HeldDump(Dump):
    """Steps in memory. `fetch` gives a tensor's bytes."""

    format = "live"

    def __init__(self, name: str, fetch: Callable[[Wanted], bytes], memory_mb: int) -> None:
        super().__init__(memory_mb)
        self.name, self._fetch = name, fetch
        self._held: dict[tuple[int, int], Frame] = {}

    @property
    def keys(self) -> list[tuple[int, int]]:
        return list(self._held)

    def hold(self, frame: Frame, most: int) -> None:
        held = {**self._held, (frame.step, frame.rank): frame}
        self._held = dict(list(held.items())[-most:])

    def _frame(self, step: int, rank: int) -> Frame:
        return self._held.get((step, rank)) or Frame(step, rank, [])

    def _array(self, frame: Frame, value: Value) -> Array:
        assert value.stored
        self.check_room(value.size * (dtype := numpy_type(value.dtype)).itemsize)
        content = self._fetch((frame.step, value.stored.offset or 0)) if value.size else b""
        if len(content) != value.size * dtype.itemsize:
            raise NotFoundError(
                f"A training keeps the tensors of its last {KEPT_STEPS} steps only."
            )
        return np.frombuffer(content, dtype).reshape(value.shape)
