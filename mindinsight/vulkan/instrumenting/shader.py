"""Instrumenting one entry point of a module."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from mindinsight.core.errors import FormatError
from mindinsight.formats.spirv.blocks import (
    RETURNS,
    Block,
    Function,
    called_from,
    functions_of,
)
from mindinsight.formats.spirv.module import Entry, Module
from mindinsight.model.shaders import FIGURES, PLANES, Analysis
from mindinsight.vulkan.instrumenting.counting import Counting
from mindinsight.vulkan.instrumenting.editor import Editor, named
from mindinsight.vulkan.instrumenting.lanes import RAY_STAGES, Lanes, Target
from mindinsight.vulkan.instrumenting.mapping import PLACES, Heat, Paths
from mindinsight.vulkan.instrumenting.sharing import LEAVING, leaders

STAGES = {
    "Vertex": "vertex",
    "TessellationControl": "tessellation-control",
    "TessellationEvaluation": "tessellation-evaluation",
    "Geometry": "geometry",
    "Fragment": "fragment",
    "GLCompute": "compute",
    "TaskEXT": "task",
    "MeshEXT": "mesh",
    "RayGenerationKHR": "ray-generation",
    "AnyHitKHR": "any-hit",
    "ClosestHitKHR": "closest-hit",
    "MissKHR": "miss",
    "IntersectionKHR": "intersection",
    "CallableKHR": "callable",
}
"""In the order of Vulkan's bits for them."""

_MOST_SUMS = 24
"""Blocks in loops that count in variables. More would take the shader's own registers."""


@dataclass(frozen=True)
class Instrumented:
    """`counters` has one for each of the module's blocks, or -1. Each has so many `figures`."""

    code: bytes
    counters: list[int]
    figures: int
    has_heat: bool
    sites: int


def instrument(
    module: Module, entry: Entry, analyses: Collection[Analysis], target: Target, start: int = 0
) -> Instrumented:
    """Its counters begin at the word `start`. It raises FormatError if that cannot be done."""
    if entry.stage not in STAGES:
        raise FormatError(f"its stage {entry.stage} is not one of Vulkan's that we know")
    if (target.descriptor_set,) in (one[1:] for one in module.decorated("DescriptorSet")):
        raise FormatError(f"it uses the descriptor set {target.descriptor_set} itself")
    functions = functions_of(module)
    running = {number: functions[number] for number in called_from(functions, entry.function)}
    editor = Editor(module, entry)
    lanes, figures = Lanes(editor, target), len(FIGURES) if "divergence" in analyses else 2
    counting = Counting(editor, lanes, editor.words(target.descriptor_set, 0), start, figures)
    has_heat = "executions" in analyses and entry.stage in PLACES
    sites = (
        call_sites(module, running) if "rays" in analyses and entry.stage == RAY_STAGES[0] else []
    )
    maps = editor.words(target.descriptor_set, 1) if has_heat or sites else 0
    heat = Heat(editor, lanes, maps) if has_heat else None
    paths = Paths(editor, lanes, maps, len(sites), len(PLANES) * has_heat) if sites else None
    parts: list[Counting | Heat | Paths] = [one for one in (counting, heat, paths) if one]

    with editor.before(_body(module, running[entry.function].ordered[0])):
        for part in parts:
            editor.call(part.enter)
    counters = _count_blocks(editor, running, counting, heat)
    for number, place in enumerate(sites, 1):
        with editor.before(place):
            editor.call(paths.step if paths else 0, editor.constant(number))
    with editor.function(flush := editor.new_id()):
        for part in parts:
            part.flush()
    for place in _exits(module, running, entry):
        with editor.before(place):
            editor.call(flush)
    own = [counters.get(block, -1) for one in functions.values() for block in one.blocks.values()]
    return Instrumented(editor.result(), own, figures, has_heat, len(sites))


def call_sites(module: Module, functions: Mapping[int, Function]) -> list[int]:
    places = (place for one in functions.values() for block in one.ordered for place in block.work)
    return sorted(place for place in places if module.instructions[place].name == "TraceRayKHR")


def _exits(module: Module, functions: Mapping[int, Function], entry: Entry) -> list[int]:
    return [
        place
        for number, function in functions.items()
        for block in function.ordered
        for place in block.work
        if (name := module.instructions[place].name) in LEAVING
        or (name in RETURNS and number == entry.function)
    ]


def _body(module: Module, block: Block) -> int:
    """Where code may begin: after a block's label, its phis and its variables."""
    return 1 + max(
        n for n in block.places if module.instructions[n].name in ("Label", "Phi", "Variable")
    )


def _count_blocks(
    editor: Editor, functions: Mapping[int, Function], counting: Counting, heat: Heat | None
) -> dict[Block, int]:
    module, counters, looping = editor.module, dict[Block, int](), set[int]()
    sums, number, followed = 0, 0, leaders(module, functions)
    for own, function in reversed(list(functions.items())):  # Callers first.
        for block in function.ordered:
            is_repeated = bool(own in looping or block.loop or block.continuation)
            looping.update(block.callees * is_repeated)
            with editor.before(_body(module, block)):
                if heat:
                    heat.work(len(block.work))
                if block in followed:
                    counters[block] = counters[followed[block]]
                    continue
                counters[block], number = number, number + 1
                if is_repeated and (sums := sums + 1) <= _MOST_SUMS:
                    counting.count_later(counters[block])
                else:
                    is_outermost = (
                        own == editor.entry.function and not block.depth and not is_repeated
                    )
                    counting.count(counters[block], is_outermost)
    return counters


def local_size(module: Module, entry: Entry, specialised: Mapping[int, int]) -> tuple[int, int]:
    """A workgroup's width and height, with the values that a pipeline gives its constants."""
    given = {
        one[0]: specialised[one[1]]
        for one in module.decorated("SpecId")
        if one[1:] and one[1] in specialised
    }

    def value(result: int) -> int:
        constant = module.definitions.get(result)
        return given.get(
            result,
            constant.operands[2]
            if constant and constant.name in ("Constant", "SpecConstant")
            else 1,
        )

    sizes: list[int] = []
    for mode in module.all("ExecutionMode", "ExecutionModeId"):
        if mode.operands[:2] == (entry.function, named("ExecutionMode", "LocalSize")):
            sizes = list(mode.operands[2:])
        elif mode.operands[:2] == (entry.function, named("ExecutionMode", "LocalSizeId")):
            sizes = list(map(value, mode.operands[2:]))
    if (composite := module.built_in("WorkgroupSize")) in module.definitions:
        sizes = list(map(value, module.definitions[composite].operands[2:]))
    width, height, *_ = *sizes, 1, 1
    return (width, height) if entry.stage == "GLCompute" else (1, 1)
