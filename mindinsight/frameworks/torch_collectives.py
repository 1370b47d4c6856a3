"""Which tensors a collective of `torch.distributed` reads, and which it writes.

They work in place, return no tensor, and leave the versions of tensors as they were.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mindinsight.frameworks.trace import named_arguments

_MODULE = "torch.distributed.distributed_c10d"
_IN_PLACE = ("all_reduce", "all_reduce_coalesced", "broadcast", "reduce")


class Collective(NamedTuple):
    kind: str
    read: list[Any]
    written: Any
    settings: dict[str, Any]


def collective_of(
    function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Collective | None:
    """None for any other function, and for those that only send."""
    if getattr(function, "__module__", None) != _MODULE or function.__name__.endswith("send"):
        return None
    kind, given = function.__name__, {**named_arguments(function, args), **kwargs}
    target = "gather_list" if kind == "gather" else next(iter(given))
    read = [one for name, one in given.items() if name != target or kind in _IN_PLACE]
    operation = getattr(given.get("op"), "name", None)
    settings = {"op": operation, "src": given.get("src"), "dst": given.get("dst")}
    return Collective(kind, read, given.get(target), settings)
