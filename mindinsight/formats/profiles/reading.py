"""Reading all files of a profile. Where two hold the same, the fuller one is taken."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from mindinsight.core.errors import FormatError
from mindinsight.core.files import on_disk
from mindinsight.formats.profiles import (
    ascend_text,
    chrome_styles,
    communication_files,
    kineto,
    memory_files,
    minddata,
    mindspore_timeline,
    mindspore_totals,
)
from mindinsight.formats.profiles.ascend_database import read_database
from mindinsight.formats.profiles.chrome import read_trace
from mindinsight.formats.profiles.chrome_styles import Sort
from mindinsight.formats.profiles.nsight import read_export
from mindinsight.formats.profiles.recording import Recording, Style
from mindinsight.formats.profiles.sources import Role, Source
from mindinsight.formats.profiles.step_marks import read_marks
from mindinsight.model.trace import Platform, Work

_Reader = Callable[[Path, Recording], object]

_ASCEND_TOOLS = (
    Role.ASCEND_DATABASE,
    Role.ASCEND_TRACE,
    Role.MSPROF_TRACE,
    Role.MSPROF_PART,
    Role.MSPROF_STEPS,
    Role.KERNELS,
    Role.REPORTED,
    Role.CALLS,
    Role.LEVELS,
    Role.BLOCKS,
)
_ASCEND_MINDSPORE = (
    Role.TASKS,
    Role.NAME_TOTALS,
    Role.TYPE_TOTALS,
    Role.MAREY,
    Role.CLUSTER_STEPS,
    Role.HCCL,
)
_PARSING = {
    "_ascend_pt": 'torch_npu.profiler.profiler.analyse("{}")',
    "_ascend_ms": 'mindspore.profiler.profiler.analyse("{}")',
    "": "msprof --export=on --output={}",
}


def read_source(source: Source, recording: Recording) -> None:
    """Raises a FormatError only where a vendor's program must run first."""
    _refuse_raw(source)
    paths = [member.path for member in source.members]
    with on_disk(paths, recording.scratch) as copies:
        recording.problems.originals = dict(zip(copies, paths))
        members = (member._replace(path=copy) for member, copy in zip(source.members, copies))
        _read(source._replace(members=tuple(members)), recording)


def _read(source: Source, recording: Recording) -> None:
    first = source.members[0]
    path = Path(first.path)
    if first.role is Role.TRACE:
        header = read_trace(path, recording)
        kineto.read_header(header, recording)
        is_pytorch = {"schemaVersion", "distributedInfo"} & set(header)
        recording.format = "PyTorch" if is_pytorch else "Chrome trace"
    elif first.role is Role.NSIGHT:
        recording.format = "Nsight Systems"
        read_export(path, source.rank, recording)
    elif first.role in (Role.SNAPSHOT, Role.TIMELINE):
        recording.format = "PyTorch memory"
        is_snapshot = first.role is Role.SNAPSHOT
        (memory_files.read_snapshot if is_snapshot else memory_files.read_timeline)(path, recording)
    else:
        _Folder(source, recording).read()
    recording.rank = source.known_rank if recording.rank is None else recording.rank
    recording.flush_details()


def _refuse_raw(source: Source) -> None:
    roles = {member.role for member in source.members}
    if roles == {Role.NSIGHT_REPORT}:
        raise FormatError(
            f"only Nsight Systems can read its own reports. Run `nsys export --type sqlite "
            f"{source.root}`"
        )
    if roles - {Role.MARKS, Role.PLACE} == {Role.RAW}:
        command = next(text for end, text in _PARSING.items() if source.root.endswith(end))
        raise FormatError(
            "it holds an Ascend device's raw slices, which only the vendor's tools parse. On a "
            f"machine with CANN, run `{command.format(source.root)}`"
        )


class _Folder:
    def __init__(self, source: Source, recording: Recording) -> None:
        self._source, self._paths, self._recording = source, source.paths, recording

    def _each(self, role: Role, read: _Reader) -> bool:
        """Whether there was any such file."""
        for path in self._paths(role):
            read(path, self._recording)
        return bool(self._paths(role))

    def read(self) -> None:
        recording, is_ours = self._recording, self._source.root.endswith("_ascend_ms")
        is_vendors = bool(self._paths(*_ASCEND_TOOLS))
        recording.format = "Ascend" if is_vendors and not is_ours else "MindSpore"
        self._ascend()
        self._mindspore()
        self._input()
        self._communication()
        self._each(Role.MARKS, read_marks)
        self._name_platform(is_ascends=is_vendors and not is_ours)

    def _name_platform(self, is_ascends: bool) -> None:
        """Unless a trace has. MindSpore names a CPU's folder after Ascend too."""
        recording = self._recording
        if self._paths(Role.ACTIVITY_TIMES, Role.ACTIVITY_TOTALS):
            recording.platform = Platform.CUDA
        elif is_ascends or self._paths(*_ASCEND_MINDSPORE, Role.KERNELS, Role.ASCEND_DATABASE):
            recording.platform = Platform.ASCEND
        elif self._paths(Role.STEP_TRACE) and recording.platform is Platform.CPU:
            recording.platform = Platform.OTHER

    def _ascend(self) -> None:
        recording, databases = self._recording, self._paths(Role.ASCEND_DATABASE)
        main = [path for path in databases if path.name.startswith("ascend_")]
        main = main or [path for path in databases if not path.name.startswith("analysis")]
        if not self._each(Role.ASCEND_TRACE, read_trace):
            for path in main[-1:]:
                read_database(path, recording)
        if not len(recording.slices):
            self._msprof()
        if not self._each(Role.REPORTED, ascend_text.read_reported_steps):
            for path in (path for path in databases if path.name.startswith("analysis")):
                read_database(path, recording)
        if main and not self._paths(Role.ASCEND_TRACE):
            return
        kernels = self._paths(Role.KERNELS)
        ascend_text.read_kernels([p for p in kernels if "details" in p.name] or kernels, recording)
        if not recording.has(Work.OPERATOR):
            self._each(Role.CALLS, ascend_text.read_operators)
        self._each(Role.CACHE_RATES, ascend_text.read_cache_rates)
        self._each(Role.STAGES, ascend_text.read_stages)
        self._each(Role.LEVELS, ascend_text.read_levels)
        self._each(Role.BLOCKS, ascend_text.read_blocks)
        self._each(Role.STATIC_BLOCKS, ascend_text.read_static_blocks)

    def _msprof(self) -> None:
        """Each iteration has a timeline of its own, but every step trace has all steps."""
        steps = self._paths(Role.MSPROF_STEPS)[-1:]

        def without_steps(sort: Sort) -> Style | None:
            style = chrome_styles.style_of(sort)
            is_step = style and style.label.work in (Work.STEP, Work.PASSES)
            return None if steps and is_step else style

        for path in self._paths(Role.MSPROF_TRACE) or self._paths(Role.MSPROF_PART):
            read_trace(path, self._recording, without_steps)
        for path in steps:
            read_trace(path, self._recording)

    def _mindspore(self) -> None:
        recording, timeline, totals = self._recording, mindspore_timeline, mindspore_totals
        frameworks, flops = self._paths(Role.FRAMEWORK), self._paths(Role.FLOPS)
        facts = timeline.operator_facts(frameworks, flops, recording)
        if not len(recording.slices):
            has_tasks = self._each(Role.TASKS, partial(timeline.read_tasks, facts=facts))
            has_times = self._each(Role.OPERATOR_TIMES, timeline.read_operator_times)
            self._each(Role.ACTIVITY_TIMES, timeline.read_activities)
            if not has_tasks and not has_times:
                self._display()
            if not has_times:
                self._each(Role.OPERATOR_TOTALS, totals.read_operators)
                self._each(Role.ACTIVITY_TOTALS, totals.read_activities)
            self._each(Role.HOST_STAGES, timeline.read_host_stages)
        self._each(Role.SHAPES, timeline.read_shapes)
        self._each(Role.STEP_TRACE, timeline.read_step_trace)
        self._each(Role.CLUSTER_STEPS, timeline.read_reported_steps)
        self._each(Role.TYPE_TOTALS, totals.read_ascend_types)
        self._each(Role.NAME_TOTALS, partial(totals.read_ascend_names, facts=facts))
        self._each(Role.AI_CPU_TOTALS, totals.read_ai_cpu)
        self._each(Role.DYNAMIC_SHAPES, totals.read_dynamic_shapes)
        self._each(Role.HOST_LEVELS, memory_files.read_host_levels)
        self._each(Role.PLANS, memory_files.read_plans)

    def _display(self) -> None:
        """The timelines made for the browser stop at a size limit, so they come last."""
        recording, displays = self._recording, self._paths(Role.DISPLAY)
        for path in displays[:1]:
            is_ascend = not path.name.startswith(("gpu", "cpu"))
            read_trace(path, recording, partial(chrome_styles.mindspore_style, is_ascend=is_ascend))
            recording.platform = Platform.ASCEND if is_ascend else recording.platform
        for path in displays[1:]:
            with recording.problems.reading(path):
                recording.problems.note(
                    f"It is left out, since {displays[0].name} is the timeline."
                )
        for path in [] if displays else self._paths(Role.MAREY):
            mindspore_timeline.read_marey(path, self._paths(Role.SCOPES), recording)

    def _input(self) -> None:
        if not self._each(Role.PIPELINE, minddata.read_pipeline):
            self._each(Role.PIPELINE_TABLE, minddata.read_pipeline_table)
        self._each(Role.LOAD, minddata.read_load)
        self._each(Role.BATCHES, minddata.read_batches)
        self._each(Role.GET_NEXT, minddata.read_get_next)

    def _communication(self) -> None:
        files, known = communication_files, self._recording.communication
        if not known.transfers:  # A database may have had them.
            self._each(Role.TRANSFERS, files.read_transfers)
            self._each(Role.MATRIX, files.read_matrix)
        self._each(Role.HCCL, files.read_hccl)
        self._each(Role.STEP_FLOPS, files.read_step_flops)
        self._each(Role.PLACE, files.read_place)
