"""What a checkpoint holds, and reading any box of a tensor's elements."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import path_text
from mindinsight.formats.dumps.arrays import Layout, row_strides
from mindinsight.formats.problems import Problems
from mindinsight.model.series import Array

# Up to these, reading the gaps between a box's elements is quicker than seeking past them.
_SPARSEST, _SHORT = 6, 1 << 14


class Saved(NamedTuple):
    """A tensor, or a box within one. `first` and `strides` count elements.

    Its bytes are those of the `stretches` of its file, each an offset and a length. They are read
    and not mapped, since a training may truncate the file at any time to write it anew.
    """

    path: Path
    stretches: tuple[tuple[int, int], ...]
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    first: int = 0

    @staticmethod
    def of(layout: Layout) -> Saved:
        stretch = layout.offset, layout.extent * layout.dtype.itemsize
        strides = layout.strides or row_strides(layout.shape)
        return Saved(layout.path, (stretch,), layout.dtype, layout.shape, strides)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def squeezed(self) -> Saved:
        kept = [axis for axis, size in enumerate(self.shape) if size != 1]
        return self._replace(
            shape=tuple(self.shape[axis] for axis in kept),
            strides=tuple(self.strides[axis] for axis in kept),
        )

    def transposed(self) -> Saved:
        return self._replace(shape=self.shape[::-1], strides=self.strides[::-1])

    @property
    def widest_axis(self) -> int:
        """The one along which it reaches furthest through the file."""
        return max(range(len(self.shape)), key=lambda n: (self.shape[n] - 1) * self.strides[n])

    def halves(self, axis: int) -> tuple[Saved, Saved]:
        before, half, after = self.shape[:axis], self.shape[axis] // 2, self.shape[axis + 1 :]
        return self._replace(shape=(*before, half, *after)), self._replace(
            shape=(*before, self.shape[axis] - half, *after),
            first=self.first + half * self.strides[axis],
        )

    def read(self, file: BinaryIO) -> Array:
        """It takes a few times its own size in memory, whatever its strides are."""
        if not self.size:
            return np.empty(self.shape, self.dtype)
        reach = 1 + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))
        if reach > max(self.size * _SPARSEST, _SHORT):
            axis = self.widest_axis
            return np.concatenate([half.read(file) for half in self.halves(axis)], axis)
        width = self.dtype.itemsize
        content = self._bytes(file, self.first * width, reach * width)
        strides = [stride * width for stride in self.strides]
        return np.ndarray(self.shape, self.dtype, content, strides=strides)

    def _bytes(self, file: BinaryIO, start: int, count: int) -> Array:
        content, done = np.empty(count, np.uint8), 0
        for offset, length in self.stretches:
            if done < count and start < length:
                file.seek(offset + start)
                done += file.readinto(content[done : done + length - start].data)  # type: ignore[attr-defined]
            start = max(start - length, 0)
        if done < count:
            raise FormatError(f"{path_text(self.path)} was cut short while it was being read.")
        return content


@dataclass
class Checkpoint:
    """Nested names are dotted. `settings` is what it holds beside tensors, such as the epoch."""

    problems: Problems
    tensors: dict[str, Saved] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    def skip(self, name: str, cause: object) -> None:
        self.problems.count("value", "skipped", first=f"{name[:200]!r}: {cause}")
