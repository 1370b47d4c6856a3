"""`mindinsight cluster`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.output import print_json, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.cluster import advice, communication, library, overview, pipeline
from mindinsight.cluster.job import Job, Span, ranks_text, runs_text
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, duration_text, step_range, terminal_text
from mindinsight.profiler.tables import rows_of
from mindinsight.store.job_finder import FoundJob

_TABLES: dict[str, Any] = {
    "ranks": overview.rank_means,
    "clocks": lambda span: overview.clocks(span.job),
    "collectives": communication.collectives,
    "groups": communication.groups,
    "links": communication.links,
    "stages": pipeline.stages,
}
_COLUMNS = {
    "ranks": "rank step_ns own_ns compute_ns communication_ns overlap_ns wait_ns "
    "memory_bytes flops",
    "clocks": "rank offset_ns drift_ppm uncertainty_ns late_ns shared",
    "collectives": "kind group size count total_ns wait_ns transfer_ns exposed_ns "
    "bandwidth last_rank",
    "groups": "name kinds count wait_ns transfer_ns slowness",
}


@click.command("cluster")
@click.argument("path", type=options.PATH, metavar="PATH")
@click.option("--name", metavar="JOB", help="Only this job, where there are several.")
@click.option("--steps", metavar="FIRST:LAST", help="Only these steps.")
@click.option("--show", type=click.Choice(list(_TABLES)), multiple=True, help="Print this table.")
@options.top(16)
@options.workspace
@options.scheduler
@options.as_json
def command(path: str, **given: Any) -> None:
    """Name the rank that holds a job up, from the profiles of its ranks below a folder.

    Example: mindinsight cluster runs/a --show collectives
    """
    steps = () if given["steps"] is None else step_range(given["steps"], "--steps")
    loaded, diagnostics = load_jobs(library.find(path, given["workspace"], given["name"]), given)
    spans = []
    for one in loaded:
        try:
            spans.append(one.span(*steps))
        except NotFoundError as error:
            diagnostics.append(Diagnostic(one.name, None, str(error)))
    if not spans:
        raise FormatError(diagnostics[0].message)
    jobs = [_described(span, given["as_json"], given["show"]) for span in spans]
    diagnostics += [one for span in spans for one in span.job.diagnostics]
    if given["as_json"]:
        findings = [finding for job in jobs for finding in job.pop("findings")]
        print_json({"jobs": jobs, "findings": findings, "diagnostics": diagnostics})
        return
    for number, job in enumerate(jobs):
        click.echo("\n" * bool(number), nl=False)
        _print(job, given["show"], given["top"])
    warn_of_all(diagnostics)


def load_jobs(found: list[FoundJob], given: dict[str, Any]) -> tuple[list[Job], list[Diagnostic]]:
    """Those that can be read, and why the others cannot."""
    jobs, failures = [], []
    for one in found:
        try:
            with progress_bar("Summarising", one.size) as report:
                jobs.append(library.load(one, given["workspace"], given["scheduler"], report))
        except FormatError as error:
            failures.append(Diagnostic(one.name, None, str(error)))
    return jobs, failures


def _described(span: Span, is_whole: bool, show: tuple[str, ...]) -> dict[str, Any]:
    inquiry, wanted = Inquiry(span), _TABLES if is_whole else show or ("ranks", "stages")
    return {
        "name": span.job.name,
        "rank_count": len(span.job.ranks),
        "missing": span.job.missing,
        "steps": span.numbers.tolist(),
        "step_ns": span.step_ns,
        "stragglers": inquiry.stragglers(),
        "findings": advice.findings(inquiry),
        **{name: _TABLES[name](span) for name in wanted},
    }


def _print(job: dict[str, Any], show: tuple[str, ...], top: int) -> None:
    sizes = counted(job["rank_count"], "rank"), counted(len(job["steps"]), "step")
    title = "{}  ({}, {} of {} in the mean)".format(
        job["name"], *sizes, duration_text(job["step_ns"])
    )
    click.secho(terminal_text(title), bold=True)
    if job["missing"]:
        click.echo(f"Missing: {ranks_text(job['missing'])}")
    if not show:
        print_findings(job["findings"])
        for straggler in (one for one in job["stragglers"] if len(one.chain) > 1):
            click.echo(f"\nThe waiting leads to rank {straggler.rank}:")
            print_rows("rank", rows_of(straggler.chain), 0, "rank awaited wait_ns kind group")
    for name in show or [name for name in ("stages", "ranks") if job[name]]:
        rows = rows_of(job[name])
        for row in (row for row in rows if "ranks" in row):
            row["ranks"] = runs_text(row["ranks"])
        rows.sort(key=lambda row: -(row["own_ns"] or 0) if name == "ranks" else 0)
        print_rows(name, rows, top, _COLUMNS.get(name, ""))
