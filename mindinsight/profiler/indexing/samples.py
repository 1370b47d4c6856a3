"""The tables of what is sampled: memory, counters, and kernels' hardware counters."""

from __future__ import annotations

import numpy as np

from mindinsight.formats.profiles.spill import Spill
from mindinsight.formats.times import FARTHEST
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Label, Work
from mindinsight.profiler.forest import follow, groups
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.linking import locate


def pair_changes(draft: Draft) -> None:
    """A release ends the latest allocation at its address. Its operator is the one around it."""
    changes = draft.recording.changes.records()
    changes = changes[changes["size"] != 0]
    if not len(changes):
        return
    changes = changes[np.argsort(changes["time"], kind="stable")]
    order, _ = groups(changes["pool"], changes["address"])
    changes = changes[order]
    is_new = changes["size"] > 0
    height = np.cumsum(np.where(is_new, 1, -1)) + ~is_new
    order, firsts = groups(changes["pool"], changes["address"], height)
    changes, is_new = changes[order], is_new[order]
    is_ended = is_new & ~np.roll(is_new, -1)
    is_ended[firsts - 1] = False
    is_block = ~np.roll(is_ended, 1)
    owner = follow(draft.slices["owner"], locate(draft, changes["style"], changes["time"]))
    nameless = draft.labels[Label("", Work.OPERATOR)]
    end = np.where(is_ended, np.roll(changes["time"], -1), FARTHEST)
    columns = {
        "pool": changes["pool"],
        "start": np.where(is_new, changes["time"], -FARTHEST),
        "end": np.where(is_new, end, changes["time"]),
        "size": np.abs(changes["size"]),
        "label": np.where(is_new, follow(draft.slices["label"], owner, nameless), nameless),
    }
    draft.recording.blocks.extend(**{name: column[is_block] for name, column in columns.items()})


def memory_tables(draft: Draft) -> tuple[Array, Array]:
    """The levels, by pool and time, and the blocks."""
    recording = draft.recording
    blocks = recording.blocks.records()
    for pool in np.setdiff1d(blocks["pool"], recording.levels["pool"]).tolist():
        _add_levels(draft, pool, blocks[blocks["pool"] == pool])
    levels = recording.levels.records()
    levels = levels[np.lexsort((levels["time"], levels["pool"]))]
    is_timed = np.array([not pool.is_ordered for pool in recording.pools], bool)
    if not len(draft.slices) and is_timed[levels["pool"]].any():
        draft.origin = int(levels["time"][is_timed[levels["pool"]]].min())
    for table, name in ((levels, "time"), (blocks, "start"), (blocks, "end")):
        table[name][is_timed[table["pool"]] & (np.abs(table[name]) < FARTHEST)] -= draft.origin
    return levels, blocks


def _add_levels(draft: Draft, pool: int, blocks: Array) -> None:
    times, place = np.unique(np.append(blocks["start"], blocks["end"]), return_inverse=True)
    level = np.cumsum(np.bincount(place, np.append(blocks["size"], -blocks["size"])))
    kept = np.abs(times) < FARTHEST
    draft.recording.levels.extend(pool=pool, time=times[kept], allocated=level[kept], reserved=NONE)


def counter_table(draft: Draft, levels: Array) -> tuple[Spill, list[tuple[str, str, float, float]]]:
    """A sample holds until the next. Each device's allocated memory is a counter too."""
    recording = draft.recording
    for pool, number in recording.pools.items():
        own = levels[(levels["pool"] == number) & (levels["allocated"] != NONE)]
        if len(own) and not pool.component and not pool.is_ordered:
            series = recording.series["Memory", f"{pool.device} allocated (MB)"]
            time, value = own["time"] + draft.origin, own["allocated"] / 1e6
            recording.counters.extend(series=series, time=time, value=value)
    samples = recording.counters.records()
    samples = samples[np.lexsort((samples["time"], samples["series"]))]
    row, start, value = samples["series"], samples["time"] - draft.origin, samples["value"]
    firsts = np.flatnonzero(np.diff(row, prepend=NONE))
    end = np.roll(start, -1)
    end[firsts - 1] = np.maximum(start[firsts - 1], draft.span)
    table = Spill(recording.scratch / "lines", row="i4", start="i8", end="i8", value="f8")
    table.extend(row=row, start=start, end=end, value=value)
    ranges = (extreme.reduceat(value, firsts).tolist() for extreme in (np.minimum, np.maximum))
    return table, [(*names, *both) for names, *both in zip(recording.series, *ranges)]


def metric_table(draft: Draft) -> Array:
    metrics = draft.recording.metrics.records()
    metrics["time"][metrics["time"] != -FARTHEST] -= draft.origin
    return metrics
