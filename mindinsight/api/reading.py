"""Reading runs from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from types import MappingProxyType
from typing import Any

from mindinsight.api.comparing import Names, Table, names_of
from mindinsight.api.graphs import Graph
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.explainer.logs.explanations import Explanations
from mindinsight.explainer.logs.library import Logs
from mindinsight.graph.sources import opened, run_sources
from mindinsight.landscape.reading import landscapes_of
from mindinsight.lineage.hyperparameters import hyperparameters, latest
from mindinsight.lineage.pipeline import Stage, pipeline
from mindinsight.lineage.query import Query, shown_columns
from mindinsight.lineage.studies import Study, studies
from mindinsight.lineage.table import Judging, RunTable
from mindinsight.model.annotation import Annotation
from mindinsight.model.landscape import Landscape
from mindinsight.store import run as stored
from mindinsight.store.notebook import Notebook, changed
from mindinsight.store.store import Store, unloaded_store
from mindinsight.summary.readers import Readers


class Run(Readers):
    """The series of one folder."""

    def __init__(self, run: stored.Run, notebook: Notebook) -> None:
        super().__init__(run)
        self._notebook = notebook

    def __repr__(self) -> str:
        return f"<Run {self.name!r}>"

    @property
    def path(self) -> Path:
        return self._run.path

    @property
    def hyperparameters(self) -> dict[str, Any]:
        return deepcopy(dict(hyperparameters(self._run)))

    @property
    def origin(self) -> dict[str, Any]:
        """The command line, seed, packages, host and git commit, if our recorder noted them."""
        return deepcopy(latest(self._run, "origin"))

    @property
    def pipeline(self) -> Stage | None:
        """The last stage of the training's dataset."""
        return pipeline(self._run)

    @property
    def graphs(self) -> list[str]:
        """The names of its recorded graphs and its model files."""
        return list(run_sources(self._run))

    def graph(self, name: str | None = None, function: str | None = None) -> Graph:
        """By default the first of `graphs`."""
        return Graph(opened(run_sources(self._run), name, function))

    @property
    def landscapes(self) -> dict[str, Landscape]:
        """By interval, such as `1-5`. The one around the last weights is `final`."""
        return dict(landscapes_of(self._run)[0])

    def explanations(self, log: str | None = None) -> Explanations:
        """The log of explanations with this file name, by default the newest."""
        return Logs().open(self._run, log)

    @property
    def annotation(self) -> Annotation:
        return self._notebook.annotations([self._run]).get(self.name, Annotation())

    def annotate(
        self,
        *,
        label: str | None = None,
        color: str | None = None,
        note: str | None = None,
        archived: bool | None = None,
        add_tags: Names = (),
        remove_tags: Names = (),
    ) -> None:
        """Change what is given. It is kept in the workspace, and empty text removes it."""
        fields: dict[str, Any] = {
            "label": label,
            "color": color,
            "note": note,
            "archived": archived,
        }
        tags = names_of(add_tags), names_of(remove_tags)
        self._notebook.annotate([self._run], lambda old: changed(old, *tags, **fields))

    @property
    def mindspore_versions(self) -> list[str]:
        """The releases of MindSpore that the run's files name as their writers."""
        return self._run.snapshot.mindspore_versions

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._run.snapshot.diagnostics)


class Experiment:
    """The runs below a base folder, as they were when it was opened or last reloaded."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._load()

    def __repr__(self) -> str:
        return f"<Experiment {str(self._store.base_dir)!r}, runs: {len(self._runs)}>"

    @property
    def runs(self) -> Mapping[str, Run]:
        """The runs by name."""
        return MappingProxyType(self._runs)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Everything that was skipped, in any run or folder."""
        return self._store.all_diagnostics()

    @property
    def studies(self) -> list[Study]:
        """What `mindoptimizer` has tried, the latest study first."""
        return studies(self._store.runs.values())

    def table(
        self,
        where: Names = (),
        sort: Names = (),
        columns: Names = (),
        *,
        runs: Sequence[str] | None = None,
        differing: bool = False,
        archived: bool = False,
        objective: str | None = None,
        minimize: Names = (),
        maximize: Names = (),
    ) -> Table:
        """The run table, as `mindinsight runs` prints it for options of the same names.

        >>> table('learning_rate < 0.01 and optimizer == "Adam"', sort="-best:eval/accuracy")
        """
        names = None if runs is None else [self._store.run(name).name for name in names_of(runs)]
        table = RunTable(self._store, Judging(objective, names_of(minimize), names_of(maximize)))
        rows = Query(names_of(where), names, archived, names_of(sort)).rows(table)
        return Table(table, rows, shown_columns(table, rows, names_of(columns), differing))

    def reload(self) -> None:
        """Read what was written since."""
        self._store.search()
        self._load()

    def _load(self) -> None:
        self._store.load()
        self._runs = {run.name: Run(run, self._store.notebook) for run in self._store.sorted_runs()}


def open(  # noqa: A001 - used as `mindinsight.open`
    folder: str | os.PathLike[str],
    workspace: str | os.PathLike[str] | None = None,
    *,
    scheduler: str | None = None,
) -> Experiment:
    """Index every run below a folder, with a Dask `scheduler`'s workers if one is given.

    The index is cached in the workspace.

    >>> loss = open("runs").runs["a"].scalars("loss/auto")
    """
    return Experiment(unloaded_store(folder, workspace, scheduler=scheduler))
