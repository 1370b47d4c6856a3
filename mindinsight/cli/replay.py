"""`mindinsight replay`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click

from mindinsight.accuracy.operators.report import OperatorReport, open_operator_report
from mindinsight.accuracy.operators.trying import replay
from mindinsight.cli import options
from mindinsight.cli.gating import fail_on_gaps
from mindinsight.cli.operator_checks import described, finish, report_of, shared_options, tally
from mindinsight.cli.output import print_json, warn_of_all
from mindinsight.cli.results_text import print_rows
from mindinsight.core.text import counted
from mindinsight.formats.msprobe_checks import write_comparison
from mindinsight.model.replay import DeviceCheck

_COLUMNS = "name tensor source dtype standard status failed step rank"


@click.command("replay")
@click.argument("path", type=options.PATH, metavar="DUMP|RESULTS")
@click.option("--against", metavar="RESULTS", help="Compare with a trusted device's results.")
@click.option(
    "--scripts", type=options.PATH, metavar="DIR", help="Write scripts that repeat the worst calls."
)
@click.option("--csv", type=options.PATH, metavar="DIR", help="Write msprobe's CSV files too.")
@shared_options
def command(path: str, against: str | None, scripts: str | None, **given: Any) -> None:
    """Call a dump's operators again, and check them against float64 on the CPU.

    RESULTS is the file that an earlier replay wrote, or msprobe's accuracy_checking_details.

    Example: mindinsight replay dumps/a --device cuda --scripts failing
    """
    golden = open_operator_report(against) if against else None
    if os.path.basename(path) == "dump.json":
        path = os.path.dirname(path) or "."
    if not os.path.isfile(path):
        report = report_of(replay, path, given, scripts=scripts)
    elif scripts or any(given[name] for name in ("steps", "ranks", "only", "skip", "output")):
        raise click.UsageError("Choosing calls, --output and --scripts need a dump, not results.")
    else:
        report = open_operator_report(path)
    if given["csv"]:
        report.write_csv(given["csv"])
    if golden:
        _compare(report, golden, given)
    else:
        finish(report, given["as_json"], given["top"])


def _compare(report: OperatorReport, golden: OperatorReport, given: dict[str, Any]) -> None:
    found, diagnostics = report.against(golden), [*report.diagnostics, *golden.diagnostics]
    if given["csv"]:
        write_comparison(Path(given["csv"]), found.checks)
    if given["as_json"]:
        devices = {**vars(found), "counts": found.counts}
        print_json({**described(report), "devices": devices, "diagnostics": diagnostics})
    else:
        click.secho(f"{counted(len(found.checks), 'tensor')}: {tally(found.counts)}", bold=True)
        if found.only_target or found.only_golden:
            click.echo(
                f"  Without a match: {found.only_target:,}, and {found.only_golden:,} trusted"
            )
        print_rows("calls", list(map(_row, found.checks)), given["top"], _COLUMNS)
        warn_of_all(diagnostics)
    if found.counts["error"]:
        raise SystemExit(1)
    gaps = [*report.gaps, *golden.gaps]
    if unmatched := found.only_target + found.only_golden:
        gaps.append(f"Only one of the two results has {counted(unmatched, 'tensor')}.")
    fail_on_gaps(gaps)


def _row(check: DeviceCheck) -> dict[str, Any]:
    failed = (one for one in check.criteria if one.status == check.status != "pass")
    return {
        **vars(check),
        "tensor": f"{'output' if check.direction == 'forward' else 'gradient'} {check.slot}",
        "failed": ", ".join(f"{one.name} {one.value:.3g}" for one in failed),
    }
