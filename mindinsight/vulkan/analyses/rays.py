"""The paths of one launch's rays, and what packing its threads anew would gain."""

from __future__ import annotations

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.shaders import Compaction, Rays
from mindinsight.vulkan.instrumenting.mapping import PATH_WORDS, TRUNCATED, site_bits

_MOST_PATHS, _WIDEST_WINDOW = 10_000, 1 << 10
OTHERS = "others"


def rays_of(words: Array, sites: int, subgroup_size: int, frame: int, call: int) -> Rays:
    """Subgroups are neighbours in the order of their first lanes' places in the launch."""
    head, low, high = words.reshape(-1, PATH_WORDS)[words[::PATH_WORDS] != 0].astype(np.uint64).T
    codes, which, counts = np.unique(
        high << np.uint64(32) | low, return_inverse=True, return_counts=True
    )
    paths = [_sites(code, site_bits(sites)) for code in codes.tolist()]
    subgroups = np.unique(head % np.uint64(TRUNCATED), return_inverse=True)[1]
    compaction = [
        row
        for site in range(1, sites + 1)
        for row in _compaction(
            site,
            np.array([path.count(site) for path in paths], int)[which],
            subgroups,
            subgroup_size,
        )
    ]
    order = np.argsort(-counts, kind="stable")
    common = {" ".join(map(str, paths[place])): int(counts[place]) for place in order[:_MOST_PATHS]}
    if rest := int(counts[order[_MOST_PATHS:]].sum()):
        common[OTHERS] = rest
    return Rays(frame, call, common, compaction, int((head >= TRUNCATED).sum()))


def _sites(code: int, bits: int) -> list[int]:
    return [code >> shift & (1 << bits) - 1 for shift in range(0, code.bit_length(), bits)][::-1]


def _compaction(site: int, visits: Array, subgroups: Array, size: int) -> list[Compaction]:
    """Each visit is packed by itself: the first of all threads, then the second, and so on."""
    if not visits.any():
        return []
    count = int(subgroups.max()) + 1
    active = np.stack(
        [np.bincount(subgroups[visits > n], minlength=count) for n in range(visits.max())]
    )
    occupied, rows, window = int((active > 0).sum()) * size, [], 1
    while window <= _WIDEST_WINDOW and window < 2 * count:
        pooled = np.add.reduceat(active, np.arange(0, count, window), axis=1)
        rows.append(
            Compaction(
                site, window, int(active.sum()), occupied, int((-(-pooled // size)).sum()) * size
            )
        )
        window *= 2
    return rows
