"""`mindinsight runs`"""

from __future__ import annotations

from typing import Any

import click
import msgspec

from mindinsight.cli import options
from mindinsight.cli.loading import load, report_problems
from mindinsight.core.text import counted, json_safe, terminal_text
from mindinsight.lineage.hyperparameters import hyperparameters
from mindinsight.model.series import Kind, SeriesStats
from mindinsight.store.run import Run
from mindinsight.store.store import unloaded_store
from mindinsight.summary.overview import VIEWABLE, scalar_stats, without_view


@click.command("runs")
@click.argument("folder", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@options.workspace
@options.cache_size
def command(folder: str, as_json: bool, workspace: str | None, cache_size: int) -> None:
    """List the runs below DIR, with figures for each scalar.

    Example: mindinsight runs runs --json
    """
    store = unloaded_store(folder, workspace, cache_size)
    load(store)
    if as_json:
        runs = [_described(run) for run in store.sorted_runs()]
        click.echo(msgspec.json.encode({"runs": runs, "diagnostics": store.all_diagnostics()}))
    else:
        for run in store.sorted_runs():
            _print(run)
    report_problems(store, is_printed=as_json)


def _described(run: Run) -> dict[str, Any]:
    return {
        "name": run.name,
        "scalars": {tag: json_safe(vars(stats)) for tag, stats in scalar_stats(run).items()},
        "hyperparameters": json_safe(hyperparameters(run)),
        "tags": {kind.value: run.tags(kind) for kind in VIEWABLE},
        "without_view": without_view(run),
        "mindspore_versions": run.snapshot.mindspore_versions,
    }


def _print(run: Run) -> None:
    from rich.cells import cell_len

    if not run.snapshot.tags and run.snapshot.diagnostics:
        return  # Its diagnostics say all there is to say.
    versions = ", ".join(run.snapshot.mindspore_versions)
    click.secho(
        terminal_text(run.name + (f"  (MindSpore {versions})" if versions else "")), bold=True
    )
    if settings := hyperparameters(run):
        click.echo(terminal_text("  " + "  ".join(f"{k}={v}" for k, v in settings.items())))
    if rows := [_row(tag, stats) for tag, stats in scalar_stats(run).items()]:
        # A table from rich would cut names to the terminal's width, and takes long for many tags.
        width = max(cell_len(row[0]) for row in rows)
        for tag, *figures, notes in [["", "points", "last", "min", "max", ""], *rows]:
            name = tag + " " * (width - cell_len(tag))
            click.echo(f"  {name}{''.join(f'{f:>13}' for f in figures)}  {notes}".rstrip())
    others = [(kind, len(run.tags(kind))) for kind in VIEWABLE if kind is not Kind.SCALAR]
    if listed := [counted(count, f"{kind.value} tag") for kind, count in others if count]:
        click.echo(f"  also {', '.join(listed)}")
    click.echo()


def _row(tag: str, stats: SeriesStats) -> list[str]:
    figures = [
        "–" if value is None else f"{value:.6g}" for value in (stats.last, stats.min, stats.max)
    ]
    notes = {"non-finite": stats.non_finite, "superseded": stats.superseded}
    said = ", ".join(f"{count:,} {name}" for name, count in notes.items() if count)
    return [terminal_text(tag), f"{stats.count:,}", *figures, said]
