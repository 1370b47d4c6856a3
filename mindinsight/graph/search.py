"""Finding nodes by their text, and by following edges."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.patterns import search_all
from mindinsight.model.graph import ROOT, STORED, Graph, Node, Role

_FIELDS: dict[str, Callable[[Node], str]] = {
    "name": lambda node: node.name,
    "type": lambda node: node.type,
    "attribute": lambda node: "\n".join(f"{k}={value}" for k, value in node.attributes.items()),
    "source": lambda node: "\n".join(node.source),
}


_CLASS = "class"


class Index:
    """A graph's texts in lower case, made when first searched."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._texts: dict[str, list[str]] = {}
        self._last: tuple[str, list[int]] = ("", [])

    def search(self, query: str) -> list[int]:
        """The nodes that hold a text. If none does, it is taken as a pattern.

        A field's name and a colon before the text limit the search to that field. A type that no
        node has is looked for among the classes of scopes.
        """
        last_query, found = self._last
        if query != last_query:
            field, colon, text = query.partition(":")
            is_limited = colon and field in _FIELDS
            fields, text = ([field], text) if is_limited else (list(_FIELDS), query)
            found = self._search(fields, text.strip())
            if not found and field in ("type", text):
                found = self._search([_CLASS], text.strip())
            # Weights are found at their users, which would otherwise be shown several times over.
            found.sort(key=lambda number: self._graph.nodes[number].role in STORED)
            self._last = query, found
        return found

    def _search(self, fields: Sequence[str], text: str) -> list[int]:
        lower = text.lower()
        columns = [self._column(field) for field in fields if text]
        found = [n for column in columns for n, own in enumerate(column) if lower in own]
        if not found and re.escape(text) != text:
            is_glob = "*" in text and not re.search(r"[\\^$|(\[]|\.\*", text)
            pattern = ".*".join(map(re.escape, text.split("*"))) if is_glob else text
            for column in columns:
                found += _matching(pattern, column)
        return list(dict.fromkeys(found))

    def _column(self, field: str) -> list[str]:
        if field not in self._texts:
            texts = self._classes() if field == _CLASS else map(_FIELDS[field], self._graph.nodes)
            self._texts[field] = [text.lower() for text in texts]
        return self._texts[field]

    def _classes(self) -> Iterator[str]:
        """A scope's class is found at its first operator."""
        scopes, seen = self._graph.scopes, {ROOT}
        for node in self._graph.nodes:
            scope, kinds = node.scope, []
            while scope not in seen and node.role is Role.OPERATOR:
                seen.add(scope)
                kinds.append(scopes[scope].type)
                scope = scopes[scope].parent
            yield "\n".join(kinds)


def _matching(pattern: str, texts: Sequence[str]) -> list[int]:
    distinct = list(set(texts))
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return []  # It was meant as text.
    try:
        matches = search_all(f"(?im){pattern}", distinct)
    except InvalidValueError as error:
        raise InvalidValueError(str(error).replace("(?im)", "")) from None
    hits = {text for text, match in zip(distinct, matches) if match}
    return [number for number, text in enumerate(texts) if text in hits]


def reached(
    starts: Iterable[int],
    neighbours: Sequence[Mapping[int, Sequence[int]]],
    hops: int | None = None,
) -> list[int]:
    """The other nodes that some edges lead to, the nearest first."""
    frontier = list(starts)
    seen, found = set(frontier), list[int]()
    while frontier and hops != 0:
        near = (one for way in neighbours for node in frontier for one in way.get(node, ()))
        frontier = [one for one in dict.fromkeys(near) if one not in seen]
        seen.update(frontier)
        found += frontier
        hops = hops and hops - 1
    return found
