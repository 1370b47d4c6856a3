"""The tensors of two checkpoints, compared a box at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from mindinsight.accuracy.diff.results import TensorPair, TensorStatus
from mindinsight.accuracy.floats import limits_of_type
from mindinsight.accuracy.weight_names import partners
from mindinsight.core.files import unbuffered
from mindinsight.core.text import natural_order
from mindinsight.formats.checkpoints.contents import Saved
from mindinsight.model.series import Array

_BOX, _TILE = 1 << 16, 1 << 20
"""Elements. A box stays in the processor's cache. A tile needs a read for each of its rows."""


@dataclass
class _Sums:
    """`squares` are of the target, the golden one and their difference."""

    unequal: int = 0
    non_finite: int = 0
    is_rounding: bool = True
    peak: float = 0
    squares: Any = 0


def tensor_pairs(
    target: Mapping[str, Saved], golden: Mapping[str, Saved], report: Callable[[float], None]
) -> list[TensorPair]:
    """`report` is told the share that is done."""
    names = partners(target, golden)
    total, done = sum(target[name].size for name in names), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        report(min(done / max(total, 1), 1))

    pairs = []
    for name, ours in target.items():
        pair = TensorPair(name, "extra", dtype=ours.dtype.name, shape=list(ours.shape))
        if name in names:
            theirs = golden[names[name]]
            pair = _judged(_with_golden(pair, names[name], theirs), ours, theirs, advance)
        pairs.append(pair)
    for name in golden.keys() - names.values():
        pairs.append(_with_golden(TensorPair(name, "missing"), name, golden[name]))
    return sorted(pairs, key=_worst_first)


def _with_golden(pair: TensorPair, name: str, saved: Saved) -> TensorPair:
    return replace(
        pair, golden_name=name, golden_dtype=saved.dtype.name, golden_shape=list(saved.shape)
    )


def _worst_first(pair: TensorPair) -> tuple[Any, ...]:
    error = math.inf if pair.relative_error is None or pair.non_finite else pair.relative_error
    return get_args(TensorStatus).index(pair.status), -error, natural_order(pair.name)


def _judged(
    pair: TensorPair, ours: Saved, theirs: Saved, advance: Callable[[int], None]
) -> TensorPair:
    """Axes of one element do not count: MindSpore's `Conv1d` has one more than PyTorch's."""
    ours, theirs = ours.squeezed(), theirs.squeezed()
    can_turn = len(ours.shape) == 2 and ours.shape == theirs.shape[::-1]
    if ours.shape != theirs.shape and not can_turn:
        return replace(pair, status="shape")
    if ours.shape != theirs.shape:
        return _filled(replace(pair, is_transposed=True), _sums(ours.transposed(), theirs, advance))
    sums = _sums(ours, theirs, advance)
    pair = _filled(pair, sums)
    # A square matrix that is transposed keeps its shape and its norm, and loads without an error.
    if can_turn and not pair.agrees and math.isclose(*sums.squares[:2], rel_tol=0.01):
        turned = _sums(ours.transposed(), theirs, lambda _: advance(0))
        return replace(pair, is_transposed=turned.is_rounding)
    return pair


def _filled(pair: TensorPair, sums: _Sums) -> TensorPair:
    with np.errstate(all="ignore"):
        ours, theirs, apart = sums.squares
        cosine = np.clip((ours + theirs - apart) / 2 / np.sqrt(ours) / np.sqrt(theirs), -1, 1)
        figures = {
            "max_absolute": sums.peak,
            "relative_error": np.sqrt(apart / theirs) if apart else 0,
            "cosine": cosine if ours and theirs else math.nan,
        }
    finite: dict[str, Any] = {name: float(x) for name, x in figures.items() if math.isfinite(x)}
    return replace(
        pair,
        status="same" if not sums.unequal else "rounding" if sums.is_rounding else "differs",
        unequal_share=sums.unequal / max(math.prod(pair.shape or ()), 1),
        non_finite=sums.non_finite,
        **finite,
    )


def _sums(ours: Saved, theirs: Saved, advance: Callable[[int], None]) -> _Sums:
    sums = _Sums()
    with unbuffered(ours.path)[0] as first, unbuffered(theirs.path)[0] as second:
        for one, other in _boxes(ours, theirs):
            with np.errstate(all="ignore"):
                _add(sums, one.read(first), other.read(second))
            advance(one.size)
    return sums


def _boxes(one: Saved, other: Saved) -> Iterator[tuple[Saved, Saved]]:
    """Whole rows where both are laid out alike, and otherwise tiles that suit either."""
    if one.size <= (_BOX if one.strides == other.strides else _TILE):
        yield one, other
        return
    is_alike = one.strides == other.strides and one.shape[one.widest_axis] > 1
    axis = one.widest_axis if is_alike else one.shape.index(max(one.shape))
    for halves in zip(one.halves(axis), other.halves(axis)):
        yield from _boxes(*halves)


def _add(sums: _Sums, ours: Array, theirs: Array) -> None:
    kinds = ours.dtype.kind + theirs.dtype.kind
    wide: Any = np.complex128 if "c" in kinds else np.float64
    one, other = (array.astype(wide, order="C").reshape(-1) for array in (ours, theirs))
    # Float64 cannot tell large integers apart.
    is_unequal = (ours != theirs).reshape(-1) if set(kinds) <= set("iu") else one != other
    if not (is_finite := np.isfinite(one) & np.isfinite(other)).all():
        is_unequal &= ~(np.isnan(one) & np.isnan(other))
        sums.non_finite += int(np.count_nonzero(is_unequal & ~is_finite))
        one, other = one[is_finite], other[is_finite]
    apart = np.abs(one - other)
    sums.squares += np.array([_square(each) for each in (one, other, apart)])
    if count := int(np.count_nonzero(is_unequal)):
        sums.unequal, sums.peak = sums.unequal + count, max(sums.peak, apart.max(initial=0))
        step, least = map(max, zip(_spacing(ours.dtype), _spacing(theirs.dtype)))
        sums.is_rounding = bool(
            sums.is_rounding
            and step
            and not sums.non_finite
            and (apart <= step * np.abs(other) + least).all()
        )


def _square(values: Array) -> Any:
    """Not by `vdot`, whose threads cost far more than they gain on so few elements."""
    parts = values.view(np.float64)
    return np.einsum("i,i", parts, parts)


def _spacing(dtype: np.dtype[Any]) -> tuple[float, float]:
    """Between neighbouring numbers: relative to them, and near zero."""
    if dtype.kind in "biu":
        return 0, 0
    limits = limits_of_type(dtype)
    return float(limits.eps), float(limits.smallest_subnormal)
