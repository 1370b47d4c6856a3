"""A finished comparison."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from mindinsight.accuracy.comparison import tables
from mindinsight.accuracy.comparison.comparing import Record
from mindinsight.accuracy.comparison.results import CallPair, Divergence, Outcome, StepOutcome
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.findings import Finding
from mindinsight.core.links import tab_link
from mindinsight.core.text import counted


class Comparison:
    """Where a target dump first differs from a golden one by more than rounding."""

    def __init__(self, record: Record, names: tuple[str, ...]) -> None:
        self._record, self._names = record, names
        self._pairs_at = lru_cache(2)(record.pairs_at)

    @property
    def steps(self) -> list[StepOutcome]:
        """The outcome of each step of each rank. Those that one side lacks come last."""
        return self._record.outcomes

    @property
    def verdict(self) -> Outcome:
        if self.first_divergence:
            return "differs"
        is_whole = self.coverage == 1 and all(one.verdict == "same" for one in self.steps)
        return "same" if is_whole else "incomplete"

    @property
    def coverage(self) -> float:
        """The share of the golden calls that were judged."""
        return sum(one.covered for one in self.steps) / (sum(one.calls for one in self.steps) or 1)

    @cached_property
    def first_divergence(self) -> Divergence | None:
        """Other ranks get an error only later in the step, from the rank that made it."""
        found = filter(None, (one.first_divergence for one in self.steps))
        return min(found, key=lambda one: (one.step, one.position, one.rank), default=None)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [Diagnostic(*problem) for problem in self._record.problems]

    @property
    def findings(self) -> list[Finding]:
        chosen = dict(zip(("target", "golden", "noise"), self._names))
        if first := self.first_divergence:
            link = tab_link("accuracy", **chosen, at=first.position)
            place = first.rank, first.step, first.name
            return [Finding("divergence", "error", first.message, first.advice, link, *place)]
        if self.verdict == "same":
            return []
        calls = sum(one.calls for one in self.steps)
        covered = sum(one.covered for one in self.steps)
        message = f"Only {covered:,} of {counted(calls, 'golden call')} could be compared."
        if covered == calls:
            message = "Some golden step has no call that can be read, or that is not ignored."
        elif covered:
            message += " Those agree."
        advice = (
            "Dump the same steps at the same level, or name the calls in a mapping file. "
            "If rounding has grown too large to judge, compare fewer steps."
        )
        link = tab_link("accuracy", **chosen)
        return [Finding("incomplete", "warning", message, advice, link)]

    def outcome(self, step: int, rank: int = 0) -> StepOutcome:
        """That of one of the target's steps."""
        return self.steps[self._place(step, rank)]

    def calls(self, step: int, rank: int = 0) -> list[CallPair]:
        """The calls of one of the target's steps with their partners, in the order of execution."""
        return self._pairs_at(self._place(step, rank))

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each pair of tensors, and one for each call without a partner."""
        for outcome, pairs in self._all():
            yield from tables.rows(outcome, pairs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.csv` or an `.xlsx` file, with msprobe's columns and ours after them."""
        tables.save(path, self.rows)

    def _place(self, step: int, rank: int) -> int:
        for place, outcome in enumerate(self.steps[: len(self._record.pairs)]):
            if (outcome.step, outcome.rank) == (step, rank):
                return place
        raise NotFoundError(f"Step {step} of rank {rank} was not compared.")

    def _all(self) -> Iterator[tuple[StepOutcome, list[CallPair]]]:
        return zip(self.steps, map(self._record.pairs_at, range(len(self._record.pairs))))

    def __repr__(self) -> str:
        place = f" at {self.first_divergence.name}" if self.first_divergence else ""
        return f"<Comparison: {self.verdict}{place}>"
