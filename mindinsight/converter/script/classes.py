"""Blocks that differ only in numbers are one class, and those numbers are its parameters."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

from mindinsight.converter.operators.call import Layer
from mindinsight.converter.program.values import Value
from mindinsight.converter.script.blocks import Block, Member, Path, walk
from mindinsight.converter.script.names import CELL_ATTRIBUTES, Names, class_name, identifier
from mindinsight.converter.script.statements import construct

_NUMBER = re.compile(r"""(?<![\w.'"?:])\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\w.'"?])""")
_WIDTHS = re.compile(r"channels|features")
"""Parameters that need no name where they are passed."""


class Hole(NamedTuple):
    """Python that may differ between the instances of a class, and what it means."""

    name: str
    code: str


@dataclass(eq=False)
class Instance:
    """`attributes` are each a member or a list of them. `places` are the dotted names of all."""

    block: Block
    attributes: dict[str, Member | list[Member]]
    places: dict[Member, str]
    lines: list[str]


@dataclass(eq=False)
class Class:
    """`parameters` has a name for each of the holes in which its instances differ."""

    instances: list[Instance] = field(default_factory=list)
    name: str = ""
    parameters: dict[int, str] = field(default_factory=dict)


class Plan:
    """The classes of a script, inner ones first."""

    def __init__(self, root: Block, name: str, known: Mapping[Path, str]) -> None:
        self.root, self.instances = root, dict[Block, Instance]()
        self._classes, self._class_of = dict[Hashable, Class](), dict[Block, Class]()
        for block in walk(root):
            self.instances[block] = instance = self._instance(block)
            if not block.is_sequence:
                key = root if block is root else self._structure(instance)
                self._class_of[block] = self._classes.setdefault(key, Class())
                self._class_of[block].instances.append(instance)
        names = Names.of_variables()
        self.name = self._class_of[root].name = names.new(class_name(name))
        for one in self._classes.values():
            one.name = one.name or names.new(_title(one.instances[0].block.scope, known), joint="")
            one.parameters = _parameters([self._holes(instance) for instance in one.instances])

    def source(self) -> Iterator[str]:
        for one in self._classes.values():
            yield "\n".join(self._lines(one))

    def class_name(self, block: Block) -> str:
        return "SequentialCell" if block.is_sequence else self._class_of[block].name

    def members(self, block: Block | None = None, prefix: str = "") -> Iterator[tuple[str, Member]]:
        """Each layer and block once, under its dotted name."""
        instance = self.instances[block or self.root]
        firsts: dict[str, Member] = {}
        for member, place in instance.places.items():
            firsts.setdefault(place, member)
        for place, member in firsts.items():
            yield prefix + place, member
            if isinstance(member, Block):
                yield from self.members(member, f"{prefix}{place}.")

    def weights(self) -> tuple[dict[str, Value], dict[str, str]]:
        """The parameters by name, and for each that is another's too, that one's name."""
        own, tied, owners = dict[str, Value](), dict[str, str](), dict[str, str]()
        for place, member in self.members():
            for attribute, value in member.weights.items() if isinstance(member, Layer) else ():
                name = f"{place}.{attribute}".rstrip(".")
                owner = owners.setdefault(value.key, name) if value.key else name
                # Exporters also merge weights that merely began alike, such as zeros.
                if owner != name and value.array.min() != value.array.max():
                    tied[name] = owner
                else:
                    own[name] = value
        return own, tied

    def _instance(self, block: Block) -> Instance:
        if block.is_sequence:
            return Instance(block, {}, {one: str(n) for n, one in enumerate(block.members)}, [])
        instance, names = Instance(block, {}, {}, []), Names(CELL_ATTRIBUTES)
        seen, lists = dict[Hashable, str](), dict[str, str]()
        for member, path in block.members.items():
            has_weights = any(self._weights(member))
            identity = (
                self._structure_of(member),
                self._identity(member),
                None if has_weights else path,
            )
            if identity not in seen:
                is_bare = isinstance(member, Layer) and "" in member.weights
                if is_bare or (len(path) == 1 and not path[0].isdigit()):
                    seen[identity] = names.new("_".join(path), "weight" if is_bare else "layer")
                    instance.attributes[seen[identity]] = member
                else:
                    title = "layers" if path[0].isdigit() else path[0]
                    title = lists[title] = lists.get(title) or names.new(title, "layers")
                    entries = instance.attributes.setdefault(title, [])
                    assert isinstance(entries, list)
                    seen[identity] = f"{title}.{len(entries)}"
                    entries.append(member)
            instance.places[member] = seen[identity]
        codes = {member: attribute_code(place) for member, place in instance.places.items()}
        lengths = {
            name: len(one) for name, one in instance.attributes.items() if isinstance(one, list)
        }
        arguments = self._arguments(block)
        instance.lines = [
            ", ".join(["self", *arguments]),
            *construct(block, arguments, codes, lengths),
        ]
        return instance

    def _arguments(self, block: Block) -> list[str]:
        names = Names.of_variables()
        if block is self.root and len(block.inputs) > 1:
            return [names.new(re.sub(r":0$", "", value.name).lower()) for value in block.inputs]
        masks = {
            step.node.inputs[3]
            for one in walk(block)
            for step in one.body
            if step.node.type == "ScaledAttention"
        }
        plain = iter("xyz")
        return [
            names.new("mask" if value in masks else next(plain, "extra")) for value in block.inputs
        ]

    def _weights(self, member: Member) -> Iterator[Hashable]:
        if isinstance(member, Layer):
            yield from (value.key or value for value in member.weights.values())
        else:
            yield from (key for inner in member.members for key in self._weights(inner))

    def _identity(self, member: Member) -> Hashable:
        """With its structure, it tells a layer that is called again from one that is like it."""
        if isinstance(member, Layer):
            return *member.arguments.values(), *self._weights(member)
        return *self.instances[member].lines, *map(self._identity, member.members)

    def _structure_of(self, member: Member | list[Member]) -> Hashable:
        if isinstance(member, Layer):
            return member.maker, *member.arguments
        if isinstance(member, Block) and not member.is_sequence:
            return self._class_of[member]
        return isinstance(member, list), *map(self._structure_of, _entries(member))

    def _structure(self, instance: Instance) -> Hashable:
        attributes = ((name, self._structure_of(one)) for name, one in instance.attributes.items())
        return *attributes, *(_NUMBER.sub("#", line) for line in instance.lines)

    def _holes_of(self, member: Member | list[Member]) -> list[Hole]:
        if isinstance(member, Layer):
            return [Hole(*pair) for pair in member.arguments.items()]
        if isinstance(member, Block) and not member.is_sequence:
            holes, parameters = (
                self._holes(self.instances[member]),
                self._class_of[member].parameters,
            )
            return list(
                {name: Hole(name, holes[place].code) for place, name in parameters.items()}.values()
            )
        return [hole for entry in _entries(member) for hole in self._holes_of(entry)]

    def _holes(self, instance: Instance) -> list[Hole]:
        holes = [hole for one in instance.attributes.values() for hole in self._holes_of(one)]
        numbers = (number for line in instance.lines for number in _NUMBER.findall(line))
        return holes + [Hole("size" if one.isdigit() else "factor", one) for one in numbers]

    def _made(self, member: Member | list[Member], codes: Iterator[str]) -> str:
        """Python that makes a member. It takes what fills its holes from `codes`."""
        if isinstance(member, Layer):
            given = [(name, next(codes)) for name in member.arguments]
            named = (
                f"{n}={code}"
                for n, code in given[member.positional :]
                if code != member.defaults.get(n)
            )
            first = (code for _, code in given[: member.positional])
            return f"{member.maker}({', '.join([*first, *named])})"
        if isinstance(member, Block) and not member.is_sequence:
            given = [(hole.name, next(codes)) for hole in self._holes_of(member)]
            count = len(list(takewhile(lambda pair: _WIDTHS.search(pair[0]), given)))
            texts = [
                code if n < count else f"{name}={code}" for n, (name, code) in enumerate(given)
            ]
            return f"{self._class_of[member].name}({', '.join(texts)})"
        made = [self._made(one, codes) for one in _entries(member)]
        runs = [(code, len(list(run))) for code, run in groupby(made)]
        parts = [
            code if count == 1 else f"*[{code} for _ in range({count})]" for code, count in runs
        ]
        maker, listed = (
            "CellList" if isinstance(member, list) else "SequentialCell",
            ", ".join(parts),
        )
        if len(runs) == 1 < len(made):
            return f"nn.{maker}({listed[1:]})"
        return f"nn.{maker}([{listed}])" if isinstance(member, list) else f"nn.{maker}({listed})"

    def _lines(self, own: Class) -> Iterator[str]:
        instance, names = own.instances[0], own.parameters
        holes = self._holes(instance)
        codes = iter([names.get(place, hole.code) for place, hole in enumerate(holes)])
        made = [
            f"self.{name} = {self._made(one, codes)}" for name, one in instance.attributes.items()
        ]
        kept, attributes = dict[str, str](), Names([*CELL_ATTRIBUTES, *instance.attributes])

        def filled(_: re.Match[str]) -> str:
            if (code := next(codes)) not in names.values():
                return code
            kept[code] = kept.get(code) or attributes.new(code)
            return f"self.{kept[code]}"

        signature, *body = [_NUMBER.sub(filled, line) for line in instance.lines]
        made += [f"self.{attribute} = {name}" for name, attribute in kept.items()]
        if instance.block is self.root:
            made += [
                f"{attribute_code(name)} = {attribute_code(owner)}"
                for name, owner in self.weights()[1].items()
            ]
        yield f"class {own.name}(nn.Cell):"
        if made:
            yield f"    def __init__({', '.join(['self', *dict.fromkeys(names.values())])}):"
            yield from (f"        {line}" for line in ("super().__init__()", *made))
            yield ""
        yield f"    def construct({signature}):"
        yield from (f"        {line}" for line in body)


def attribute_code(place: str) -> str:
    return "self." + re.sub(r"\.(\d+)\b", r"[\1]", place)


def _entries(member: Block | list[Member]) -> Sequence[Member]:
    return member if isinstance(member, list) else list(member.members)


def _parameters(instances: list[list[Hole]]) -> dict[int, str]:
    """Holes that are equal in every instance share a parameter."""
    names, by_values, parameters = Names.of_variables(), dict[Hashable, str](), {}
    for place, column in enumerate(zip(*instances)):
        if len(set(values := tuple(hole.code for hole in column))) > 1:
            if values not in by_values:
                by_values[values] = names.new(re.sub(r"_\d+$", "", column[0].name))
            parameters[place] = by_values[values]
    return parameters


def _title(scope: Path, known: Mapping[Path, str]) -> str:
    if known.get(scope, "Sequential") not in ("Sequential", "ModuleList"):
        return class_name(known[scope])
    word = identifier(next((name for name in reversed(scope) if not name.isdigit()), ""), "block")
    word = re.sub(r"s?_?\d*$", "", word) if scope[-1].isdigit() else word.rstrip("_0123456789")
    return class_name(word if len(word) > 2 else "block")
