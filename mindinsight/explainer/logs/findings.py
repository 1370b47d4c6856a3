"""What a log says about the methods, and about the network."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from mindinsight.core.findings import Finding
from mindinsight.core.links import tab_link
from mindinsight.core.text import listed
from mindinsight.explainer.logs.results import NOTHING, LogOverview
from mindinsight.formats.explanation_log import RANDOM
from mindinsight.model.explanation import MethodScore

_ERRORS = 2
"""A score is above chance by this many standard errors of the difference."""
_LEAST_MAPS, _LEAST_INDEPENDENCE = 8, 0.5
_LEAST_MISTAKES, _LEAST_SHARE, _MOST_PAIRS = 3, 0.2, 3


def findings(overview: LogOverview, run: str, log: str) -> Iterator[Finding]:
    link = partial(tab_link, "explain", run=run, log=log)
    chance = {one.benchmark: one for one in overview.scores if one.method == RANDOM}
    for method in overview.methods:
        scores = [
            s for s in overview.scores if s.method == method and (s.count or 0) >= _LEAST_MAPS
        ]
        tests = [s for s in scores if s.benchmark.startswith(("Faithfulness", "Localization"))]
        if tests and not any(_beats(one, chance.get(one.benchmark)) for one in tests):
            yield Finding(
                "no-better-than-random",
                "warning",
                f"{method} does not beat a random map in {listed([s.benchmark for s in tests])}.",
                "Read nothing into its maps of this network. Use a method that scores higher.",
                link(view="scores"),
                name=method,
                run=run,
            )
        for one in scores:
            if one.benchmark == "WeightRandomization" and (one.total or 0) < _LEAST_INDEPENDENCE:
                yield Finding(
                    "ignores-weights",
                    "warning",
                    f"{method} draws much the same maps when the weights are shuffled: their rank "
                    f"correlation is {1 - (one.total or 0):.2f}.",
                    "Its maps show the image more than what the network has learnt.",
                    link(view="scores"),
                    name=method,
                    run=run,
                )
    mistakes = [c for c in overview.confusion if NOTHING != c.true != c.predicted != NOTHING]
    for cell in sorted(mistakes, key=lambda cell: -cell.count)[:_MOST_PAIRS]:
        true, predicted = overview.labels[cell.true], overview.labels[cell.predicted]
        total = true.true_positives + true.false_negatives
        if cell.count >= max(_LEAST_MISTAKES, _LEAST_SHARE * total):
            yield Finding(
                "confused-classes",
                "info",
                f"{cell.count:,} of {total:,} samples of {true.name!r} "
                f"are taken for {predicted.name!r}.",
                "Compare the maps of both labels on these samples, and check their labels.",
                link(true=cell.true, predicted=cell.predicted),
                name=true.name,
                run=run,
            )


def _beats(score: MethodScore, chance: MethodScore | None) -> bool:
    if chance is None or chance.total is None or score.total is None:
        return True
    error = ((score.standard_error or 0) ** 2 + (chance.standard_error or 0) ** 2) ** 0.5
    return bool(score.total - chance.total > _ERRORS * error)
