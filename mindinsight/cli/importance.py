"""`mindinsight importance`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import chosen, loaded_store, run_options
from mindinsight.cli.directions import direction_text
from mindinsight.cli.output import figure, print_json, print_table
from mindinsight.core.text import counted, terminal_text
from mindinsight.lineage.importance import importance
from mindinsight.model.direction import Direction


@click.command("importance")
@run_options
@click.option("--metric", required=True, metavar="COLUMN", help="The column to explain.")
@options.as_json
def command(**given: Any) -> None:
    """Tell which hyper-parameters a metric depends on, in the runs below DIR.

    Example: mindinsight importance runs --metric best:eval/accuracy
    """
    store = loaded_store(given, given["as_json"])
    result = importance(*chosen(store, given), given["metric"])
    if given["as_json"]:
        print_json({**vars(result), "diagnostics": store.all_diagnostics()})
        return
    click.echo(direction_text(result.metric, Direction(result.goal, result.goal_source)))
    click.echo(result.message)
    if result.non_finite:
        fate = "ranked last" if result.goal else "left out"
        click.echo(f"{counted(result.non_finite, 'run')} went NaN or infinite: {fate}.")
    if result.identifiers:
        names = ", ".join(result.identifiers)
        click.echo(terminal_text(f"Left out, as text that hardly ever repeats: {names}."))
    rows = [
        [
            one.name,
            figure(one.importance, ".1%"),
            figure(one.margin, ".1%"),
            figure(one.correlation, "+.2f"),
            "matters" if one.is_clear else "",
        ]
        for one in result.parameters
    ]
    if rows:
        click.echo()
        print_table(["parameter", "importance", "±", "correlation", ""], rows)
