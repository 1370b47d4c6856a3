"""Giving things consecutive numbers."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


class Numbering(dict[T, int]):
    """Looking up a new key gives it the next number. Iterating gives the keys by their numbers."""

    def __missing__(self, key: T) -> int:
        number = self[key] = len(self)
        return number
