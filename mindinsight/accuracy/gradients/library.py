"""Finding recorded gradients, and all that can be asked of them."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from mindinsight.accuracy.gradients import anomalies
from mindinsight.accuracy.gradients.similarity import Similarity
from mindinsight.accuracy.gradients.sources import LAYOUT, RunSource, Source, TableSource
from mindinsight.accuracy.gradients.survey import ParameterRow, Survey
from mindinsight.core.diagnostics import Diagnostic, possible_causes
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.findings import Finding
from mindinsight.core.text import listed, natural_order, path_text, suggestion
from mindinsight.model.gradients import Buckets, Curve
from mindinsight.store.gradient_folders import FoundTables
from mindinsight.store.run import Run
from mindinsight.store.store import Store, unloaded_store


class Gradients:
    """What `GradientMonitor` or msprobe recorded in one folder.

    Attributes:
        name: The folder's path below the one that was opened.
        folder: Its whole path.
        format: `MindInsight` or `msprobe`.
        parameters: Their names, in the network's order.
        steps: The recorded ones, as an array.
        figures: The recorded ones, such as `grad_norm`.
    """

    def __init__(self, source: Source) -> None:
        if not (source.figures and source.shapes and len(source.steps)):
            causes = [str(one) for one in source.diagnostics[:1]] or ["There is no step yet."]
            raise FormatError(
                f"No gradients can be read in {path_text(source.folder)}. {causes[0]}"
            )
        self.name, self.format, self.steps = source.name, source.format, source.steps
        self.parameters, self.figures = list(source.shapes), source.figures
        self.folder, self._source = source.folder, source
        self._compared: tuple[Source, Similarity] | None = None

    def __repr__(self) -> str:
        return f"<Gradients {self.name!r}>"

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._source.diagnostics)

    @cached_property
    def findings(self) -> list[Finding]:
        return anomalies.findings(self._survey)

    @property
    def table(self) -> list[ParameterRow]:
        """A few figures for each parameter."""
        return [one.row for one in self._survey.parameters.values()]

    def curve(self, figure: str, parameter: str) -> Curve:
        """The arrays `step` and `value`."""
        self._check("figure", figure, self.figures)
        self._check("parameter", parameter, self._source.shapes)
        return self._source.curve(figure, parameter)

    def histogram(self, parameter: str, step: int) -> Buckets | None:
        """The gradient's `edges` and `counts`, at the nearest `step` that has them."""
        self._check("parameter", parameter, self._source.shapes)
        return self._source.buckets(parameter, step)

    def against(self, other: Gradients) -> Similarity:
        """How far the directions agree with those of another run."""
        compared = self._compared
        if compared is None or compared[0] is not other._source:
            compared = self._compared = other._source, Similarity(self._survey, other._source)
        return compared[1]

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._source)

    def _check(self, noun: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            raise NotFoundError(f"No {noun} {name!r} was recorded.{suggestion(name, known)}")


def found_in(store: Store) -> dict[str, Run | FoundTables]:
    """By name. A run is known to have gradients only once it is loaded."""
    found: dict[str, Run | FoundTables] = {
        name: run for name, run in store.runs.items() if run.has(LAYOUT)
    }
    for name, tables in store.gradient_tables.items():
        found[f"{name} (msprobe)" if name in found else name] = tables
    return {name: found[name] for name in sorted(found, key=natural_order)}


def of_run(run: Run) -> Gradients:
    return run.remembered(Gradients, lambda: Gradients(RunSource(run)))


def opened(store: Store, name: str) -> Gradients:
    """The same object for as long as its files stay the same."""
    if (found := (known := found_in(store)).get(name)) is None:
        raise NotFoundError(f"There are no gradients of {name!r}.{suggestion(name, known)}")
    if isinstance(found, Run):
        return of_run(found)
    table = store.gradient_folders.table(found)
    if name not in table.memo:
        table.memo[name] = Gradients(TableSource(name, table))
    gradients: Gradients = table.memo[name]
    return gradients


def names_in(store: Store) -> list[str]:
    """There is at least one."""
    if not (names := list(found_in(store))):
        raise NotFoundError(
            f"There are no gradients in {path_text(store.base_dir)}. It looked for runs that "
            "GradientMonitor wrote into, and for msprobe's grad_summary_*.csv, grad_reduced_*.csv, "
            f"grad_unreduced_*.csv and weight_grad_step*.csv.{possible_causes(store.diagnostics)}"
        )
    return names


def open_gradients(
    folder: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None
) -> Gradients:
    """The one run's gradients in or below a folder.

    >>> open_gradients("runs/a").against(open_gradients("runs/b")).overall
    """
    store = unloaded_store(folder, workspace)
    store.load()
    if len(names := names_in(store)) > 1:
        raise InvalidValueError(
            f"{path_text(folder)} holds the gradients of {listed(names)}. Give the folder of one."
        )
    return opened(store, names[0])
