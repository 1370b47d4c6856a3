"""The description of a model's layers that Keras' TensorBoard callback writes, as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from mindinsight.core.errors import FormatError
from mindinsight.formats.graphs.attributes import plain
from mindinsight.formats.graphs.builder import GraphBuilder, Reference, check_size
from mindinsight.formats.mindspore_events import json_object
from mindinsight.model.graph import ROOT, Graph, Model, Node, Origin, Role, TensorType

Json = dict[str, Any]


def read_model(data: bytes, most_nodes: int) -> Model:
    model = json_object(data)

    def graph() -> Graph:
        builder = GraphBuilder(Origin.KERAS)
        try:
            for result in _Reader(builder, most_nodes).add_model(model, "", ROOT, []):
                builder.add_output("output", result)
        except (LookupError, TypeError, AttributeError, RecursionError):
            raise FormatError("it does not list a Keras model's layers") from None
        return builder.finish()

    return Model("Keras model", {"": graph})


class _Reader:
    """Each call of a layer becomes a node, and a model within the model a scope."""

    def __init__(self, builder: GraphBuilder, most_nodes: int) -> None:
        self._builder, self._most_nodes = builder, most_nodes

    def add_model(
        self, model: Json, path: str, scope: int, fed: list[Reference]
    ) -> list[Reference]:
        """Returns the model's results. `fed` are its inputs, if another model calls it."""
        config, unused = model["config"], list(fed)
        results: dict[tuple[str, int], list[Reference]] = {}
        previous = fed

        def found(links: Any) -> list[Reference]:
            references: list[Reference] = []
            for name, call, slot in _links(links):
                # Keras counts a nested model's calls from 1.
                known = results.get((name, call)) or results.get((name, call - 1))
                key = known[min(slot, len(known) - 1)][0] if known else _key(path + name, call)
                references.append((key, slot if known and len(known) == 1 else 0))
            return references

        for layer in config["layers"] if isinstance(config, dict) else config:
            name = str(layer["config"].get("name") or layer["name"])
            for call, links in enumerate(layer.get("inbound_nodes") or [None]):
                if layer["class_name"] == "InputLayer" and unused:
                    previous = [unused.pop(0)]
                else:
                    inputs = previous if links is None else found(links)
                    previous = self._add_layer(layer, path + name, call, scope, inputs)
                results[name, call] = previous
        return found(config["output_layers"]) if "output_layers" in config else previous

    def _add_layer(
        self, layer: Json, name: str, call: int, scope: int, inputs: list[Reference]
    ) -> list[Reference]:
        kind, settings = str(layer["class_name"]), layer["config"]
        check_size(len(self._builder.graph.nodes) + 1, self._most_nodes)
        if "layers" in settings:
            own = name + f" ({call + 1})" * bool(call)
            inner = self._builder.nested([(own.rpartition("/")[2], kind)], scope)
            return self.add_model(layer, f"{own}/", inner, inputs)
        attributes = {key: _value(value) for key, value in settings.items() if key != "name"}
        node = Node(name, kind, scope=scope, attributes=attributes)
        if kind == "InputLayer":
            sizes = settings.get("batch_shape") or settings["batch_input_shape"]
            shape = tuple(size if type(size) is int else None for size in sizes)
            node.role, inputs = Role.INPUT, []
            node.outputs = (TensorType(str(settings.get("dtype", "")), shape),)
        self._builder.add(node, inputs, [_key(name, call)])
        return [(_key(name, call), 0)]


def _key(name: str, call: int) -> bytes:
    return f"{name}:{call}".encode()


def _links(value: Any) -> Iterator[tuple[str, int, int]]:
    """Each `[layer, call, slot]` within a value. Keras 2 and 3 wrap them differently."""
    if isinstance(value, list) and [*map(type, value[:3])] == [str, int, int]:
        yield value[0], value[1], value[2]
        value = value[3:]
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _links(item)


def _value(value: Any) -> Any:
    if isinstance(value, dict):
        return str(value.get("class_name") or json.dumps(value)[:200])
    return plain(list(map(_value, value)) if isinstance(value, list) else value)
