"""The old routes for scalars, images and histograms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from flask import Response

from mindinsight.core.text import json_safe
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.model.values import Histogram
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.names import loaded_run, series_key
from mindinsight.server.routing import while_awaited
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.summary.distributions import filled
from mindinsight.summary.export import json_numbers
from mindinsight.summary.reduction import at_most


def current_entries(run: Run, key: SeriesKey) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each current entry's step and wall time, and its content."""
    history = run.history(key)
    points, contents = history.current, run.contents(key, history.positions.tolist())
    times = zip(points.step.tolist(), json_numbers(points.wall_time))
    return zip(while_awaited({"step": s, "wall_time": t} for s, t in times), contents)


def buckets(histogram: Histogram) -> Any:
    """`[left, width, count]` for each bucket that holds something."""
    shown = filled(histogram)
    columns = (shown.left, shown.right - shown.left, np.rint(shown.count).astype(np.int64))
    return json_safe(list(zip(*(column.tolist() for column in columns))))


def _scalar_rows(points: Points) -> list[dict[str, Any]]:
    columns = map(json_numbers, (points.step, points.wall_time, points.value))
    return [{"step": s, "wall_time": t, "value": v} for s, t, v in zip(*columns)]


def scalar_metadata(
    store: Store, train_id: str, tag: str, max_points: int | None
) -> dict[str, Any]:
    """Every point, or at most `max_points` that keep the first, the last and the extremes."""
    run = loaded_run(store, train_id)
    points = run.points(series_key(run, Kind.SCALAR, tag))
    if max_points:
        points = points.take(at_most(points.value, max_points))
    return {"metadatas": _scalar_rows(points)}


def scalars(store: Store, train_id: list[str], tag: list[str]) -> dict[str, Any]:
    """Every point of several tags in several runs. What does not exist is left out."""
    found = []
    for name, old_tag in while_awaited((name, old_tag) for name in train_id for old_tag in tag):
        with suppress(CodedError):
            values = scalar_metadata(store, name, old_tag, None)["metadatas"]
            found.append({"train_id": name, "tag": old_tag, "values": values})
    return {"scalars": found}


def image_metadata(store: Store, train_id: str, tag: str) -> dict[str, Any]:
    """The step and size of each image."""
    run = loaded_run(store, train_id)
    entries = current_entries(run, series_key(run, Kind.IMAGE, tag))
    return {
        "metadatas": [
            {**when, "width": images[0].width, "height": images[0].height}
            for when, images in entries
            if images
        ]
    }


def single_image(store: Store, train_id: str, tag: str, step: int) -> Response:
    """The image of a step; -1 means the last."""
    run = loaded_run(store, train_id)
    key = series_key(run, Kind.IMAGE, tag)
    history = run.history(key)
    positions = history.positions if step == -1 else history.positions[history.current.step == step]
    images = run.content(key, int(positions[-1])) if len(positions) else []
    if not images:
        raise CodedError(Code.IMAGE, f"{tag!r} has no image at step {step}.")
    return Response(images[0].data, mimetype=images[0].media_type)


def histograms(store: Store, train_id: str, tag: str) -> dict[str, Any]:
    """Every histogram of a tag."""
    run = loaded_run(store, train_id)
    entries = current_entries(run, series_key(run, Kind.HISTOGRAM, tag))
    rows = [{**when, "buckets": buckets(histogram)} for when, histogram in entries]
    return {"train_id": train_id, "tag": tag, "histograms": rows}
