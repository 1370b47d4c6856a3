"""`mindinsight groups`"""

from __future__ import annotations

import math
import sys
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import chosen, loaded_store, repeatable, run_options
from mindinsight.cli.directions import direction_text
from mindinsight.cli.output import figure, print_json, print_table
from mindinsight.core.csv_files import write_csv
from mindinsight.core.text import counted
from mindinsight.lineage.groups import Group, Score, Verdict, grouped
from mindinsight.model.direction import Direction
from mindinsight.summary.bands import as_columns, group_curves, groups_csv
from mindinsight.summary.charts import View

_VERDICTS: dict[Verdict, str] = {
    "best": "best",
    "best_untested": "best, but too few runs to tell",
    "differs": "differs from the best",
    "luck": "may be luck",
    "untested": "not tested against the best",
    "too_few": "too few runs to tell",
    "diverged": "",
    "no_result": "no result",
    "unranked": "not ranked",
}
_NO_BEST = "No group is the best: in each, a run went NaN or infinite, or too few have a value."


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
    metric = given["metric"] and table.resolve(given["metric"])
    direction = table.direction(metric) if metric else Direction()
    view = View.along(given["x"] and table.tag(given["x"]), given["smoothing"])
    members = {group.name: list(map(store.run, group.runs)) for group in groups}
    curves = list(group_curves(members, [table.tag(given["tag"])] if given["tag"] else [], view))
    if given["as_json"]:
        own = {name: {"curve": as_columns(curve)} for name, _, curve in curves}
        described = [{**vars(group), **own.get(group.name, {})} for group in groups]
        ranking = {"metric": metric, "goal": direction.goal, "goal_source": direction.source}
        print_json({**ranking, "groups": described, "diagnostics": store.all_diagnostics()})
    elif given["tag"]:
        write_csv(sys.stdout.buffer, lambda: groups_csv(curves))
        sys.stdout.flush()
    else:
        figures = ["mean", "± 95 %", "median", "std", "min", "max", "p", ""]
        headings = ["group", "runs", *(figures if given["metric"] else [])]
        if metric:
            click.echo(f"{direction_text(metric, direction)}\n")
        print_table(headings, list(map(_row, sorted(groups, key=_rank))))
        scores = [group.score for group in groups if group.score]
        if direction.goal and scores and not any(score.is_best for score in scores):
            click.echo(f"\n{_NO_BEST}")


def _rank(group: Group) -> float:
    return group.score.rank if group.score and group.score.rank else math.inf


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
    remarks = [_VERDICTS[score.verdict]]
    if score.diverged:
        remarks.append(f"{score.diverged:,} of {runs:,} went NaN or infinite")
    if score.missing:
        remarks.append(f"no value in {score.missing:,} of {counted(runs, 'run')}")
    return ", ".join(filter(None, remarks))
