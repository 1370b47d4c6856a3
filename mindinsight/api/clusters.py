"""A job of many ranks, from Python."""

from __future__ import annotations

import os

from mindinsight.cluster import advice, communication, library, overview, pipeline, results
from mindinsight.cluster.job import Span
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.findings import Finding
from mindinsight.core.text import counted
from mindinsight.model.series import Array


class Job:
    """The ranks of one job on one clock, or some of its steps. Times are nanoseconds."""

    def __init__(self, span: Span) -> None:
        self._span, self._inquiry = span, Inquiry(span)
        self.name: str = span.job.name
        self.ranks: list[int] = span.job.ranks.tolist()
        self.missing: list[int] = span.job.missing
        self.steps: list[int] = span.numbers.tolist()
        self.step_ns: int = span.step_ns
        self.diagnostics: list[Diagnostic] = span.job.diagnostics

    def __repr__(self) -> str:
        return f"<Job {self.name!r} of {counted(len(self.ranks), 'rank')}>"

    def between(self, first: int | None = None, last: int | None = None) -> Job:
        """The steps from one number to another, both included."""
        return Job(self._span.job.span(first, last))

    def findings(self) -> list[Finding]:
        return advice.findings(self._inquiry)

    def stragglers(self) -> list[results.Straggler]:
        return self._inquiry.stragglers()

    def heat_map(self, figure: str = "step") -> Array:
        """A row for each rank, and a column for each step. NaN is what was not recorded."""
        return overview.heat_map(self._span, figure)

    def rank_means(self) -> list[results.RankMeans]:
        return overview.rank_means(self._span)

    def clocks(self) -> list[results.Clock]:
        return overview.clocks(self._span.job)

    def collectives(self) -> list[results.Collective]:
        return communication.collectives(self._span)

    def groups(self) -> list[results.RankGroup]:
        return communication.groups(self._span)

    def links(self) -> list[results.Link]:
        return communication.links(self._span)

    def stages(self) -> list[results.PipelineStage]:
        return pipeline.stages(self._span)

    def journeys(self, step: int) -> list[results.Journey]:
        """What a Marey chart draws: each rank's collectives in one step."""
        return pipeline.journeys(self._span.job, step)


def open_job(
    path: str | os.PathLike[str],
    name: str | None = None,
    workspace: str | os.PathLike[str] | None = None,
    *,
    scheduler: str | None = None,
) -> Job:
    """The one job below a folder. Where there are several, `name` chooses.

    >>> open_job("runs/a").stragglers()[0].rank
    3
    """
    if len(found := library.find(path, workspace, name)) > 1:
        names = ", ".join(repr(one.name) for one in found[:10])
        raise InvalidValueError(f"{path} holds these jobs: {names}. Give the name of one.")
    return Job(library.load(found[0], workspace, scheduler).whole)
