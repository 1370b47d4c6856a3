"""Giving each slice its track, its label and its place in time, and doubting impossible times."""

from __future__ import annotations

import numpy as np

from mindinsight.core.text import duration_text, natural_order
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Doubt, Label, Track, Work
from mindinsight.profiler.indexing.draft import Draft

_MISPLACED = Track("Other", "Without a valid time", 0)
_MONTH = 30 * 86_400 * 10**9
_MINUTE = 60 * 10**9
_OVERTAKEN = 10


def place(draft: Draft) -> None:
    """Afterwards `slices` has `track` and `label`, and is sorted."""
    slices = draft.slices
    styles = draft.recording.styles
    labels = np.array([draft.labels[one.label] if one else NONE for one in styles], np.int32)
    slices["label"] = labels[slices["style"]]
    slices["track"] = track_numbers(draft)[slices["style"]]
    slices.drop("style")
    if not (is_kept := slices["label"] != NONE).all():
        slices.take(np.flatnonzero(is_kept).astype(np.int32))
    if len(slices):
        _set_origin(draft)
        _add_scopes(draft)
        _sort(draft)
        _doubt_overlong(draft)
        draft.span = int(slices["end"][draft.where(lambda one: not one.doubt)].max(initial=0))


def track_numbers(draft: Draft) -> Array:
    """The track of each style."""
    styles = draft.recording.styles
    return np.array([draft.tracks[one.track] if one else NONE for one in styles], np.int32)


def _set_origin(draft: Draft) -> None:
    """A driver that loses a time stamp writes 0, which would stretch the trace over decades."""
    slices = draft.slices
    start, end = slices["start"], slices["end"]
    middle = np.partition(start, len(start) // 2)[len(start) // 2]
    is_stray = (start < middle - _MONTH) | (start > middle + _MONTH)
    is_positive = ~is_stray & (start > 0)
    first, last = (
        start.min(where=is_positive, initial=middle),
        start.max(where=is_positive, initial=middle),
    )
    if first > max(_MINUTE, 100 * int(last - first)) and middle > 0:
        is_stray |= start <= 0
    draft.origin = int(start.min(where=~is_stray, initial=middle))
    strays = np.flatnonzero(is_stray)
    # An end that is right must not make a start that is lost look like a duration.
    lengths = np.where(end[strays] < draft.origin, end[strays] - start[strays], 0)
    lengths = np.where(start[strays] > middle, end[strays] - start[strays], lengths)
    start[strays], end[strays] = draft.origin, draft.origin + np.minimum(lengths, _MONTH)
    start -= draft.origin
    end -= draft.origin
    slices["start"], slices["end"] = start, end
    if len(strays):
        name = list(draft.labels)[slices["label"][strays[0]]].name
        fate = "far from all others in time, and left out of the steps and the time span"
        draft.problems.count("event", fate, len(strays), first=repr(name[:80]))
        draft.doubt(strays, Doubt.MISPLACED)
        track = slices["track"]
        track[strays] = draft.tracks[_MISPLACED]
        slices["track"] = track


def _add_scopes(draft: Draft) -> None:
    """Where operators are named by their scopes, a run of them in one scope becomes a slice."""
    scopes = [
        label.scope.split("/") if label.scope and not label.doubt else [] for label in draft.labels
    ]
    if len(set(map(tuple, scopes))) <= 2:
        return
    rows = draft.slices.records(names=("start", "end", "label", "track"))
    rows = rows[np.array(list(map(bool, scopes)))[rows["label"]]]
    rows = rows[np.argsort(rows["start"], kind="stable")]
    places = [(track.group, track.device) for track in draft.tracks]
    for group, device in dict.fromkeys(places):
        own = rows[np.array([one == (group, device) for one in places])[rows["track"]]]
        for depth in range(max(map(len, scopes)) if len(own) else 0):
            label = np.array([_scope(draft, parts, depth) for parts in scopes])[own["label"]]
            firsts = np.flatnonzero(np.append(True, label[1:] != label[:-1]))
            ends, kept = np.maximum.reduceat(own["end"], firsts), label[firsts] != NONE
            columns = {"start": own["start"][firsts], "end": ends, "label": label[firsts]}
            track = Track(group, "Scopes", device, key=str(device))
            draft.append(track, **{name: column[kept] for name, column in columns.items()})


def _scope(draft: Draft, parts: list[str], depth: int) -> int:
    if depth >= len(parts):
        return NONE
    return draft.labels[Label(parts[depth], Work.SCOPE, scope="/".join(parts[:depth]))]


def _sort(draft: Draft) -> None:
    """The tracks are numbered anew, in the order in which they are drawn."""

    def order(track: Track) -> tuple[object, ...]:
        side = (track.group != "Steps", track is _MISPLACED, track.device is not None)
        is_late = track.name not in ("Training loop", "Scopes", "Annotations")
        return (
            *side,
            natural_order(track.group),
            is_late,
            not track.is_stream,
            natural_order(track.name),
        )

    slices, old = draft.slices, list(draft.tracks)
    draft.tracks.clear()
    draft.tracks.update({track: number for number, track in enumerate(sorted(old, key=order))})
    slices["track"] = np.array([draft.tracks[track] for track in old], np.int32)[slices["track"]]
    slices.take(np.argsort(slices["track"], kind="stable").astype(np.int32))
    work, rows = draft.by_label(lambda label: label.work, np.int8), []
    for _, own in draft.each_track():
        keys = (
            work[slices.part("label", own)],
            -slices.part("end", own),
            slices.part("start", own),
        )
        rows.append(np.lexsort(keys).astype(np.int32) + np.int32(own.start))
    slices.take(np.concatenate(rows))


def _doubt_overlong(draft: Draft) -> None:
    """A stream runs one thing at a time, so work that outlasts ten later ones lost its end."""
    slices, is_work = draft.slices, draft.are(*DEVICE_WORK)
    suspects, suspect_ns, all_ns = [np.empty(0, np.int64)], 0, 0
    for track, own in draft.each_track():
        rows = np.flatnonzero(is_work[own])
        start, end = (slices.part(name, own)[rows] for name in ("start", "end"))
        is_long = (end[:-_OVERTAKEN] > end[_OVERTAKEN:]) & track.is_stream
        suspects.append(rows[:-_OVERTAKEN][is_long] + own.start)
        suspect_ns += int((end - start)[:-_OVERTAKEN][is_long].sum())
        all_ns += int((end - start).sum())
    if len(rows := np.concatenate(suspects)):
        name = list(draft.labels)[slices["label"][rows[0]]].name
        fate = (
            f"marked suspect for outlasting {_OVERTAKEN} later ones on the same stream, and left "
            f"out of the steps' figures. The device's work adds up to {duration_text(all_ns)} "
            f"with that, and to {duration_text(all_ns - suspect_ns)} without"
        )
        draft.problems.count("kernel", fate, len(rows), first=repr(name[:80]))
        draft.doubt(rows, Doubt.TOO_LONG)
