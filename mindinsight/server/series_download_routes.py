"""Routes that give all of a tensor or of a histogram series, of which the page draws a part."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from flask import Response
from marshmallow import fields, validate

from mindinsight.core.text import csv_lines
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.server.routing import Route
from mindinsight.server.schemas import SeriesName
from mindinsight.server.tensor_csv import CsvSliceQuery, csv_indices, tensor_csv
from mindinsight.store.store import Store
from mindinsight.summary.distributions import PERCENTILES, distribution


class TensorCsvQuery(CsvSliceQuery, SeriesName):
    position = fields.Integer(
        required=True,
        validate=validate.Range(0),
        metadata={"description": "As `/api/entries` gives it."},
    )


def tensor_file(store: Store, run: str, tag: str, position: int, **query: Any) -> Response:
    """Every element of a tensor, or of a slice of it, as CSV."""
    array = store.run(run).content(SeriesKey(Kind.TENSOR, tag), position).values
    indices = csv_indices(query["slice"], array.shape)
    return tensor_csv(np.asarray(array[indices]), indices, array.shape)


class DistributionCsvQuery(SeriesName):
    kind = fields.String(
        required=True, validate=validate.OneOf((Kind.HISTOGRAM.value, Kind.TENSOR.value))
    )


def distribution_file(store: Store, run: str, tag: str, kind: str) -> Response:
    """The count, the mean and the percentiles at every step, as CSV."""
    result = distribution(store.run(run), SeriesKey(Kind(kind), tag), None, None, sys.maxsize)
    steps, wall_times = result.points.step.tolist(), result.points.wall_time.tolist()
    rows = [
        {
            "step": step,
            "wall_time": wall_time,
            "count": statistics.count,
            "non_finite": statistics.non_finite,
            "mean": statistics.mean,
            **{f"p{rank}": value for rank, value in zip(PERCENTILES, percentiles.tolist())},
        }
        for step, wall_time, statistics, percentiles in zip(
            steps, wall_times, result.statistics, result.percentiles
        )
    ]
    return Response(csv_lines(rows), mimetype="text/csv")


ROUTES = (
    Route("GET", "/api/tensor.csv", tensor_file, TensorCsvQuery, "text/csv"),
    Route("GET", "/api/distribution.csv", distribution_file, DistributionCsvQuery, "text/csv"),
)
