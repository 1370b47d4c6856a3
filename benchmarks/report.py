"""One line of the results."""

from __future__ import annotations

from dataclasses import dataclass

HEADER = "| Work | Ours | Peer | Ratio | Target | |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Result:
    """A figure in which less is better, beside the peer's.

    The target is either a least ratio of the peer's figure to ours, or a limit for ours.
    """

    work: str
    unit: str
    ours: float
    peer: float | None = None
    least_ratio: float | None = None
    limit: float | None = None

    @property
    def is_met(self) -> bool | None:
        if self.least_ratio is not None and self.peer is not None:
            return self.peer >= self.ours * self.least_ratio
        return None if self.limit is None else self.ours <= self.limit

    def __str__(self) -> str:
        has_ratio = self.peer is not None and self.ours > 0 and self.peer > 0
        ratio = f"{_digits((self.peer or 0) / self.ours)}×" if has_ratio else ""
        target = f"{self.least_ratio:g}×" if self.least_ratio else ""
        target = target if self.limit is None else f"≤ {self._figure(self.limit)}"
        verdict = {True: "met", False: "**missed**", None: ""}[self.is_met]
        cells = [
            self.work,
            self._figure(self.ours),
            self._figure(self.peer),
            ratio,
            target,
            verdict,
        ]
        return f"| {' | '.join(cells)} |"

    def _figure(self, value: float | None) -> str:
        return "" if value is None else f"{_digits(value)} {self.unit}".strip()


def _digits(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
