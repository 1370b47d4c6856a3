"""`mindinsight landscape`"""

from __future__ import annotations

import click

from mindinsight.cli import options
from mindinsight.cli.loading import load
from mindinsight.cli.output import figure, print_json, print_table, warn_of_all
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import path_text
from mindinsight.landscape.reading import landscapes_of
from mindinsight.landscape.results import Terrain, terrain
from mindinsight.store.store import unloaded_store

_HEADER = ["run", "landscape", "directions", "grid", "final loss", "least", "greatest", "explained"]


@click.command("landscape")
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.workspace
@options.as_json
def command(folder: str, workspace: str, as_json: bool) -> None:
    """List the loss landscapes of the runs. With --json, give all their points.

    Example: mindinsight landscape runs
    """
    load(store := unloaded_store(folder, workspace))
    diagnostics, runs = store.all_diagnostics(), {}
    for run in store.sorted_runs():
        found, problems = landscapes_of(run)
        diagnostics += problems
        if found:
            runs[run.name] = [terrain(*pair) for pair in found.items()]
    if not runs or not as_json:
        warn_of_all(diagnostics)
    if not runs:
        raise NotFoundError(
            f"No run in {path_text(store.base_dir)} has a loss landscape. "
            "SummaryLandscape and loss_landscape write them."
        )
    if as_json:
        described = [{"name": name, "landscapes": own} for name, own in runs.items()]
        print_json({"runs": described, "diagnostics": diagnostics})
    else:
        print_table(_HEADER, [[name, *_row(one)] for name, own in runs.items() for one in own], 3)


def _row(one: Terrain) -> list[str]:
    return [
        f"{one.unit}s {one.name}" if one.path else one.name,
        one.decomposition,
        f"{len(one.x)}×{len(one.y)}",
        *map(figure, (one.final_loss, one.least_loss, one.greatest_loss)),
        figure(sum(one.explained) if one.explained else None, ".1%"),
    ]
