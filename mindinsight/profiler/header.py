"""All that an imported profile holds beside its tables."""

from typing import Optional

import msgspec

from mindinsight.model.trace import Device, Label, Pipeline, Platform, Pool, Track

HEADER = "header"
ROOT = 0
"""The empty path."""


class Header(msgspec.Struct):
    """The tables' times count from `origin`, and the timeline ends at `span`.

    `rows` has the track of each line of the timeline. A path, of scopes or of Python frames, is
    its parent's number and its last label. `texts` has the first event of each kept text.
    """

    format: str
    platform: Platform
    rank: Optional[int]
    origin: int
    span: int
    devices: dict[int, Device]
    diagnostics: list[tuple[str, Optional[int], str]]
    tracks: list[Track]
    rows: list[int]
    labels: list[Label]
    paths: list[tuple[int, int]]
    series: list[tuple[str, str, float, float]]
    """Each counter's group, name, and least and greatest value."""
    metrics: list[str]
    pools: list[Pool]
    pipeline: Pipeline
    texts: list[int]
    zoom_widths: dict[str, list[int]]
