"""What we ask of a framework's own profiler."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from mindinsight.core.errors import InvalidValueError

Range = Literal["step", "input", "garbage"]

_FRAMEWORKS = ("mindspore", "torch")


class Wanted(NamedTuple):
    folder: Path
    network: Any
    memory: bool
    shapes: bool
    stacks: bool


class Profiler(Protocol):
    """Made before the training reads its first batch. Ranges of one sort do not nest."""

    def start(self) -> None: ...

    def begin(self, sort: Range, step: int) -> None: ...

    def end(self, sort: Range) -> None: ...

    def stop(self) -> Path:
        """Write the profile, and say where. A range that is still open is dropped if it can be."""


def framework_of(network: Any, named: str | None) -> str:
    """The one that is named, or else the network's, or else the only one that is imported."""
    if named not in (None, *_FRAMEWORKS):
        raise InvalidValueError(f"framework must be 'mindspore' or 'torch', but is {named!r}.")
    owners = {sort.__module__.partition(".")[0] for sort in type(network).__mro__}
    found = [name for name in _FRAMEWORKS if name in owners]
    found = [named] if named else found or [name for name in _FRAMEWORKS if name in sys.modules]
    if len(found) != 1:
        raise InvalidValueError(
            "Say whose profiler to use: give the network, or framework='mindspore' or 'torch'."
        )
    return found[0]
