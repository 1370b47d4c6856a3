"""Routes about a profile's timeline. Times are nanoseconds from its start."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import msgspec
from marshmallow import fields, validate

from mindinsight.core.errors import InvalidValueError
from mindinsight.model.trace import IDLE, Array, Doubt
from mindinsight.profiler import timeline
from mindinsight.profiler.critical_path import critical_path
from mindinsight.profiler.library import Profiles
from mindinsight.server import profile_answers as answers
from mindinsight.server.profile_routes import ProfileName
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import whole

_MOST_LINES, _MOST_PIXELS = 300, 20_000
_LONGEST_LABEL, _LONGEST_ARGUMENT = 300, 2000


def _lines() -> fields.List[Any]:
    return fields.List(whole(), load_default=list, validate=validate.Length(max=_MOST_LINES))


class StretchQuery(ProfileName):
    start = whole(required=True)
    end = whole(required=True)


class ViewportRequest(StretchQuery):
    pixels = fields.Integer(required=True, validate=validate.Range(1, _MOST_PIXELS))
    rows = _lines()
    counters = _lines()
    arrows = fields.Boolean(load_default=False)


class SliceQuery(ProfileName):
    id = whole(required=True)


class SliceSearch(ProfileName):
    text = fields.String(required=True, validate=validate.Length(1, 1000))
    after = whole(load_default=None)
    since = whole(load_default=0, metadata={"description": "A time, for want of a slice."})
    backwards = fields.Boolean(load_default=False)


class StepQuery(ProfileName):
    step = whole(required=True)


def layout(profiles: Profiles, name: str) -> answers.TimelineLayout:
    """The tracks with their lines, and the counters. Devices come first, then why they idle."""
    header, tracks = profiles.open(name).header, []
    for number, own in groupby(enumerate(header.rows), lambda pair: pair[1]):
        rows, track = [row for row, _ in own], header.tracks[number]
        tracks.append(answers.TimelineTrack(track.group, track.name, rows[0], len(rows)))
    devices = {track.group for track in header.tracks if track.is_stream}
    hosts = {track.group for track in header.tracks if track.device is None} - devices
    tracks.sort(key=lambda one: (one.group not in devices, one.group != IDLE, one.group in hosts))
    return answers.TimelineLayout(tracks, [answers.TimelineCounter(*one) for one in header.series])


def viewport(profiles: Profiles, name: str, start: int, end: int, **given: Any) -> answers.Viewport:
    """Some lines between two times. What is narrower than a pixel is merged, and counted."""
    if start >= end:
        raise InvalidValueError("A viewport must end after its start.")
    profile = profiles.open(name)

    def lines(table: str, rows: list[int], *columns: str) -> list[list[Any]]:
        found = (
            (row, timeline.visible(profile, table, row, start, end, given["pixels"]))
            for row in rows
        )
        return [[row, *_columns(own, columns)] for row, own in found if own is not None]

    rows = lines("slices", given["rows"], "start", "end", "id", "label", "count", "total")
    counters = lines("counters", given["counters"], "start", "end", "least", "most")
    arrows = timeline.arrows(profile, start, end) if given["arrows"] else None
    ends = None if arrows is None else arrows[["source_row", "start", "target_row", "end"]].tolist()
    return answers.Viewport(
        [answers.TimelineRow(*row) for row in rows],
        [answers.TimelineSamples(*row) for row in counters],
        [
            answers.TimelineLabel(
                number,
                label.name[:_LONGEST_LABEL],
                label.work.name.lower(),
                label.doubt is not Doubt.NO,
            )
            for number in set().union(*(row[4] for row in rows))
            for label in [profile.labels[number]]
        ],
        None if ends is None else [answers.TimelineArrow(*arrow) for arrow in ends],
    )


def _columns(entries: Array, names: tuple[str, ...]) -> list[list[Any]]:
    return [entries[name].tolist() for name in names]


def details(profiles: Profiles, name: str, **given: int) -> dict[str, Any]:
    """All that is known of a slice."""
    found = timeline.details(profiles.open(name), given["id"])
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


def search(
    profiles: Profiles, name: str, text: str, after: int | None, since: int, backwards: bool
) -> dict[str, Any]:
    """The next slice in time whose name holds a text."""
    profile = profiles.open(name)
    count, place, number = timeline.search(profile, text, after, since, backwards)
    return {
        "count": count,
        "place": place,
        "slice": None if number is None else timeline.brief(profile, number),
    }


def stretch(profiles: Profiles, name: str, start: int, end: int) -> answers.Tallies:
    """What runs between two times, by name."""
    return answers.Tallies(timeline.range_tallies(profiles.open(name), start, end))


def path(profiles: Profiles, name: str, step: int) -> answers.CriticalPath:
    """The chain of events that sets the length of a step."""
    return answers.CriticalPath(critical_path(profiles.open(name), step))


ROUTES = (
    Route("GET", "/api/profile/tracks", layout, ProfileName, schema_of(answers.TimelineLayout)),
    Route("POST", "/api/profile/viewport", viewport, ViewportRequest, schema_of(answers.Viewport)),
    Route("GET", "/api/profile/slice", details, SliceQuery, schema_of(answers.SliceDetails)),
    Route("GET", "/api/profile/search", search, SliceSearch, schema_of(answers.SliceHit)),
    Route("GET", "/api/profile/range", stretch, StretchQuery, schema_of(answers.Tallies)),
    Route("GET", "/api/profile/critical-path", path, StepQuery, schema_of(answers.CriticalPath)),
)
