"""The figures of a tensor, from its elements in pieces."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import google_crc32c
import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.model.dump import Change, Figures
from mindinsight.model.series import Array

try:
    from mindinsight.formats.dumps._figures import distance, sums_of
except ImportError:
    distance = sums_of = None  # type: ignore[assignment]

PIECE = 1 << 18
"""Elements. All pieces of a tensor but the last have so many."""
RTOL, ATOL = 1e-5, 1e-8

# The weights of the sketch are part of the stored format.
_BLOCK, _LANES, _GOLDEN = 1024, 8, 2654435761
_WEIGHTS = (np.arange(1, _BLOCK + 1) ** 2 * _GOLDEN % 2**32 / 2**31 - 1).astype(np.float32)
# Squares of smaller numbers are lost in float32.
_TINY = 1e-15
_EXACT_INTEGERS = 2**24


class _Sums(NamedTuple):
    total: float
    abs_total: float
    norm: float
    low: float
    high: float
    zeros: int
    sketch: tuple[float, ...]
    odd: tuple[int, int, int] = (0, 0, 0)


def pieces_of(array: Array) -> Iterator[Array]:
    flat = array.reshape(-1)
    return (flat[at : at + PIECE] for at in range(0, len(flat), PIECE))


def _checksum_with(checksum: int, piece: Array) -> int:
    return int(google_crc32c.extend(checksum, piece.view(np.uint8)))


def verified(pieces: Iterable[Array], figures: Figures | None) -> Iterator[Array]:
    """After the last piece, it raises if they are not what the figures were taken of."""
    checksum, told = 0, figures.checksum if figures else None
    for piece in pieces:
        checksum = checksum if told is None else _checksum_with(checksum, piece)
        yield piece
    if told not in (None, checksum):
        raise FormatError("a tensor in it does not match its checksum")


def figures_of(pieces: Iterable[Array], has_checksum: bool = True) -> Figures:
    """The checksum is the CRC-32C of the elements' bytes, row by row."""
    sums, count, checksum = None, 0, 0
    for piece in map(np.ascontiguousarray, pieces):
        if has_checksum:
            checksum = _checksum_with(checksum, piece)
        own = _quickly(piece, count // _BLOCK) or _exactly(piece, count // _BLOCK)
        sums, count = own if sums is None else _joined(sums, own), count + len(piece)
    if sums is None:
        return Figures(zeros=0, checksum=0)
    total, abs_total, norm, low, high, zeros, sketch, odd = sums
    known = checksum if has_checksum else None
    if not (finite := count - sum(odd)):
        return Figures(*odd, zeros, checksum=known)
    if not math.isfinite(abs_total + norm + sum(sketch)):  # Sums of float64 can overflow.
        return Figures(*odd, zeros, low, high, checksum=known)
    return Figures(*odd, zeros, low, high, total / finite, abs_total / finite, norm, known, sketch)


def _quickly(piece: Array, block: int) -> _Sums | None:
    """None unless sums in float32 are good enough."""
    if sums_of is None or (piece.dtype.kind in "fc" and piece.itemsize > 4):
        return None
    single = piece.astype(np.float32, copy=False)
    total, abs_total, squares, low, high, zeros, sketch = sums_of(single, _WEIGHTS, block)
    if not math.isfinite(squares) or 0 < max(-low, high) < _TINY:
        return None
    if piece.dtype.kind in "iu" and max(-low, high) >= _EXACT_INTEGERS:
        return None
    return _Sums(total, abs_total, math.sqrt(squares), low, high, zeros, sketch)


def _exactly(piece: Array, block: int) -> _Sums:
    with np.errstate(all="ignore"):
        values = np.abs(piece) if piece.dtype.kind == "c" else piece
        values = values.astype(np.float64)
        is_finite = np.isfinite(values)
        finite = values if is_finite.all() else values[is_finite]
        positive, negative = int((values == np.inf).sum()), int((values == -np.inf).sum())
        odd = len(values) - len(finite) - positive - negative, positive, negative
        padded = np.zeros(-(-len(values) // _BLOCK) * _BLOCK)
        np.copyto(padded[: len(values)], values, where=is_finite)
        lanes = (padded.reshape(-1, _BLOCK) * _WEIGHTS).reshape(-1, _BLOCK // _LANES, _LANES)
        weights = 0.5 + np.arange(block, block + len(lanes)) * _GOLDEN % 2**32 / 2**32
        peak = np.abs(finite).max(initial=0) or 1
        return _Sums(
            float(finite.sum()),
            float(np.abs(finite).sum()),
            float(np.sqrt(np.square(finite / peak).sum()) * peak),
            float(finite.min(initial=np.inf)),
            float(finite.max(initial=-np.inf)),
            int((finite == 0).sum()),
            tuple((weights[:, None] * lanes.sum(axis=1)).sum(axis=0).tolist()),
            odd,
        )


def _joined(one: _Sums, other: _Sums) -> _Sums:
    def added(name: str) -> Any:
        return tuple(a + b for a, b in zip(getattr(one, name), getattr(other, name)))

    return _Sums(
        one.total + other.total,
        one.abs_total + other.abs_total,
        math.hypot(one.norm, other.norm),
        min(one.low, other.low),
        max(one.high, other.high),
        one.zeros + other.zeros,
        added("sketch"),
        added("odd"),
    )


def change_of(
    old: Iterable[Array],
    new: Iterable[Array],
    rtol: float = RTOL,
    atol: float = ATOL,
    equal_nan: bool = False,
) -> Change:
    """The two have one shape. The means are 0 unless they are finite."""
    difference, before, count, is_unchanged = 0.0, 0.0, 0, True
    for later, earlier in zip(new, old):
        own = _distance(earlier, later, rtol, atol, equal_nan)
        difference, before, count = difference + own[0], before + own[1], count + len(later)
        is_unchanged &= own[2]
    means = (total / max(count, 1) if math.isfinite(total) else 0 for total in (difference, before))
    return Change(next(means), next(means), bool(is_unchanged))


def _distance(
    old: Array, new: Array, rtol: float, atol: float, equal_nan: bool
) -> tuple[float, float, bool]:
    if distance is not None and old.dtype == new.dtype == np.float32:
        found = distance(old, new, rtol, atol)
        if math.isfinite(found[0] + found[1]):
            return found
    with np.errstate(all="ignore"):
        kind: Any = np.complex128 if old.dtype.kind == "c" else np.float64
        old, new = old.astype(kind), new.astype(kind)
        is_unchanged = np.allclose(new, old, rtol, atol, equal_nan)
        return float(np.abs(new - old).sum()), float(np.abs(old).sum()), is_unchanged
