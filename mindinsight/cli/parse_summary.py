"""`mindinsight parse_summary`"""

from __future__ import annotations

from datetime import datetime

import click

from mindinsight.cli import options
from mindinsight.cli.loading import load, nothing_found
from mindinsight.cli.output import warn
from mindinsight.core.errors import MindInsightError
from mindinsight.core.files import absolute
from mindinsight.core.text import counted, path_text
from mindinsight.store.store import unloaded_store
from mindinsight.summary.unpacking import unpack


@click.command("parse_summary")
@click.option(
    "--summary-dir",
    default=".",
    show_default=True,
    type=options.PATH,
    metavar="DIR",
    help="The run's folder.",
)
@click.option(
    "--output",
    default=".",
    show_default=True,
    type=options.PATH,
    metavar="DIR",
    help="Where to create output_<time>/.",
)
@options.workspace
@options.cache_size
def command(summary_dir: str, output: str, workspace: str | None, cache_size: int) -> None:
    """Unpack a run into scalar.csv and PNG files.

    Runs in folders below it get folders of their own. As in MindInsight 2.3, missing input is
    only a warning.

    Example: mindinsight parse_summary --summary-dir runs/a --output unpacked
    """
    try:
        store = unloaded_store(summary_dir, workspace, cache_size)
    except MindInsightError as error:
        warn(error)
        return
    load(store)
    for problem in store.all_diagnostics() + ([] if store.runs else [nothing_found(store)]):
        warn(problem)
    folder = absolute(output) / f"output_{datetime.now():%Y%m%d_%H%M%S_%f}"
    if totals := [
        unpack(run, folder / run.name) for run in store.sorted_runs() if run.snapshot.tags
    ]:
        points, pictures = map(sum, zip(*totals))
        written = f"{counted(points, 'point')} and {counted(pictures, 'image')}"
        click.echo(f"Wrote {written} to {path_text(folder)}")
