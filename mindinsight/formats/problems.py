"""Counting what an import skips or repairs."""

from __future__ import annotations

import csv
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError
from mindinsight.core.text import counted, path_text
from mindinsight.formats.parse_errors import parse_failure

_UNREADABLE = (
    OSError,
    EOFError,
    FormatError,
    RecursionError,
    UnicodeError,
    csv.Error,
    msgspec.DecodeError,
    sqlite3.Error,
)


class Problems:
    """Problems of one sort in one file are one diagnostic, with their count and the first place."""

    def __init__(self, source: Path) -> None:
        self._file = path_text(source)
        self.originals: dict[str, str] = {}
        """Of the files that are copies."""
        self._counts: dict[tuple[str, str, str], tuple[int, int | None, str]] = {}

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Problems inside belong to this file. If it cannot be read, the others still are."""
        outer, self._file = self._file, path_text(self.originals.get(str(path), path))
        try:
            yield
        except _UNREADABLE as error:
            self.note(f"The file cannot be read: {parse_failure(error).rstrip('.')}.")
        finally:
            self._file = outer

    def note(self, message: str, offset: int | None = None) -> None:
        self._counts.setdefault((self._file, "", message), (0, offset, ""))

    def count(
        self, noun: str, fate: str, amount: int = 1, offset: int | None = None, first: str = ""
    ) -> None:
        """`count("event", "skipped for lack of a time")`. `first` describes the first of them."""
        if amount:
            key = self._file, noun, fate
            before, *place = self._counts.get(key, (0, offset, first))
            self._counts[key] = (before + amount, *place)  # type: ignore[assignment]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [
            Diagnostic(file, offset, _sentence(amount, noun, fate, first) if noun else fate)
            for (file, noun, fate), (amount, offset, first) in self._counts.items()
        ]


def _sentence(amount: int, noun: str, fate: str, first: str) -> str:
    verb, which = ("was", "It is") if amount == 1 else ("were", "The first is")
    return f"{counted(amount, noun)} {verb} {fate}." + (first and f" {which} {first}.")
