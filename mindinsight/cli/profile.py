"""`mindinsight profile`"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from mindinsight.cli import options, profile_text
from mindinsight.cli.cluster import load_jobs
from mindinsight.cli.output import print_json, warn
from mindinsight.cli.results_text import print_findings
from mindinsight.cluster import advice
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.findings import Finding
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import step_range, terminal_text
from mindinsight.profiler import library, nsys, operators, overview, perfetto, tables
from mindinsight.profiler.advice import findings
from mindinsight.profiler.critical_path import critical_path
from mindinsight.profiler.difference import difference
from mindinsight.profiler.dlprof import files as dlprof
from mindinsight.profiler.inputs import input_pipeline
from mindinsight.profiler.memory import devices, memory
from mindinsight.profiler.modules import modules
from mindinsight.profiler.profile import Excerpt, Imported
from mindinsight.store.job_finder import jobs_of
from mindinsight.store.profile_finder import FoundProfile

_SHOWN = (*tables.TABLES, "modules", "memory", "input", "critical-path")
_GROUPINGS = tuple({**operators.OPERATOR_GROUPINGS, **operators.KERNEL_GROUPINGS})

_analysis_options = options.together(
    click.option("--rank", type=click.IntRange(0), metavar="N", help="Only this rank."),
    click.option("--steps", metavar="FIRST:LAST", help="Only these steps."),
    click.option("--show", type=click.Choice(_SHOWN), multiple=True, help="Print this table."),
    click.option(
        "--by", type=click.Choice(_GROUPINGS), default="name", help="Group operators or kernels."
    ),
    click.option(
        "--top",
        type=click.IntRange(0),
        metavar="N",
        help="Rows of each table. 0 is all.  [default: 10, and 40 with --show]",
    ),
    click.option(
        "--baseline", type=options.PATH, metavar="PATH", help="Say what changed since this profile."
    ),
    click.option(
        "--export",
        type=options.PATH,
        metavar="FILE",
        help="Write the timeline as a trace for Perfetto.",
    ),
    click.option("--reports", metavar="LIST", help=f"DLProf's: all, {', '.join(dlprof.REPORTS)}."),
    click.option("--formats", metavar="LIST", default="csv", help="csv (default), json or both."),
    click.option(
        "--output_path",
        type=options.PATH,
        metavar="DIR",
        default=".",
        help="Folder for the reports.",
    ),
    click.option("--profile_name", metavar="NAME", default="dlprof", help="Starts their names."),
    click.option(
        "--key_node", "--key_op", metavar="NAME", help="Each end of it ends an iteration."
    ),
    click.option("--iter_start", type=click.IntRange(0), metavar="N", help="First one reported."),
    click.option("--iter_stop", type=click.IntRange(0), metavar="N", help="Last one reported."),
    click.option("-f", "--force", is_flag=True, help="Replace files that exist."),
    options.workspace,
    options.scheduler,
    options.as_json,
)


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.argument("program", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--nsys_base_name", metavar="NAME", default="nsys_profile", help="The recording's.")
@click.option("--nsys_opts", metavar="TEXT", default=nsys.OPTIONS, show_default=True)
@click.option("-y", "--delay", type=click.IntRange(0), default=0, help="Seconds before recording.")
@click.option("-d", "--duration", type=click.IntRange(0), default=0, help="Seconds to record.")
@_analysis_options
def run(program: tuple[str, ...], **given: Any) -> None:
    """Record a command with Nsight Systems into --output_path, and analyse that.

    It ends with the command's own status.

    Example: mindinsight profile run --reports all -- python train.py
    """
    _check(given)
    base = os.path.join(given["output_path"], given["nsys_base_name"])
    settings = (given[name] for name in ("nsys_opts", "delay", "duration", "force"))
    export, status = nsys.record(program, base, *settings)
    if status:
        warn(f"The command ended with status {status}.")
    _analyse(str(export), given)
    raise SystemExit(status)


class _Profile(click.Command):
    def make_context(self, info_name: Any, args: list[str], *rest: Any, **extra: Any) -> Any:
        """A folder that is named `run` can be given as `./run`."""
        if args[:1] == ["run"]:
            return run.make_context(f"{info_name} run", args[1:], *rest, **extra)
        return super().make_context(info_name, args, *rest, **extra)


@click.command("profile", cls=_Profile)
@click.argument("path", type=options.PATH, metavar="PATH")
@_analysis_options
def command(path: str, **given: Any) -> None:
    """Say why a step is slow, from a profile or all those below a folder.

    It reads the profiles of PyTorch, MindSpore, Ascend's tools and Nsight Systems, and any Chrome
    trace. `mindinsight profile run -- COMMAND` records one with Nsight Systems.

    Example: mindinsight profile runs/a --steps 3:7 --show kernels
    """
    _check(given)
    _analyse(path, given)


def _check(given: dict[str, Any]) -> None:
    for name in ("key_node", "iter_start", "iter_stop"):
        if given[name] is not None and not given["reports"]:
            raise click.UsageError(f"--{name} needs --reports. Elsewhere, --steps chooses steps.")
    for table, known in tables.GROUPINGS.items():
        if table in given["show"] and given["by"] not in known:
            raise click.UsageError(f"The {table} can be grouped by: {', '.join(known)}.")
    dlprof.chosen(given["reports"] or (), given["formats"])
    given["range"] = () if given["steps"] is None else step_range(given["steps"], "--steps")


def _load(
    found: list[FoundProfile], given: dict[str, Any]
) -> tuple[list[Imported], list[Diagnostic]]:
    with progress_bar("Importing", sum(one.size for one in found)) as report:
        profiles, failures = library.load_all(found, given["workspace"], report)
    return profiles, failures


def _analyse(path: str, given: dict[str, Any]) -> None:
    found = library.find(path, given["workspace"])
    if given["rank"] is not None:  # Only those that may be of this rank are imported.
        found = [one for one in found if one.source.known_rank in (None, given["rank"])] or found
    profiles, diagnostics = _load(found, given)
    profiles = library.of_rank(profiles, given["rank"])
    excerpts = library.excerpts(profiles, *given["range"])
    baselines: list[Imported] = []
    if given["baseline"]:
        baselines, failures = _load(library.find(given["baseline"], given["workspace"]), given)
        diagnostics += failures
    ranks = [_rank(excerpt, baselines, given) for excerpt in excerpts]
    diagnostics += [one for profile in profiles + baselines for one in profile.diagnostics]
    written = _write(excerpts, given)
    jobs = _job_findings(found, given, diagnostics)
    if given["as_json"]:
        own = [finding for rank in ranks for finding in rank.pop("findings")]
        every = [finding for shared in jobs.values() for finding in shared] + own
        print_json(
            {"ranks": ranks, "findings": every, "diagnostics": diagnostics, "files": written}
        )
        return
    for name, shared in jobs.items():  # First, since a rank's own findings may only be its waiting.
        title = f"All ranks of {name}  (more with: mindinsight cluster)"
        click.secho(terminal_text(title), bold=True)
        print_findings(shared)
        click.echo()
    for number, rank in enumerate(ranks):
        click.echo("\n" * bool(number), nl=False)
        profile_text.print_rank(rank, given["show"], given["top"])
    for file in written:
        click.echo(terminal_text(f"Wrote {file}"))
    for diagnostic in diagnostics:
        warn(diagnostic.message if diagnostic.message.startswith(diagnostic.file) else diagnostic)


def _job_findings(
    found: list[FoundProfile], given: dict[str, Any], diagnostics: list[Diagnostic]
) -> dict[str, list[Finding]]:
    """For each job among the profiles. Its own remarks are added to the diagnostics."""
    shared = {}
    jobs, _ = load_jobs(list(jobs_of(found).values()), given)  # Its ranks have said what is wrong.
    for job in jobs:
        with suppress(NotFoundError):
            shared[job.name] = advice.findings(Inquiry(job.span(*given["range"])))
            diagnostics += [remark for remark in job.diagnostics if remark.file == job.name]
    return shared


def _rank(excerpt: Excerpt, baselines: list[Imported], given: dict[str, Any]) -> dict[str, Any]:
    profile, by = excerpt.profile, given["by"]
    shown: dict[str, Any] = {
        "rank": profile.rank,
        "name": profile.name,
        "format": profile.header.format,
        "platform": profile.header.platform.value,
        "matrix_unit": profile.matrix_unit,
        "overview": overview.overview(excerpt),
        "steps": overview.steps(excerpt),
        "findings": findings(excerpt),
    }
    for name, known in tables.GROUPINGS.items():
        shown[name] = tables.TABLES[name](excerpt, by if by in known else "name")
    for name in given["show"]:
        shown.setdefault(name.replace("-", "_"), _table(excerpt, name))
    if baselines:
        # A job's ranks are compared each with its own, and anything with a lone baseline.
        old = library.only(baselines, profile.rank if baselines[1:] else None, given["baseline"])
        shown["baseline"] = (
            os.path.join(given["baseline"], old.name) if baselines[1:] else given["baseline"]
        )
        shown["difference"] = difference(old.whole, excerpt)
    return shown


def _table(excerpt: Excerpt, name: str) -> Any:
    if name == "modules":
        return modules(excerpt)
    if name == "memory":
        return [memory(excerpt, device) for device in devices(excerpt.profile)]
    if name == "input":
        return input_pipeline(excerpt)
    if name == "critical-path":
        numbers = excerpt.split_steps["number"][: len(excerpt.profile.tables["slices"])].tolist()
        return critical_path(excerpt.profile, numbers[len(numbers) // 2]) if numbers else []
    return tables.TABLES[name](excerpt, "name")


def _write(excerpts: Sequence[Excerpt], given: dict[str, Any]) -> list[str]:
    written = []
    if target := given["export"]:
        if len(excerpts) > 1:
            raise InvalidValueError("--export takes one profile. Give its own path, or --rank.")
        perfetto.export(excerpts[0], target, given["force"])
        written.append(target)
    if given["reports"]:
        names = (
            "reports",
            "formats",
            "output_path",
            "profile_name",
            "key_node",
            "iter_stop",
            "force",
        )
        settings = {"iter_start": given["iter_start"] or 0, **{name: given[name] for name in names}}
        written += map(str, dlprof.write_reports([one.profile for one in excerpts], **settings))
    return written
