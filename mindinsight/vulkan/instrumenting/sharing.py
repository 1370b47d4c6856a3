"""Which blocks always run with the lanes of another, so that one counter serves both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from mindinsight.formats.spirv.blocks import ENDINGS, Block, Function
from mindinsight.formats.spirv.module import Module

LEAVING = (*ENDINGS, "DemoteToHelperInvocation", "ReportIntersectionKHR")
_REGROUPING = (*LEAVING, "TraceRayKHR", "ExecuteCallableKHR")


def leaders(module: Module, functions: Mapping[int, Function]) -> dict[Block, Block]:
    """For each such block, the one that it follows. In `functions`, callees come first."""
    straight: set[int] = set()  # Functions without a branch, which give all their lanes back.
    keeping: set[Block] = set()
    for number, function in functions.items():
        for block in function.ordered:
            regroups = any(module.instructions[n].name in _REGROUPING for n in block.work)
            if not regroups and straight.issuperset(block.callees):
                keeping.add(block)
        if len(function.ordered) == 1 and function.ordered[0] in keeping:
            straight.add(number)
    blocks = [block for function in functions.values() for block in function.ordered]
    calls = Counter(callee for block in blocks for callee in block.callees)
    found = {
        one: one.parent
        for one in blocks
        if one.parent in keeping and one.parent and _is_chained(one.parent, one)
    }
    for block in filter(keeping.__contains__, blocks):
        found.update((functions[one].ordered[0], block) for one in block.callees if calls[one] == 1)
    return found


def _is_chained(first: Block, second: Block) -> bool:
    is_only_way = first.targets == [second.label] and second.predecessors == 1
    return first.last.name == "Branch" and is_only_way and not second.is_merge
