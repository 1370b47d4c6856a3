"""How a gradient monitor's values are named and packed in a run's event files.

A figure is the scalar `FIGURE/PARAMETER`. The text `LAYOUT` lists the parameters, and holds until
the next one. The tensor `DIRECTIONS` has a row for each of them.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated

import msgspec
import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.formats.parse_errors import parse_failure
from mindinsight.formats.versions import versioned
from mindinsight.model.gradients import Shape
from mindinsight.model.series import Array, Integers

VERSION = 1
LAYOUT, DIRECTIONS, TOTAL_NORM, HISTOGRAM = (
    "grad_parameters",
    "grad_directions",
    "grad_total_norm",
    "grad",
)
SIGNS = 1024
"""The most signs that are kept of one gradient."""
WORDS = SIGNS // 16
"""Of 16 signs each, since MindSpore's format stores a tensor's elements as float32."""
ABSENT = -1

_SCATTER = 2654435761


class _Layout(msgspec.Struct):
    version: int
    parameters: dict[str, list[Annotated[int, msgspec.Meta(ge=0, lt=2**53)]]] = {}


def tag_of(figure: str, parameter: str) -> str:
    return f"{figure}/{parameter}"


def layout_text(shapes: Mapping[str, Shape]) -> str:
    return json.dumps({"version": VERSION, "parameters": shapes}, ensure_ascii=False)


def read_layout(text: str) -> dict[str, Shape]:
    try:
        layout = versioned(text, _Layout, VERSION)
    except msgspec.DecodeError as error:
        raise FormatError(f"it is no list of parameters ({parse_failure(error)})") from None
    return {name: tuple(shape) for name, shape in layout.parameters.items()}


def sign_count(shape: Shape) -> int:
    return min(math.prod(shape), SIGNS)


@lru_cache(maxsize=256)
def sign_places(size: int) -> Integers:
    """One element of each of up to `SIGNS` equal stretches. This is part of the stored format.

    Its place within the stretch is scattered, or else all could lie in one column of a matrix.
    """
    count = min(size, SIGNS)
    edges = np.arange(count + 1, dtype=np.int64) * size // max(count, 1)
    scattered = np.arange(count, dtype=np.int64) ** 2 * _SCATTER % 2**32
    places: Integers = edges[:-1] + (scattered * np.diff(edges) >> 32)
    return places


def packed_signs(gradient: Array) -> Array:
    """A bit for each kept element, which is set if that is positive."""
    bits = np.zeros(SIGNS, bool)
    places = sign_places(gradient.size)
    bits[: len(places)] = gradient.flat[places] > 0
    return np.packbits(bits).view(">u2").astype(np.int32)


def directions(rows: Sequence[Array | None]) -> Array:
    """A parameter without a gradient gets a row of `ABSENT`."""
    table = np.full((len(rows), WORDS), ABSENT, np.int32)
    for place, row in enumerate(rows):
        if row is not None:
            table[place] = row
    return table
