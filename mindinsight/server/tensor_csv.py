"""A tensor, or a slice of one, as CSV."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.model.series import Array
from mindinsight.summary import slices
from mindinsight.summary.export import json_numbers


class CsvSliceQuery(Schema):
    slice = fields.String(
        load_default=None,
        validate=validate.Length(max=1000),
        metadata={"description": "As in NumPy: `0, :, 2:10`. By default the whole tensor."},
    )


def csv_indices(text: str | None, shape: tuple[int, ...]) -> tuple[slices.Index, ...]:
    """Those of a slice, or else of the whole tensor."""
    if not text or 0 in shape:
        return (slice(None),) * len(shape)
    return slices.parse_slice(text, shape)


def tensor_csv(part: Array, indices: tuple[slices.Index, ...], shape: tuple[int, ...]) -> Response:
    """Every element of `part`, which is what the indices select of a tensor of that shape.

    The header has the indices of the last dimension. Each row begins with those of the others.
    """
    kept = [range(size)[index] for index, size in zip(indices, shape) if isinstance(index, slice)]
    *row_axes, columns = [range(1)] * (2 - len(kept)) + kept
    part = part.reshape(*map(len, row_axes), len(columns))

    def lines() -> Iterator[str]:
        yield _line([""] * len(row_axes), columns)
        for labels, position in zip(itertools.product(*row_axes), np.ndindex(part.shape[:-1])):
            row = part[position]
            yield _line(labels, json_numbers(row.astype(np.uint8) if row.dtype == bool else row))

    return Response(lines(), mimetype="text/csv")


def _line(labels: Iterable[object], cells: Iterable[object]) -> str:
    return ",".join(map(str, itertools.chain(labels, cells))) + "\n"
