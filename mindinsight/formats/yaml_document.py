"""Reading YAML as plain values. Python objects in it are named, but never imported or built."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from mindinsight.core.errors import FormatError
from mindinsight.formats.parse_errors import unless_quoting
from mindinsight.formats.text_files import text_of
from mindinsight.model.values import Opaque

MOST_VALUES = 100_000
"""Aliases count each time they are used, so a small file cannot unfold into a huge one."""
MOST_DEPTH = 50

KeyPath = tuple[str, ...]

_STANDARD = "tag:yaml.org,2002:"
_TYPED = {_STANDARD + name for name in ("null", "bool", "int", "float")}
_LONGEST_NUMBER = 100
_CONTAINERS = ("map", "seq", "set", "omap", "pairs", "python/tuple", "python/list", "python/dict")
# The objects that are only bags of settings, and where each sort keeps them.
_BAGS = ("Namespace", "Dict", "dict", "DotMap", "Munch")
_BAG_FIELDS = ("dictitems", "state")
# YAML 1.1 reads 1e-3 as text, which nobody who writes a learning rate expects.
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_SLIPS = {
    r"(?m)^ *\t": "YAML is indented with spaces, not tabs",
    "\xa0": "what looks like a space there is a no-break space, U+00A0",
    "\uff1a": "a colon there is the full-width one, U+FF1A",
}
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class YamlDocument:
    """`lines` has the line of each key. `repeated` lists the keys that a mapping has twice."""

    value: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    repeated: list[KeyPath] = field(default_factory=list)


def read_yaml(data: bytes) -> YamlDocument:
    """Decode one document, or raise FormatError with the line of the mistake."""
    text = text_of(data)
    try:
        _check_depth(text)
        root = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        near = "\n".join(text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]) if mark else ""
        hint = next((f"; {hint}" for slip, hint in _SLIPS.items() if re.search(slip, near)), "")
        place = f" in line {mark.line + 1}" if mark else ""
        cause = str(error.problem)
        if _Loader is yaml.SafeLoader:  # Unlike libyaml, it quotes what it found.
            cause = unless_quoting(cause, "it has unexpected text")
        raise FormatError(f"it is not valid YAML{place} ({cause}){hint}") from None
    except yaml.YAMLError:
        raise FormatError("it holds control characters, so it is no YAML text") from None
    builder = _Builder()
    builder.document.value = None if root is None else builder.build(root, ())
    return builder.document


def _check_depth(text: str) -> None:
    """libyaml composes by recursion, and would crash the process on a deep enough file."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise FormatError(f"it is nested more than {MOST_DEPTH} levels deep")


class _Builder:
    def __init__(self) -> None:
        self.document = YamlDocument()
        self._scalars = yaml.constructor.SafeConstructor()
        self._count = 0
        self._open: list[yaml.Node] = []

    def build(self, node: yaml.Node, path: KeyPath) -> Any:
        self._count += 1
        if self._count > MOST_VALUES:
            raise FormatError(f"it holds more than {MOST_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node)
        if node in self._open or len(self._open) > MOST_DEPTH:
            return Opaque("…")
        self._open.append(node)
        value = self._collection(node, path)
        self._open.pop()
        return value

    def _scalar(self, node: yaml.ScalarNode) -> Any:
        if node.tag.startswith(f"{_STANDARD}python/"):
            return node.value or Opaque(node.tag.rpartition(":")[2])
        if not node.style and _EXPONENT.fullmatch(node.value):
            return float(node.value)
        if node.tag not in _TYPED or len(node.value) > _LONGEST_NUMBER:
            return node.value
        try:
            return self._scalars.construct_object(node)
        except (ValueError, KeyError, IndexError):  # Such as `!!int x`.
            return node.value

    def _collection(self, node: yaml.Node, path: KeyPath) -> Any:
        sort = node.tag.removeprefix(_STANDARD)
        is_mapping = isinstance(node, yaml.MappingNode)
        if sort.startswith("python/") and sort not in _CONTAINERS:
            name = sort.rpartition(":")[2]
            if not (is_mapping and name.endswith(_BAGS)):
                return self._object(name, node, path)
            values = dict(self._items(node, path))
            return next((values[key] for key in _BAG_FIELDS if key in values), values)
        if is_mapping:
            return dict(self._items(node, path))
        return [self.build(item, (*path, str(i))) for i, item in enumerate(node.value)]

    def _object(self, name: str, node: yaml.Node, path: KeyPath) -> str:
        if name.startswith("pathlib.") and isinstance(node, yaml.SequenceNode):
            return re.sub("^//", "/", "/".join(str(self.build(p, path)) for p in node.value))
        return Opaque(name)

    def _items(self, node: yaml.Node, path: KeyPath) -> Iterator[tuple[str, Any]]:
        """Merged mappings come first, so that the mapping's own keys win."""
        own = []
        for key, value in node.value:
            if key.tag != f"{_STANDARD}merge":
                own.append((key, value))
                continue
            merged = self.build(value, path)
            for source in reversed(merged) if isinstance(merged, list) else [merged]:
                yield from source.items() if isinstance(source, dict) else ()
        seen = set()
        for key, value in own:
            name = key.value if isinstance(key, yaml.ScalarNode) else str(self.build(key, path))
            if name in seen:
                self.document.repeated.append((*path, name))
            seen.add(name)
            self.document.lines[(*path, name)] = key.start_mark.line + 1
            yield name, self.build(value, (*path, name))
