"""One shader's counts, by block, and all that follows from them and its code."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.formats.spirv.blocks import ENDINGS, RETURNS, Block, called_from, functions_of
from mindinsight.formats.spirv.listing import Disassembler, sources_of
from mindinsight.formats.spirv.module import Module
from mindinsight.model.series import Array
from mindinsight.model.shaders import FIGURES, STAGE_WORDS, Stage
from mindinsight.vulkan.analyses.results import BlockCounts, Branch, Causes, CodeLine, OpcodeCount
from mindinsight.vulkan.instrumenting.shader import STAGES, call_sites

_CALLED = ("any-hit", "callable", "closest-hit", "intersection", "miss")


class Counts(NamedTuple):
    """Sums for each block. `slots` are all lanes of the subgroups that ran it, active or not."""

    lanes: Array
    subgroups: Array
    entered: Array
    alive: Array
    slots: Array

    @staticmethod
    def of(stage: Stage, words: Array) -> Counts:
        own = words[stage.start : stage.start + stage.words]
        counters = own[STAGE_WORDS:].copy().view("<i8").reshape(-1, stage.figures)
        table = np.zeros((len(counters) + 1, len(FIGURES)), np.int64)  # The last is for -1.
        table[:-1, : stage.figures] = counters
        lanes, subgroups, entered, alive = table[stage.counters].T
        return Counts(lanes, subgroups, entered, alive, subgroups * int(own[0]))

    def plus(self, other: Counts) -> Counts:
        return Counts(*(mine + theirs for mine, theirs in zip(self, other)))

    @property
    def efficiency(self) -> float:
        return share(self.lanes.sum(), self.slots.sum())


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


class Shader:
    """The code of one entry point. Its methods take counts, so they serve one call or all."""

    def __init__(self, module: Module, stage: Stage) -> None:
        self.module, self.stage, self._functions = module, stage.stage, functions_of(module)
        self.blocks = [
            one for function in self._functions.values() for one in function.blocks.values()
        ]
        entries = [
            one
            for one in module.entries
            if (STAGES.get(one.stage), one.name) == (stage.stage, stage.entry)
        ]
        if not entries or len(self.blocks) != len(stage.counters):
            raise FormatError("it is not the shader that was counted")
        self._entry, self._places = (
            entries[0].function,
            {one: n for n, one in enumerate(self.blocks)},
        )
        self._running = {
            one: self._functions[one] for one in called_from(self._functions, self._entry)
        }
        self.first = self._places[self._functions[self._entry].ordered[0]]
        self.lengths = np.array([len(block.work) for block in self.blocks])
        self.sources = sources_of(module)

    @property
    def name(self) -> str:
        """Of its source file, if it says."""
        places = self.blocks[self.first].work
        files = (self.sources.lines[place][0] for place in places if place in self.sources.lines)
        return PurePosixPath(next(files, "").replace("\\", "/")).name

    @property
    def site_lines(self) -> list[int | None]:
        return [
            self.sources.lines.get(n, ("", None))[1] for n in call_sites(self.module, self._running)
        ]

    def weighted(self, sums: Array) -> int:
        return int(sums @ self.lengths)

    def exits(self, counts: Counts) -> int:
        return sum(
            int(counts.subgroups[place])
            for place, block in enumerate(self.blocks)
            if block.last.name in ENDINGS
            or (block.last.name in RETURNS and block.function == self._entry)
        )

    def causes(self, counts: Counts) -> Causes | None:
        if not counts.entered.any():
            return None
        steps = (counts.lanes, counts.alive, counts.entered, counts.slots)
        flow, gone, absent = (self.weighted(more - fewer) for fewer, more in zip(steps, steps[1:]))
        return Causes(flow, gone, *((absent, 0) if self.stage in _CALLED else (0, absent)))

    def block_counts(self, counts: Counts) -> list[BlockCounts]:
        columns = zip(
            self.blocks,
            *(one.tolist() for one in (counts.lanes, counts.subgroups, counts.slots, self.lengths)),
        )
        return [
            BlockCounts(
                block.label, lanes, subgroups, length, share(lanes, slots), (slots - lanes) * length
            )
            for block, lanes, subgroups, slots, length in columns
            if subgroups
        ]

    def opcodes(self, counts: Counts) -> list[OpcodeCount]:
        totals: Counter[str] = Counter()
        for place, lanes, _ in self.executed(counts):
            totals[f"Op{self.module.instructions[place].name}"] += lanes
        return [OpcodeCount(*pair) for pair in totals.most_common()]

    def executed(self, counts: Counts) -> Iterator[tuple[int, int, int]]:
        """Each instruction that ran, with its active lanes and all its lanes."""
        for block, lanes, slots in zip(self.blocks, counts.lanes.tolist(), counts.slots.tolist()):
            yield from ((place, lanes, slots) for place in block.work if slots)

    def source(self, counts: Counts) -> list[CodeLine]:
        by_line = defaultdict(list)
        for place, *figures in self.executed(counts):
            by_line[self.sources.lines.get(place)].append(figures)
        return [
            _line(file, number, text, by_line[file, number])
            for file, lines in self._texts.items()
            for number, text in enumerate(lines, 1)
        ]

    def disassembly(self, counts: Counts) -> list[CodeLine]:
        """Of the functions. A line's number is that of its instruction in the module."""
        figures = {place: [own] for place, *own in self.executed(counts)}
        places = (
            n for block in self.blocks if block.function in self._running for n in block.places
        )
        shown = (
            n
            for n in places
            if n in figures or self.module.instructions[n].name not in ("Line", "NoLine")
        )
        return [
            _line("", place + 1, self._disassembled(place), figures.get(place, []))
            for place in shown
        ]

    def branches(self, counts: Counts) -> list[Branch]:
        """Lanes that are lost between a block and its parent are idle in all that hangs on it."""
        mean = counts.lanes / np.maximum(counts.subgroups, 1)
        costs: dict[int, float] = {}
        idle: dict[Block, float] = defaultdict(float)
        for number, function in self._running.items():
            below: dict[Block | None, float] = defaultdict(float)
            for block in reversed(function.ordered):
                place = self._places[block]
                below[block] += counts.subgroups[place] * (
                    len(block.work) + sum(map(costs.__getitem__, block.callees))
                )
                below[block.parent] += below[block]
                if block.parent and block.cause:
                    idle[block.cause] += (mean[self._places[block.parent]] - mean[place]) * below[
                        block
                    ]
            costs[number] = share(below[None], counts.subgroups[self._places[function.ordered[0]]])
        found = [self._branch(block, round(lanes)) for block, lanes in idle.items() if lanes >= 0.5]
        return sorted(found, key=lambda one: -one.idle_lanes)

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        return {
            file: text.replace("\r", "").rstrip().split("\n")
            for file, text in self.sources.texts.items()
        }

    def _disassembled(self, place: int) -> str:
        one = self.module.instructions[place]
        return "  " * (one.name != "Label") + Disassembler(self.module).line(one)

    def _branch(self, block: Block, idle: int) -> Branch:
        file, number = self.sources.lines.get(last := block.places[-1], ("", 0))
        lines = self._texts.get(file, [])
        if not 0 < number <= len(lines):
            return Branch(
                "", last + 1, self._disassembled(last).strip(), bool(block.continuation), idle
            )
        return Branch(file, number, lines[number - 1].strip(), bool(block.continuation), idle)


def _line(file: str, number: int, text: str, figures: Iterable[list[int]]) -> CodeLine:
    if not (columns := list(zip(*figures))):
        return CodeLine(file, number, text)
    lanes, slots = map(sum, columns)
    return CodeLine(file, number, text, max(columns[0]), share(lanes, slots), slots - lanes)
