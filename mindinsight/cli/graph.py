"""`mindinsight graph`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.output import print_json, print_table, warn
from mindinsight.core.settings import MOST_GRAPH_NODES
from mindinsight.core.text import counted, terminal_text
from mindinsight.graph import reports
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.parallel import sharding_text
from mindinsight.graph.reports import GraphDifference, GraphNode, GraphScope, ReducedPrecision
from mindinsight.graph.sources import opened, path_sources
from mindinsight.model.graph import TensorType

_MOST_NAMED = 10


@click.command("graph")
@click.argument("path", type=options.PATH, metavar="PATH")
@click.option("--name", metavar="GRAPH", help="Which graph, where there are several.")
@click.option("--function", metavar="NAME", help="This function's graph. '' is the main graph.")
@click.option("--scopes", type=click.IntRange(1), metavar="DEPTH", help="List the scopes.")
@click.option("--search", metavar="TEXT", help="List nodes by name, type, attribute or source.")
@click.option("--upstream", metavar="NODE", help="List all that this node's data comes from.")
@click.option("--downstream", metavar="NODE", help="List all that this node's data goes into.")
@click.option("--precision", is_flag=True, help="List operators that compute in lower precision.")
@click.option("--parallel", is_flag=True, help="List sharded and communication operators.")
@click.option(
    "--baseline", type=options.PATH, metavar="PATH", help="List what differs from this graph."
)
@click.option("--baseline-name", metavar="GRAPH", help="Which of the baseline's graphs.")
@options.graph_limit(MOST_GRAPH_NODES)
@options.workspace
@options.as_json
def command(path: str, **given: Any) -> None:
    """Summarise the graph in a model file, an event file or a run's folder.

    It reads MindIR, ONNX, ms_output*.pb, parallel_strategy_*.json, TensorFlow's GraphDef and
    SavedModel, and the graphs in MindSpore's and TensorBoard's event files.

    Example: mindinsight graph model.onnx --scopes 2
    """
    sources, most = path_sources(path, given["workspace"]), given["max_graph_node_size"]
    analysis = opened(sources, given["name"], given["function"], most)
    lists = _lists(analysis, given)
    diagnostics = analysis.diagnostics
    if given["baseline"] or given["baseline_name"]:
        others = path_sources(given["baseline"] or path, given["workspace"])
        old = opened(others, given["baseline_name"], None, most)
        lists["difference"] = reports.difference_report(old, analysis)
        diagnostics += old.diagnostics
    if given["as_json"]:
        print_json(
            {**analysis.summary, "graphs": list(sources), **lists, "diagnostics": diagnostics}
        )
        return
    _print_summary(analysis.summary, [name for name in sources if name != analysis.name])
    if not lists:
        _print_types(analysis)
    for name, found in lists.items():
        click.echo()
        _PRINTERS.get(name, _print_nodes)(found)
    for diagnostic in diagnostics:
        warn(diagnostic)


def _lists(analysis: Analysis, given: dict[str, Any]) -> dict[str, Any]:
    numbers = {"matches": analysis.index.search(given["search"])} if given["search"] else {}
    for way in ("upstream", "downstream"):
        if given[way] is not None:
            numbers[way] = analysis.traced(analysis.number_of(given[way]), way == "upstream")
    lists: dict[str, Any] = {
        name: [reports.node_report(analysis, number) for number in own]
        for name, own in numbers.items()
    }
    if given["scopes"]:
        lists["scopes"] = reports.scope_reports(analysis, given["scopes"])
    if given["precision"]:
        lists["reduced_precision"] = reports.precision_reports(analysis)
    if given["parallel"]:
        lists["parallel"] = reports.parallel_reports(analysis)
    return lists


def _amount(value: int | None) -> str:
    return "–" if value is None else f"{value:,}"


def _print_summary(summary: dict[str, Any], others: Sequence[str]) -> None:
    function = summary["function"] and f", function {summary['function']}"
    click.secho(terminal_text(f"{summary['name']}  ({summary['format']}{function})"), bold=True)
    figures = [counted(summary["node_count"], "node"), counted(summary["edge_count"], "edge")]
    for name, unit in (("parameters", "parameter"), ("flops", "FLOP")):
        figures += [] if summary[name] is None else [counted(summary[name], unit)]
    click.echo(", ".join(figures))
    if summary["has_dynamic_shapes"]:
        click.echo("Sizes that are not fixed count as 1.")
    if missing := summary["unestimated"]:
        click.echo(
            f"Parameters and FLOPs leave out {counted(missing, 'operator')} of unknown cost."
        )
    for flag, names in (("--name", others), ("--function", summary["functions"])):
        if names:
            more = f", and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            click.echo(terminal_text(f"{flag} chooses: {', '.join(names[:_MOST_NAMED])}{more}"))


def _print_types(analysis: Analysis) -> None:
    members: dict[str, list[int]] = {kind: [] for kind in analysis.summary["op_types"]}
    for number, node in enumerate(analysis.graph.nodes):
        if node.is_counted:
            members[node.type].append(number)
    costs = {kind: analysis.costs_of(own) for kind, own in members.items()}
    rows = [
        [kind, *map(_amount, (len(own), costs[kind]["parameters"], costs[kind]["flops"]))]
        for kind, own in members.items()
    ]
    click.echo()
    print_table(["type", "nodes", "parameters", "FLOPs"], rows)


def _print_rows(header: list[str], rows: list[list[str]], left: int, otherwise: str) -> None:
    if rows:
        print_table(header, rows, left)
    else:
        click.echo(otherwise)


def _print_scopes(scopes: Sequence[GraphScope]) -> None:
    rows = [[s.name, s.type, *map(_amount, (s.node_count, s.parameters, s.flops))] for s in scopes]
    _print_rows(["scope", "type", "nodes", "parameters", "FLOPs"], rows, 2, "It has no scopes.")


def _print_nodes(nodes: Sequence[GraphNode]) -> None:
    rows = [
        [
            node.name,
            node.type,
            ", ".join(map(str, map(TensorType, node.dtypes, node.shapes))),
            *(node.source[:1] or [""]),
        ]
        for node in nodes
    ]
    _print_rows(["node", "type", "output", "source"], rows, 4, "There is no such node.")


def _print_precision(operators: Sequence[ReducedPrecision]) -> None:
    rows = [
        [one.node.name, one.node.type, one.given, one.computed, f"{len(one.casts):,}"]
        for one in operators
    ]
    none = "No operator is known to compute in a lower precision than its inputs."
    _print_rows(["node", "type", "given", "computed in", "casts"], rows, 4, none)


def _print_parallel(operators: Sequence[reports.ParallelOperator]) -> None:
    rows = [
        [one.node.name, one.node.type, one.part, sharding_text(one.sharding), _amount(one.stage)]
        for one in operators
    ]
    _print_rows(["node", "type", "part", "sharding", "stage"], rows, 4, "It has no strategy.")


def _print_difference(found: GraphDifference) -> None:
    rows = [["added", node.name, node.type, ""] for node in found.added]
    rows += [["removed", node.name, node.type, ""] for node in found.removed]
    for one in found.changed:
        changes = "; ".join(f"{what}: {old} → {new}" for what, (old, new) in one.changes.items())
        rows.append(["changed", one.new.name, one.new.type, changes])
    _print_rows(["", "node", "type", ""], rows, 4, "Nothing differs.")
    counts = (f"{len(getattr(found, name)):,} {name}" for name in ("added", "removed", "changed"))
    click.echo(f"{', '.join(counts)}, {found.unchanged:,} unchanged")


_PRINTERS: dict[str, Any] = {
    "scopes": _print_scopes,
    "reduced_precision": _print_precision,
    "parallel": _print_parallel,
    "difference": _print_difference,
}
