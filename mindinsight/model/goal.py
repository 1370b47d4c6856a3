"""Whether lower or higher values of a metric are better."""

from __future__ import annotations

from enum import Enum


class Goal(str, Enum):
    MINIMIZE = "minimize"
    MAXIMIZE = "maximize"

    @property
    def sign(self) -> int:
        """The factor that turns a value into one of which less is better."""
        return 1 if self is Goal.MINIMIZE else -1

    @property
    def opposite(self) -> Goal:
        return Goal.MAXIMIZE if self is Goal.MINIMIZE else Goal.MINIMIZE

    @property
    def text(self) -> str:
        return "lower is better" if self is Goal.MINIMIZE else "higher is better"
