"""Routes about a profile's timeline. Times are nanoseconds from its start."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import msgspec
from marshmallow import fields, validate

from mindinsight.cluster.library import Clusters, timeline_parts
from mindinsight.core.errors import InvalidValueError
from mindinsight.model.series import Array
from mindinsight.model.trace import IDLE, Label
from mindinsight.profiler import merging
from mindinsight.profiler.critical_path import critical_path
from mindinsight.profiler.library import MOST_TOGETHER, Profiles
from mindinsight.server import profile_answers as answers
from mindinsight.server.imports import ByName
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import whole

_MOST_LINES, _MOST_PIXELS = 300, 20_000
_LONGEST_LABEL, _LONGEST_ARGUMENT = 300, 2000


def _lines() -> fields.List[Any]:
    return fields.List(whole(), load_default=list, validate=validate.Length(max=_MOST_LINES))


class TimelineQuery(ByName):
    ranks = fields.List(
        whole(),
        load_default=list,
        validate=validate.Length(max=MOST_TOGETHER),
        metadata={"description": "If there are any, `name` is a job's, and these are merged."},
    )


class StretchQuery(TimelineQuery):
    start = whole(required=True)
    end = whole(required=True)


class ViewportRequest(StretchQuery):
    pixels = fields.Integer(required=True, validate=validate.Range(1, _MOST_PIXELS))
    rows = _lines()
    counters = _lines()
    arrows = fields.Boolean(load_default=False)


class SliceQuery(TimelineQuery):
    id = whole(required=True)


class SliceSearch(TimelineQuery):
    text = fields.String(required=True, validate=validate.Length(1, 1000))
    after = whole(load_default=None)
    since = whole(load_default=0, metadata={"description": "A time, for want of a slice."})
    backwards = fields.Boolean(load_default=False)


class StepQuery(ByName):
    step = whole(required=True)


def _parts(profiles: Profiles, clusters: Clusters, given: dict[str, Any]) -> list[merging.Part]:
    if not given["ranks"]:
        return [merging.Part(profiles.open(given["name"]))]
    return timeline_parts(clusters.open(given["name"]), given["ranks"], profiles)


def layout(profiles: Profiles, clusters: Clusters, **given: Any) -> answers.TimelineLayout:
    """The tracks with their lines, the counters, and the steps of the first rank."""
    parts = _parts(profiles, clusters, given)
    steps = parts[0].profile.steps
    ends = (parts[0].outward(steps[name]).tolist() for name in ("start", "end"))
    return answers.TimelineLayout(
        [track for part in parts for track in _tracks(part)],
        [
            answers.TimelineCounter(part.prefix + group, name, least, most, part.row(number))
            for part in parts
            for number, (group, name, least, most) in enumerate(part.profile.header.series)
        ],
        max(int(part.outward(part.profile.header.span)) for part in parts),
        [answers.StepPlace(*step) for step in zip(steps["number"].tolist(), *ends)],
    )


def _tracks(part: merging.Part) -> list[answers.TimelineTrack]:
    """Devices come first, then why they idle."""
    header = part.profile.header
    rows = [
        (header.tracks[number], list(own))
        for number, own in groupby(enumerate(header.rows), lambda pair: pair[1])
    ]
    devices = {track.group for track in header.tracks if track.is_stream}
    hosts = {track.group for track in header.tracks if track.device is None} - devices
    rows.sort(
        key=lambda one: (one[0].group not in devices, one[0].group != IDLE, one[0].group in hosts)
    )
    return [
        answers.TimelineTrack(
            part.prefix + track.group,
            track.name,
            track.device is None,
            part.row(own[0][0]),
            len(own),
        )
        for track, own in rows
    ]


def viewport(
    profiles: Profiles, clusters: Clusters, start: int, end: int, **given: Any
) -> answers.Viewport:
    """Some lines between two times. What is narrower than a pixel is merged, and counted."""
    if start >= end:
        raise InvalidValueError("A viewport must end after its start.")
    parts, view = _parts(profiles, clusters, given), (start, end, given["pixels"])
    rows, labels = [], dict[int, Label]()
    for row, part, own in merging.visible(parts, "slices", given["rows"], *view):
        ids, own_labels = (part.number(own[name]).tolist() for name in ("id", "label"))
        rows.append(
            answers.TimelineRow(
                row,
                *_ends(part, own),
                ids,
                own_labels,
                own["count"].tolist(),
                own["total"].tolist(),
            )
        )
        labels |= {
            int(part.number(one)): part.profile.labels[one] for one in set(own["label"].tolist())
        }
    arrows = merging.arrows(parts, start, end) if given["arrows"] else None
    return answers.Viewport(
        rows,
        [
            answers.TimelineSamples(
                row, *_ends(part, own), own["least"].tolist(), own["most"].tolist()
            )
            for row, part, own in merging.visible(parts, "counters", given["counters"], *view)
        ],
        [
            answers.TimelineLabel(
                number, label.name[:_LONGEST_LABEL], label.work.name.lower(), bool(label.doubt)
            )
            for number, label in labels.items()
        ],
        None if arrows is None else [answers.TimelineArrow(*arrow) for arrow in arrows],
    )


def _ends(part: merging.Part, entries: Array) -> tuple[list[int], list[int]]:
    return part.outward(entries["start"]).tolist(), part.outward(entries["end"]).tolist()


def details(profiles: Profiles, clusters: Clusters, **given: Any) -> dict[str, Any]:
    """All that is known of a slice."""
    found = merging.details(_parts(profiles, clusters, given), given["id"])
    texts = {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for key, value in found["args"].items()
    }
    return {
        **found,
        "args": [
            answers.SliceArgument(key, text[:_LONGEST_ARGUMENT]) for key, text in texts.items()
        ],
    }


def search(profiles: Profiles, clusters: Clusters, **given: Any) -> dict[str, Any]:
    """The next slice in time whose name holds a text."""
    asked = (given[name] for name in ("text", "after", "since", "backwards"))
    return dict(
        zip(("count", "place", "slice"), merging.search(_parts(profiles, clusters, given), *asked))
    )


def stretch(
    profiles: Profiles, clusters: Clusters, start: int, end: int, **given: Any
) -> answers.Tallies:
    """What runs between two times, by name."""
    return answers.Tallies(merging.range_tallies(_parts(profiles, clusters, given), start, end))


def path(profiles: Profiles, name: str, step: int) -> answers.CriticalPath:
    """The chain of events that sets the length of a step."""
    return answers.CriticalPath(critical_path(profiles.open(name), step))


ROUTES = (
    Route("GET", "/api/profile/tracks", layout, TimelineQuery, schema_of(answers.TimelineLayout)),
    Route("POST", "/api/profile/viewport", viewport, ViewportRequest, schema_of(answers.Viewport)),
    Route("GET", "/api/profile/slice", details, SliceQuery, schema_of(answers.SliceDetails)),
    Route("GET", "/api/profile/search", search, SliceSearch, schema_of(answers.SliceHit)),
    Route("GET", "/api/profile/range", stretch, StretchQuery, schema_of(answers.Tallies)),
    Route("GET", "/api/profile/critical-path", path, StepQuery, schema_of(answers.CriticalPath)),
)
