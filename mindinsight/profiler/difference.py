"""Where the time of a mean step changed from one profile to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict

from mindinsight.model.series import Array
from mindinsight.profiler.modules import shares
from mindinsight.profiler.operators import kernels, operators
from mindinsight.profiler.overview import mean_split
from mindinsight.profiler.profile import Excerpt
from mindinsight.profiler.results import Change, ProfileDifference

_Figures = dict[str, tuple[int, "int | None"]]
"""Each name's time and calls."""


def difference(old: Excerpt, new: Excerpt) -> ProfileDifference:
    """Time is the device's own where both have one, and otherwise the host's."""
    on_device = old.profile.has_device and new.profile.has_device

    def of_modules(excerpt: Excerpt, sums: Array) -> _Figures:
        times = Counter[str]()
        for share in shares(excerpt, sums):
            times["/".join(share.scope)] += share.device_ns if on_device else share.host_ns
        return {scope: (time, None) for scope, time in times.items() if scope}

    def of_operators(excerpt: Excerpt, sums: Array) -> _Figures:
        return {
            one.name: (one.device_self_ns if on_device else one.self_ns, one.count)
            for one in operators(excerpt, "type", sums)
        }

    def of_kernels(excerpt: Excerpt, sums: Array) -> _Figures:
        return {one.name: (one.total_ns, one.count) for one in kernels(excerpt, "name", sums)}

    lists = (_changes(old, new, read) for read in (of_modules, of_operators, of_kernels))
    return ProfileDifference(*_step_changes(old, new), *lists)


def _step_changes(old: Excerpt, new: Excerpt) -> tuple[Change | None, list[Change]]:
    before, after = mean_split(old), mean_split(new)
    if before and after:
        parts = [_change(name, time, getattr(after, name)) for name, time in asdict(before).items()]
        return _change("step", *(sum(asdict(one).values()) for one in (before, after))), parts
    if not len(old.steps) or not len(new.steps):
        return None, []
    means = (round((one.steps["end"] - one.steps["start"]).mean()) for one in (old, new))
    return _change("step", *means), []


def _change(name: str, old: int, new: int, *counts: float | None) -> Change:
    return Change(name, old, new, new - old, *(counts or (None, None)))


def _changes(
    old: Excerpt, new: Excerpt, read: Callable[[Excerpt, Array], _Figures]
) -> list[Change]:
    before, after = (
        read(one, one.stepped if len(one.stepped) else one.sums("name")) for one in (old, new)
    )
    found = []
    for name in {**before, **after}:
        uncounted = (before.get(name) or after[name])[1] is None
        sides = [(one, *own.get(name, (0, 0))) for one, own in ((old, before), (new, after))]
        times = [one.per_step(time) for one, time, _ in sides]
        counts = [(calls or 0) / max(len(one.split_steps), 1) for one, _, calls in sides]
        if any(times):
            found.append(_change(name, *times, *(() if uncounted else counts)))
    return sorted(found, key=lambda one: (-abs(one.change_ns), one.name))
