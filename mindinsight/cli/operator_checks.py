"""What `mindinsight replay` and `perturb` share: their options, and how results are printed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

from mindinsight.accuracy.operators.findings import OBSTACLES
from mindinsight.accuracy.operators.report import OperatorReport
from mindinsight.accuracy.operators.trying import MOST_ELEMENTS
from mindinsight.cli import options
from mindinsight.cli.gating import fail_on_gaps
from mindinsight.cli.output import Failure, print_json, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, path_text, step_range, terminal_text

_COLUMNS = {
    "replay": "name operator dtype inputs status msprobe overflow error step rank",
    "perturb": "name operator dtype inputs status change amplification step rank",
}

shared_options = options.together(
    click.option("--device", default="cpu", help="Run PyTorch's operators here, as in cuda:0."),
    click.option("--steps", metavar="FIRST:LAST", help="Only these steps."),
    click.option("--rank", "ranks", type=click.IntRange(0), multiple=True, help="Only this rank."),
    click.option("--only", metavar="PATTERN", multiple=True, help="Only these calls or operators."),
    click.option("--skip", metavar="PATTERN", multiple=True, help="Not these calls or operators."),
    click.option(
        "--max-elements",
        type=click.IntRange(1),
        default=MOST_ELEMENTS,
        metavar="N",
        show_default=True,
        help="Leave out a call with more.",
    ),
    click.option(
        "-o",
        "--output",
        type=options.PATH,
        metavar="PATH",
        help="A folder or a .jsonl file for the results.",
    ),
    click.option("--resume", is_flag=True, help="Keep the calls that the results have already."),
    click.option("--serial", is_flag=True, help="Use one process, and not one for each core."),
    options.top(16),
    options.workspace,
    options.as_json,
)


def report_of(
    function: Callable[..., OperatorReport], path: str, given: dict[str, Any], **own: Any
) -> OperatorReport:
    first, last = step_range(given["steps"], "--steps") if given["steps"] else (None, None)
    names = "device", "only", "skip", "max_elements", "output", "resume", "workspace"
    with progress_bar("Calling", None) as progress:
        return function(
            path,
            steps=range(first or 0, 2**62 if last is None else last + 1),
            ranks=given["ranks"] or None,
            parallel=not given["serial"],
            progress=progress,
            **{name: given[name] for name in names},
            **own,
        )


def described(report: OperatorReport) -> dict[str, Any]:
    return {
        "results": path_text(report.path),
        "device": report.facts.device,
        "counts": report.counts,
        "left_out": report.obstacles,
        "gaps": report.gaps,
        "findings": report.findings,
        "calls": report.ranked,
        "scripts": list(map(path_text, report.scripts)),
        "diagnostics": report.diagnostics,
    }


def finish(report: OperatorReport, as_json: bool, top: int) -> None:
    """Print the results, and exit with their status."""
    if as_json:
        print_json(described(report))
    else:
        _print(report, top)
        warn_of_all(report.diagnostics)
    if not any(report.counts.values()):
        raise Failure("No call could be checked.", 2)
    if any(finding.severity == "error" for finding in report.findings):
        raise SystemExit(1)
    fail_on_gaps(report.gaps)


def tally(counts: dict[Any, int]) -> str:
    others = (counted(counts[status], status) for status in ("warning", "error"))
    return ", ".join([f"{counts['pass']:,} passed", *others])


def _print(report: OperatorReport, top: int) -> None:
    tried, facts = [call for call in report.ranked if call.status], report.facts
    where = f" on {facts.device}" * bool(facts.device)
    title = f"{len(tried):,} of {counted(facts.count, 'call')}{where}: {tally(report.counts)}"
    click.secho(terminal_text(title), bold=True)
    for obstacle, count in report.obstacles.items():
        own = [call for call in report.calls if call.obstacle == obstacle]
        names = list(dict.fromkeys(call.operator for call in own))
        listed = ", ".join(names[:3]) + ", …" * (len(names) > 3)
        note = f"; {own[0].note}" * bool(own[0].note)
        click.echo(terminal_text(f"  {count:,} left out, {OBSTACLES[obstacle]} ({listed}{note})"))
    if tried:
        print_findings(report.findings)
        rows = [{**asdict(call.row), "change": call.error} for call in tried]
        print_rows("calls", rows, top, _COLUMNS[facts.kind])
    click.echo(f"\nResults: {terminal_text(path_text(report.path))}")
    for script in report.scripts:
        click.echo(terminal_text(f"Script: {path_text(script)}"))
