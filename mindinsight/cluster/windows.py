"""Ranks that did not record the same steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import msgspec

from mindinsight.cluster.summary import Summary


def _window(summary: Summary) -> tuple[int, int]:
    return int(summary.steps["number"][0]), int(summary.steps["number"][-1])


def _began(summary: Summary) -> int:
    return summary.origin + int(summary.steps["start"][0])


def renumbered(summaries: Sequence[Summary]) -> tuple[list[Summary], list[int], list[int]]:
    """A rank that began with most others, by the time of day, gets their numbers for its steps.

    It also gives those ranks, and the ones whose steps still differ.
    """
    usual = Counter(map(_window, summaries)).most_common(1)[0][0]
    model = next(one for one in summaries if _window(one) == usual)
    half_a_step = int(model.steps["end"][0] - model.steps["start"][0]) // 2
    found, changed = [], []
    for summary in summaries:
        lead = _window(summary)[0] - usual[0]
        if lead and abs(_began(summary) - _began(model)) < half_a_step:
            steps = summary.steps.copy()
            steps["number"] -= lead
            summary = msgspec.structs.replace(
                summary, tables=(steps.tobytes(), *summary.tables[1:])
            )
            changed.append(summary.rank)
        found.append(summary)
    return found, changed, [one.rank for one in found if _window(one) != usual]
