"""The old routes about graphs. They know a node by its path, which is unique."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from mindinsight.core.errors import FormatError, NotFoundError, TooLargeError
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.sources import Library
from mindinsight.model.graph import CONTROL, Input, Node, Role, TensorType
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.names import OPTIMIZED, loaded_run
from mindinsight.store.store import Store

_DEEPEST = 200
"""Some answers are nested as the scopes are."""
_SCOPE = "name_scope"
_TYPES = {Role.CONSTANT: "Const", Role.PARAMETER: "Parameter", Role.INPUT: "Parameter"}
_FRAME = re.compile(r"(.+?):(\d{1,9})(?:: (.*))?", re.DOTALL)

Json = dict[str, Any]


class _Tree:
    """The `optimize` mode leaves out the bookkeeping, and what only prepares a weight."""

    def __init__(self, analysis: Analysis, is_optimized: bool) -> None:
        self._analysis, self._nodes = analysis, analysis.graph.nodes
        self.inputs = self._inputs(is_optimized)
        self.users: dict[int, list[tuple[int, Input]]] = {}
        for number, sources in self.inputs.items():
            for source in sources:
                self.users.setdefault(source.node, []).append((number, source))
        self.paths = self._paths()
        self.numbers = {path: number for number, path in self.paths.items()}
        self.children: dict[str, dict[str, None]] = {"": {}}
        for path in self.numbers:
            while path and path not in self.children.setdefault(
                scope := path.rpartition("/")[0], {}
            ):
                self.children[scope][path], path = None, scope

    def check(self, name: str) -> None:
        if name not in self.children and name not in self.numbers:
            raise CodedError(Code.NODE, f"There is no node {name!r} in the graph.")

    def type_of(self, path: str) -> str:
        if path not in self.numbers:
            return _SCOPE
        node = self._nodes[self.numbers[path]]
        return node.type if node.is_counted else _TYPES.get(node.role, node.type)

    def within(self, scope: str) -> list[str]:
        return [path for path in self.numbers if path.startswith(f"{scope}/") or not scope]

    def listed(self, scope: str) -> list[Json]:
        return [self.described(path) for path in self.children.get(scope, ())]

    def described(self, path: str) -> Json:
        node = self._nodes[self.numbers[path]] if path in self.numbers else None
        inside = {self.numbers[one] for one in ([path] if node else self.within(path))}
        inputs = [(s.node, s) for number in sorted(inside) for s in self.inputs[number]]
        outputs = [link for number in sorted(inside) for link in self.users.get(number, ())]
        return {
            "name": path,
            "type": self.type_of(path),
            "is_dynamic_shape_node": self.is_dynamic(path),
            "attr": {name: str(value) for name, value in _attributes(node).items()},
            "input": {self.paths[n]: self._edge(s) for n, s in inputs if n not in inside},
            "output": {self.paths[n]: self._edge(s) for n, s in outputs if n not in inside},
            "output_i": 0,
            "proxy_input": {},
            "proxy_output": {},
            "subnode_count": len(self.children.get(path, ())),
            "independent_layout": False,
            "stack_info": list(map(_frame, node.source if node else ())),
        }

    def is_dynamic(self, path: str) -> bool:
        outputs = self._nodes[self.numbers[path]].outputs if path in self.numbers else ()
        return any(-1 in _shape(kind) for kind in outputs)

    def _edge(self, source: Input) -> Json:
        kind = self._analysis.graph.type_of(source)
        return {
            "shape": [_shape(kind)],
            "edge_type": "control" if source.slot == CONTROL else "data",
            "independent_layout": False,
            "data_type": f"DT_TENSOR[DT_{kind.dtype.upper() or 'UNDEFINED'}]",
        }

    def _inputs(self, is_optimized: bool) -> dict[int, list[Input]]:
        flow, nodes = self._analysis.flow, self._nodes
        if not is_optimized:
            inputs = {number: node.inputs for number, node in enumerate(nodes)}
        else:
            inputs = {number: [] for number, node in enumerate(nodes) if node.role in _TYPES}
            for number, sources in flow.sources.items():
                stored = (one for one in flow.tucked.get(number, ()) if nodes[one].role in _TYPES)
                inputs[number] = list(map(Input, (*sources, *stored)))
        return {n: own for n, own in inputs.items() if nodes[n].is_counted or not own}

    def _paths(self) -> dict[int, str]:
        """What the file lists apart from its nodes goes into the scope of its first user."""
        graph, prefixes = self._analysis.graph, [""]
        for name, kind, parent in graph.scopes[1:]:
            prefixes.append(f"{prefixes[parent]}{name}{f'-{kind}' * bool(kind)}/")
        paths, uses = {}, Counter(prefix[:-1] for prefix in set(prefixes))
        for number in self.inputs:
            node = self._nodes[number]
            host = number if node.is_counted else self.users.get(number, [(number, None)])[0][0]
            leaf = node.name.rpartition("/")[2] if node.is_counted else node.name.replace("/", "_")
            path = prefixes[self._nodes[host].scope] + (leaf or node.type)
            uses[path] += 1
            paths[number] = path if uses[path] == 1 else f"{path}({uses[path]})"
        return paths


def _attributes(node: Node | None) -> Json:
    if node is None or node.is_counted:
        return node.attributes if node else {}
    if node.role is Role.CONSTANT:
        return {node.name: node.value}
    return {"type": node.output().dtype, "shape": [_shape(node.output())]}


def _shape(kind: TensorType) -> list[int]:
    return [size if isinstance(size, int) else -1 for size in kind.shape or ()]


def _frame(line: str) -> Json:
    file, number, code = found.groups("") if (found := _FRAME.fullmatch(line)) else ("", "0", line)
    return {"file_path": file, "line_no": int(number), "code_line": code, "has_substack": False}


def _tree(store: Store, graphs: Library, train_id: str, tag: str | None, mode: str) -> _Tree:
    run = loaded_run(store, train_id)
    try:
        analysis = graphs.open(run, tag and tag.removesuffix(OPTIMIZED))
    except (NotFoundError, FormatError, TooLargeError) as error:
        raise CodedError(Code.GRAPH, str(error)) from None
    if max(analysis.scopes.depths) > _DEEPEST:
        raise TooLargeError(f"These routes take graphs of up to {_DEEPEST} levels of scopes.")
    return analysis.remembered((_Tree, mode), lambda: _Tree(analysis, mode == "optimize"))


def graph_nodes(store: Store, graphs: Library, name: str, **choice: Any) -> Json:
    """What is directly within a scope."""
    (tree := _tree(store, graphs, **choice)).check(name)
    return {"nodes": tree.listed(name)}


def all_graph_nodes(store: Store, graphs: Library, name: str, **choice: Any) -> Json:
    """The nodes within a scope, at any depth."""
    (tree := _tree(store, graphs, **choice)).check(name)
    return {"all_nodes_detail": list(map(tree.described, tree.within(name)))}


def single_node(store: Store, graphs: Library, name: str, **choice: Any) -> Json:
    """What is within each scope on the way to a node."""
    (tree := _tree(store, graphs, **choice)).check(name)
    answer: Json = {}
    while name:
        name = name.rpartition("/")[0]
        answer = {"nodes": tree.listed(name), "scope_name": name, "children": answer}
    return answer


def node_names(
    store: Store, graphs: Library, search: str, offset: int, limit: int, **choice: Any
) -> Json:
    """The nodes and scopes whose own name holds a text, as a tree. `offset` counts pages."""
    tree = _tree(store, graphs, **choice)
    lower = search.lower()
    paths = [
        path
        for members in tree.children.values()
        for path in members
        if (place := path.lower().rfind(lower)) >= 0 and "/" not in path[place + len(lower) :]
    ]
    entries: dict[str, Json] = {"": {"nodes": []}}
    for path in sorted(paths)[offset * limit :][:limit]:
        names = path.split("/")
        for name in ("/".join(names[: depth + 1]) for depth in range(len(names))):
            if name not in entries:
                own = {"type": tree.type_of(name), "is_dynamic_shape_node": tree.is_dynamic(name)}
                entries[name] = {"name": name, **own, "nodes": []}
                entries[name.rpartition("/")[0]]["nodes"].append(entries[name])
    return entries[""]
