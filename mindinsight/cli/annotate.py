"""`mindinsight annotate`"""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import chosen, loaded_store, repeatable, run_options
from mindinsight.cli.output import print_json, print_table
from mindinsight.model.annotation import Annotation
from mindinsight.store.notebook import changed


@click.command("annotate")
@run_options
@click.option("--label", metavar="TEXT", help="Show this in place of the name. '' removes it.")
@click.option("--color", metavar="#RRGGBB", help="Draw the runs in this colour. '' removes it.")
@click.option("--note", metavar="TEXT", help="Replace the note. '' removes it.")
@repeatable("--add-tag", "TAG", "Add this tag.")
@repeatable("--remove-tag", "TAG", "Remove this tag.")
@click.option("--archive/--restore", default=None, help="Hide the runs, or show them again.")
@options.as_json
def command(**given: Any) -> None:
    """Name, colour, tag or archive runs below DIR, or list what has been said about them.

    The logs are not touched: all this is kept in the workspace.

    Example: mindinsight annotate runs --where 'last:loss is nan' --add-tag diverged --archive
    """
    change = {name: given[name] for name in ("label", "color", "note")}
    change.update(
        archived=given["archive"], add_tags=given["add_tag"], remove_tags=given["remove_tag"]
    )
    is_change = any(value not in (None, ()) for value in change.values())
    is_chosen = given["run"] or given["where"]
    if is_change and not is_chosen:
        raise click.UsageError("Choose the runs to change with --run or --where.")
    store = loaded_store(given)
    takes_archived = given["archived"] or given["archive"] is False or not is_change
    table, rows = chosen(store, {**given, "archived": takes_archived})
    runs = [table.runs[row] for row in rows]
    if is_change:
        store.notebook.annotate(runs, partial(changed, **change))
    said = store.notebook.annotations(runs)
    if is_chosen:
        said = {run.name: said.get(run.name, Annotation()) for run in runs}
    if given["as_json"]:
        print_json({"runs": [{"name": name, **vars(one)} for name, one in said.items()]})
        return
    lines = [
        [
            name,
            one.label,
            one.color,
            ", ".join(one.tags),
            "yes" * one.archived,
            " ".join(one.note.split()),
        ]
        for name, one in said.items()
    ]
    print_table(["run", "label", "colour", "tags", "archived", "note"], lines, left=6)
