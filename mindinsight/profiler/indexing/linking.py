"""Which slice encloses which, which call launched which kernel, and for which operator."""

from __future__ import annotations

import numpy as np

from mindinsight.formats.profiles.spill import Spill
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Flow, Label, Work
from mindinsight.profiler import forest
from mindinsight.profiler.forest import follow
from mindinsight.profiler.header import ROOT
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.placing import track_numbers


def link(draft: Draft) -> Spill:
    """Adds `parent`, `launcher`, `cause`, `owner`, `scope`, `stack` and `is_backward`.

    `cause` is the host's slice for which device work ran. `owner` is the operator around that, or
    around a slice of the host. Returns the arrows between slices.
    """
    _nest(draft)
    arrows = Spill(draft.recording.scratch / "arrows", source="i4", target="i4", flow="i1")
    _follow_links(draft, arrows)
    _follow_flows(draft, arrows)
    _find_owners(draft, arrows)
    _find_contexts(draft, arrows)
    return arrows


def _nest(draft: Draft) -> None:
    slices = draft.slices
    parent, is_work = np.full(len(slices), NONE, np.int32), draft.are(*DEVICE_WORK, Work.OTHER)
    for track, own in draft.each_track():
        if (track.device is None and track.name != "Asynchronous") or not is_work[own].any():
            found = forest.parents(slices.part("start", own), slices.part("end", own))
            parent[own] = np.where(found == NONE, NONE, found + own.start)
    slices["parent"] = parent


def _follow_links(draft: Draft, arrows: Spill) -> None:
    slices, links = draft.slices, draft.slices["link"]
    calls = np.flatnonzero(draft.are(Work.RUNTIME, Work.SYNC, Work.OPERATOR) & (links != NONE))
    calls = calls[np.argsort(links[calls], kind="stable")]
    work = np.flatnonzero(draft.where(lambda one: one.work in DEVICE_WORK) & (links != NONE))
    launcher = np.full(len(slices), NONE, np.int32)
    if len(calls):
        found = calls[np.minimum(np.searchsorted(links[calls], links[work]), len(calls) - 1)]
        is_linked = links[found] == links[work]
        launcher[work[is_linked]] = found[is_linked]
        arrows.extend(source=found[is_linked], target=work[is_linked], flow=Flow.LAUNCH)
    slices["launcher"] = launcher
    slices.drop("link")


def locate(draft: Draft, styles: Array, times: Array) -> Array:
    """The innermost slice at each time, on the track of each style."""
    slices, tracks = draft.slices, track_numbers(draft)[styles]
    found, times = np.full(len(times), NONE, np.int32), times - draft.origin
    for number, (_, own) in enumerate(draft.each_track()):
        if len(asked := np.flatnonzero(tracks == number)):
            end, parent = slices.part("end", own), slices.part("parent", own)
            row = np.searchsorted(slices.part("start", own), times[asked], "right") - 1
            while len(asked := asked[row >= 0]):
                row = row[row >= 0]
                is_inside = end[row] >= times[asked]
                found[asked[is_inside]] = row[is_inside] + own.start
                row = np.where(is_inside, NONE, parent[row] - own.start)
    return found


def _follow_flows(draft: Draft, arrows: Spill) -> None:
    """Each point of a flow leads to the next. A number may be used again after its end."""
    points = draft.recording.flows.records()
    points = points[np.lexsort((points["phase"], points["time"], points["id"]))]
    # Clocks differ a little, so an end may seem to precede the only start that it has.
    order, firsts = forest.groups(points["id"])
    pairs = firsts[np.diff(firsts, append=len(order)) == 2]
    turned = pairs[points["phase"][pairs] > points["phase"][pairs + 1]]
    points[turned], points[turned + 1] = points[turned + 1], points[turned]
    at = locate(draft, points["style"], points["time"])
    goes_on = (points["phase"][:-1] < 2) & (points["phase"][1:] > 0)
    goes_on &= (np.diff(points["id"]) == 0) & (at[:-1] != NONE) & (at[1:] != NONE)
    goes_on &= at[:-1] != at[1:]
    arrows.extend(source=at[:-1][goes_on], target=at[1:][goes_on], flow=points["flow"][1:][goes_on])


def _find_owners(draft: Draft, arrows: Spill) -> None:
    slices, parent = draft.slices, draft.slices["parent"]
    is_work, cause = draft.where(lambda one: one.work in DEVICE_WORK), slices["launcher"]
    source, target, flow = arrows["source"], arrows["target"], arrows["flow"]
    is_launch = (
        is_work[target] & ~is_work[source] & ((flow == Flow.OPERATOR) | (cause[target] == NONE))
    )
    cause[target[is_launch]] = source[is_launch]
    owner = forest.nearest(parent, draft.are(Work.OPERATOR, Work.HOST_COLLECTIVE))
    ranges = forest.nearest(parent, draft.are(Work.ANNOTATION, Work.INPUT))
    owner = np.where(owner == NONE, ranges, owner)
    owner[is_work] = follow(owner, cause[is_work])
    slices["cause"], slices["owner"] = cause, owner


def _find_contexts(draft: Draft, arrows: Spill) -> None:
    """A backward pass counts in its forward pass's scope. Device work is where its cause is."""
    slices, parent = draft.slices, draft.slices["parent"]
    is_backward = draft.where(lambda label: label.is_backward)
    scope = _paths(draft, parent, draft.where(_is_scope))
    pairs = arrows["flow"] == Flow.BACKWARD
    backward, forward = arrows["target"][pairs], np.full(len(parent), NONE, np.int32)
    outer = np.where(follow(is_backward, parent[backward], False), parent[backward], backward)
    forward[outer] = arrows["source"][pairs]
    forward = follow(forward, forest.nearest(parent, forward != NONE))
    scope[forward != NONE] = scope[forward[forward != NONE]]
    del forward
    cause = slices["cause"]
    caused = np.flatnonzero(cause != NONE)

    def store(name: str, column: Array) -> None:
        column[caused] = column[cause[caused]]
        slices[name] = column

    store("scope", scope)
    store("is_backward", forest.nearest(parent, is_backward) != NONE)
    store("stack", _paths(draft, parent, draft.are(Work.PYTHON)))


def _is_scope(label: Label) -> bool:
    return label.work in (Work.MODULE, Work.ANNOTATION, Work.INPUT)


def _paths(draft: Draft, parent: Array, is_part: Array) -> Array:
    """For each slice, the number of the path that the parts around it make, itself included."""
    parts = np.flatnonzero(is_part).astype(np.int32)
    if not len(parts):
        return np.full(len(parent), ROOT, np.int32)
    inner = forest.nearest(parent, is_part)
    inner[inner != NONE] = np.searchsorted(parts, inner[inner != NONE])
    above, label = follow(inner, parent[parts]), draft.slices["label"][parts]
    path = np.empty(len(parts), np.int32)
    order, firsts = forest.groups(forest.depths(above))
    for level in np.split(order, firsts[1:]):
        pairs = follow(path, above[level], ROOT).astype(np.int64) << 32 | label[level]
        distinct, which = np.unique(pairs, return_inverse=True)
        path[level] = np.array([draft.paths[divmod(p, 2**32)] for p in distinct.tolist()])[which]
    return follow(path, inner, ROOT)
