"""What is kept for each pixel or invocation: heat maps, and the path of its rays.

The buffer begins with the layer's `MapHeader`. Then come the planes, and then the paths.
"""

from __future__ import annotations

from mindinsight.model.shaders import PLANES
from mindinsight.vulkan.instrumenting.editor import Editor
from mindinsight.vulkan.instrumenting.lanes import RAY_STAGES, Lanes

HEADER = ("columns", "rows", "column_shift", "row_shift", "outside", "width", "height", "paths")
PATH_WORDS = 3
"""The first lane of its subgroup, from 1, with TRUNCATED; and 64 bits of call sites."""
TRUNCATED = 1 << 31
PLACES = {
    "GLCompute": "GlobalInvocationId",
    "Fragment": "FragCoord",
    **dict.fromkeys(RAY_STAGES, "LaunchIdKHR"),
}
"""For the stages that have one, what tells an invocation's place."""


def site_bits(sites: int) -> int:
    return max(sites.bit_length(), 1)


class _Mapped:
    def __init__(self, editor: Editor, lanes: Lanes, buffer: int) -> None:
        self._editor, self._lanes, self._buffer = editor, lanes, buffer

    def _header(self, name: str) -> int:
        return self._editor.number(
            "Load", self._lanes.word(self._buffer, self._editor.constant(HEADER.index(name)))
        )

    def _place(self) -> list[int]:
        editor, name = self._editor, PLACES[self._editor.entry.stage]
        if name != "FragCoord":
            own = self._lanes.built_in(name, editor.type("Vector", editor.uint, 3))
            return [editor.number("CompositeExtract", own, axis) for axis in range(3)]
        own = self._lanes.built_in(name, editor.type("Vector", real := editor.type("Float", 32), 4))
        return [
            editor.number("ConvertFToU", editor.get("CompositeExtract", real, own, axis))
            for axis in range(2)
        ]

    def _times_plus(self, first: int, second: int, third: int) -> int:
        return self._editor.number("IAdd", self._editor.number("IMul", first, second), third)

    def _start(self, plane: int) -> int:
        editor = self._editor
        cells = editor.number("IMul", self._header("columns"), self._header("rows"))
        return self._times_plus(cells, editor.constant(plane), editor.constant(len(HEADER)))


class Heat(_Mapped):
    def __init__(self, editor: Editor, lanes: Lanes, buffer: int) -> None:
        super().__init__(editor, lanes, buffer)
        self._work, self.enter = editor.private(), editor.new_id()
        with editor.function(self.enter):
            is_first = lanes.survey()[1]
            is_within, cell = self._cell()
            with editor.when(is_within):
                self._add("executions", cell, editor.constant(1))
                with editor.when(is_first):
                    self._add("subgroups", cell, editor.constant(1))
            with editor.when(editor.test("LogicalNot", is_within)):
                lanes.atomic(
                    "IAdd", buffer, editor.constant(HEADER.index("outside")), editor.constant(1)
                )

    def work(self, instructions: int) -> None:
        editor = self._editor
        editor.do(
            "Store",
            self._work,
            editor.number("IAdd", editor.number("Load", self._work), editor.constant(instructions)),
        )

    def flush(self) -> None:
        editor, (is_within, cell) = self._editor, self._cell()
        with editor.when(is_within):
            work = editor.number("Load", self._work)
            before = self._add("instructions", cell, work)
            # A full cell stays at the greatest number, by which the reader knows it.
            with editor.when(editor.test("ULessThan", editor.number("IAdd", before, work), before)):
                self._add("instructions", cell, editor.constant(2**32 - 1), "UMax")
        editor.do("Store", self._work, editor.constant(0))

    def _cell(self) -> tuple[int, int]:
        editor, (x, y, *_) = self._editor, self._place()
        column, row = (
            editor.number("ShiftRightLogical", at, self._header(f"{name}_shift"))
            for at, name in ((x, "column"), (y, "row"))
        )
        columns = self._header("columns")
        tests = (
            editor.test("ULessThan", column, columns),
            editor.test("ULessThan", row, self._header("rows")),
        )
        return editor.test("LogicalAnd", *tests), self._times_plus(row, columns, column)

    def _add(self, plane: str, cell: int, amount: int, operation: str = "IAdd") -> int:
        place = self._editor.number("IAdd", self._start(PLANES.index(plane)), cell)
        return self._lanes.atomic(operation, self._buffer, place, amount)


class Paths(_Mapped):
    """Shifts the call sites that a ray-generation shader passes into 64 bits, while they fit."""

    def __init__(self, editor: Editor, lanes: Lanes, buffer: int, sites: int, planes: int) -> None:
        super().__init__(editor, lanes, buffer)
        self._planes, self._words = planes, [editor.private() for _ in range(PATH_WORDS)]
        self.enter, self.step, bits = editor.new_id(), editor.new_id(), site_bits(sites)
        with editor.function(self.enter):
            editor.do(
                "Store",
                self._words[0],
                editor.number("IAdd", lanes.of_first(self._index()), editor.constant(1)),
            )
        with editor.function(self.step, 1) as [site]:
            head, low, high = (editor.number("Load", word) for word in self._words)
            tops = [
                editor.number("ShiftRightLogical", word, editor.constant(32 - bits))
                for word in (low, high)
            ]
            has_room = editor.test("IEqual", tops[1], editor.constant(0))
            with editor.when(has_room):
                for variable, word, new in zip(self._words[1:], (low, high), (site, tops[0])):
                    editor.do(
                        "Store", variable, self._times_plus(word, editor.constant(1 << bits), new)
                    )
            marked = editor.number("BitwiseOr", head, editor.constant(TRUNCATED))
            editor.do("Store", self._words[0], editor.number("Select", has_room, head, marked))

    def flush(self) -> None:
        editor, index = self._editor, self._index()
        with editor.when(editor.test("ULessThan", index, self._header("paths"))):
            start = self._times_plus(index, editor.constant(PATH_WORDS), self._start(self._planes))
            for offset, variable in enumerate(self._words):
                place = editor.number("IAdd", start, editor.constant(offset))
                self._lanes.atomic("Exchange", self._buffer, place, editor.number("Load", variable))

    def _index(self) -> int:
        x, y, z = self._place()
        return self._times_plus(
            self._times_plus(z, self._header("height"), y), self._header("width"), x
        )
