"""The options with which several commands choose runs from the run table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import click

from mindinsight.cli import options
from mindinsight.cli.loading import load, report_problems
from mindinsight.lineage.query import Query
from mindinsight.lineage.table import Judging, RunTable
from mindinsight.store.store import Store, unloaded_store


def repeatable(flag: str, metavar: str, text: str) -> Callable[[options.Command], options.Command]:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


run_options = options.together(
    click.argument("folder", type=options.PATH, metavar="DIR"),
    repeatable("--where", "FILTER", "Only runs that pass, such as 'learning_rate < 0.01'."),
    repeatable("--run", "NAME", "Only this run."),
    click.option("--archived", is_flag=True, help="Take in archived runs too."),
    click.option(
        "--objective", metavar="TAG", help="Add the other scalars at this one's best step."
    ),
    repeatable("--minimize", "TAG", "Less of this is better, whatever its name suggests."),
    repeatable("--maximize", "TAG", "More of this is better, whatever its name suggests."),
    options.workspace,
    options.cache_size,
    options.scheduler,
)


class Chosen(NamedTuple):
    table: RunTable
    rows: list[int]


def loaded_store(given: dict[str, Any], prints_diagnostics: bool = False) -> Store:
    """The folder that `run_options` name. Fails if nothing in it is readable."""
    store = unloaded_store(
        given["folder"], given["workspace"], given["cache_size"], given["scheduler"]
    )
    load(store)
    report_problems(store, is_printed=prints_diagnostics)
    return store


def chosen(store: Store, given: dict[str, Any]) -> Chosen:
    table = RunTable(store, Judging(given["objective"], given["minimize"], given["maximize"]))
    runs = [store.run(name).name for name in given["run"]] or None
    query = Query(given["where"], runs, given["archived"], given.get("sort", ()))
    return Chosen(table, query.rows(table))
