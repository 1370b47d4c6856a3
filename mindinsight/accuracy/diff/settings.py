"""Two sets of named values: settings, packages' versions, or how a training was started."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from mindinsight.accuracy.diff.results import Status, ValueChange, ValueChanges
from mindinsight.core.secrets import masked
from mindinsight.core.text import natural_order
from mindinsight.lineage.cells import cell, identity


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """With dotted names. A list is one value, unless it holds mappings."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict) and (value or not name):
        for key, part in value.items():
            yield from leaves(part, f"{name}.{key}" if name else str(key))
    else:
        yield name, str(value) if isinstance(value, str) else cell(value)


def value_changes(target: Mapping[str, Any], golden: Mapping[str, Any]) -> ValueChanges:
    """Values that differ come before those that one lacks."""
    names = sorted({*target, *golden}, key=natural_order)
    changes = []
    for name in names:
        status: Status = (
            "extra" if name not in golden else "missing" if name not in target else "differs"
        )
        ours, theirs = target.get(name), golden.get(name)
        if status != "differs" or not _is_same(ours, theirs):
            changes.append(ValueChange(name, status, masked(ours, name), masked(theirs, name)))
    changes.sort(key=lambda change: change.status != "differs")
    return ValueChanges(len(names) - len(changes), changes)


def _is_same(one: Any, other: Any) -> bool:
    """MindSpore's lineage rounds a learning rate to float32."""
    if identity(one) is identity(other) or identity(one) == identity(other):
        return True
    if (ours := _items(one)) and (theirs := _items(other)):
        return len(ours) == len(theirs) and all(map(_is_same, ours, theirs))
    if not (isinstance(one, float) and isinstance(other, float)) or not (one and other):
        return False
    with np.errstate(over="ignore"):
        return one == float(np.float32(other)) or other == float(np.float32(one))


def _items(value: Any) -> list[Any]:
    """A list is kept as its JSON text, in which 1 and 1.0 would differ."""
    with suppress(ValueError, RecursionError):
        if isinstance(value, str) and value.startswith("["):
            return list(map(cell, json.loads(value)))
    return []
