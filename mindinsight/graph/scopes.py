"""Choosing the scope in which each node is drawn, where the file's own would tangle the picture."""

from __future__ import annotations

from mindinsight.graph.flow import Flow
from mindinsight.graph.operators import Family, family
from mindinsight.graph.scope_tree import ScopeTree
from mindinsight.graph.strays import return_strays
from mindinsight.model.graph import Origin, Role


def tidy_scopes(flow: Flow) -> ScopeTree:
    """The flow must hide the bookkeeping, which ties everything to everything."""
    tree = ScopeTree(flow.graph)
    if flow.graph.origin is Origin.MINDSPORE:
        return_strays(flow, tree)
    if flow.graph.origin in (Origin.MINDSPORE, Origin.TORCHSCRIPT, Origin.ONNX):
        _split_calls(flow, tree)
    return tree


def _split_calls(flow: Flow, tree: ScopeTree) -> None:
    """A cell that is called in several places, such as one ReLU, is drawn in each."""
    nodes, homes = flow.graph.nodes, tree.homes
    cells = {homes[n] for n in flow.shown if tree.scopes[homes[n]].type}
    cells -= {scope.parent for scope in tree.scopes}
    calls: dict[int, list[list[int]]] = {}
    call_of: dict[int, list[int]] = {}
    for number in flow.shown:
        if (home := homes[number]) in cells and nodes[number].role is Role.OPERATOR:
            inside = (call_of.get(one) for one in flow.sources[number] if homes[one] == home)
            if not (call := next(inside, None)):
                calls.setdefault(home, []).append(call := [])
            call.append(number)
            call_of[number] = call
    for home, own in calls.items():
        is_alike = len({tuple(nodes[number].type for number in call) for call in own}) == 1
        # An optimizer has one operator for each weight, side by side.
        if not is_alike or family(nodes[own[0][0]].type) is Family.STATE:
            continue
        scope = tree.scopes[home]
        for count, call in enumerate(own[1:], 2):
            again = tree.add(scope._replace(name=f"{scope.name} ({count})"))
            for number in call:
                homes[number] = again
