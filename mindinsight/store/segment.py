"""A segment: the immutable index of one byte range of an event file.

Stored, it is a header, a catalogue and rows. The header holds the catalogue's checksum, and the
catalogue one for each page of rows. Every read is verified, so a damaged cache cannot give a
wrong number.
"""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Optional

import google_crc32c
import msgspec
import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.event_scan import FAST_ROW, ROW, Batch, Problem, Restart, Rows
from mindinsight.model.series import Integers, Kind, SeriesKey
from mindinsight.store.chunks import TABLE, Chunk, describe

CACHE_VERSION = 3
"""Raise it whenever the layout changes, or the same bytes would be indexed differently."""

MOST_PROBLEMS = 100

_MAGIC = b"MIindex" + bytes([CACHE_VERSION])
_HEADER = struct.Struct("<8sII")
_PAGE = 1 << 15


class StaleIndexError(Exception):
    """What an index points to is no longer there: `segment` itself, or else the event file."""

    def __init__(self, segment: Segment | None = None) -> None:
        super().__init__()
        self.segment = segment


class Source(NamedTuple):
    """The state of the event file when a segment was made."""

    size: int
    modified_ns: int
    fingerprint: bytes


class Catalogue(msgspec.Struct, frozen=True, array_like=True):
    """Everything in a segment but its rows."""

    start: int
    end: int
    source: Source
    kinds: list[Kind]
    tags: list[str]
    table: bytes
    is_wide: bool
    data_size: int
    page_checksums: list[int]
    first_wall_time: float
    last_wall_time: float
    restarts: list[Restart]
    problems: list[Problem]
    unlisted_problems: int
    # msgspec evaluates these annotations, and Python 3.9 cannot evaluate `int | None`.
    closed_at: Optional[int]  # noqa: UP045
    mindspore_version: Optional[str]  # noqa: UP045
    plugins: dict[str, str]


class Place(NamedTuple):
    """Where a stored segment's rows are."""

    path: Path
    offset: int


@dataclass(frozen=True, eq=False)
class Segment:
    """A catalogue with its rows, which are in memory or in a cache file."""

    catalogue: Catalogue
    series: dict[SeriesKey, int]
    """For each series, its place among the catalogue's tags."""
    data: bytes | Place

    @staticmethod
    def from_batch(batch: Batch, source: Source, previous: Segment | None) -> Segment:
        table, outlines = describe(batch)
        data = b"".join((batch.rows.view(np.uint8).data, outlines.view(np.uint8).data))
        catalogue = Catalogue(
            start=batch.start,
            end=batch.end,
            source=source,
            kinds=[key.kind for key in batch.keys],
            tags=[key.tag for key in batch.keys],
            table=table.tobytes(),
            is_wide=batch.rows.dtype == ROW,
            data_size=len(data),
            page_checksums=_page_checksums(data),
            first_wall_time=float(np.fmin.reduce(table["first_time"], initial=np.inf)),
            last_wall_time=float(np.fmax.reduce(table["last_time"], initial=-np.inf)),
            restarts=batch.restarts,
            problems=batch.problems[:MOST_PROBLEMS],
            unlisted_problems=len(batch.problems[MOST_PROBLEMS:]),
            closed_at=batch.closed_at,
            mindspore_version=batch.mindspore_version,
            plugins=batch.plugins,
        )
        return _segment(catalogue, data, previous)

    @staticmethod
    def load(file: BinaryIO, path: Path, size: int, previous: Segment | None) -> Segment | None:
        """Read the segment at the file's position, if a whole and valid one is there."""
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size:
            return None
        magic, length, checksum = _HEADER.unpack(header)
        if magic != _MAGIC or file.tell() + length > size:
            return None
        encoded = file.read(length)
        if google_crc32c.value(encoded) != checksum:
            return None
        try:
            catalogue = msgspec.msgpack.decode(encoded, type=Catalogue)
        except msgspec.DecodeError:
            return None
        place = Place(path, file.tell())
        if file.seek(place.offset + catalogue.data_size) > size:
            return None
        return _segment(catalogue, place, previous)

    def stored(self, file: BinaryIO, path: Path) -> Segment:
        """Write the segment at the file's position, and return it without its rows in memory."""
        assert isinstance(self.data, bytes)
        encoded = msgspec.msgpack.encode(self.catalogue)
        file.write(_HEADER.pack(_MAGIC, len(encoded), google_crc32c.value(encoded)) + encoded)
        place = Place(path, file.tell())
        file.write(self.data)
        file.flush()
        return replace(self, data=place)

    @property
    def stored_end(self) -> int | None:
        """Where the segment ends in its cache file, if it is in one."""
        return self.data.offset + self.catalogue.data_size if isinstance(self.data, Place) else None

    @cached_property
    def table(self) -> NDArray[Any]:
        return np.frombuffer(self.catalogue.table, TABLE)

    @cached_property
    def memo(self) -> dict[Hashable, Any]:
        """Small results that took reading rows. They hold for as long as the segment does."""
        return {}

    def chunks(self, key: SeriesKey) -> list[Chunk]:
        """Those of one series, in write order."""
        if (series := self.series.get(key)) is None:
            return []
        table = self.table
        if len(table) == len(self.series):
            return [Chunk.of(table.item(series))]
        first, stop = self._first_lines[series : series + 2]
        return [Chunk.of(line) for line in table[first:stop].tolist()]

    @cached_property
    def _first_lines(self) -> Integers:
        return np.searchsorted(self.table["series"], np.arange(len(self.series) + 1))

    def rows(self, start: int, count: int) -> Rows:
        """Read rows, or raise StaleIndexError."""
        dtype = ROW if self.catalogue.is_wide else FAST_ROW
        begin, end = start * dtype.itemsize, (start + count) * dtype.itemsize
        if isinstance(self.data, bytes):
            return np.frombuffer(self.data, dtype, count, begin)
        first, stop = begin // _PAGE, -(-end // _PAGE)
        try:
            with open(self.data.path, "rb", buffering=0) as file:
                file.seek(self.data.offset + first * _PAGE)
                pages = file.read(min(stop * _PAGE, self.catalogue.data_size) - first * _PAGE)
        except OSError:
            raise StaleIndexError(self) from None
        if _page_checksums(pages) != self.catalogue.page_checksums[first:stop]:
            raise StaleIndexError(self)
        return np.frombuffer(pages, dtype, count, begin - first * _PAGE)


def _page_checksums(data: bytes) -> list[int]:
    return [google_crc32c.value(data[at : at + _PAGE]) for at in range(0, len(data), _PAGE)]


def _segment(catalogue: Catalogue, data: bytes | Place, previous: Segment | None) -> Segment:
    """Most segments of a file hold the same tags as the one before, and then share them."""
    before = previous.catalogue if previous else None
    if previous and before and (before.tags, before.kinds) == (catalogue.tags, catalogue.kinds):
        shared = msgspec.structs.replace(catalogue, tags=before.tags, kinds=before.kinds)
        return Segment(shared, previous.series, data)
    keys = map(SeriesKey, catalogue.kinds, catalogue.tags)
    return Segment(catalogue, {key: place for place, key in enumerate(keys)}, data)
