"""Routes about graphs: what is open in the picture, and the lists beside it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from mindinsight.core.errors import NotFoundError
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.reports import difference_report, node_report, precision_reports
from mindinsight.graph.sources import Library, run_sources
from mindinsight.graph.view import View
from mindinsight.model.graph import CONTROL, Role
from mindinsight.profiler.graph_time import time_overlay
from mindinsight.profiler.library import Profiles
from mindinsight.server import graph_schemas as schemas
from mindinsight.server.routing import Route, page_values
from mindinsight.server.schemas import Nothing
from mindinsight.store.store import Store

MOST_LISTED = 200
_TIME = "time"

Choice = dict[str, Any]


def _open(store: Store, graphs: Library, choice: Choice) -> Analysis:
    run = store.run(choice["run"])
    run.update()
    return graphs.open(run, choice["name"], choice["function"])


def listing(store: Store) -> dict[str, Any]:
    """The graphs of all runs that are loaded. A run's first is the one to show by default."""
    runs = (run for run in store.sorted_runs() if run.has_graph)
    return {"runs": [{"run": run.name, "graphs": list(run_sources(run))} for run in runs]}


def picture(
    store: Store, graphs: Library, profiles: Profiles, graph: Choice, **given: Any
) -> dict[str, Any]:
    """A graph's figures, and what is inside each open box."""
    analysis = _open(store, graphs, graph)
    profile = given["profile"] or profiles.last_in(store.run(graph["run"]).path)
    overlay, has_bookkeeping = None, given["bookkeeping"]
    if given["overlay"] == _TIME and profile:
        times = time_overlay(analysis.graph, profiles.open(profile).whole)
        overlay = times.hosted(analysis.drawing(has_bookkeeping).flow)
    elif given["overlay"] in analysis.overlay_names:  # The page keeps it from graph to graph.
        overlay = analysis.overlay(given["overlay"], has_bookkeeping)
    view = View(analysis, has_bookkeeping, overlay)
    if other := given["against"]:
        view.mark(_differences(analysis, _open(store, graphs, other), given["is_old"]))
    view.mark(_marks(analysis, view, given))
    return {
        **drawn(analysis, view, given),
        "overlays": [_TIME] * bool(profile) + analysis.overlay_names,
    }


def drawn(analysis: Analysis, view: View, given: dict[str, Any]) -> dict[str, Any]:
    """A picture without its overlays."""
    opened = view.levels.first_open(analysis.parameters) if given["open"] is None else given["open"]
    revealed = None if given["reveal"] is None else view.place_of(given["reveal"])
    if given["around"] is None:
        path = [] if revealed is None else view.hierarchy.path(revealed)
        levels, left_out = list(view.levels.open([*opened, *path])), 0
    else:
        level, left_out = view.neighbourhood(given["around"], given["hops"])
        levels = [level]
    return {
        "summary": page_values(analysis.summary),
        "diagnostics": analysis.diagnostics,
        "levels": list(map(view.described, levels)),
        "revealed": revealed,
        "left_out": left_out,
    }


def _marks(analysis: Analysis, view: View, given: dict[str, Any]) -> dict[str, Iterable[int]]:
    marks: dict[str, Iterable[int]] = {**analysis.parallel_parts}
    if given["query"]:
        marks["hit"] = analysis.index.search(given["query"])
    for way in ("upstream", "downstream"):
        if given[way] is not None:
            marks[way] = view.traced(given[way], way == "upstream")
    if given["precision"]:
        marks["reduced"] = [one.node for one in analysis.reductions]
        marks["cast"] = {cast for one in analysis.reductions for cast in one.casts}
    return marks


def _differences(own: Analysis, other: Analysis, is_old: bool) -> dict[str, Iterable[int]]:
    if is_old:
        found = other.difference(own)
        return {"removed": found.removed, "changed": [one.old for one in found.changed]}
    found = own.difference(other)
    return {"added": found.added, "changed": [one.new for one in found.changed]}


def details(
    store: Store, graphs: Library, graph: Choice, item: int, bookkeeping: bool
) -> dict[str, Any]:
    """All that is known of a node or a box."""
    analysis = _open(store, graphs, graph)
    view, nodes = View(analysis, bookkeeping), analysis.graph.nodes
    place, is_node = view.place_of(item), 0 <= item < len(nodes)
    if place is None and not is_node:
        raise NotFoundError(f"There is no item {item} in {analysis.name}.")
    inside = [item] if is_node else view.hierarchy.nodes_in(item)
    path = [] if place is None else view.hierarchy.path(place)
    sources = nodes[item].inputs if is_node else []
    users = analysis.users.get(item, [])
    answer = {
        "id": item,
        **view.label(item),
        "place": place,
        "path": [{"id": box, **view.label(box)} for box in path],
        "size": len(inside),
        "op_types": {} if is_node else dict(view.hierarchy.common_types(item)),
        **analysis.costs_of(inside),
        "node": asdict(node_report(analysis, item)) if is_node else None,
        "inputs": [_link(analysis, *source) for source in sources[:MOST_LISTED]],
        "users": [_link(analysis, user, 0) for user in users[:MOST_LISTED]],
        "user_count": len(users),
    }
    if is_node and nodes[item].role is Role.PARAMETER:  # In the sums, it counts at its user.
        answer["parameters"] = nodes[item].output().size
    result: dict[str, Any] = page_values(answer)
    return result


def _link(analysis: Analysis, number: int, slot: int) -> dict[str, Any]:
    """A weight goes by its own name, and not by that of the node which reads it."""
    nodes, flow = analysis.graph.nodes, analysis.flow
    kind, shown = nodes[number].output(slot), number
    while (
        slot != CONTROL
        and nodes[shown].type in ("Load", "ReadVariableOp", "Identity")
        and nodes[shown].inputs
    ):
        if flow.hosts[shown] == shown or (source := nodes[shown].inputs[0].node) >= shown:
            break
        shown = source
    node = nodes[shown]
    return {
        "number": shown,
        "name": node.name,
        "type": node.type,
        "role": node.role.value,
        "tensor": "" if kind.shape is None and not kind.dtype else str(kind),
        "value": node.value if node.role is Role.CONSTANT else None,
        "is_control": slot == CONTROL,
    }


def search(store: Store, graphs: Library, graph: Choice, query: str) -> dict[str, Any]:
    """The first nodes that match, and how many do."""
    analysis = _open(store, graphs, graph)
    found = analysis.index.search(query)
    hits = [_link(analysis, number, CONTROL) for number in found[:MOST_LISTED]]
    return {"count": len(found), "hits": page_values(hits)}


def precision(store: Store, graphs: Library, graph: Choice) -> dict[str, Any]:
    """The first operators that compute in reduced precision, and how many do."""
    analysis = _open(store, graphs, graph)
    return {
        "count": len(analysis.reductions),
        "has_types": any(kind.dtype for node in analysis.graph.nodes for kind in node.outputs),
        "operators": page_values(list(map(asdict, precision_reports(analysis, MOST_LISTED)))),
    }


def compare(store: Store, graphs: Library, old: Choice, new: Choice) -> dict[str, Any]:
    """The first nodes that were added, removed and changed, and how many were."""
    before, after = _open(store, graphs, old), _open(store, graphs, new)
    found = after.difference(before)
    counts = {name: len(getattr(found, name)) for name in ("added", "removed", "changed")}
    return {**page_values(asdict(difference_report(before, after, MOST_LISTED))), "counts": counts}


ROUTES = (
    Route("GET", "/api/graphs", listing, Nothing, schemas.GraphListing),
    Route("POST", "/api/graph/picture", picture, schemas.PictureRequest, schemas.GraphPicture),
    Route("POST", "/api/graph/item", details, schemas.ItemRequest, schemas.ItemDetails),
    Route("POST", "/api/graph/search", search, schemas.SearchRequest, schemas.GraphHits),
    Route("POST", "/api/graph/precision", precision, schemas.GraphRequest, schemas.Precision),
    Route("POST", "/api/graph/difference", compare, schemas.PairRequest, schemas.GraphDifference),
)
