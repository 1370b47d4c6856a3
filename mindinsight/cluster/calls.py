"""One rank's collectives, named so that other ranks' calls of the same can be found."""

from __future__ import annotations

import math
import re
from typing import Literal, NamedTuple

import numpy as np

from mindinsight.cluster.matching import TWO_SIDED
from mindinsight.cluster.summary import CALL, Sort
from mindinsight.core.numbering import Numbering
from mindinsight.formats.profiles import names
from mindinsight.model.communication import Exchange, Transfer
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Label, Track, Work
from mindinsight.profiler.forest import follow
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.step_figures import computing
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.operators import dimensions

_HCCL = re.compile(r"hcom_\w+?__(\d+)_(\d+)")
_RETRANSMISSION_NS = 4 * 10**9
"""RDMA sends a packet again after about this long."""
_AT_ONCE_NS = 50_000
_COLUMNS = ("label", "track", "step", "start", "end")


class WorkClocks(NamedTuple):
    """The three do not overlap."""

    computing: Cover
    stalled: Cover
    waiting: Cover

    def at(self, times: Array) -> Array:
        compute, stall, wait = (cover.within(np.zeros_like(times), times) for cover in self)
        return np.stack([compute, wait, times - compute - stall - wait], axis=1)


def calls_of(draft: Draft, steps: Array) -> tuple[list[Sort], Array, WorkClocks]:
    """Only those within a step. Without a timeline, they are from the vendor's analysis."""
    transfers = draft.recording.communication.transfers
    rows = _traced(draft) if len(draft.slices) else _reported(draft, steps)
    order = np.argsort(rows["start"], kind="stable")
    rows = {name: column[order[rows["step"][order] != NONE]] for name, column in rows.items()}
    calls = np.zeros(len(rows["start"]), CALL)
    for name in ("step", "start", "end"):
        calls[name] = rows[name]
    calls["reported_wait"] = calls["reported_transit"] = NONE
    labels, streams, sorts = list(draft.labels), Numbering[int](), Numbering[Sort]()
    by_name = {(one.name, one.step): one for one in transfers}
    known: dict[tuple[int, int, Transfer | None], int] = {}
    numbers = steps["number"][rows["step"]].tolist()
    for call, label, track, step in zip(
        calls, rows["label"].tolist(), rows["track"].tolist(), numbers
    ):
        own = labels[label]
        transfer = by_name.get((own.name, step)) or by_name.get((own.name, 0))
        if (key := (label, track, transfer)) not in known:
            known[key] = sorts[_sort(draft, own, streams[track], transfer)]
        call["sort"], call["is_repeated"] = (
            known[key],
            bool(own.exchange and own.exchange.is_repeated),
        )
        if transfer:
            call["reported_wait"], call["reported_transit"] = transfer.wait, transfer.transit
            call["is_repeated"] |= transfer.rdma_transit >= _RETRANSMISSION_NS
    clocks = _clocks(draft, Cover(calls["start"], calls["end"]))
    calls["before"], calls["ready"], calls["is_awaited"] = _dependencies(rows, clocks)
    calls["ready_work"], calls["end_work"] = clocks.at(calls["ready"]), clocks.at(calls["end"])
    calls["exposed"] = clocks.stalled.within(calls["start"], calls["end"])
    return list(sorts), calls, clocks


def _dependencies(rows: dict[str, Array], clocks: WorkClocks) -> tuple[Array, Array, Array]:
    """Traces do not record what waits for what, so this tells it from what follows what."""
    start, end, track = rows["start"], rows["end"], rows["track"]
    order, before = np.argsort(track, kind="stable"), np.full(len(start), NONE)
    earlier, later = order[:-1], order[1:]
    follows = (track[earlier] == track[later]) & (end[earlier] <= start[later])
    follows &= start[earlier] < end[earlier]
    before[later[follows]] = earlier[follows]
    is_queued = (before != NONE) & (start - end[before] < _AT_ONCE_NS) & (rows["ready"] < start)

    def next_of(times: Array, side: Literal["left", "right"]) -> Array:
        found: Array = np.append(times, np.inf)[np.searchsorted(times, end, side)]
        return found

    # Of the calls that end while a rank stands still, only the last is known to have held it.
    resumed = np.minimum(
        next_of(clocks.computing.start, "left"), next_of(start[~is_queued], "left")
    )
    is_last = resumed <= next_of(np.sort(end), "right")
    is_awaited = is_last & (clocks.stalled.within(end - 1, end) > 0)
    # One in a queue was ready no sooner than the awaited call that was asked for before it.
    asked = np.argsort(rows["asked"], kind="stable")
    released, previous = np.zeros_like(start), asked[:-1]
    released[asked[1:]] = end[previous] * (is_awaited[previous] & (previous != before[asked[1:]]))
    return before, np.where(is_queued, np.clip(released, rows["ready"], start), start), is_awaited


def _clocks(draft: Draft, communicating: Cover) -> WorkClocks:
    if not len(draft.slices):
        nothing = communicating.without(communicating)
        return WorkClocks(nothing, communicating, nothing)
    compute = computing(draft)
    waiting = draft.cover(Work.INPUT).without(compute | communicating)
    return WorkClocks(compute, communicating.without(compute), waiting)


def _traced(draft: Draft) -> dict[str, Array]:
    """A collective's input is ready when all kernels that were launched before it have ended."""
    slices = draft.slices
    has_device = draft.recording.has(Work.COLLECTIVE)
    chosen = np.flatnonzero(draft.are(Work.COLLECTIVE if has_device else Work.HOST_COLLECTIVE))
    rows = {name: slices[name][chosen] for name in _COLUMNS}
    kernels = np.flatnonzero(draft.are(Work.KERNEL) & (slices["cause"] != NONE))
    launched = slices["start"][slices["cause"][kernels]]
    order = np.argsort(launched, kind="stable")
    done = np.append(0, np.maximum.accumulate(slices["end"][kernels][order]))
    asked = follow(slices["start"], slices["cause"][chosen])
    ready = np.maximum(done[np.searchsorted(launched[order], asked)], asked)
    return {
        **rows,
        "asked": np.where(asked == NONE, rows["start"], asked),
        "ready": np.where(asked == NONE, rows["start"], np.minimum(ready, rows["start"])),
    }


def _reported(draft: Draft, steps: Array) -> dict[str, Array]:
    """Such steps have no times of day, so the last is taken to end with its last collective."""
    places = {number: place for place, number in enumerate(steps["number"].tolist())}
    timed = [
        one for one in draft.recording.communication.transfers if one.start and one.step in places
    ]
    if timed:
        draft.origin = max((one.start or 0) + one.duration for one in timed) - int(steps["end"][-1])
    track = draft.tracks[Track("HCCL", "")]
    table = [
        (
            draft.labels[Label(one.name, Work.COLLECTIVE)],
            track,
            places[one.step],
            start,
            start + one.duration,
        )
        for one in timed
        for start in [(one.start or 0) - draft.origin]
    ]
    rows = dict(zip(_COLUMNS, np.array(table, np.int64).reshape(-1, len(_COLUMNS)).T))
    return {**rows, "asked": rows["start"], "ready": rows["start"]}


def _sort(draft: Draft, label: Label, stream: int, transfer: Transfer | None) -> Sort:
    """Streams have other names on each rank, so `stream` counts them by their first use."""
    exchange = label.exchange or Exchange()
    kind = names.collective_kind(exchange.kind or label.type or label.name)
    size = exchange.size or _input_size(label) or (transfer.size or None if transfer else None)
    tag = "pair" if kind in TWO_SIDED else kind
    if numbered := _HCCL.match(label.name):
        group = (transfer and transfer.group) or exchange.group or numbered[1]
        return Sort(kind, group, f"{tag} {numbered[2]}", size)
    if label.type and label.type != label.name:  # MindSpore compiles the same names for each rank.
        return Sort(kind, "", label.name.rpartition("/")[2], size)
    if not exchange.group:
        if label.work is Work.HOST_COLLECTIVE:  # Any of gloo's threads may take a call.
            return Sort(kind, "", f"{tag} {size}", size)
        return Sort(kind, f"stream {stream}", tag, size)
    members = draft.recording.communication.groups.get(exchange.group)
    members = members or ([] if "." in exchange.ranks else _integers(exchange.ranks))
    if tag == "pair" and exchange.peer is not None and exchange.peer < len(members):
        own, peer = draft.recording.rank, members[exchange.peer]
        ends = (own, peer) if kind == "send" else (peer, own)
        return Sort(kind, exchange.group, "{} to {}".format(*ends), size, peer)
    return Sort(kind, exchange.group, tag, size)


def _integers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]


def _input_size(label: Label) -> int | None:
    elements = sum(map(math.prod, dimensions(label.shapes)))
    return names.byte_count(elements, label.dtypes.partition(",")[0] or "float")
