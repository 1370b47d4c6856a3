"""The tasks of an Ascend device, which its traces, tables and databases all list alike."""

from __future__ import annotations

import re
from typing import Any

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.recording import Style
from mindinsight.model.communication import Exchange
from mindinsight.model.trace import Label, Track, Work

GROUP = "NPU"
STEP_TRACE = Track("Steps", "Step trace", 0)
COMMUNICATION = Track(GROUP, "Communication", 0)

# Events, notifications and the pieces of a collective are named after their type.
_CONTROL = re.compile(r"[A-Z][A-Z_\d]*|(?:Notify|Write)[ _]\w+|Reduce_Inline|Memcpy|N/A")
_FLOP_COUNTERS = ("aic_cube_fops", "aiv_vector_fops", "cube_fops", "vector_fops")


def stream(number: object) -> Track:
    return Track(GROUP, f"Stream {number}", 0, True)


def task_style(name: str, task_type: str, stream_number: object, **facts: Any) -> Style:
    unit = names.ascend_unit(task_type)
    if name == "MEMCPY_ASYNC":
        label = Label(name, Work.COPY)
    elif (not unit and _CONTROL.fullmatch(name)) or name.startswith("hcom_"):
        label = Label(name, Work.OTHER)  # A collective counts on the track of its group.
    else:
        label = names.kernel_label(name, unit=unit, **facts)
    return Style(stream(stream_number), label)


def hccl_style(name: str, thread: str, exchange: Exchange) -> Style:
    """The planes show the pieces of the collectives."""
    work = Work.OTHER if thread.startswith("Plane") else Work.COLLECTIVE
    label = names.kernel_label(name)
    known = exchange if work is Work.COLLECTIVE else None
    return Style(
        Track("HCCL", thread, 0), Label(name, work, label.type, label.scope, exchange=known)
    )


def counted_flops(counters: dict[str, float]) -> float | None:
    return sum(counters.get(name, 0) for name in _FLOP_COUNTERS) or None
