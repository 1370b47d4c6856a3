"""Counting, for each block, the lanes and the subgroups that run it."""

from __future__ import annotations

from mindinsight.model.shaders import STAGE_WORDS
from mindinsight.vulkan.instrumenting.editor import Editor
from mindinsight.vulkan.instrumenting.lanes import Lanes

_SAFE_ROUNDS = 1 << 25
"""Up to this many, a sum of 128 lanes each fits 32 bits."""


class Counting:
    """A subgroup's first lane adds for all. In a loop it adds to variables, until `flush`.

    With four `figures` it also sums how many lanes had entered the shader, and how many were
    still there at the last block outside all branches and loops. Those that are missing at such a
    block have left for good.
    """

    def __init__(self, editor: Editor, lanes: Lanes, buffer: int, start: int, figures: int) -> None:
        self._editor, self._lanes, self._buffer = editor, lanes, buffer
        self._start, self._figures = start, figures
        self._marks = [editor.private() for _ in range(figures - 2)]
        self._sums: dict[int, list[int]] = {}
        self._add, self._tally, self.enter = (editor.new_id() for _ in range(3))
        self._define_add()
        with editor.function(self._tally, 2) as (place, is_outermost):
            amounts, is_first = self._amounts(is_outermost)
            with editor.when(is_first):
                self._add_all(place, amounts)
        with editor.function(self.enter), editor.when(lanes.survey()[1]):
            lanes.atomic(
                "UMax", buffer, editor.constant(start), lanes.built_in("SubgroupSize", editor.uint)
            )

    def count(self, counter: int, is_outermost: bool) -> None:
        self._editor.call(
            self._tally, self._place(counter), self._editor.constant(int(is_outermost))
        )

    def count_later(self, counter: int) -> None:
        editor = self._editor
        amounts, is_first = self._amounts(None)
        self._sums[counter] = [editor.private() for _ in amounts]
        for variable, amount in zip(self._sums[counter], amounts):
            own = editor.number("Select", is_first, amount, editor.constant(0))
            editor.do(
                "Store", variable, editor.number("IAdd", editor.number("Load", variable), own)
            )

    def flush(self) -> None:
        editor = self._editor
        for counter, variables in self._sums.items():
            amounts = [editor.number("Load", variable) for variable in variables]
            with editor.when(editor.test("INotEqual", amounts[1], editor.constant(0))):
                self._add_all(self._place(counter), amounts)
                with editor.when(
                    editor.test("UGreaterThan", amounts[1], editor.constant(_SAFE_ROUNDS))
                ):
                    self._lanes.atomic(
                        "UMax", self._buffer, editor.constant(self._start + 1), editor.constant(1)
                    )
            for variable in variables:
                editor.do("Store", variable, editor.constant(0))

    def _place(self, counter: int) -> int:
        return self._editor.constant(self._start + STAGE_WORDS + 2 * self._figures * counter)

    def _amounts(self, is_outermost: int | None) -> tuple[list[int], int]:
        editor = self._editor
        active, is_first = self._lanes.survey()
        amounts = [active, editor.constant(1)]
        if self._marks:
            entered, alive = (editor.number("Load", mark) for mark in self._marks)
            if is_outermost is not None:
                alive = editor.number(
                    "Select", editor.test("IEqual", is_outermost, editor.constant(1)), active, alive
                )
            alive = self._greater(alive, active)  # A device may have filled the subgroup up.
            amounts += [self._greater(entered, alive), alive]
            for mark, amount in zip(self._marks, amounts[2:]):
                editor.do("Store", mark, amount)
        return amounts, is_first

    def _greater(self, first: int, second: int) -> int:
        return self._editor.number(
            "Select", self._editor.test("UGreaterThan", first, second), first, second
        )

    def _add_all(self, place: int, amounts: list[int]) -> None:
        editor = self._editor
        for figure, amount in enumerate(amounts):
            editor.call(
                self._add, editor.number("IAdd", place, editor.constant(2 * figure)), amount
            )

    def _define_add(self) -> None:
        """A counter is two words, with a carry, since not every device has atomics of 64 bits."""
        editor, one = self._editor, self._editor.constant(1)
        with editor.function(self._add, 2) as (place, amount):
            before = self._lanes.atomic("IAdd", self._buffer, place, amount)
            with editor.when(
                editor.test("ULessThan", editor.number("IAdd", before, amount), before)
            ):
                self._lanes.atomic("IAdd", self._buffer, editor.number("IAdd", place, one), one)
