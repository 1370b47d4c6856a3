"""Instrumenting a `.spv` file alone, for an application that binds the counters itself."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass

from mindinsight.core.errors import FormatError, InvalidValueError
from mindinsight.core.files import expanded
from mindinsight.core.text import path_text
from mindinsight.formats.spirv.blocks import functions_of
from mindinsight.formats.spirv.module import MOST_BYTES, read_module
from mindinsight.model.shaders import ANALYSES, FIGURES, STAGE_WORDS, Analysis, Stage
from mindinsight.vulkan.instrumenting.lanes import Target
from mindinsight.vulkan.instrumenting.shader import STAGES, instrument


@dataclass(frozen=True)
class CounterLayout:
    """For each block's label, `blocks` has the word at which its `figures` of 64 bits begin."""

    entry: str
    stage: str
    descriptor_set: int
    words: int
    figures: tuple[str, ...]
    blocks: dict[int, int]


def instrument_file(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    analyses: Collection[Analysis] = ANALYSES[:1],
    entry: str | None = None,
    descriptor_set: int | None = None,
) -> CounterLayout:
    """By default for `efficiency`, its first entry point, and the set above those that it uses."""
    with open(expanded(path), "rb") as file:
        content = file.read(MOST_BYTES + 1)
    try:
        module = read_module(content)
        if not module.entries:
            raise FormatError("it has no entry point")
        if not (chosen := next((one for one in module.entries if entry in (None, one.name)), None)):
            names = ", ".join(repr(one.name) for one in module.entries)
            raise InvalidValueError(
                f"{path_text(path)} has no entry point {entry!r}, but: {names}."
            )
        used = (one[1] for one in module.decorated("DescriptorSet") if one[1:])
        number = (max(used, default=-1) + 1) % 2**32 if descriptor_set is None else descriptor_set
        made = instrument(module, chosen, analyses, Target(number))
    except FormatError as error:
        raise FormatError(f"{path_text(path)} cannot be instrumented: {error}.") from None
    expanded(output).write_bytes(made.code)
    labels = (label for function in functions_of(module).values() for label in function.blocks)
    starts = {
        label: STAGE_WORDS + 2 * made.figures * n
        for label, n in zip(labels, made.counters)
        if n >= 0
    }
    words = Stage("", "", "", 0, made.figures, made.counters).words
    return CounterLayout(
        chosen.name, STAGES[chosen.stage], number, words, FIGURES[: made.figures], starts
    )
