"""Pickles of plain data, read without importing or calling anything."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from mindinsight.core.errors import FormatError, reason


class _Plain(pickle.Unpickler):
    stand_ins: Mapping[str, Any]

    def find_class(self, module: str, name: str) -> Any:
        """Every opcode that could run code first gets its callable here."""
        if (found := self.stand_ins.get(f"{module}.{name}")) is None:
            raise FormatError(f"it would run {module[:60]}.{name[:60]}, and is not plain data")
        # A function of its own each time, since a pickle can set attributes on it.
        return (lambda *given: found(*given)) if callable(found) else found

    def persistent_load(self, identity: Any) -> Any:
        return identity


def read_plain(path: Path) -> Any:
    """Only numbers, texts, bytes, lists, tuples, sets and dictionaries are allowed."""
    with open(path, "rb") as file:
        return read_with_stand_ins(file, {})


def read_with_stand_ins(file: BinaryIO, stand_ins: Mapping[str, Any]) -> Any:
    """Some names are allowed too. Each gives its stand-in, which must only build plain data."""
    (reader := _Plain(file)).stand_ins = stand_ins
    try:
        return reader.load()
    except (FormatError, OSError):
        raise
    except Exception as error:  # noqa: BLE001 - a damaged pickle can raise nearly anything
        raise FormatError(f"it is a damaged pickle ({reason(error)})") from None
