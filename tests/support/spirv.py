"""Fuzzing all that reads a SPIR-V module."""

import numpy as np

from mindinsight.formats.spirv.module import read_module
from mindinsight.model.shaders import ANALYSES, Stage
from mindinsight.vulkan.analyses.shader import Counts, Shader
from mindinsight.vulkan.instrumenting.lanes import Target
from mindinsight.vulkan.instrumenting.shader import STAGES, instrument, local_size


def mutated(content, random):
    """With a few words replaced, or with whole instructions dropped, repeated or moved."""
    words, starts = np.frombuffer(content, "<u4").copy(), [5]
    while starts[-1] < len(words):
        starts.append(starts[-1] + int(words[starts[-1]] >> 16))
    if random.random() < 0.5:
        for place in random.integers(len(words), size=random.integers(1, 4)):
            words[place] = random.choice(
                [
                    0,
                    2**32 - 1,
                    random.integers(words[3] + 1),
                    words[place] ^ 1,
                    random.choice(words),
                ]
            )
        return words.tobytes()
    parts = np.split(words, starts[:-1])
    taken, other = random.integers(1, len(parts), size=2)
    moved = parts.pop(taken) if random.random() < 0.8 else parts[taken]
    if random.random() < 0.5:
        parts.insert(other, moved)
    return np.concatenate(parts).tobytes()


def exercise(content):
    """Instrument a module, and report on it as if each block had run. Only FormatError is fine."""
    module = read_module(content)
    for entry in module.entries:
        made = instrument(module, entry, ANALYSES, Target(7))
        local_size(module, entry, {0: 8})
        stage = Stage("", entry.name, STAGES[entry.stage], 0, made.figures, made.counters)
        words = np.tile(np.array([8, 0], "<u4"), stage.words // 2)
        shader, counts = Shader(module, stage), Counts.of(stage, words)
        for report in (
            shader.source,
            shader.disassembly,
            shader.branches,
            shader.opcodes,
            shader.exits,
        ):
            report(counts)
        _ = shader.name, shader.site_lines
