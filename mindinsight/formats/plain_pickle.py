"""Pickles of plain data, read without importing or calling anything."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any, NoReturn

from mindinsight.core.errors import FormatError, reason


class _Plain(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """Every opcode that could run code first gets its callable here."""
        raise FormatError(f"it would run {module[:60]}.{name[:60]}, and is not plain data")


def read_plain(path: Path) -> Any:
    """Only numbers, texts, bytes, lists, tuples, sets and dictionaries are allowed."""
    with open(path, "rb") as file:
        try:
            return _Plain(file).load()
        except (FormatError, OSError):
            raise
        except Exception as error:  # noqa: BLE001 - a damaged pickle can raise nearly anything
            raise FormatError(f"it is a damaged pickle ({reason(error)})") from None
