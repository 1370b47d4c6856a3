"""Which call of the target is which of the golden step."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.comparison import kinds
from mindinsight.accuracy.comparison.estimates import estimated, figures_in, rough_error
from mindinsight.accuracy.comparison.mapping import NameMapping
from mindinsight.accuracy.comparison.sequences import paired
from mindinsight.graph.operators import Family, family
from mindinsight.model.dump import Call, Frame, Value
from mindinsight.model.series import Array

_MOST_SORTED, _MOST_TRIED, _CLOSE, _SIMILAR = 8, 32, 1e-3, 1e-2
_NOTHING = Value(0, "", (0,))


class Match(NamedTuple):
    """At least one is there. Two that are not `alike` are of different kinds."""

    target: Call | None
    golden: Call | None
    is_alike: bool = False


def aligned(target: Frame, golden: Frame, mapping: NameMapping) -> list[Match]:
    """In the target's order. A call that it lacks stands before the golden call after it."""
    ours, theirs = (
        [call for call in frame.calls if not mapping.ignores(call.name)]
        for frame in (target, golden)
    )
    partners = _Matcher(ours, theirs, mapping).partners
    taken, lacking = {call.name for call in partners.values()}, list[Match]()
    before = dict[str, list[Match]]()
    for call in theirs:
        if call.name in taken:
            before[call.name], lacking = lacking, []
        else:
            lacking.append(Match(None, call))
    matches = []
    for call in ours:
        if partner := partners.get(call.name):
            is_alike = _kind(call, mapping) == kinds.kind_of(partner.type)
            matches += [*before[partner.name], Match(call, partner, is_alike)]
        else:
            matches.append(Match(call, None))
    return matches + lacking


def _kind(call: Call, mapping: NameMapping) -> str:
    return kinds.kind_of(mapping.types.get(call.type, call.type))


class _Matcher:
    def __init__(self, ours: list[Call], theirs: list[Call], mapping: NameMapping) -> None:
        self._mapping, self.partners = mapping, dict[str, Call]()
        self._calls, self._taken = (ours, theirs), set[str]()
        self._by_key(*self._left(lambda _: True), lambda call: mapping.calls.get(call.name), _name)
        self._weights()
        own_names = {call.name for call in ours}, {call.name for call in theirs}
        self._in_order(*self._left(lambda call: not _follows(call, own_names)))
        self._moved(*self._left(lambda call: call.phase == "forward"))
        self._by_key(
            *self._left(lambda call: call.phase == "backward"),
            lambda call: self._partner_name(call.forward),
            lambda call: call.forward,
        )
        self._by_key(
            *self._left(lambda call: call.phase == "gradient"),
            lambda call: self._partner_name(kinds.weight_of(call)) or kinds.weight_of(call),
            kinds.weight_of,
        )

    def _left(self, is_wanted: Callable[[Call], bool]) -> tuple[list[Call], list[Call]]:
        ours, theirs = (list(filter(is_wanted, calls)) for calls in self._calls)
        return (
            [call for call in ours if call.name not in self.partners],
            [call for call in theirs if call.name not in self._taken],
        )

    def _join(self, ours: Call, theirs: Call) -> None:
        self.partners[ours.name] = theirs
        self._taken.add(theirs.name)

    def _partner_name(self, name: str) -> str | None:
        return self.partners[name].name if name in self.partners else None

    def _by_key(
        self,
        ours: list[Call],
        theirs: list[Call],
        our_key: Callable[[Call], Hashable],
        their_key: Callable[[Call], Hashable],
    ) -> None:
        waiting = defaultdict(list)
        for call in reversed(theirs):
            waiting[their_key(call)].append(call)
        for call in ours:
            if (key := our_key(call)) and waiting[key]:
                self._join(call, waiting[key].pop())

    def _weights(self) -> None:
        """By name, then by values that no other weight has, and the rest by their order."""

        def left() -> tuple[list[Call], list[Call]]:
            return self._left(lambda call: call.phase == "weight")

        self._by_key(
            *left(),
            lambda call: kinds.bare_weight(self._mapping.renamed(call.name)),
            lambda call: kinds.bare_weight(call.name.replace("/", ".")),
        )
        uses = Counter(map(_extremes, left()[1]))
        self._by_key(*left(), lambda call: uses[(key := _extremes(call))] == 1 and key, _extremes)
        self._in_order(*left())

    def _moved(self, ours: list[Call], theirs: list[Call]) -> None:
        """Calls that do not depend on each other may run in another order."""
        waiting = defaultdict(list)
        for call in theirs:
            waiting[kinds.kind_of(call.type), call.is_module, _result(call).shape].append(call)
        for call in ours:
            kind, result = _kind(call, self._mapping), _result(call)
            others = [] if kinds.is_idle(kind) else waiting[kind, call.is_module, result.shape]
            for at, other in enumerate(others[:_MOST_TRIED]):
                if _agree(call, other, _CLOSE):
                    self._join(call, others.pop(at))
                    break

    def _in_order(self, ours: list[Call], theirs: list[Call]) -> None:
        if list(map(_outline, ours)) == list(map(_outline, theirs)):
            pairs = [(at, at) for at in range(len(ours))]
        else:
            pairs = paired(len(ours), len(theirs), _Likeness(ours, theirs, self._mapping))
            twins = self._twins(ours, theirs)
            taken = set(twins.values())
            pairs = [one for one in pairs if one[0] not in twins and one[1] not in taken]
            pairs += twins.items()
        for row, column in pairs:
            self._join(ours[row], theirs[column])

    def _twins(self, ours: list[Call], theirs: list[Call]) -> dict[int, int]:
        """The only calls of one kind in modules of one name, in whatever order, if they agree."""

        def unique(calls: list[Call], mapping: NameMapping) -> dict[Hashable, int]:
            keys = [
                (
                    kinds.bare_scope(mapping.renamed(one.scope)),
                    _kind(one, mapping),
                    one.phase,
                    len(one.inputs),
                )
                for one in calls
            ]
            uses = Counter(keys)
            return {key: at for at, key in enumerate(keys) if uses[key] == 1 and key[0]}

        rows, columns = unique(ours, self._mapping), unique(theirs, NameMapping())
        pairs = ((row, columns[key]) for key, row in rows.items() if key in columns)
        return {row: column for row, column in pairs if _agree(ours[row], theirs[column], _SIMILAR)}


def _name(call: Call) -> str:
    return call.name


def _outline(call: Call) -> tuple[str, str]:
    return call.name, call.type


def _follows(call: Call, names: tuple[set[str], set[str]]) -> bool:
    """Whether its partner follows from that of another call."""
    return call.phase in ("weight", "gradient") or any(call.forward in own for own in names)


def _result(call: Call) -> Value:
    return next(iter(call.outputs), _NOTHING)


def _agree(ours: Call, theirs: Call, limit: float) -> bool:
    error = rough_error(_result(ours), _result(theirs))
    return _result(ours).size == _result(theirs).size and error is not None and error < limit


def _extremes(call: Call) -> Hashable:
    own = figures_in(_result(call))
    return _result(call).size, own.min, own.max


class _Likeness:
    """Values that agree count for more than a name, so a fused call finds the end of its parts."""

    def __init__(self, ours: list[Call], theirs: list[Call], mapping: NameMapping) -> None:
        codes: dict[Hashable, int] = {}

        def labels(calls: list[Call], own: NameMapping) -> Array:
            kinds_by_name = {call.name: _kind(call, own) for call in calls}

            def of(call: Call) -> Iterator[Hashable]:
                yield from (call.phase, _kind(call, own), _result(call).size, _result(call).shape)
                yield from (kinds.bare_scope(own.renamed(call.scope)), call.is_module)
                yield "biased" if _is_biased(call, kinds_by_name) else object()

            rows = [[codes.setdefault(key, len(codes)) for key in of(call)] for call in calls]
            return np.array(rows, np.int64).reshape(-1, 7).T

        self._labels = labels(ours, mapping), labels(theirs, NameMapping())
        self._figures = _figures(ours), _figures(theirs)
        self._works = [
            np.array([not kinds.is_idle(kinds.kind_of(call.type)) for call in calls])
            for calls in (ours, theirs)
        ]

    def __call__(self, row: int, columns: slice) -> Array:
        phase, kind, size, shape, scope, level, bias = (
            self._labels[0][:, row, None] == self._labels[1][:, columns]
        )
        kind |= bias
        ours, theirs = self._figures[0][:, row, None], self._figures[1][:, columns]
        with np.errstate(all="ignore"):
            peak = np.maximum(np.abs(ours[:2]).max(), 1e-300)
            gaps = np.abs(ours - theirs) / np.array([peak, peak, max(ours[2, 0], 1e-300)])[:, None]
            digits = np.nan_to_num(np.clip(-np.log10(np.fmax.reduce(gaps)) - 1, 0, 5)) * size
        works = self._works[0][row] & self._works[1][columns]
        is_possible = phase & np.where(kind, size | works, size & works & (level | (digits > 1)))
        total = 0.1 + 2.0 * kind + 0.5 * size + 0.3 * shape + (0.2 + 0.5 * scope) * level
        total += 0.8 * digits + bias
        # Calls that only hand values on must not pull others out of line.
        return np.round(total * np.where(works, 64, 8)) * is_possible  # type: ignore[no-any-return]


def _is_biased(call: Call, kinds_by_name: dict[str, str]) -> bool:
    """PyTorch adds a product's bias within the product, and MindSpore by a call after it."""
    makers = [kinds_by_name.get(one.source[0], "") for one in call.inputs[:1] if one.source]
    kind = makers[0] if call.type == "BiasAdd" and makers else kinds_by_name[call.name]
    is_product = family(kind) in (Family.PRODUCT, Family.CONVOLUTION)
    return is_product and (call.type == "BiasAdd" or len(call.inputs) == 3)


def _figures(calls: list[Call]) -> Array:
    own = [figures_in(_result(call)) for call in calls]
    return np.array([(one.min, one.max, one.norm) for one in own], float).reshape(-1, 3).T


def tensor_pairs(
    ours: Sequence[Value], theirs: Sequence[Value], is_alike: bool, are_gradients: bool = False
) -> list[tuple[Value, Value]]:
    """By slot, unless their shapes or values show that the two calls order them differently.

    Autograd has an order of its own, so the slots of gradients say less.
    """
    if max(len(ours), len(theirs)) > _MOST_SORTED or len(ours) == len(theirs) == 1:
        return list(zip(ours, theirs)) if is_alike or len(ours) == len(theirs) else []

    def cost(pair: tuple[Value, Value]) -> float:
        # Unrelated tensors may have much the same statistics, but not the same sketch.
        guess = estimated(*pair, has_one_format=False)
        error = min(max(guess.error, 1e-4), 1 if are_gradients and guess.basis == "sketch" else 0.1)
        moved = (0.7 if are_gradients else 1.5) * (pair[0].slot != pair[1].slot)
        return math.log10(error) + moved + (sorted(pair[0].shape) != sorted(pair[1].shape))

    pairs = list[tuple[Value, Value]]()
    candidates = sorted(((a, b) for a in ours for b in theirs if a.size == b.size), key=cost)
    if is_alike and len(ours) == len(theirs):
        candidates += [(a, b) for a in ours for b in theirs if a.slot == b.slot]
    for a, b in candidates:
        if not any(a is one or b is other for one, other in pairs):
            pairs.append((a, b))
    return sorted(pairs, key=lambda pair: pair[0].slot)
