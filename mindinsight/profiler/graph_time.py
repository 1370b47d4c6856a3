"""A profile's time, shared out among the nodes of a model's graph.

Compilers fuse, split and renumber operators, so a profile's and a graph's cannot be paired one to
one. Their scopes can. Within a scope, time goes to the nodes of the same type if there are any.
"""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from mindinsight.graph.overlays import Overlay
from mindinsight.model.graph import ROOT, Graph, Role
from mindinsight.profiler.modules import shares
from mindinsight.profiler.profile import Excerpt

_COUNTED_MODULE = re.compile(r"(\w+)_(\d{1,9})")


def _plain(name: str) -> str:
    """`aten::relu_`, `ReLU` and `ReluGrad` are all `relu`."""
    return re.sub(r"^.*::|_|(backward\d*|grad|backprop\w*)$", "", name.lower())


def _names(scope: str) -> list[str]:
    """`layers.0-Block` is `layers`, `0`."""
    return (scope.rpartition("-")[0] or scope).split(".")


class _Scopes:
    def __init__(self, graph: Graph) -> None:
        self.nodes: dict[int, list[int]] = defaultdict(list)
        """The operators in each scope, at any depth."""
        for number, node in enumerate(graph.nodes):
            scope = node.scope
            while node.role is Role.OPERATOR and scope != ROOT:
                self.nodes[scope].append(number)
                scope = graph.scopes[scope].parent
        paths: list[tuple[str, ...]] = [()]
        for one in graph.scopes[1:]:
            paths.append((*paths[one.parent], *_names(one.name)))
        self._by_ending: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._by_class: dict[str, list[int]] = defaultdict(list)
        for scope in self.nodes:
            self._by_class[graph.scopes[scope].type].append(scope)
            for first in range(len(paths[scope])):
                self._by_ending[paths[scope][first:]].append(scope)

    def find(self, path: tuple[str, ...]) -> int | None:
        """The innermost scope of a profile's path that the graph has, and has only once."""
        for depth in range(len(path), 0, -1):
            # PyTorch counts the modules of a class in the order of their first calls.
            counted = _COUNTED_MODULE.fullmatch(path[depth - 1])
            if counted and int(counted[2]) < len(self._by_class.get(counted[1], ())):
                return self._by_class[counted[1]][int(counted[2])]
            names = tuple(name for scope in path[:depth] for name in _names(scope))
            endings = (self._by_ending.get(names[first:]) for first in range(len(names)))
            if len(found := next(filter(None, endings), [])) == 1:
                return found[0]
        return None


def time_overlay(graph: Graph, excerpt: Excerpt) -> Overlay:
    """Nanoseconds in a mean step, forward and backward."""
    scopes, values = _Scopes(graph), np.full(len(graph.nodes), np.nan)
    for share in shares(excerpt, excerpt.stepped if len(excerpt.stepped) else excerpt.sums("name")):
        time = share.device_ns if excerpt.profile.has_device else share.host_ns
        if time and (scope := scopes.find(share.scope)) is not None:
            own = [n for n in scopes.nodes[scope] if graph.nodes[n].scope == scope]
            alike = [n for n in own if _plain(graph.nodes[n].type) == _plain(share.operator)]
            nodes = alike or own or scopes.nodes[scope]
            values[nodes] = np.nan_to_num(values[nodes]) + excerpt.per_step(time) / len(nodes)
    return Overlay(values)
