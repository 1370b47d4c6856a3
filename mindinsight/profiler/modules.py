"""Time by modules, scopes and annotated ranges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Work
from mindinsight.profiler.profile import Excerpt
from mindinsight.profiler.results import Module
from mindinsight.profiler.sums import reduced

_SCOPES = (Work.MODULE, Work.ANNOTATION, Work.INPUT)
_COUNTED = (*_SCOPES, Work.OPERATOR, Work.HOST_COLLECTIVE, Work.RUNTIME, Work.SYNC, *DEVICE_WORK)
_MOST_DEPTH = 100


class Share(NamedTuple):
    """Time that belongs to a scope itself. `operator` is empty if it is in none."""

    scope: tuple[str, ...]
    operator: str
    host_ns: int
    device_ns: int
    is_backward: bool


def shares(excerpt: Excerpt, sums: Array) -> Iterator[Share]:
    """MindSpore has the backward pass in scopes of its own. It counts with the forward pass."""
    keys = ("label", "owner", "scope", "is_backward")
    rows = reduced(excerpt.of(sums, *_COUNTED), *keys)
    for number, owner, path, is_backward, own in rows[[*keys, "own"]].tolist():
        label = excerpt.labels[number]
        operator = label if owner == NONE else excerpt.labels[owner]
        scope = excerpt.profile.scope(path, operator)[:_MOST_DEPTH]
        if scope[:1] == ["Gradients"]:
            scope = [name for name in scope[1:] if not name.lower().startswith("grad")]
        name = "" if label.work in _SCOPES else operator.type or operator.name
        name = label.name if operator.work in _SCOPES and name else name
        host, device = (0, own) if label.work in DEVICE_WORK else (own, 0)
        yield Share(tuple(scope), name, host, device, bool(is_backward) or operator.is_backward)


def modules(excerpt: Excerpt, sums: Array | None = None) -> list[Module]:
    """Depth first, and among siblings the one with the most time first."""
    has_device = excerpt.profile.has_device
    times: dict[tuple[tuple[str, ...], bool], Array] = defaultdict(lambda: np.zeros(3, np.int64))
    for share in shares(excerpt, excerpt.sums("name") if sums is None else sums):
        main = share.device_ns if has_device else share.host_ns
        nodes = [(share.scope[: depth + 1], False) for depth in range(len(share.scope))]
        for node in nodes + [((*share.scope, share.operator), True)] * bool(share.operator):
            times[node] += share.host_ns, share.device_ns, main * share.is_backward
    children = defaultdict(list)
    for path, is_operator in sorted(times, key=lambda n: (n[1], -times[n][1], -times[n][0], n[0])):
        children[path[:-1]].append((path, is_operator))
    found: list[Module] = []

    def visit(scope: tuple[str, ...], parent: int | None) -> None:
        for path, is_operator in children[scope]:
            figures = times[path, is_operator].tolist()
            found.append(Module(path[-1], "/".join(path), parent, is_operator, *figures))
            if not is_operator:
                visit(path, len(found) - 1)

    visit((), None)
    return found
