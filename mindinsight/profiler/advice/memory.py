"""Rules about a device's memory."""

from __future__ import annotations

import re

from mindinsight.core.text import size_text
from mindinsight.model.trace import HOST, Work
from mindinsight.profiler.advice.evidence import Evidence, Verdict
from mindinsight.profiler.memory import devices, memory
from mindinsight.profiler.operators import listed
from mindinsight.profiler.reasons import Reason
from mindinsight.profiler.results import Memory

_UNDERUSED = 0.4
_UNALLOCATED, _LEAST_BYTES = 0.3, 2**30
_ALLOCATION = re.compile(r"Malloc|Free|MemMap|MemCreate|MapMem")


def _device_memory(evidence: Evidence) -> Memory | None:
    """Only a record of what is reserved tells the whole."""
    names = [name for name in devices(evidence.excerpt.profile) if name != HOST]
    found = memory(evidence.excerpt, names[0]) if names else None
    return found if found and found.peak_reserved_bytes else None


def underused(evidence: Evidence) -> Verdict | None:
    """A larger batch spreads the fixed costs of a step, in which the device now idles."""
    found = _device_memory(evidence)
    if not found or not found.capacity_bytes or not found.peak_reserved_bytes:
        return None
    if (share := found.peak_reserved_bytes / found.capacity_bytes) >= _UNDERUSED:
        return None
    return Verdict(
        f"At most {size_text(found.peak_reserved_bytes)} of the {size_text(found.capacity_bytes)} "
        f"of {found.device} are reserved ({share:.0%}).",
        "If the training allows it, a larger batch does more work for each launch.",
        evidence.link("memory", device=found.device),
        sum(evidence.idle[reason] for reason in (Reason.HOST, Reason.SYNC, Reason.QUEUED)),
        found.device,
        is_hint=True,
    )


def fragmented(evidence: Evidence) -> Verdict | None:
    found = _device_memory(evidence)
    if not found or not (reserved := found.peak_reserved_bytes):
        return None
    if (spare := reserved - found.peak_bytes) < max(_UNALLOCATED * reserved, _LEAST_BYTES):
        return None
    calls = listed(evidence.excerpt, evidence.excerpt.stepped, Work.RUNTIME)
    return Verdict(
        f"{found.device} has {size_text(reserved)} reserved, but {size_text(spare)} of that are "
        "not allocated even at the peak.",
        "The allocator holds blocks that fit no request, or that an earlier peak left. Keep shapes "
        "the same from step to step, or let its segments grow (expandable_segments:True in "
        "PyTorch, enable_vmm in MindSpore).",
        evidence.link("memory", device=found.device),
        evidence.time(row for row in calls if _ALLOCATION.search(row.label.name)),
        found.device,
    )
