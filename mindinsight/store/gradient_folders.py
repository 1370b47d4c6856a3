"""The folders with msprobe's tables of gradients. Each file is read once, until it changes."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mindinsight.core.errors import TooLargeError
from mindinsight.core.files import Status
from mindinsight.core.text import natural_order, path_text, size_text
from mindinsight.formats.gradient_tables import COLUMNS, SCOPES, Sheet, read_sheet
from mindinsight.model.gradients import Curve

MOST_BYTES = 250_000_000
"""Of one folder's tables. They are held in memory, where they take about twice as much."""
_KEPT = 8


class FoundTables(NamedTuple):
    folder: Path
    files: Mapping[str, Status]


class GradientTable:
    """All rows of a folder, sorted by scope, name and step."""

    def __init__(self, found: FoundTables, sheets: Mapping[str, Sheet]) -> None:
        self.found, self.sheets = found, sheets
        self.memo: dict[Hashable, Any] = {}
        parts = [sheets[name] for name in sorted(sheets, key=natural_order)]
        self.diagnostics = [diagnostic for part in parts for diagnostic in part.diagnostics]
        self.shapes = {name: shape for part in parts for name, shape in part.shapes.items()}
        self._numbers: dict[str, int] = {}
        named = (name for part in parts for name in part.names)
        numbers = np.fromiter((self._numbers.setdefault(n, len(self._numbers)) for n in named), int)
        scopes, steps, values, is_known = (
            np.concatenate([getattr(part, field) for part in parts])
            for field in ("scopes", "steps", "values", "is_known")
        )
        names = list(self._numbers)
        self.names = {
            scope: [names[number] for number in dict.fromkeys(numbers[scopes == place].tolist())]
            for place, scope in enumerate(SCOPES)
        }
        """Of each scope, in the order written."""
        self.columns = {
            (scope, column)
            for place, scope in enumerate(SCOPES)
            for column, is_there in zip(COLUMNS, is_known[scopes == place].any(axis=0))
            if is_there
        }
        self.steps = np.unique(steps)
        keys = numbers * len(SCOPES) + scopes
        order = np.lexsort((steps, keys))
        self._keys, self._steps = keys[order], steps[order]
        self._values, self._is_known = values[order], is_known[order]

    def curve(self, scope: str, column: str, name: str) -> Curve:
        """Of a step's micro-steps the last one counts, which holds the sum of them all."""
        if name not in self._numbers:
            return Curve.empty()
        key, place = self._numbers[name] * len(SCOPES) + SCOPES.index(scope), COLUMNS.index(column)
        rows = np.arange(*np.searchsorted(self._keys, [key, key + 1]))
        rows = rows[self._is_known[rows, place]]
        rows = rows[np.diff(self._steps[rows], append=np.iinfo(np.int64).min // 2) != 0]
        return Curve(self._steps[rows], self._values[rows, place])


class GradientFolders:
    """Keeps the folders that were read last."""

    def __init__(self) -> None:
        self._tables: dict[Path, GradientTable] = {}
        self._lock = threading.Lock()

    def table(self, found: FoundTables) -> GradientTable:
        if (size := sum(status.size for status in found.files.values())) > MOST_BYTES:
            raise TooLargeError(
                f"The tables in {path_text(found.folder)} have {size_text(size)}, and the limit is "
                f"{size_text(MOST_BYTES)}. Move some of the steps to another folder."
            )
        with self._lock:
            table = self._tables.pop(found.folder, None)
            if table is None or table.found != found:
                table = GradientTable(found, _sheets(found, table))
            self._tables = {**dict(list(self._tables.items())[1 - _KEPT :]), found.folder: table}
            return table


def _sheets(found: FoundTables, known: GradientTable | None) -> dict[str, Sheet]:
    return {
        name: known.sheets[name]
        if known and known.found.files.get(name) == status
        else read_sheet(found.folder / name)
        for name, status in found.files.items()
    }
