"""Choosing the two directions of a plane. Sums over all weights go one tensor at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.model.landscape import Plane, Weights
from mindinsight.model.series import Array

_NEGLIGIBLE = 1e-10
"""Of the first axis's variance. Float32 weights cannot tell less from rounding."""


class Shadow(NamedTuple):
    """Where a path's points fall on a plane, as (points, 2), and each axis's share of its variance.

    The variance is taken about the plane's centre.
    """

    places: Array
    explained: tuple[float, ...]


def _offsets(path: Sequence[Weights], centre: Weights) -> Iterator[tuple[str, Array]]:
    for name, own in centre.items():
        yield name, np.stack([point[name].ravel() for point in path]) - own.ravel().astype(float)


def principal_plane(path: Sequence[Weights], centre: Weights, seed: int) -> Plane:
    """The plane through the centre that lies nearest to the path. Its directions have length 1."""
    variances, mixes = np.linalg.eigh(sum(rows @ rows.T for _, rows in _offsets(path, centre)))
    if not variances[-1] > 0:
        raise InvalidValueError("The weights are the same all along the path, so it has no plane.")
    directions = []
    for variance, mix in zip(variances[:-3:-1], mixes.T[:-3:-1]):
        if variance > _NEGLIGIBLE * variances[-1]:
            # The path starts at the lower left.
            mix = mix / np.sqrt(variance) * (-1 if mix[0] > 0 else 1)
            flat = ((name, mix @ rows) for name, rows in _offsets(path, centre))
            directions.append({name: _like(one, centre[name]) for name, one in flat})
    if len(directions) == 1:
        directions.append(_orthogonal(directions[0], seed))
    return Plane(centre, *directions)


def _like(values: Array, model: Array) -> Array:
    return values.reshape(model.shape).astype(model.dtype)


def _dot(first: Weights, second: Weights) -> float:
    return float(sum(np.vdot(one.astype(float), second[name]) for name, one in first.items()))


def _orthogonal(direction: Weights, seed: int) -> dict[str, Array]:
    """For a path that is a straight line."""
    random = np.random.default_rng(seed)
    drawn = {name: random.standard_normal(one.shape) for name, one in direction.items()}
    along = _dot(drawn, direction)
    rest = {name: one - along * direction[name] for name, one in drawn.items()}
    length = _dot(rest, rest) ** 0.5 or 1
    return {name: _like(np.asarray(one / length), direction[name]) for name, one in rest.items()}


def random_plane(centre: Weights, seed: int) -> Plane:
    """Each filter of a direction is as long as that of the weights, so that scale does not matter.

    Biases and the weights of normalisations stay as they are, unless there is nothing else.
    """
    random = np.random.default_rng(seed)
    has_filters = any(one.ndim > 1 for one in centre.values())

    def drawn(weight: Array) -> Array:
        if weight.ndim < 2 and has_filters:
            return np.zeros_like(weight)
        filters = weight.reshape(len(weight) if weight.ndim > 1 else 1, -1)
        noise = random.standard_normal(filters.shape)
        wanted, present = (np.linalg.norm(one, axis=1, keepdims=True) for one in (filters, noise))
        return _like(noise * wanted / present, weight)

    return Plane(centre, *({name: drawn(one) for name, one in centre.items()} for _ in range(2)))


def shadow(path: Sequence[Weights], plane: Plane) -> Shadow:
    metric, products, total = np.zeros((2, 2)), np.zeros((2, len(path))), 0.0
    for name, rows in _offsets(path, plane.centre):
        axes = np.stack([plane.first[name].ravel(), plane.second[name].ravel()]).astype(float)
        metric, products = metric + axes @ axes.T, products + axes @ rows.T
        total += float(np.vdot(rows, rows))
    places = np.linalg.lstsq(metric, products, rcond=None)[0]
    # The second axis gets what it adds to the first, so the shares add up even if they are askew.
    first = (products[0] ** 2).sum() / (metric[0, 0] or 1)
    shares = np.array([first, np.vdot(places, products) - first]) / (total or 1)
    return Shadow(places.T, tuple(shares.clip(0, 1).tolist()))
