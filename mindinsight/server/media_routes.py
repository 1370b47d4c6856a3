"""Routes for histograms, images, tensors and text."""

from __future__ import annotations

from typing import Any

import numpy as np
from flask import Response
from marshmallow import Schema, fields, validate
from numpy.typing import NDArray

from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import json_number
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.model.values import statistics_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Figures, SeriesName, bound, many, number
from mindinsight.store.store import Store
from mindinsight.summary import distributions, slices
from mindinsight.summary.export import json_numbers


def _kind(*kinds: Kind) -> fields.String:
    return fields.String(required=True, validate=validate.OneOf([kind.value for kind in kinds]))


def _position() -> fields.Integer:
    description = "An entry's place in the order written, from 0."
    return fields.Integer(
        required=True, validate=validate.Range(0), metadata={"description": description}
    )


class EntriesQuery(SeriesName):
    kind = _kind(Kind.IMAGE, Kind.TENSOR)


class Entries(Schema):
    step = many(fields.Integer())
    wall_time = many(number())
    value = many(
        number(),
        metadata={"description": "Images: how many. Tensors: the largest magnitude, or NaN."},
    )
    standing = many(fields.Integer(), metadata={"description": "Positions of current entries."})
    x = many(fields.Integer(), metadata={"description": "Their places on the step axis, rising."})
    superseded = many(fields.Integer(), metadata={"description": "Positions of replaced ones."})


def entries(store: Store, run: str, tag: str, kind: str) -> dict[str, Any]:
    """All entries of an image or tensor series in write order, and which of them are current."""
    history = store.run(run).history(SeriesKey(Kind(kind), tag))
    return {
        "step": history.written.step.tolist(),
        "wall_time": json_numbers(history.written.wall_time),
        "value": json_numbers(history.written.value),
        "standing": history.positions.tolist(),
        "x": history.x.tolist(),
        "superseded": np.flatnonzero(history.is_replaced).tolist(),
    }


class ImageQuery(SeriesName):
    position = _position()
    picture = fields.Integer(load_default=0, validate=validate.Range(0))
    version = fields.String(
        load_default=None,
        metadata={"description": "Any text that changes with the entry. Lets browsers cache it."},
    )


def image(
    store: Store, run: str, tag: str, position: int, picture: int, version: str | None
) -> Response:
    """One picture, as it was recorded."""
    pictures = store.run(run).content(SeriesKey(Kind.IMAGE, tag), position)
    if picture >= len(pictures):
        raise NotFoundError(f"That entry of {tag!r} has no picture {picture}.")
    headers = {"Cache-Control": "private, max-age=3600"} if version else {}
    return Response(pictures[picture].data, mimetype=pictures[picture].media_type, headers=headers)


class DistributionQuery(SeriesName):
    kind = _kind(Kind.HISTOGRAM, Kind.TENSOR)
    low = bound("The first step.")
    high = bound("The last step.")
    limit = fields.Integer(load_default=60, validate=validate.Range(3, 1000))


class DistributionStep(Schema):
    step = fields.Integer(required=True)
    x = fields.Integer(required=True, metadata={"description": "Its place on the step axis."})
    wall_time = number(required=True)
    counts = many(fields.Float())
    percentiles = many(number())
    figures = fields.Nested(Figures, required=True)


class Distribution(Schema):
    edges = many(fields.Float())
    percentiles = many(fields.Integer())
    steps = many(DistributionStep)
    steps_in_range = fields.Integer(required=True)
    superseded = fields.Integer(required=True)


def distribution(store: Store, run: str, tag: str, kind: str, **view: Any) -> dict[str, Any]:
    """Histograms on one grid, with percentiles, for up to `limit` steps of a range."""
    found, key = store.run(run), SeriesKey(Kind(kind), tag)
    result = distributions.distribution(found, key, **view)
    names = ("step", "x", "wall_time", "counts", "percentiles", "figures")
    rows = zip(
        result.points.step.tolist(),
        result.x.tolist(),
        json_numbers(result.points.wall_time),
        (np.round(counts, 3).tolist() for counts in result.counts),
        map(json_numbers, result.percentiles),
        result.statistics,
    )
    return {
        "edges": result.edges.tolist(),
        "percentiles": distributions.PERCENTILES,
        "steps": [dict(zip(names, row)) for row in rows],
        "steps_in_range": result.steps_in_range,
        "superseded": found.stats(key).replaced,
    }


class SliceQuery(Schema):
    slice = fields.String(
        load_default=None,
        validate=validate.Length(max=1000),
        metadata={"description": "As in NumPy: `0, :, 2:10`. By default the first plane."},
    )
    overview = fields.Boolean(
        load_default=False,
        metadata={"description": "Reduce a slice above 100,000 cells, instead of cropping it."},
    )


class TensorQuery(SliceQuery, SeriesName):
    position = _position()


class TensorSlice(Schema):
    shape = many(fields.Integer())
    dtype = fields.String(required=True)
    slice = fields.String(required=True)
    rows = many(fields.Integer())
    columns = many(fields.Integer())
    block = many(fields.Integer())
    cells = many(
        fields.Raw(metadata={"type": ["number", "string"]}),
        metadata={"description": "Row by row. Non-finite values and integers past 2^53 are text."},
    )
    slice_figures = fields.Nested(Figures, required=True)
    figures = fields.Nested(Figures, required=True)


def tensor(
    store: Store, run: str, tag: str, position: int, overview: bool, **query: Any
) -> dict[str, Any]:
    """A slice of a tensor, with figures for the slice and for the whole."""
    content = store.run(run).content(SeriesKey(Kind.TENSOR, tag), position)
    text, indices = slices.chosen(query["slice"], (array := content.values).shape)
    part = np.asarray(array[indices])
    answer = slice_answer(part, indices, array.shape, overview)
    return {**answer, "dtype": content.dtype, "slice": text, "figures": statistics_of(array)}


def slice_answer(
    part: NDArray[Any], indices: tuple[slices.Index, ...], shape: tuple[int, ...], overview: bool
) -> dict[str, Any]:
    """`part` is what the indices select of a tensor of that shape."""
    plane = slices.plane(part, indices, shape, overview)
    return {
        "shape": shape,
        "rows": plane.rows,
        "columns": plane.columns,
        "block": plane.block,
        "cells": _cells(plane.cells.ravel()),
        "slice_figures": statistics_of(part),
    }


def _cells(array: NDArray[Any]) -> list[Any]:
    if array.dtype.kind == "f":
        return json_numbers(array)
    # JavaScript would round a larger number.
    return [int(cell) if abs(cell) <= 2**53 else str(cell) for cell in array.tolist()]


class TextQuery(SeriesName):
    skip = fields.Integer(load_default=0, validate=validate.Range(0))
    limit = fields.Integer(load_default=20, validate=validate.Range(1, 1000))


class TextEntry(Schema):
    step = fields.Integer(required=True)
    wall_time = number(required=True)
    text = fields.String(required=True)
    is_superseded = fields.Boolean(required=True)


class Texts(Schema):
    total = fields.Integer(required=True)
    entries = many(TextEntry)


def texts(store: Store, run: str, tag: str, skip: int, limit: int) -> dict[str, Any]:
    """Entries of a text series, the latest first."""
    found, key = store.run(run), SeriesKey(Kind.TEXT, tag)
    history = found.history(key)
    written = history.written
    positions = np.union1d(history.positions, np.flatnonzero(history.is_replaced))
    return {
        "total": len(positions),
        "entries": [
            {
                "step": int(written.step[position]),
                "wall_time": json_number(float(written.wall_time[position])),
                "text": found.content(key, position),
                "is_superseded": bool(history.is_replaced[position]),
            }
            for position in positions[::-1][skip : skip + limit].tolist()
        ],
    }


ROUTES = (
    Route("GET", "/api/entries", entries, EntriesQuery, Entries),
    Route("GET", "/api/image", image, ImageQuery, "image/*"),
    Route("GET", "/api/distribution", distribution, DistributionQuery, Distribution),
    Route("GET", "/api/tensor", tensor, TensorQuery, TensorSlice),
    Route("GET", "/api/texts", texts, TextQuery, Texts),
)
