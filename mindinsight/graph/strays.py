"""Putting operators back into the cells that called them.

MindSpore compiles a function such as `a + b` once, so all its uses get the scope of the first. The
same goes for most gradients. Drawn where the file puts them, they tie every block to that one.
"""

from __future__ import annotations

from collections import Counter

from mindinsight.formats.graphs.anf import INSTANCE
from mindinsight.graph.flow import Flow
from mindinsight.graph.operators import Family, family
from mindinsight.graph.scope_tree import ScopeTree
from mindinsight.model.graph import ROOT, Role, Scope

_GRADIENTS = Scope("Gradients", "", ROOT)
_ROWS = ("", "SequentialCell", "CellList")
"""These compute nothing themselves."""
_USERS_LOOKED_AT = 16


def return_strays(flow: Flow, tree: ScopeTree) -> None:
    nodes = flow.graph.nodes
    top = tree.scopes.index(_GRADIENTS) if _GRADIENTS in tree.scopes else None
    gradients = {n for n in flow.shown if top and tree.common(top, tree.homes[n]) == top}
    operators = (n for n in flow.shown if nodes[n].role is Role.OPERATOR and flow.sources[n])
    loose = {n for n in operators if n in gradients or INSTANCE not in nodes[n].attributes}
    strays = _coming_back(flow, tree, loose)
    forward = loose - gradients
    _settle(flow, tree, (strays & forward) | _held_too_high(flow, tree, forward))
    if top and strays & gradients:
        _settle(flow, tree, (loose & gradients) - _mirror(flow, tree, gradients, top))


def _coming_back(flow: Flow, tree: ScopeTree, loose: set[int]) -> set[int]:
    """The operators whose data has left their cell, and comes back to it."""
    homes, scopes = tree.homes, tree.scopes
    crowded = (scope for scope, count in Counter(homes[n] for n in loose).items() if count > 1)
    cells = (s for s in crowded if scopes[s].type or scopes[scopes[s].parent].type)
    bits = {scope: 1 << place for place, scope in enumerate(cells)}
    strays, passed = set[int](), dict[int, int]()
    waiting = {number: len(users) for number, users in flow.users.items()}
    for number in flow.shown:
        home = homes[number]
        seen = own = bits.get(home, 0)
        for source in flow.sources[number]:
            seen |= (before := passed.get(source, 0))
            is_back = before & own and number in loose
            if is_back and (source in strays or tree.common(home, homes[source]) != home):
                strays.add(number)
            waiting[source] -= 1
            if not waiting[source]:
                passed.pop(source, None)
        passed[number] = seen
    return strays


def _held_too_high(flow: Flow, tree: ScopeTree, loose: set[int]) -> set[int]:
    """The operators whose neighbours on both sides lie in one cell further in."""

    def is_held(number: int) -> bool:
        home = tree.homes[number]
        inner = tree.common(
            tree.homes[max(flow.sources[number])], tree.homes[flow.users[number][0]]
        )
        return inner != home and tree.common(inner, home) == home

    return {number for number in loose if flow.users[number] and is_held(number)}


def _settle(flow: Flow, tree: ScopeTree, strays: set[int]) -> None:
    """A stray belongs with what it feeds. Between two cells of a row, with the branch it closes."""
    homes = tree.homes
    places = {number: place for place, number in enumerate(flow.shown)}
    nexts: dict[int, int | None] = {}
    for number in reversed(flow.shown):
        user = next(iter(flow.users[number]), None)
        nexts[number] = nexts.get(user) if user in strays else user
    for number in filter(strays.__contains__, flow.shown):
        *others, latest = sorted(flow.sources[number], key=places.__getitem__)
        following = nexts[number]
        home = ROOT if following is None else tree.common(homes[latest], homes[following])
        if tree.scopes[home].type in _ROWS:
            for other in others:
                users = flow.users[other][:_USERS_LOOKED_AT]
                partner = max((u for u in users if places[u] < places[number]), default=other)
                closed = tree.common(homes[latest], homes[partner])
                home = max(home, closed, key=tree.depths.__getitem__)
        homes[number] = home if home != ROOT or tree.depths[homes[latest]] < 2 else homes[latest]


def _mirror(flow: Flow, tree: ScopeTree, gradients: set[int], top: int) -> set[int]:
    """Move gradients below `top` as their forward operators are, where those can be told."""
    mirrored = {ROOT: top}

    def mirror(scope: int) -> int:
        path = []
        while scope not in mirrored:
            path.append(scope)
            scope = tree.scopes[scope].parent
        for inner in reversed(path):
            mirrored[inner] = tree.add(tree.scopes[inner]._replace(parent=mirrored[scope]))
            scope = inner
        return mirrored[scope]

    moved = set()
    for number in gradients:
        updates = (
            u for u in flow.users[number] if family(flow.graph.nodes[u].type) is Family.STATE
        )
        owners = [flow.hosts[w] for one in (number, *updates) for w in flow.weights(one)[:1]]
        for anchor in (*owners, *sorted(flow.sources[number], reverse=True)):
            if anchor is not None and anchor not in gradients and tree.homes[anchor] != ROOT:
                tree.homes[number] = mirror(tree.homes[anchor])
                moved.add(number)
                break
    return moved
