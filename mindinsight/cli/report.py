"""`mindinsight report`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import repeatable
from mindinsight.cli.doctoring import choices_given, doctor_for, rule_options
from mindinsight.cli.output import warn_of_all
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import counted, size_text, terminal_text
from mindinsight.doctor.report import Contents, document, groups_of, report
from mindinsight.lineage.query import Query
from mindinsight.lineage.table import RunTable


@click.command("report")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option(
    "-o",
    "--output",
    default="report.html",
    show_default=True,
    type=options.PATH,
    metavar="FILE",
    help="Write here.",
)
@repeatable("--run", "NAME", "Only this run.")
@repeatable("--where", "FILTER", "Only runs that pass, such as 'learning_rate < 0.01'.")
@repeatable("--chart", "TAG", "Draw this scalar, instead of the usual ones.")
@repeatable("--by", "COLUMN", "Draw a band for each group of runs that agree in this column.")
@click.option("--pattern", metavar="REGEX", help="Group by what this captures of a run's name.")
@click.option("--smoothing", type=float, default=0, metavar="WEIGHT", help="From 0 to below 1.")
@click.option("--title", default="", metavar="TEXT", help="[default: DIR's name]")
@rule_options
@options.workspace
@options.cache_size
def command(output: str, **given: Any) -> None:
    """Write the findings, charts, run table and profiles of DIR into one HTML file.

    It opens with no server and no network.

    Example: mindinsight report runs -o report.html
    """
    doctor, runs = doctor_for(given), list(given["run"]) or None
    table = RunTable(doctor.store)
    if given["where"]:
        runs = [table.runs[row].name for row in Query(given["where"], runs).rows(table)]
        if not runs:
            raise NotFoundError("No run passes the filter.")
    charts = [[tag] for tag in given["chart"]]
    groups = groups_of(table, runs, given["by"], given["pattern"])
    contents = Contents(runs, charts, given["title"], given["smoothing"], groups=groups)
    made = report(doctor, choices_given(doctor, given), contents)
    with click.open_file(output, "wb") as file:
        size = file.write(document(made).encode())
    warn_of_all(made.diagnostics)
    what = f"{counted(len(made.accounts), 'run')} and {counted(len(made.charts), 'chart')}"
    if output != "-":
        click.echo(f"Wrote {what} to {terminal_text(output)} ({size_text(size)}).", err=True)
