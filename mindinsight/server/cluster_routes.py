"""Routes about a job of many ranks. Its merged timeline is among the timeline's."""

from dataclasses import dataclass
from typing import Any, Optional

import numpy as np
from marshmallow import fields, validate

from mindinsight.cluster import advice, communication, overview, pipeline, results
from mindinsight.cluster.job import Job, Span
from mindinsight.cluster.library import Clusters
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.findings import Finding
from mindinsight.server.imports import ByName, ImportStatus, OpenRequest, import_status
from mindinsight.server.profile_routes import StepsQuery
from mindinsight.server.result_schemas import field_of, schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing, complete
from mindinsight.server.timeline_routes import StepQuery


class HeatQuery(StepsQuery):
    figure = fields.String(load_default="step", validate=validate.OneOf(overview.FIGURES))


class JourneysQuery(StepQuery):
    complete = complete()


@dataclass
class JobFacts:
    """`profiles` has the name of each rank's. `figures` are those that have a heat map."""

    ranks: list[int]
    profiles: list[str]
    missing: list[int]
    steps: list[int]
    figures: list[str]
    views: list[str]


class OpenedJob(ImportStatus):
    facts = field_of(Optional[JobFacts])


@dataclass
class JobSummary:
    step_ns: int
    findings: list[Finding]
    stragglers: list[results.Straggler]


@dataclass
class HeatMap:
    """A row for each rank."""

    figure: str
    steps: list[int]
    values: list[list[Optional[float]]]


@dataclass
class JobClocks:
    clocks: list[results.Clock]


@dataclass
class JobCommunication:
    collectives: list[results.Collective]
    groups: list[results.RankGroup]
    links: list[results.Link]


@dataclass
class JobStages:
    stages: list[results.PipelineStage]


@dataclass
class JobJourneys:
    journeys: list[results.Journey]


def _span(clusters: Clusters, name: str, first: Optional[int], last: Optional[int]) -> Span:
    return clusters.open(name).span(first, last)


def _facts(job: Job) -> JobFacts:
    figures = [
        one for one in overview.FIGURES if np.nan_to_num(overview.heat_map(job.whole, one)).any()
    ]
    views = ["overview"] + ["timeline"] * any(one.has_timeline for one in job.summaries)
    if len(job.calls) or pipeline.stages(job.whole):
        views += ["communication", "execution", "clocks"]
    ranks, steps = job.ranks.tolist(), job.numbers.tolist()
    return JobFacts(ranks, job.profiles, job.missing, steps, figures, views)


def open_job(clusters: Clusters, name: str, again: bool) -> dict[str, Any]:
    """Start summarising a job's ranks if need be, and say how far that is. Other routes wait."""
    return import_status(clusters, name, again, _facts)


def cancel_job(clusters: Clusters, name: str) -> dict[str, Any]:
    """Stop summarising a job's ranks."""
    clusters.cancel(name)
    return {}


def job_summary(clusters: Clusters, **chosen: Any) -> JobSummary:
    """The findings, and the stragglers with the chains of waiting that lead to them."""
    inquiry = Inquiry(_span(clusters, **chosen))
    return JobSummary(inquiry.span.step_ns, advice.findings(inquiry), inquiry.stragglers())


def heat_map(clusters: Clusters, figure: str, **chosen: Any) -> HeatMap:
    """One figure for each rank and step."""
    span = _span(clusters, **chosen)
    values = overview.heat_map(span, figure)
    return HeatMap(figure, span.numbers.tolist(), np.where(np.isnan(values), None, values).tolist())  # type: ignore[call-overload]


def clocks(clusters: Clusters, name: str) -> JobClocks:
    """Each rank's clock against the first's."""
    return JobClocks(overview.clocks(clusters.open(name)))


def exchanges(clusters: Clusters, **chosen: Any) -> JobCommunication:
    """Collectives, groups and links."""
    span = _span(clusters, **chosen)
    return JobCommunication(
        communication.collectives(span), communication.groups(span), communication.links(span)
    )


def stages(clusters: Clusters, **chosen: Any) -> JobStages:
    """The stages of a pipeline."""
    return JobStages(pipeline.stages(_span(clusters, **chosen)))


def journeys(clusters: Clusters, name: str, step: int, complete: bool) -> JobJourneys:
    """Each rank's collectives in one step, for a Marey chart."""
    return JobJourneys(pipeline.journeys(clusters.open(name), step, complete))


ROUTES = (
    Route("POST", "/api/job/open", open_job, OpenRequest, OpenedJob),
    Route("POST", "/api/job/cancel", cancel_job, ByName, Nothing),
    Route("GET", "/api/job/summary", job_summary, StepsQuery, schema_of(JobSummary)),
    Route("GET", "/api/job/heat-map", heat_map, HeatQuery, schema_of(HeatMap)),
    Route("GET", "/api/job/clocks", clocks, ByName, schema_of(JobClocks)),
    Route("GET", "/api/job/communication", exchanges, StepsQuery, schema_of(JobCommunication)),
    Route("GET", "/api/job/stages", stages, StepsQuery, schema_of(JobStages)),
    Route("GET", "/api/job/journeys", journeys, JourneysQuery, schema_of(JobJourneys)),
)
