"""Which files are profiles, and which of them belong together."""

from __future__ import annotations

import os
import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from mindinsight.core import files
from mindinsight.core.text import natural_order
from mindinsight.formats.text_files import GZIP, text_of
from mindinsight.model.trace import MARKS_FILE


class Role(Enum):
    """What a file holds. Those up to TIMELINE are told by content, and each is a profile alone."""

    TRACE = auto()
    NSIGHT = auto()
    SNAPSHOT = auto()
    TIMELINE = auto()
    NSIGHT_REPORT = r".*\.(?:nsys-rep|qdrep)"
    RAW = r".*\.slice_\d+"
    ASCEND_DATABASE = r"(?:ascend_\w+_profiler|msprof|analysis)(?:_[\d_]+)?\.db"
    ASCEND_TRACE = r"trace_view\.json"
    MSPROF_TRACE = r"msprof_[\d_]+(?:slice_[\d_]+)?\.json"
    MSPROF_PART = r"(?:task_time|hccl)_[\d_]+\.json"
    MSPROF_STEPS = r"step_trace_[\d_]+\.json"
    KERNELS = r"kernel_details\.csv|op_summary(?:_[\d_]+)?\.csv"
    CACHE_RATES = r"l2_cache(?:_[\d_]+)?\.csv"
    CALLS = r"operator_details\.csv"
    STAGES = r"api_statistic(?:_[\d_]+)?\.csv|dataset(?:_(\d+))?\.csv"
    REPORTED = r"step_trace_time\.csv"
    LEVELS = r"(?:memory_record|npu_module_mem)(?:_[\d_]+)?\.csv"
    BLOCKS = r"operator_memory(?:_[\d_]+)?\.csv"
    STATIC_BLOCKS = r"static_op_mem(?:_[\d_]+)?\.csv"
    OPERATOR_TIMES = r"[cg]pu_op_execute_timestamp_(\d+)\.txt"
    ACTIVITY_TIMES = r"activity_execute_timestamp_(\d+)\.txt"
    SHAPES = r"[cg]pu_framework_(\d+)\.txt"
    TASKS = r"output_timeline_data_(\d+)\.txt"
    DISPLAY = r"(?:ascend_|gpu_|cpu_)?timeline_display_(\d+)\.json"
    MAREY = r"ascend_marey_timeline_(\d+)\.json"
    SCOPES = r"scope_map_(\d+)\.json"
    FRAMEWORK = r"framework_raw_(\d+)\.csv"
    FLOPS = r"flops_(\d+)\.txt"
    TYPE_TOTALS = r"(?:aicore|pynative_op)_intermediate_(\d+)_type\.csv"
    NAME_TOTALS = r"(?:aicore|pynative_op)_intermediate_(\d+)_detail\.csv"
    AI_CPU_TOTALS = r"aicpu_intermediate_(\d+)\.csv"
    OPERATOR_TOTALS = r"[cg]pu_op_detail_info_(\d+)\.csv"
    ACTIVITY_TOTALS = r"gpu_activity_data_(\d+)\.csv"
    DYNAMIC_SHAPES = r"dynamic_shape_info_(\d+)\.json"
    STEP_TRACE = r"step_trace_raw_(\d+)_detail_time\.csv"
    CLUSTER_STEPS = r"ascend_cluster_analyse_.*_(\d+)\.csv"
    HOST_STAGES = r"host_info_(\d+)\.csv"
    HOST_LEVELS = r"cpu_ms_memory_record_(\d+)\.txt"
    PLANS = r"memory_usage_details_(\d+)\.json"
    PIPELINE = r"pipeline_profiling_(\d+)\.json"
    PIPELINE_TABLE = r"minddata_pipeline_raw_(\d+)\.csv"
    LOAD = r"minddata_cpu_utilization_(\d+)\.json"
    BATCHES = r"(?:device_queue|dataset_iterator)_profiling_(\d+)\.txt"
    GET_NEXT = r"minddata_(?:aicpu|getnext_profiling)_(\d+)\.txt"
    TRANSFERS = r"communication\.json"
    MATRIX = r"communication_matrix\.json"
    HCCL = r"hccl_raw_(\d+)\.csv"
    STEP_FLOPS = r"flops_summary_(\d+)\.json"
    PLACE = r"profiler_metadata\.json|profiler_info_(\d+)\.json"
    MARKS = re.escape(MARKS_FILE)


_NAMED = {role: re.compile(role.value) for role in Role if isinstance(role.value, str)}
_CANDIDATE = re.compile(
    r".*\.(?:json|gz|trace|sqlite3?|db|pickle|pkl)|" + "|".join(r.pattern for r in _NAMED.values()),
    re.DOTALL,
)
# Other programs use these names too, so such a file counts only beside others of a profile.
_COMPANIONS = {Role.STAGES, Role.FLOPS, Role.SCOPES, Role.MARKS, Role.HOST_STAGES, Role.SHAPES}
_COMPANIONS |= {Role.TRANSFERS, Role.MATRIX, Role.STEP_FLOPS, Role.PLACE}
_RANK = re.compile(rb'"distributedInfo"\s*:\s*\{[^{}]*?"rank"\s*:\s*(\d{1,9})')
_NAMED_RANK = re.compile(r"(?<![a-z])(?:rank|worker)[-_]?(\d{1,7})(?!\d)", re.I)
_ALONE = {Role.TRACE, Role.NSIGHT, Role.SNAPSHOT, Role.TIMELINE, Role.NSIGHT_REPORT}
_BUNDLE = re.compile(r"(.*?_ascend_(?:pt|ms))(?:/|$)|(.*)/(?:ASCEND_PROFILER_OUTPUT|FRAMEWORK)$")
_MSPROF = re.compile(r"(.*/(?:PROF_[^/]*|JOB[^/]*))(?:/|$)")
_HEAD = 1 << 16
_TRACE = re.compile(
    rb'\s*(?:\[\s*\{.*?"ph"\s*:|\{.*?"(?:traceEvents|deviceProperties)"\s*:|'
    rb'\{\s*"schemaVersion".*?"distributedInfo")',
    re.DOTALL,
)
_TIMELINE = re.compile(rb"\s*\[\s*\[\s*(?:-1,\s*1|\d{16,19},\s*[2-4]),\s*-?\d+,\s*\d\s*\]")
_SNAPSHOT = re.compile(rb"\x80[\x02-\x05].*(?:segment_type|device_traces|total_size)", re.DOTALL)


class Member(NamedTuple):
    """A file of a profile. One that holds several ranks is a member once for each."""

    role: Role
    path: str
    rank: int | None = None
    claimed_rank: int | None = None
    """What the start of a trace says. It does not tell one profile from another."""


class Source(NamedTuple):
    """The files of one rank's profile. `root` is the one file, or the folder of them all."""

    root: str
    rank: int | None
    members: tuple[Member, ...]

    def paths(self, *roles: Role) -> list[Path]:
        return [Path(member.path) for member in self.members if member.role in roles]

    @property
    def known_rank(self) -> int | None:
        """As far as is known without reading it. A name counts only if nothing else tells."""
        told = [self.rank, *(rank for one in self.members for rank in (one.rank, one.claimed_rank))]
        named = _NAMED_RANK.findall("/".join(Path(self.root).parts[-2:]))
        return next((rank for rank in told if rank is not None), int(named[-1]) if named else None)


def is_candidate(name: str) -> bool:
    """Whether a file of this name is worth a look."""
    return bool(_CANDIDATE.fullmatch(name)) and not name.startswith("._")


def recognised(path: str) -> list[Member]:
    """The files of a profiler's folder go by their names, and all others by their content."""
    folder, name = os.path.split(path)
    for role, pattern in _NAMED.items():
        if found := pattern.fullmatch(name):
            rank = next(filter(None, found.groups()), None)
            is_ours = role is not Role.ASCEND_DATABASE or _database(path)
            return [Member(role, path, None if rank is None else int(rank[:9]))] * bool(is_ours)
    if "hccl_info" in folder:  # A tiny trace for each collective of each step.
        return []
    try:
        return _by_content(path)
    except (OSError, zlib.error):
        return []


def _by_content(path: str) -> list[Member]:
    with files.unbuffered(path)[0] as file:
        head = file.read(_HEAD)
    if head.startswith(b"SQLite format 3"):
        return _database(path)
    if head.startswith(GZIP):
        head = zlib.decompressobj(31).decompress(head, _HEAD)
    if _SNAPSHOT.match(head):
        return [Member(Role.SNAPSHOT, path)]
    head = text_of(head, "ignore").encode()
    patterns = {Role.TRACE: _TRACE, Role.TIMELINE: _TIMELINE}
    rank = int(found[1]) if (found := _RANK.search(head)) else None
    return [Member(role, path, None, rank) for role, form in patterns.items() if form.match(head)]


def _database(path: str) -> list[Member]:
    # The readers are imported only once there is something to read.
    from mindinsight.formats.profiles import ascend_database, databases, nsight

    try:
        with files.on_disk([path]) as [copy], databases.database(Path(copy)) as opened:
            if opened.tables.isdisjoint(nsight.TABLES):
                is_ascend = not opened.tables.isdisjoint(ascend_database.TABLES)
                return [Member(Role.ASCEND_DATABASE, path)] * is_ascend
            count = len(nsight.processes(opened))
    except (sqlite3.Error, OSError):  # Reading it will say what is wrong.
        if _NAMED[Role.ASCEND_DATABASE].fullmatch(os.path.basename(path)):
            return [Member(Role.ASCEND_DATABASE, path)]
        return [Member(Role.NSIGHT, path)] * path.endswith(".sqlite")
    ranks = range(count) if count > 1 else [None]
    return [Member(Role.NSIGHT, path, rank) for rank in ranks]


def grouped(members: Iterable[Member]) -> list[Source]:
    """In the order of their paths and ranks."""
    members = list(members)
    exported = {os.path.splitext(one.path)[0] for one in members if one.role is Role.NSIGHT}
    groups: dict[tuple[str, int | None], list[Member]] = defaultdict(list)
    for member in sorted(members, key=lambda one: natural_order(one.path)):
        if (
            member.role is not Role.NSIGHT_REPORT
            or os.path.splitext(member.path)[0] not in exported
        ):
            groups[_place(member)].append(member)
    for (root, rank), own in groups.items():
        shared = groups.get((root, None), [])
        if rank is not None and all(one.role is Role.PLACE for one in own):
            shared += own  # It names the rank of a folder whose other files have none.
        elif rank is not None:
            own += [one for one in shared if one.role is Role.MARKS]
    sources = (
        Source(root, rank, tuple(own))
        for (root, rank), own in groups.items()
        if not _COMPANIONS.issuperset(one.role for one in own)
    )
    return sorted(sources, key=lambda one: (natural_order(one.root), one.rank or 0))


def _place(member: Member) -> tuple[str, int | None]:
    if member.role in _ALONE:
        return member.path, member.rank
    folder = os.path.dirname(member.path)
    if bundle := _BUNDLE.match(folder):
        return bundle[1] or bundle[2], None
    if member.rank is None and (job := _MSPROF.match(folder)):
        device = re.search(r"/device_(\d{1,9})/", member.path[job.end(1) :])
        return job[1], int(device[1]) if device and member.role is not Role.RAW else None
    return folder.removesuffix("/host_info"), member.rank
