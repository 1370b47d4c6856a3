"""Inputs to check a conversion with."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from mindinsight.converter.models.source import Feeds
from mindinsight.converter.program.values import Program, Value, is_static
from mindinsight.core.errors import FormatError, InvalidValueError
from mindinsight.core.text import path_text
from mindinsight.formats.parse_errors import parse_failure
from mindinsight.model.series import Array

_MOST_ELEMENTS = 1 << 30
_FREE_LENGTH, _FREE_SIDE = 16, 64
_KEEPING_VALUES = (
    "Cast",
    "Flatten",
    "Gather",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
)
_NOT_ARRAYS = "it is damaged, has another format, or holds pickled objects"


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return {name: archive[name] for name in archive.files}
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FormatError(
            f"{path_text(path)} is no .npz file of arrays: {parse_failure(error, _NOT_ARRAYS)}."
        ) from None


def fitted(program: Program, given: Feeds) -> dict[str, Array]:
    """By their names, or else in their order."""
    names = [one.name for one in program.inputs]
    if not set(names) <= set(given) and len(given) != len(names):
        raise InvalidValueError(f"Expected the inputs {', '.join(names)}, not {', '.join(given)}.")
    arrays = [given[name] for name in names] if set(names) <= set(given) else given.values()
    for value, array in zip(program.inputs, arrays):
        _checked_shape(value, array.shape)
    return {value.name: array.astype(value.dtype) for value, array in zip(program.inputs, arrays)}


def drawn(program: Program, shapes: Mapping[str, Sequence[int] | None]) -> dict[str, Array]:
    """Floats are normal, and a scalar is 1, as a dropout's share to keep is in inference.

    Integers are rows of the table that they index, rising, as the corners of a box must. A mask
    hides the last quarter.
    """
    random, arrays = np.random.default_rng(0), {}
    for value in program.inputs:
        shape = _checked_shape(value, shapes.get(value.name))
        assert value.dtype
        if not shape:
            array = np.ones(())
        elif "mask" in value.name.lower():
            array = np.broadcast_to(np.arange(shape[-1]) < 0.75 * shape[-1], shape)
        elif value.dtype.kind == "f":
            array = random.standard_normal(shape)
        else:
            rows = _rows(program, value) or (256 if value.dtype == np.uint8 else 2)
            array = np.sort(random.integers(rows, size=shape))
        arrays[value.name] = array.astype(value.dtype)
    return arrays


def enlarged(program: Program, feeds: Feeds) -> Iterator[dict[str, Array]]:
    """With one more row, and then longer by one in each other axis, where sizes are open."""
    for is_batch in (True, False):
        widths = {
            one.name: [
                (0, int(not is_static(size) and (axis == 0) == is_batch))
                for axis, size in enumerate(one.known_shape)
            ]
            for one in program.inputs
        }
        if growing := {name for name, own in widths.items() if (0, 1) in own and feeds[name].size}:
            yield {
                name: np.pad(one, widths[name], "wrap") if name in growing else one
                for name, one in feeds.items()
            }


def _checked_shape(value: Value, given: Sequence[int] | None) -> tuple[int, ...]:
    own = value.known_shape
    free = _FREE_SIDE if len(own) > 3 else _FREE_LENGTH
    usual = tuple(size if is_static(size) else free if axis else 1 for axis, size in enumerate(own))
    shape = usual if given is None else tuple(given)
    if len(shape) != len(own) or any(is_static(a) and a != b for a, b in zip(own, shape)):
        expected = ", ".join(str(size) if is_static(size) else "any" for size in own)
        raise InvalidValueError(
            f"The input {value.name!r} has the shape ({expected}), not {shape}."
        )
    if np.prod(shape, dtype=float) > _MOST_ELEMENTS:
        raise InvalidValueError(
            f"The input {value.name!r} would have over {_MOST_ELEMENTS:,} elements."
        )
    return shape


def _rows(program: Program, value: Value) -> int:
    """The fewest of the tables that an input is looked up in, or 0."""
    copies, counts = {value}, []
    for node in program.nodes:
        if node.type == "Gather" and node.inputs[1] in copies and node.inputs[0].is_constant:
            counts.append(node.inputs[0].shape[node.attributes["axis"]])
        elif node.type in _KEEPING_VALUES and node.inputs[0] in copies:
            copies.update(node.outputs)
    return min(counts, default=0)
