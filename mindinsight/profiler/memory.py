"""Memory over time, and what holds it at any moment."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import suggestion
from mindinsight.formats.times import FARTHEST
from mindinsight.model.series import Array
from mindinsight.model.trace import HOST, NONE
from mindinsight.profiler.profile import Excerpt, Imported, known
from mindinsight.profiler.results import Allocation, Allocator, Component, Memory


def devices(profile: Imported) -> list[str]:
    """Those whose memory was recorded, the host last."""
    used = np.unique(profile.tables["levels"].whole["pool"]).tolist()
    pools = sorted(
        (profile.header.pools[n] for n in used), key=lambda p: (p.is_ordered, p.device == HOST)
    )
    return list(dict.fromkeys(pool.device for pool in pools))


def levels(excerpt: Excerpt, device: str) -> dict[str, Array]:
    """Each component's samples, from the one that holds at the start. The first is the total.

    Without a total it is the greatest that tells allocated memory from reserved.
    """
    table, found = excerpt.profile.tables["levels"].whole, {}
    for number, pool in enumerate(excerpt.profile.header.pools):
        if pool.device == device and len(own := table[table["pool"] == number]):
            if not excerpt.is_whole and not pool.is_ordered:
                first, last = np.searchsorted(own["time"], [excerpt.start, excerpt.end], "right")
                own = own[max(first - 1, 0) : max(last, 1)]
                own["time"] = np.clip(own["time"], excerpt.start, excerpt.end)
            found[pool.component] = own

    def order(name: str) -> tuple[bool, int, int]:
        return bool(name), -found[name]["allocated"].max(), -found[name]["reserved"].max()

    return {name: found[name] for name in sorted(found, key=order)}


def used(samples: Array) -> Array:
    """Some components only say what they reserve."""
    return samples["reserved" if (samples["allocated"] == NONE).all() else "allocated"]


def memory(excerpt: Excerpt, device: str | None = None, moment: int | None = None) -> Memory:
    """By default of the first device, at its peak."""
    profile, names = excerpt.profile, devices(excerpt.profile)
    if not names:
        raise NotFoundError(f"{profile.name} has no record of memory.")
    if (device := device or names[0]) not in names:
        raise NotFoundError(f"There is no memory of {device!r}.{suggestion(device, names)}")
    components = levels(excerpt, device)
    total = next(iter(components.values()))
    peak = total[used(total).argmax()]
    # Several samples may share a time stamp, so the peak is not looked up by its time.
    now = peak if moment is None else total[_place(total, moment)]
    moment = int(peak["time"]) if moment is None else moment
    pools = [n for n, pool in enumerate(profile.header.pools) if pool.device == device]
    blocks = profile.tables["blocks"].whole
    blocks = blocks[np.isin(blocks["pool"], pools)]
    is_ordered = profile.header.pools[pools[0]].is_ordered
    if not excerpt.is_whole and not is_ordered:
        blocks = blocks[(blocks["end"] > excerpt.start) & (blocks["start"] <= excerpt.end)]
    is_alive = (blocks["start"] <= moment) & (moment < blocks["end"])
    allocated = int(max(now["allocated"], 0) or (now["allocated"] == NONE) * now["reserved"])
    return Memory(
        device,
        names,
        is_ordered,
        _capacity(profile, device),
        int(peak["time"]),
        int(used(total).max()),
        known(total["reserved"].max()),
        moment,
        allocated,
        known(now["reserved"]),
        max(allocated - int(blocks["size"][is_alive].sum()), 0),
        [_component(name, own, moment) for name, own in components.items() if name],
        _allocators(profile, blocks, is_alive),
        _allocations(profile, blocks[is_alive]),
    )


def _place(samples: Array, moment: int) -> int:
    return max(int(np.searchsorted(samples["time"], moment, "right")) - 1, 0)


def _capacity(profile: Imported, device: str) -> int | None:
    found = (one.memory for n, one in profile.header.devices.items() if device.endswith(f" {n}"))
    return next(found, None)


def _component(name: str, samples: Array, moment: int) -> Component:
    now = int(used(samples)[_place(samples, moment)]) if samples["time"][0] <= moment else None
    return Component(name, now, int(used(samples).max()))


def _allocators(profile: Imported, blocks: Array, is_alive: Array) -> list[Allocator]:
    labels, place = np.unique(blocks["label"], return_inverse=True)
    weights = (None, blocks["size"], blocks["size"] * is_alive)
    figures: dict[str, Array] = defaultdict(lambda: np.zeros(3, np.int64))
    for label, *own in zip(labels.tolist(), *(np.bincount(place, weight) for weight in weights)):
        figures[profile.labels[label].name] += np.array(own, np.int64)
    found = (Allocator(name, *own.tolist()) for name, own in figures.items())
    return sorted(found, key=lambda one: (-one.alive_bytes, -one.bytes, one.name))


def _allocations(profile: Imported, blocks: Array) -> list[Allocation]:
    """The largest first."""
    rows = blocks[np.argsort(-blocks["size"], kind="stable")][["label", "size", "start", "end"]]
    return [
        Allocation(
            profile.labels[label].name,
            size,
            None if start == -FARTHEST else start,
            None if end == FARTHEST else end,
            profile.labels[label].stack,
        )
        for label, size, start, end in rows.tolist()
    ]
