"""What the names in a source stand for, whichever way they were imported."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import libcst as cst
from libcst import metadata
from libcst.helpers import get_full_name_for_node

_PROVIDERS = (metadata.ParentNodeProvider, metadata.PositionProvider, metadata.ScopeProvider)
_PACKAGES = {"torch", "torchvision", "torchaudio", "torchtext"}


def is_torch(path: str | None) -> bool:
    return path is not None and path.partition(".")[0] in _PACKAGES


def imported(statement: cst.Import | cst.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that it binds, and that name's dotted path."""
    if isinstance(statement, cst.Import):
        for alias in statement.names:
            path, root = alias.evaluated_name, alias.evaluated_name.partition(".")[0]
            yield (alias.evaluated_alias, path) if alias.evaluated_alias else (root, root)
        return
    module = get_full_name_for_node(statement.module) if statement.module else ""
    prefix = "." * len(statement.relative) + (module or "")
    if isinstance(statement.names, cst.ImportStar):
        yield "*", prefix
        return
    for alias in statement.names:
        yield alias.evaluated_alias or alias.evaluated_name, f"{prefix}.{alias.evaluated_name}"


class Names:
    """`known` are the paths that a star import may bring in."""

    def __init__(self, wrapper: metadata.MetadataWrapper, known: Collection[str]) -> None:
        self._known = known
        wrapper.resolve_many(_PROVIDERS)  # In as few passes as they allow.
        self._parents = wrapper.resolve(metadata.ParentNodeProvider)
        self.nodes = list(self._parents)
        self._places = wrapper.resolve(metadata.PositionProvider)
        self._bindings: dict[cst.CSTNode, list[cst.CSTNode]] = {}
        self._unbound: set[cst.CSTNode] = set()
        self.taken: set[str] = set()
        """The names that the script still binds once PyTorch's imports are gone."""
        for scope in set(wrapper.resolve(metadata.ScopeProvider).values()):
            if scope:
                self._read(scope)
        self._stars = [
            path
            for statement in self.nodes
            if isinstance(statement, cst.ImportFrom)
            for name, path in imported(statement)
            if name == "*"
        ]

    def _read(self, scope: metadata.Scope) -> None:
        for access in scope.accesses:
            root: cst.CSTNode = access.node
            while isinstance(root, cst.Attribute):
                root = root.value
            found = access.referents
            self._bindings[root] = [a.node for a in found if isinstance(a, metadata.Assignment)]
            if not found:
                self._unbound.add(root)
        for assignment in scope.assignments:
            name = assignment.name.partition(".")[0]
            if isinstance(assignment, metadata.Assignment):
                self.taken |= set() if is_torch(_path(assignment.node, name)) else {name}

    def path(self, node: cst.CSTNode) -> str | None:
        """`torch.nn.Conv2d`, if the node is something imported or an attribute of it."""
        if isinstance(node, cst.Attribute):
            owner = self.path(node.value)
            return owner and f"{owner}.{node.attr.value}"
        if not isinstance(node, cst.Name):
            return None
        if node in self._unbound:
            paths = (f"{module}.{node.value}" for module in reversed(self._stars))
            return next((path for path in paths if path in self._known), None)
        # What stands in after a failed import, as in `torch = None`, does not hide the import.
        bindings = [one for one in self.bindings(node) if not self._is_fallback(one)]
        found = {_path(one, node.value) for one in bindings}
        return found.pop() if len(found) == 1 else None

    def is_ambiguous(self, node: cst.Name) -> bool:
        """Whether it is PyTorch's on some paths through the program only."""
        paths = (_path(one, node.value) for one in self.bindings(node))
        return any(map(is_torch, paths)) and self.path(node) is None

    def bindings(self, node: cst.Name) -> list[cst.CSTNode]:
        """The imports, definitions, parameters and targets that may have given it its value."""
        return self._bindings.get(node, [])

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while (parent := self.parent(node)) is not None:
            yield (node := parent)

    def line(self, node: cst.CSTNode) -> int:
        return self._places[node].start.line

    def _is_fallback(self, binding: cst.CSTNode) -> bool:
        return any(isinstance(one, cst.ExceptHandler) for one in self.ancestors(binding))


def _path(binding: cst.CSTNode, name: str) -> str | None:
    if isinstance(binding, (cst.Import, cst.ImportFrom)):
        return dict(imported(binding)).get(name)
    return None
