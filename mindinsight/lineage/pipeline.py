"""The steps through which a run's dataset passed."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mindinsight.lineage.hyperparameters import latest
from mindinsight.store.run import Run

# The key that holds a step's name differs by MindSpore's release, and by the sort of step.
_NAME_KEYS = ("op_type", "tensor_op_name", "sampler_name")
_NESTED_KEYS = ("children", "operations", "sampler", "tensor_op_params")


@dataclass(frozen=True)
class Stage:
    """A dataset operator, fed by its `inputs`. Its `parts` are its sampler and its transforms."""

    name: str
    parameters: dict[str, Any]
    parts: tuple[Stage, ...] = ()
    inputs: tuple[Stage, ...] = ()

    def __str__(self) -> str:
        """`Cifar10Dataset → Map(Resize, Rescale) → Batch`"""
        own = self.name + (f"({', '.join(part.name for part in self.parts)})" if self.parts else "")
        feeds = " + ".join(map(str, self.inputs))
        if not feeds:
            return own
        return f"[{feeds}] → {own}" if len(self.inputs) > 1 else f"{feeds} → {own}"


def pipeline(run: Run) -> Stage | None:
    """The last stage of the run's training data, if it recorded its pipeline."""
    recorded = latest(run, "dataset")
    return _stage(recorded) if recorded else None


def pipeline_facts(last: Stage) -> Iterator[tuple[str, Any]]:
    """`stages`, and each parameter as `Batch.batch_size`. A second `Map` is called `Map2`."""
    yield "stages", str(last)
    seen = Counter[str]()
    for stage in _in_order(last):
        seen[stage.name] += 1
        name = stage.name + (str(seen[stage.name]) if seen[stage.name] > 1 else "")
        yield from ((f"{name}.{key}", value) for key, value in stage.parameters.items())


def _in_order(stage: Stage) -> Iterator[Stage]:
    for earlier in stage.inputs:
        yield from _in_order(earlier)
    yield stage
    yield from stage.parts


def _stage(source: Mapping[str, Any]) -> Stage:
    nested = _decoded(source.get("tensor_op_params"))
    own = {**source, **(nested if isinstance(nested, dict) else {})}
    parameters = {
        key: [_decoded(item) for item in value] if isinstance(value, list) else value
        for key, value in own.items()
        if key not in _NAME_KEYS + _NESTED_KEYS
    }
    parts = [source["sampler"]] if isinstance(source.get("sampler"), dict) else []
    return Stage(
        name=next((str(source[key]) for key in _NAME_KEYS if source.get(key)), "?"),
        parameters=parameters,
        parts=tuple(map(_stage, parts + _stages(source, "operations"))),
        inputs=tuple(map(_stage, _stages(source, "children"))),
    )


def _stages(source: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    items = source.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _decoded(value: Any) -> Any:
    """MindSpore 2 writes the items of lists, and a transform's parameters, as JSON."""
    try:
        plain = json.loads(value)
        json.dumps(plain, ensure_ascii=False).encode()  # Refuses escapes that are no characters.
    except (TypeError, ValueError, RecursionError):
        return value
    return plain
