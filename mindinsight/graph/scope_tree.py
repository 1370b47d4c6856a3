"""A graph's scopes, with the one in which each node is drawn."""

from __future__ import annotations

from mindinsight.model.graph import ROOT, Graph, Scope


class ScopeTree:
    """It begins as the file has it. Nodes can be moved, and scopes added."""

    def __init__(self, graph: Graph) -> None:
        self.homes = [node.scope for node in graph.nodes]
        self.scopes, self.depths = graph.scopes[:1], [0]
        for scope in graph.scopes[1:]:
            self.add(scope)

    def add(self, scope: Scope) -> int:
        self.scopes.append(scope)
        self.depths.append(self.depths[scope.parent] + 1)
        return len(self.scopes) - 1

    def path(self, scope: int) -> str:
        names = []
        while scope != ROOT:
            names.append(self.scopes[scope].name)
            scope = self.scopes[scope].parent
        return "/".join(reversed(names))

    def common(self, a: int, b: int) -> int:
        """The innermost scope that holds two others."""
        while a != b:
            if self.depths[a] < self.depths[b]:
                a, b = b, a
            a = self.scopes[a].parent
        return a
