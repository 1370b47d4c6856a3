"""`mindinsight groups`"""

from __future__ import annotations

import math
import sys
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import chosen, loaded_store, repeatable, run_options
from mindinsight.cli.output import figure, print_json, print_table
from mindinsight.lineage.groups import LUCK, Group, Score, grouped
from mindinsight.summary.bands import as_columns, group_curves, groups_csv
from mindinsight.summary.charts import View


@click.command("groups")
@run_options
@repeatable("--by", "COLUMN", "Group runs that agree in this column.")
@click.option("--pattern", metavar="REGEX", help="Group by what this captures of a run's name.")
@click.option("--metric", metavar="COLUMN", help="Compare the groups by this column.")
@click.option("--tag", metavar="TAG", help="Print each group's curve of this scalar, as CSV.")
@click.option("--x", metavar="TAG", help="The curves go by this scalar, and not by step.")
@click.option("--smoothing", type=float, default=0, metavar="WEIGHT", help="Smooth each run first.")
@options.as_json
def command(**given: Any) -> None:
    """Group the runs below DIR, and tell whether the groups differ by more than luck.

    Example: mindinsight groups runs --by optimizer --metric best:eval/accuracy
    """
    if not given["tag"] and (given["x"] or given["smoothing"]):
        raise click.UsageError("--x and --smoothing are for the curves that --tag asks for.")
    store = loaded_store(given, given["as_json"])
    table, rows = chosen(store, given)
    groups = grouped(table, rows, given["by"], given["pattern"], given["metric"])
    view = View.along(given["x"] and table.tag(given["x"]), given["smoothing"])
    members = {group.name: list(map(store.run, group.runs)) for group in groups}
    curves = group_curves(members, [table.tag(given["tag"])] if given["tag"] else [], view)
    if given["as_json"]:
        own = {name: {"curve": as_columns(curve)} for name, _, curve in curves}
        described = [{**vars(group), **own.get(group.name, {})} for group in groups]
        print_json({"groups": described, "diagnostics": store.all_diagnostics()})
    elif given["tag"]:
        sys.stdout.buffer.writelines(groups_csv(curves))
        sys.stdout.flush()
    else:
        figures = ["mean", "± 95 %", "median", "std", "min", "max", "p", ""]
        headings = ["group", "runs", *(figures if given["metric"] else [])]
        print_table(headings, list(map(_row, _best_first(groups))))


def _best_first(groups: list[Group]) -> list[Group]:
    best = next((one.score.mean for one in groups if one.score and one.score.is_best), None)

    def gap(group: Group) -> float:
        mean = group.score.mean if group.score else None
        return math.inf if mean is None or best is None else abs(mean - best)

    return sorted(groups, key=gap)


def _row(group: Group) -> list[str]:
    row, score = [group.name, f"{len(group.runs):,}"], group.score
    if score:
        figures = (score.mean, score.margin, score.median, score.std, score.min, score.max)
        row += [
            *map(figure, figures),
            figure(score.p_value, ".2g"),
            _remark(score, len(group.runs)),
        ]
    return row


def _remark(score: Score, runs: int) -> str:
    if score.is_best:
        verdict = "best"
    elif not score.count:
        verdict = "no finite result"
    elif score.p_value is None:
        verdict = "too few runs to tell"
    else:
        verdict = "differs from the best" if score.p_value < LUCK else "may be luck"
    counts = {"non-finite": score.non_finite, "without it": runs - score.count - score.non_finite}
    return ", ".join([verdict, *(f"{count} {what}" for what, count in counts.items() if count)])
