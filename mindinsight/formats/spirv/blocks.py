"""A module's functions, their blocks, and how those nest in branches and loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from mindinsight.core.errors import FormatError
from mindinsight.formats.spirv.module import Instruction, Module

ENDINGS = (
    "Kill",
    "TerminateInvocation",
    "IgnoreIntersectionKHR",
    "TerminateRayKHR",
    "EmitMeshTasksEXT",
)
"""They end an invocation, in whatever function."""
RETURNS = ("Return", "ReturnValue")
_TERMINATORS = (*ENDINGS, *RETURNS, "Branch", "BranchConditional", "Switch", "Unreachable")
_IDLE = ("Label", "Line", "NoLine", "LoopMerge", "SelectionMerge", "Phi", "Variable", "Nop")


@dataclass(eq=False)
class Block:
    """`places` are those of its instructions in the module, and `work` those that run.

    `parent` is the block that decides which lanes get here. For one that follows a branch or a
    loop, that is the block before those. `cause` is the branch or loop that lies between the two.
    """

    label: int
    function: int
    places: range
    last: Instruction
    work: list[int]
    callees: list[int]
    targets: list[int]
    merge: int | None = None
    continuation: int | None = None
    predecessors: int = 0
    parent: Block | None = None
    cause: Block | None = None
    depth: int = 0
    loop: Block | None = None
    is_merge: bool = False


@dataclass
class Function:
    """`ordered` has the blocks that can be reached, each after its parent."""

    blocks: dict[int, Block] = field(default_factory=dict)
    ordered: list[Block] = field(default_factory=list)


def functions_of(module: Module) -> dict[int, Function]:
    functions: dict[int, Function] = {}
    notes = {
        one.result
        for one in module.all("ExtInstImport")
        if one.text(1)[0].startswith("NonSemantic.")
    }
    function, start = None, None
    for place, one in enumerate(module.instructions):
        if one.name in ("Function", "FunctionEnd", "Label") and start is not None:
            raise FormatError(f"the block %{module.instructions[start].result} does not end")
        if one.name == "Function":
            function = one.operands[1]
            functions[function] = Function()
        elif one.name == "FunctionEnd":
            function = None
        elif one.name == "Label":
            start = place
        elif one.name in _TERMINATORS:
            if function is None or start is None:
                raise FormatError(f"Op{one.name} is outside any function's blocks")
            block = _block(module, function, range(start, place + 1), notes)
            functions[function].blocks[block.label], start = block, None
    if function is not None or start is not None:
        raise FormatError("it ends within a function")
    for own in functions.values():
        _nest(own)
    return functions


def _block(module: Module, function: int, places: range, notes: set[int | None]) -> Block:
    own = [module.instructions[place] for place in places]
    work = [
        place
        for place, one in zip(places, own)
        if one.name not in _IDLE and not (one.name == "ExtInst" and one.operands[2] in notes)
    ]
    callees = [one.operands[2] for one in own if one.name == "FunctionCall"]
    block = Block(
        own[0].operands[0], function, places, own[-1], work, callees, _targets(module, own[-1])
    )
    if own[-2].name in ("LoopMerge", "SelectionMerge"):
        block.merge = own[-2].operands[0]
        block.continuation = own[-2].operands[1] if own[-2].name == "LoopMerge" else None
    return block


def _targets(module: Module, last: Instruction) -> list[int]:
    if last.name == "Switch":
        kind = module.definition(module.definition(last.operands[0]).operands[0], "TypeInt")
        step = 2 + (kind.operands[1] > 32)
        return list(dict.fromkeys([last.operands[1], *last.operands[1 + step :: step]]))
    parts = {"Branch": slice(1), "BranchConditional": slice(1, 3)}
    return list(dict.fromkeys(last.operands[parts.get(last.name, slice(0))]))


def _nest(function: Function) -> None:
    blocks = function.blocks
    for block in blocks.values():
        if (
            missing := {*block.targets, *filter(None, (block.merge, block.continuation))}
            - blocks.keys()
        ):
            raise FormatError(
                f"the block %{block.label} leads to %{min(missing)}, which its function lacks"
            )
    for label, count in Counter(one for block in blocks.values() for one in block.targets).items():
        blocks[label].predecessors = count
    waiting = list(blocks.values())[:1]
    seen = set(waiting)
    while waiting:
        function.ordered.append(block := waiting.pop())
        for child, *standing in _children(block, blocks):
            if child not in seen:
                seen.add(child)
                waiting.append(child)
                child.parent, child.cause, child.depth, child.loop = standing  # type: ignore[assignment]
                child.cause = child if child.continuation else child.cause


def _children(
    block: Block, blocks: dict[int, Block]
) -> Iterator[tuple[Block, Block | None, Block | None, int, Block | None]]:
    """Each with its parent, its cause, its depth and its loop.

    What follows a construct is first.
    """
    loop = block if block.continuation else block.loop
    if block.merge:
        blocks[block.merge].is_merge = True
        before = block.parent if block.continuation else block
        yield blocks[block.merge], before, block, block.depth, block.loop
    if block.continuation:
        yield blocks[block.continuation], block, block, block.depth + 1, loop
    for label in block.targets:
        yield (
            blocks[label],
            block,
            block if block.merge else loop or block,
            block.depth + bool(block.merge),
            loop,
        )


def called_from(functions: dict[int, Function], entry: int) -> list[int]:
    """The functions that can run, each after all that it calls."""
    done: dict[int, None] = {}
    stack, entered = [entry], set[int]()
    while stack:
        if stack[-1] not in functions or not functions[stack[-1]].blocks:
            raise FormatError(f"%{stack[-1]} is called, but is no function with a body")
        callees = [
            one
            for block in functions[stack[-1]].ordered
            for one in block.callees
            if one not in done
        ]
        if stack[-1] in entered or not callees:
            done[stack.pop()] = None
            continue
        entered.add(stack[-1])
        if entered.intersection(callees):
            raise FormatError("a function calls itself")
        stack += callees
    return list(done)
