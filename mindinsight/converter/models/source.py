"""A model to convert, whatever it came from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Union

from mindinsight.model.series import Array

Feeds = Mapping[str, Array]
OpenAxes = Mapping[str, Union[Mapping[int, str], Sequence[int]]]
"""For an input, the axes that may have any size, with or without names."""


@dataclass
class Source:
    """`model` is ONNX, with any external weights in `folder`.

    `run` gives the outputs of the original itself, by the `runner`. Without it, the ONNX model
    stands for the original. `examples` are inputs that are known to suit it.
    """

    title: str
    model: Any
    folder: Path
    inputs: list[str]
    outputs: list[str]
    runner: str = "ONNX Runtime"
    run: Callable[[Feeds], list[Array]] | None = None
    examples: Feeds | None = None
    classes: dict[tuple[str, ...], str] = field(default_factory=dict)
