"""Reports of what was skipped or repaired."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """Something in a file or folder that could not be read as it should.

    `offset` counts bytes from the start of the file. It is None where the whole file is meant.
    """

    file: str
    offset: int | None
    message: str

    def __str__(self) -> str:
        place = self.file if self.offset is None else f"{self.file}, byte {self.offset}"
        return f"{place}: {self.message}"


def possible_causes(diagnostics: Sequence[Diagnostic]) -> str:
    """The first few diagnostics, to end a message that says that nothing was found."""
    return "".join(f" {diagnostic}" for diagnostic in diagnostics[:3])
