"""What the name of a kernel, a call or a range says about it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from mindinsight.model.trace import GARBAGE_COLLECTION, INPUT_WAIT, MODULE_PREFIX, Label, Work

AI_CPU = "AI CPU"

STEP = re.compile(r"(?:profiler|train[_ ]?|global_)?(?:step|iter|iteration)[ _#:]*(\d{0,15})", re.I)
_COLLECTIVE = re.compile(
    r"^(?:void )?(?:[nrh]ccl|msccl|hcom_|gloo)|"
    r"^(?:All(?:Reduce|Gather|[Tt]oAll\w*)|ReduceScatter|Broadcast|Send|Receive|Barrier)$",
    re.I,
)
_INPUT = re.compile(rf"enumerate\(Data(?:Loader|Pipe)\)#|{INPUT_WAIT}$|.*_dataloader_next$")
_SYNC = re.compile(r"Synchronize|^(?:cuda|hip|AscendCL@aclrt|aclrt)Memcpy(?:2[Dd]|WithStream)?$")
_BACKWARD = re.compile(r"^autograd::engine|Backward\d*$|^(?:recompute_)?Gradients/|^Bprop")
_NUMBERED = re.compile(r"(?:(.*)/)?([^/]+)-op\d+(?:_\d+)?")
_KINDS = re.compile(
    "allreduce|allgather|reducescatter|alltoall|broadcast|sendrecv|send|recv|barrier|reduce|"
    "gather|scatter"
)
_SIZES = {"double": 8, "long": 8, "long int": 8, "float": 4, "int": 4, "half": 2, "short": 2}
_SIZES |= dict.fromkeys(("byte", "char", "bool", "unsigned char", "signed char"), 1)
_UNITS = {
    "AI_CORE": "AI Core",
    "KERNEL_AICORE": "AI Core",
    "AI_VECTOR_CORE": "AI Vector Core",
    "KERNEL_AIVEC": "AI Vector Core",
    "MIX_AIC": "AI Core",
    "MIX_AIV": "AI Vector Core",
    "AI_CPU": AI_CPU,
    "KERNEL_AICPU": AI_CPU,
    "DSA_SQE": "DSA",
}


def step_label(number: int) -> Label:
    return Label(f"Step {number}", Work.STEP)


def host_label(name: str, work: Work = Work.OPERATOR, **facts: Any) -> Label:
    """`work` is what the file calls it. The name may know better."""
    if work is Work.RUNTIME:
        work = Work.SYNC if _SYNC.search(name) else work
    elif name.startswith(MODULE_PREFIX):
        name, work = name.removeprefix(MODULE_PREFIX), Work.MODULE
    elif name in (GARBAGE_COLLECTION, "GC"):
        work = Work.GARBAGE
    elif work is not Work.PYTHON:
        work = _named_work(name, work)
    label = _scoped(name, work, facts)
    if work is Work.OPERATOR and _COLLECTIVE.match(label.type):
        return _scoped(name, Work.HOST_COLLECTIVE, facts)
    return label


def _named_work(name: str, work: Work) -> Work:
    step = STEP.fullmatch(name)
    if step and (step[1] or work is Work.ANNOTATION):
        return Work.STEP
    if _INPUT.match(name):
        return Work.INPUT
    return Work.HOST_COLLECTIVE if name.lower().startswith("gloo:") else work


def kernel_label(name: str, **facts: Any) -> Label:
    label = _scoped(name, Work.KERNEL, facts)
    if _COLLECTIVE.match(name) or _COLLECTIVE.match(label.type):
        return _scoped(name, Work.COLLECTIVE, facts)
    return label


def _scoped(name: str, work: Work, facts: dict[str, Any]) -> Label:
    """MindSpore names an operator by its scope, its type and a number."""
    return Label(name, work, **{**_told(name), **{key: one for key, one in facts.items() if one}})


@lru_cache(4096)
def _told(name: str) -> dict[str, Any]:
    known: dict[str, Any] = {"is_backward": bool(_BACKWARD.search(name))}
    if numbered := _NUMBERED.fullmatch(name):
        known.update(scope=numbered[1] or "", type=numbered[2])
    return known


def ascend_unit(task_type: str) -> str:
    """The part of an Ascend chip that runs a type of task. Empty if none computes it."""
    return _UNITS.get(task_type, "")


def shapes_text(shapes: Any) -> str:
    """One spelling for the shapes of a call's inputs: `[32, 3], [3]`. Empty if none has a size."""
    if isinstance(shapes, str):  # Ascend's: 32,3;3
        shapes = [re.findall(r"-?\d+", one) for one in shapes.split(";")]
    if not isinstance(shapes, list) or not any(shapes):
        return ""
    return re.sub(r"'|\.0\b", "", ", ".join(map(str, shapes)))


def listed_text(items: Any, separator: str = ", ") -> str:
    """Data types, or the lines of a call stack, as a list or between semicolons."""
    parts = items.split(";") if isinstance(items, str) else items if isinstance(items, list) else []
    return separator.join(filter(None, (str(part).strip() for part in parts)))


def byte_count(elements: float | None, dtype: str) -> int | None:
    """Most types have their bits in their name."""
    name = dtype.lower().removeprefix("c10::")
    bits = re.search(r"\d{1,3}", name)
    size = int(bits[0]) // 8 if bits else _SIZES.get(name)
    return int(elements * size) if elements and size and 0 < elements < 2**50 else None


def collective_kind(name: str) -> str:
    """`ncclKernel_AllReduce_RING` and `gloo:all_reduce` are both `allreduce`."""
    found = _KINDS.search(name.lower().replace("_", "").replace("receive", "recv"))
    return found[0] if found else "other"
