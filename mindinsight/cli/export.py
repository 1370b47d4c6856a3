"""`mindinsight export`"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from mindinsight.cli import options
from mindinsight.cli.loading import load, report_problems
from mindinsight.cli.output import warn
from mindinsight.core.csv_files import write_csv
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import counted, suggestion
from mindinsight.model.series import Kind
from mindinsight.store.store import unloaded_store
from mindinsight.summary import export

_FORMATS = ("csv", "json", "parquet")


@click.command("export")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--run", "names", multiple=True, metavar="NAME", help="Only this run. Repeatable.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only this tag. Repeatable.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="By default what the name of FILE ends in, or else csv.",
)
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", help="Write here, not to standard output."
)
@click.option(
    "--superseded",
    is_flag=True,
    help="All points in write order, also duplicates and those that a resume replaced.",
)
@options.workspace
@options.cache_size
@options.scheduler
def command(folder: str, names: tuple[str, ...], tags: tuple[str, ...], **given: Any) -> None:
    """Write every scalar point of the runs below DIR.

    Example: mindinsight export runs --tag loss/auto -o loss.parquet
    """
    output = given["output"] if given["output"] != "-" else None
    ending = Path(output or "").suffix.lower().removeprefix(".")
    file_format = given["file_format"] or (ending if ending in _FORMATS else "csv")
    if not given["file_format"] and ending not in (*_FORMATS, "", "txt"):
        warn(f"{output} will hold CSV. The formats are {', '.join(_FORMATS)}.")
    if file_format == "parquet" and not output and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text. Name a file with -o.")

    store = unloaded_store(folder, given["workspace"], given["cache_size"], given["scheduler"])
    if store.runs and names:
        # A folder's earlier trainings are known only once it is loaded.
        _require("run", (name for name in names if "@" not in name), store.runs)
        store.restrict(names)
    load(store)
    report_problems(store)
    _require("run", names, store.runs)
    runs = [run for run in store.sorted_runs() if not names or run.name in names]
    if tags:
        _require("scalar tag", tags, {tag for run in runs for tag in run.tags(Kind.SCALAR)})

    select = partial(export.select, runs, tags, given["superseded"])
    if output:
        with open(output, "wb") as file:
            _write(select, file_format, file)
    else:
        _write(select, file_format, sys.stdout.buffer)
        sys.stdout.flush()
    if not given["superseded"] and (count := export.superseded_count(runs, tags)):
        left_out = counted(count, "superseded point")
        click.echo(f"Left out {left_out}. --superseded gives all points.", err=True)


def _require(what: str, wanted: Iterable[str], known: Collection[str]) -> None:
    for name in wanted:
        if name not in known:
            hint = suggestion(name, known) or " `mindinsight runs` lists them."
            raise NotFoundError(f"There is no {what} {name!r}.{hint}")


def _write(select: Callable[[], Iterable[export.Series]], file_format: str, file: BinaryIO) -> None:
    if file_format == "parquet":
        export.write_parquet(select(), file)
    elif file_format == "csv":
        write_csv(file, lambda: export.as_csv(select()))
    else:
        file.writelines(export.as_json(select()))
