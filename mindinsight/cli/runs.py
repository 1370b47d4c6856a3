"""`mindinsight runs`"""

from __future__ import annotations

import sys
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import Chosen, chosen, repeatable, run_options
from mindinsight.cli.directions import direction_text
from mindinsight.cli.loading import load, report_problems
from mindinsight.cli.output import figure, print_json, print_table
from mindinsight.core.csv_files import write_csv
from mindinsight.core.text import counted, terminal_text
from mindinsight.graph.sources import run_sources
from mindinsight.lineage.cells import MISSING, cell_text
from mindinsight.lineage.export import table_csv
from mindinsight.lineage.hyperparameters import hyperparameters, latest
from mindinsight.lineage.pipeline import pipeline
from mindinsight.lineage.query import shown_columns
from mindinsight.model.annotation import Annotation
from mindinsight.model.series import VIEWABLE, Kind, SeriesStats
from mindinsight.store.run import Run
from mindinsight.store.store import unloaded_store
from mindinsight.summary.overview import scalar_stats, without_view

_TABLE_OPTIONS = (
    "table",
    "where",
    "sort",
    "column",
    "differing",
    "objective",
    "csv",
    "side_by_side",
)


@click.command("runs")
@run_options
@click.option("--table", is_flag=True, help="Print the run table. Most other options imply it.")
@repeatable("--sort", "COLUMN", "Order by this. -COLUMN puts the greatest first.")
@repeatable("--column", "COLUMN", "Show this column. * stands for any text.")
@click.option("--differing", is_flag=True, help="Only columns in which the runs differ.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Only the first N runs.")
@click.option("--side-by-side", is_flag=True, help="A column for each run, differences first.")
@click.option("--csv", is_flag=True, help="Print the table as CSV.")
@options.as_json
def command(**given: Any) -> None:
    """List the runs below DIR with figures for each scalar, or compare them in a table.

    Example: mindinsight runs runs --where 'optimizer == "Adam"' --sort -best:eval/accuracy
    """
    if given["as_json"] + given["csv"] + given["side_by_side"] > 1:
        raise click.UsageError("Choose one of --json, --csv and --side-by-side.")
    store = unloaded_store(
        given["folder"], given["workspace"], given["cache_size"], given["scheduler"]
    )
    load(store)
    is_table = any(given[name] for name in _TABLE_OPTIONS)
    if is_table:  # Before a filter can complain that an empty folder lacks its columns.
        report_problems(store, is_printed=given["as_json"])
    table, rows = chosen(store, {**given, "archived": given["archived"] or not is_table})
    rows = rows[: given["limit"]]
    names = given["column"] or (["*"] if given["side_by_side"] else [])
    columns = shown_columns(table, rows, names, given["differing"]) if is_table else []

    if given["as_json"]:
        runs = [_described(table.runs[row], table.annotations[row]) for row in rows]
        for run, values in zip(runs, table.records(rows, columns)):
            run.update({"values": values} if is_table else {})
        extra = {"columns": columns} if is_table else {}
        print_json({**extra, "runs": runs, "diagnostics": store.all_diagnostics()})
    elif given["csv"]:
        write_csv(sys.stdout.buffer, lambda: table_csv(table, rows, columns))
        sys.stdout.flush()
    elif is_table:
        _print_table(Chosen(table, rows), columns, given["side_by_side"])
    else:
        for row in rows:
            _print(table.runs[row])
    if not is_table:
        report_problems(store, is_printed=given["as_json"])


def _described(run: Run, annotation: Annotation) -> dict[str, Any]:
    return {
        "name": run.name,
        "scalars": scalar_stats(run),
        "hyperparameters": hyperparameters(run),
        "origin": latest(run, "origin"),
        "pipeline": pipeline(run),
        "annotation": annotation,
        "tags": {kind.value: run.tags(kind) for kind in VIEWABLE},
        "graphs": list(run_sources(run)),
        "without_view": without_view(run),
        "mindspore_versions": run.snapshot.mindspore_versions,
    }


def _print_table(choice: Chosen, columns: list[str], is_side_by_side: bool) -> None:
    table, rows = choice
    cells = {c: list(map(table.reader(c), rows)) for c in ("run:name", *columns)}
    names = cells.pop("run:name")
    # A column that none of these runs has would only be dashes.
    texts = {
        column: ["–" if value is MISSING else cell_text(value, 6) for value in values]
        for column, values in cells.items()
        if any(value is not MISSING for value in values)
    }
    if is_side_by_side:
        marks = {column: "≠ " if table.differs(column, rows) else "  " for column in texts}
        ordered = sorted(texts, key=lambda column: marks[column].isspace())
        print_table(["", *names], [[marks[c] + c, *texts[c]] for c in ordered], left=1 + len(names))
    else:
        print_table(["run", *texts], list(zip(names, *texts.values())))
    click.echo(f"{len(rows):,} of {counted(len(table.runs), 'run')}", err=True)
    for column in texts:
        if column.startswith("best:"):
            click.echo(direction_text(column, table.direction(column)), err=True)


def _print(run: Run) -> None:
    from rich.cells import cell_len

    settings = hyperparameters(run)
    if not run.snapshot.tags and not settings and run.snapshot.diagnostics:
        return  # Its diagnostics say all there is to say.
    versions = ", ".join(run.snapshot.mindspore_versions)
    click.secho(
        terminal_text(run.name + (f"  (MindSpore {versions})" if versions else "")), bold=True
    )
    if settings:
        click.echo(terminal_text("  " + "  ".join(f"{k}={v}" for k, v in settings.items())))
    if rows := [_row(tag, stats) for tag, stats in scalar_stats(run).items()]:
        # A table from rich would cut names to the terminal's width, and takes long for many tags.
        width = max(cell_len(row[0]) for row in rows)
        for tag, *figures, notes in [["", "points", "last", "min", "max", ""], *rows]:
            name = tag + " " * (width - cell_len(tag))
            click.echo(f"  {name}{''.join(f'{f:>13}' for f in figures)}  {notes}".rstrip())
    others = [(kind, len(run.tags(kind))) for kind in VIEWABLE if kind is not Kind.SCALAR]
    listed = [counted(count, f"{kind.value} tag") for kind, count in others if count]
    if listed := listed + [counted(len(run_sources(run)), "graph")] * run.has_graph:
        click.echo(f"  also {', '.join(listed)}")
    click.echo()


def _row(tag: str, stats: SeriesStats) -> list[str]:
    figures = [figure(value, ".6g") for value in (stats.last, stats.min, stats.max)]
    counts = {
        "non-finite": stats.non_finite,
        "replaced after resume": stats.replaced,
        "written twice": stats.duplicates,
    }
    notes = [f"{count:,} {name}" for name, count in counts.items() if count]
    if stats.in_write_order:
        notes.append("in write order")
    return [terminal_text(tag), f"{stats.count:,}", *figures, ", ".join(notes)]
